"""Serving `undo`."""

from collections import Counter
from functools import partial
from typing import NamedTuple

from sqlalchemy import select

from alaya import ids
from alaya.batching import batched
from alaya.operations.undo import UNDO, Undo, Undone
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.postgres.database import one, starts_with
from alaya.runtime.routes import Routes
from alaya.runtime.service import Service
from alaya.runtime.tables import among
from alaya_governance.lookup import Lookup
from alaya_governance.rules import undoing
from alaya_governance.tables import imports, merges, objects, supports

routes = Routes()

_AT_ONCE = 1000  # Objects in one entry, which must fit in one message.


class Brought(NamedTuple):
    import_id: str
    objects: list[str]


async def brought(at: Reading, given: str) -> Brought:
    own = (imports.c.workspace == at.workspace, imports.c.person == at.actor.person)
    named = select(imports.c.import_id.label("id")).distinct()
    named = named.where(*own, starts_with(imports.c.import_id, given))
    import_id = (await one(at.db, named, "import of yours", given)).id
    parts = select(imports.c.objects).where(*own, imports.c.import_id == import_id)
    return Brought(import_id, sorted(id for some in await at.db.scalars(parts) for id in some))


@routes.serves(UNDO)
async def undo(service: Service, call: Call, request: Undo) -> Undone:
    """In several decisions. If it is cut short, running it again finishes it."""
    async with service.reading(call) as at:
        found = await brought(at, request.import_id)
    counts, kept = Counter[str](), list[str]()
    for some in batched(found.objects, _AT_ONCE):
        step = call.model_copy(update={"command": ids.derive(call.command, *some)})
        part = partial(_take_back, found, some, request.keep_accepted)
        done = await service.decide(step, part, Undone)
        counts.update(done.model_dump(exclude={"import_id", "kept"}))
        kept += done.kept
    return Undone.model_validate({"import_id": found.import_id, "kept": kept, **counts})


async def said_elsewhere(at: Reading, of: Brought, some: list[str]) -> set[str]:
    """That is not the import's alone, and forgetting it would take the other turn with it."""
    repeats = (await at.db.execute(select(merges).where(among(merges.c.memory_id, some)))).all()
    others = {row.id for row in repeats}.difference(of.objects) if repeats else ()
    supported = select(supports.c.memory_id).where(among(supports.c.memory_id, some))
    return {*await at.db.scalars(supported), *(r.memory_id for r in repeats if r.id in others)}


async def _take_back(of: Brought, some: list[str], keep_accepted: bool, at: Decision) -> Undone:
    lookup = await Lookup.open(at)
    state, counts, kept = await lookup.state(some), Counter[str](), []
    once_active = select(objects.c.id).where(among(objects.c.id, some), objects.c.vouched)
    vouched, restated = set(await at.db.scalars(once_active)), await said_elsewhere(at, of, some)
    for memory in (state.memories[id] for id in some):
        is_held = memory.standing == "locked" or (memory.standing == "active" and keep_accepted)
        if is_held or memory.id in restated:
            kept += [memory.id] * memory.is_live
        elif not memory.forgotten and (memory.is_live or memory.id not in vouched):
            outcome = undoing.take_back(state, lookup.act, memory, vouched=memory.id in vouched)
            at.record(outcome.events)
            if memory.id in vouched:
                counts["waiting" if outcome.waiting else "retracted"] += 1
            else:
                counts["drafts" if memory.dimension else "evidence"] += 1
    return Undone.model_validate({"import_id": of.import_id, "kept": kept, **counts})
