"""Serving `chat`: a delivery like an agent's, and then the model, with no connection held."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sqlalchemy import Row

from alaya.errors import Unavailable
from alaya.models.chat import Chat
from alaya.operations import chat as ops
from alaya.operations.recall import Correction
from alaya.redaction import redact
from alaya.runtime.calls import Call
from alaya.settings import Settings
from alaya_recall.answers import caveats, context
from alaya_recall.objects import worded
from alaya_recall.rules import answers, budget, gate, passages
from alaya_recall.rules.corpus import Item
from alaya_recall.searching.search import Search, Wanted
from alaya_recall.searching.searched import Searched

_MEMORIES, _LOCKS = 8, 20
_TOKENS = 3000
_AT_ONCE = 16  # Each call keeps one of the service's workers for as long as the model thinks.


class Chatting:
    def __init__(self, settings: Settings) -> None:
        url, model = settings.chat_url, settings.chat_model
        self._chat = Chat("chat", url, model, settings.chat_key) if url and model else None
        self._places = asyncio.Semaphore(_AT_ONCE)

    async def __call__(self, search: Search, call: Call, request: ops.Talk) -> ops.Answer:
        call = context.in_session(call, f"chat {request.session or ''}")
        wanted = Wanted(request.message, context.at_place(request.path, None), _MEMORIES)
        async with search(call, wanted) as done:
            mask = partial(redact, masking=done.at.masking)
            given = await _given(done, request.carried_ids if self._chat else None, mask)
            news = await done.corrections()
            locks = [one.object_id for one in given if one.standing == "locked" and not one.bears]
            notes = [one.object_id for one in given if one.object_id not in locks]
            # It records no miss: a follow-up or a "thanks" is no gap in what is remembered.
            delivery_id = done.deliver("chat", notes, locks, told=news)
        heard, trouble = None, None
        try:
            heard = await self._ask(request, given, news, mask)
        except Unavailable as error:
            trouble = error
        used = heard.used if heard else frozenset()
        return ops.Answer(
            answer=heard.answer if heard else None,
            model=self._chat.model if self._chat else None,
            problem=trouble.message if trouble else None,
            hint=trouble.hint if trouble else None,
            memories=[one.model_copy(update={"used": one.object_id in used}) for one in given],
            drafts=heard.drafts if heard else [],
            corrections=news,
            delivery_id=delivery_id,
            warnings=done.warnings,
        )

    async def _ask(
        self,
        request: ops.Talk,
        given: list[ops.Given],
        news: list[Correction],
        mask: Callable[[str], str],
    ) -> answers.Heard:
        if not self._chat:
            raise Unavailable("No chat model is configured.", hint=ops.NO_MODEL)
        if self._places.locked():
            raise Unavailable("The chat model is busy with others.", hint="Ask again shortly.")
        message = mask(request.message)
        data = {
            "memories": list(map(answers.shown, given)),
            "corrections": [one.notice for one in news],
            "conversation": answers.recent(request.history, mask),
            "message": message,
        }
        async with self._places:
            said = await self._chat.ask(answers.INSTRUCTIONS, data)
        if heard := answers.read(said, message, given, mask):
            return heard
        raise self._chat.failure("gave no answer that can be read")


async def _given(
    done: Searched, carried: Sequence[str] | None, mask: Callable[[str], str]
) -> list[ops.Given]:
    """A question was asked, so the gate does not decide whether to speak. `carried` is None where
    there is no model, which alone needs every lock and the last answer's memories."""
    found, ranked = done.found, done.ranked
    best = [one.item for one in ranked if not gate.objection(one, ranked[0])][:_MEMORIES]
    slots = found.passing(found.corpus.slots_of(carried or ()))
    bearing = _together(done, best)
    earlier = _together(done, [found.corpus.items[slot] for slot in slots[:_MEMORIES]])
    locks = [] if carried is None else found.corpus.binding(found.only, locks_only=True)[:_LOCKS]
    chosen = bearing | {one.id: one for one in locks} | earlier
    rows = await worded(done.at, found.only, chosen)
    given = [
        _described(done, item, rows[id], mask, bears=id in bearing)
        for id, item in chosen.items()
        if id in rows
    ]
    return [given[place] for place in budget.fitting((one.text for one in given), _TOKENS)]


def _together(done: Searched, some: list[Item]) -> dict[str, Item]:
    return {o.id: o for one in some for o in (one, *context.companions(done, one))}


def _described(
    done: Searched, item: Item, row: Row[Any], mask: Callable[[str], str], *, bears: bool
) -> ops.Given:
    one = next((one for one in done.ranked if one.item.id == item.id), None)
    text = done.quoted(row, passages.preview(row.body["text"], one.passage if one else 0))
    newer = caveats.naming("may be replaced by", one.replaced_by if one else ())
    return ops.Given(
        object_id=item.id,
        standing=row.standing,
        dimension=row.dimension,
        author=row.author,
        text=mask(text),
        caveat=mask(caveats.in_block(done, item, row, newer)),
        bears=bears,
        used=False,
    )
