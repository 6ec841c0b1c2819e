import asyncio
from itertools import count

import pytest

from alaya.redaction import FLOOR, Masking
from alaya.runtime import masks
from alaya.runtime.jetstream.sharing import Shared


def test_callers_share_an_asking_but_never_one_that_began_before_them():
    async def ask_in_two_waves():
        askings, began, may_end = count(1), asyncio.Event(), asyncio.Event()

        async def ask():
            number = next(askings)
            began.set()
            await may_end.wait()
            return number

        shared = Shared(ask)
        early = [shared(), shared()]
        await began.wait()
        late, gone = [shared(), shared()], shared()
        gone.cancel()
        may_end.set()
        return await asyncio.gather(*early, *late)

    assert asyncio.run(ask_in_two_waves()) == [1, 1, 2, 2]


def test_a_failed_asking_fails_only_its_own_callers():
    async def fail_and_then_answer():
        answers = iter([1, 0, 1])

        async def ask():
            return 1 / next(answers)

        shared = Shared(ask)
        await shared()
        with pytest.raises(ZeroDivisionError):
            await shared()
        return await shared()

    assert asyncio.run(fail_and_then_answer()) == 1


def test_a_text_that_one_masking_leaves_alone_is_still_masked_by_a_stricter_one():
    def out(masking):
        reply = {"results": [{"text": "Write to ada@example.org", "author": "ada@example.org"}]}
        return masks.outbound(reply, masking)["results"][0]

    strict = Masking({"email": "mask"})
    for _ in range(2):
        assert out(FLOOR)["text"] == "Write to ada@example.org"
        assert "ada@" not in out(strict)["text"]
        assert out(strict)["author"] == "ada@example.org"
