"""Reacting to an agent's verdict on a hard pair."""

from functools import partial

from sqlalchemy import select

from alaya.errors import Refused
from alaya.events.judging import VerdictWeighed
from alaya.events.perception import PairJudged
from alaya.runtime.decision import Decision
from alaya.runtime.service import Done, Service
from alaya.runtime.tables import among
from alaya.runtime.todos import Todo
from alaya_governance.lookup import Lookup, item_of
from alaya_governance.rules import verdicts
from alaya_governance.tables import items


async def weigh(service: Service, todo: Todo) -> None:
    verdict = todo.event
    assert isinstance(verdict, PairJudged)
    call = todo.call_as_origin()
    await service.decide(call, partial(_weigh, verdict), Done, cause=todo.cause)


async def _weigh(verdict: PairJudged, at: Decision) -> Done:
    lookup, ends = await Lookup.open(at), (verdict.memory_id, verdict.other_id)
    between = select(items).where(among(items.c.object_id, ends), among(items.c.other_id, ends))
    earlier = [item_of(row) for row in (await at.db.execute(between)).mappings()]
    state, placed = await lookup.state(ends), await lookup.placed(ends)
    one, other = (placed[id] for id in ends)
    try:
        at.record(verdicts.weigh(state, lookup.act, verdict, one, other, earlier))
    except Refused:  # It would be refused again, and nobody is there to be told.
        at.events.append(VerdictWeighed(task_id=verdict.task_id, outcome="overtaken"))
    return Done()
