"""Running the heuristics over turns: as they are stored, or after a long import has ended."""

import asyncio
from collections.abc import Sequence

from sqlalchemy import select

from alaya.events.envelope import read_event
from alaya.events.perception import TaskFinished, TurnCaptured
from alaya.runtime.decision import Decision
from alaya.runtime.service import Done, Service
from alaya.runtime.todos import Todo
from alaya_perception import drafts
from alaya_perception.tables import turns
from alaya_perception.turns import words_of

AT_ONCE = 200  # Turns in a request. Reading more before answering would slow an import by a third.
_AT_A_STRETCH = 10  # Turns. Then other calls get the process, so that an import delays no prompt.
_PAUSE = 0.005  # About as long as they took: a call needs many turns of the loop, not one.


async def read_later(service: Service, todo: Todo) -> None:
    stored = [TurnCaptured.model_validate(read_event(one)) for one in todo.data["turns"]]

    async def read(at: Decision) -> Done:
        found = await words_of(at, [turn.text or "" for turn in stored])
        await draw(at, [(one, found[one.text]["text"]) for one in stored if one.text in found])
        done = TaskFinished(task_id=todo.id, status="completed", result="", signals=len(at.events))
        at.events.append(done)
        return Done()

    await service.decide(todo.call_as_origin(), read, Done, cause=todo.cause)


async def draw(at: Decision, said: Sequence[tuple[TurnCaptured, str]]) -> None:
    """Run the heuristics over these turns, each with its masked words."""
    before: dict[str, str] = {}
    spoken = (one for one in said if one[0].role in ("user", "assistant"))
    for number, (turn, text) in enumerate(spoken, 1):
        if not number % _AT_A_STRETCH:
            await asyncio.sleep(_PAUSE)
        if turn.live and turn.conversation not in before:
            before[turn.conversation] = await _last_said(at, turn.conversation)
        found = drafts.candidates(turn.role, text, before.get(turn.conversation, ""))
        if drawn := drafts.record(at, turn, found, "heuristics"):
            at.link(turn.text or "", about=drawn)  # It repeats them, so it goes when they do.
        before[turn.conversation] = text


async def _last_said(at: Decision, conversation: str) -> str:
    last = (
        select(turns.c.text)
        .where(turns.c.conversation == conversation, turns.c.role.in_(("user", "assistant")))
        .order_by(turns.c.said_at.desc(), turns.c.place.desc())
    )
    found = await words_of(at, (await at.db.scalars(last.limit(1))).all())
    return "".join(words["text"] for words in found.values())
