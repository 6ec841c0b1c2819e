"""Putting routine drafts to the triage model.

Its to-do rows have a table and a loop of their own, so that a slow model holds up nothing else. A
draft stays in the queue throughout, and a person who gets to it first wins.
"""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import BigInteger, Row, Table, func, select

from alaya import ids
from alaya.access import ALAYA, EVERYONE
from alaya.errors import AlayaError, Unavailable
from alaya.events import Entry, Event
from alaya.events import governance as gov
from alaya.events.judging import Abstention, ItemTriaged
from alaya.models.chat import Chat
from alaya.operations.admin import ServiceReport
from alaya.runtime import words
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.failures import explain
from alaya.runtime.postgres.changes import Change, drop, put
from alaya.runtime.service import Done, Service
from alaya.runtime.tables import Id, among, key, required
from alaya.settings import Settings
from alaya.vocabulary import ACCEPTED
from alaya_governance.lookup import Lookup
from alaya_governance.rules import triage as rules
from alaya_governance.rules.state import Item, State
from alaya_governance.tables import metadata, objects

logger = logging.getLogger("alaya")

_IDLE = 3600.0
_SLOW = 5.0  # Past this, `status --wait` stops waiting for the model, and says why.
_ASKINGS = 2  # Of a model whose answer is no verdict. Then the draft is left to people.
# After a failure the server is left alone, and that draft for longer, in case it was the cause.
# Both double each time, up to these.
_PAUSE, _REST = 60.0, 300.0
_MEANWHILE = "Reviewers can decide drafts meanwhile. `alaya policy set --no-triage` turns it off."

untriaged = Table(
    "untriaged",
    metadata,
    key(),
    required("workspace", Id),
    required("object_id", Id),
    required("seq", BigInteger, index=True),
    required("cause", Id),
)


def project(entry: Entry, event: Event) -> Iterator[Change]:
    match event:
        case gov.ItemOpened(triage=True):
            origin = {"workspace": entry.workspace, "seq": entry.seq, "cause": entry.id}
            yield put(untriaged, id=event.item_id, object_id=event.object_id, **origin)
        # What somebody has assigned or deferred is in people's hands for good.
        case ItemTriaged() | gov.ItemDecided() | gov.ItemAssigned() | gov.ItemDeferred():
            yield drop(untriaged, id=event.item_id)


@dataclass(frozen=True, slots=True)
class _Asked:
    text: str | None  # The draft's words, as the model saw them.
    about: list[str]  # Its reason may quote any of these, so it goes when they do.
    question: dict[str, Any] | None


class Triage:
    def __init__(self, settings: Settings) -> None:
        url, model = settings.triage_url, settings.triage_model
        self._chat = Chat("triage", url, model, settings.triage_key) if url and model else None
        self._trouble: AlayaError | None = None  # Until the model next gives a verdict.
        self._fault: AlayaError | None = None  # Of any kind, until the loop next gets going.
        self._asking_since: float | None = None
        self._failures = Counter[str]()
        self._resting: dict[str, float] = {}

    async def run(self, service: Service) -> None:
        failures = 0
        while self._chat:
            await service.projector.until_following()
            try:
                await self._step(service, self._chat)
                failures = 0
            except Exception as error:
                self._fault, failures = explain(error, "triaging a draft"), failures + 1
                logger.warning("Triage will be tried again: %s", self._fault)
                await asyncio.sleep(_doubled(0.25, failures, _PAUSE))

    async def _step(self, service: Service, chat: Chat) -> None:
        now = time.monotonic()
        self._resting = {id: until for id, until in self._resting.items() if until > now}
        # Newest first, so that today's draft does not wait behind a long import's.
        due = select(untriaged).where(~among(untriaged.c.id, self._resting))
        call = Call(operation="triage", workspace=ids.SYSTEM, actor=ALAYA, command="")
        async with service.reading(call) as at:
            row = (await at.db.execute(due.order_by(untriaged.c.seq.desc()).limit(1))).first()
        self._fault = None
        if row is None:
            wake = min(self._resting.values(), default=now + _IDLE)
            await service.projector.added_to(untriaged, wake - now)
            return
        try:
            await self._triage(service, chat, row)
        except Exception:
            self._failures[row.id] += 1
            self._resting[row.id] = time.monotonic() + _doubled(0.5, self._failures[row.id], _REST)
            raise
        del self._failures[row.id]

    async def _triage(self, service: Service, chat: Chat, row: Row[Any]) -> None:
        actor, command = rules.actor(chat.model), ids.derive("triage", row.id)
        call = Call(operation="triage", workspace=row.workspace, actor=actor, command=command)
        async with service.reading(call) as at:
            asked = await _prepare(at, row)
        answer = await self._ask(chat, asked.question) if asked and asked.question else None
        decide = partial(_decide, row, chat.model, asked, answer)
        await service.decide(call, decide, Done, cause=row.cause)

    async def _ask(self, chat: Chat, question: dict[str, Any]) -> rules.Answer | None:
        self._asking_since = time.monotonic()
        try:
            for _ in range(_ASKINGS):
                if answer := rules.read(await chat.ask(rules.INSTRUCTIONS, question)):
                    self._trouble = None
                    return answer
        except Unavailable as error:
            self._trouble = error
            raise
        finally:
            self._asking_since = None
        self._trouble = chat.failure("gave an answer that was not a verdict")
        return None

    async def reported(self, at: Reading, report: ServiceReport) -> ServiceReport:
        """To a workspace that uses triage. Nobody is kept waiting for a model in trouble."""
        if report.problem or (await Lookup.open(at)).terms.triage_floor is None:
            return report
        if trouble := self._problem():
            notes = {"problem": trouble.message, "hint": f"{trouble.hint} {_MEANWHILE}"}
            return report.model_copy(update=notes)
        here = select(func.count()).where(untriaged.c.workspace == at.workspace)
        waiting = await at.db.scalar(here.where(~among(untriaged.c.id, self._resting)))
        return report.model_copy(update={"backlog": report.backlog + (waiting or 0)})

    def _problem(self) -> AlayaError | None:
        if self._chat is None:
            return Unavailable(
                "The policy has a triage floor, and no triage model is configured.",
                hint="Set ALAYA_TRIAGE_URL and ALAYA_TRIAGE_MODEL for the server, and restart it.",
            )
        if self._asking_since and time.monotonic() - self._asking_since > _SLOW:
            return self._trouble or self._chat.failure(f"is taking over {_SLOW:.0f} s to answer")
        return self._fault or self._trouble


def _doubled(first: float, times: int, most: float) -> float:
    return min(first * (1 << min(times, 20)), most)


async def _decidable(at: Reading, row: Row[Any]) -> tuple[State, Item] | None:
    state = await (await Lookup.open(at)).state([row.object_id])
    item = state.items.get(row.id)
    return (state, item) if item and rules.may_decide(state, item) else None


async def _prepare(at: Reading, row: Row[Any]) -> _Asked | None:
    """Beside the draft, only what everybody may see: its author can read the model's reason."""
    if not (found := await _decidable(at, row)):
        return None
    draft = found[0].memories[row.object_id]
    near = await at.db.scalar(select(objects.c.neighbours).where(objects.c.id == draft.id))
    shared = select(objects.c.id, objects.c.text).where(
        among(objects.c.id, near or ()),
        objects.c.audience == EVERYONE,
        objects.c.standing.in_(ACCEPTED),
    )
    beside = (await at.db.execute(shared.order_by(objects.c.id))).all()
    said = await words.read(at.db, [draft.text, *(one.text for one in beside)])
    if draft.text not in said:
        return None
    accepted = [said[one.text]["text"] for one in beside if one.text in said]
    question = rules.question(draft, said[draft.text], accepted)
    return _Asked(draft.text, [draft.id, *(one.id for one in beside)], question)


async def _decide(
    row: Row[Any], model: str, asked: _Asked | None, answer: rules.Answer | None, at: Decision
) -> Done:
    """Everything is checked again: the model took its time, and the workspace was not locked."""
    if not await at.db.scalar(select(untriaged.c.id).where(untriaged.c.id == row.id)):
        return Done()
    found = await _decidable(at, row)
    why: Abstention = "overtaken"
    if asked and found and found[0].memories[row.object_id].text == asked.text:
        if answer:
            reason = at.note(asked.about, reason=answer.reason)
            at.record(rules.conclude(*found, model, answer, reason))
            return Done()
        why = "no_answer" if asked.question else "unfit"
    at.events.append(ItemTriaged(item_id=row.id, model=model, abstained=why))
    return Done()
