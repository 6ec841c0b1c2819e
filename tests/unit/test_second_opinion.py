import asyncio

from alaya.settings import Settings
from alaya_governance.rules import comparing
from alaya_governance.second_opinion import SecondOpinion


def test_a_crowd_of_agents_has_one_pair_read_each_and_a_person_all_of_theirs(tmp_path):
    model = SecondOpinion(Settings({"ALAYA_HOME": str(tmp_path), "ALAYA_INFERENCE": "off"}))
    model.state, model._read = "ready", lambda pair: comparing.Odds(0, 0, 1)
    pairs = comparing.weigh("Use tabs", {"a": "Use spaces", "b": "Use ruff", "c": "Use uv"})

    async def ask():
        async with model.in_line():
            return ["".join(await model.on(pairs, for_agent=is_one)) for is_one in (True, False)]

    async def twenty():
        return await asyncio.gather(*(ask() for _ in range(20)))

    # The first asks before the others have come.
    assert asyncio.run(twenty()) == [["abc", "abc"], *[["a", "abc"]] * 3, *[["abc", "abc"]] * 16]
