"""Reading with the model what an agent stated while it was busy."""

from functools import partial

from alaya.events.judging import ComparisonFinished
from alaya.runtime.decision import Decision
from alaya.runtime.service import Done, Service
from alaya.runtime.todos import Todo
from alaya_governance.lookup import Lookup
from alaya_governance.statements import second_opinion, stating


async def finish(service: Service, todo: Todo) -> None:
    """While agents wait for the model, the row stays open, and is offered again."""
    if not second_opinion.of(service.settings).is_busy:
        read = partial(_read, todo.data["memory"])
        await service.decide(todo.call_as_origin(), read, Done, cause=todo.cause)


async def _read(memory_id: str, at: Decision) -> Done:
    lookup = await Lookup.open(at)
    memory = (await lookup.state([memory_id])).memories[memory_id]
    if memory.is_live:
        as_lock = memory.standing == "locked"
        at.record(await stating.disputes_of(at, lookup, memory, as_lock=as_lock, afresh=False))
    at.record([ComparisonFinished(memory_id=memory_id)])
    return Done()
