"""Serving the health inbox, the list of stale memories, the weekly checkpoint, and `keep`."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, get_args

from sqlalchemy import ColumnElement, Select, func, select

from alaya import ids
from alaya.errors import NotFound, Refused
from alaya.events.garden import CheckpointHeld, Kept, NoticeCleared
from alaya.events.maintenance import PresenceChanged
from alaya.operations import health as ops
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.postgres.database import starts_with
from alaya.runtime.routes import Routes
from alaya.vocabulary import ACCEPTED, Symptom
from alaya_maintenance.garden import loading, staleness
from alaya_maintenance.garden import tables as t
from alaya_maintenance.garden.viewing import View
from alaya_maintenance.rules import auditor, telling
from alaya_maintenance.rules.memories import DAY, Memory

routes = Routes()
_SYMPTOMS: tuple[Symptom, ...] = get_args(Symptom)
_WEEK = 7 * DAY
_SPARE = 50  # Findings that are read beyond those wanted, since some will no longer hold.
_LOCKS_OFFERED = 2
_HARMLESS = ("recurring", "orphan")  # The first is no memory, and the second fades by itself.
_its = t.memories.c


def _open(view: View) -> Select[Any]:
    """As the Auditor last left them. Listing one checks it again."""
    id = t.findings.c.object_id
    is_awake = select(_its.id).where(_its.id == id, view.governed(), _its.presence != "dormant")
    is_own_turn = select(t.uses.c.id).where(t.uses.c.id == id, view.sees_turn)
    return select(t.findings).where(
        t.findings.c.workspace == view.at.workspace,
        t.findings.c.cleared_at.is_(None),
        is_awake.exists() | is_own_turn.exists(),
    )


async def counts(view: View) -> dict[Symptom, int]:
    query = _open(view).with_only_columns(t.findings.c.symptom, func.count())
    found = {row[0]: row[1] for row in await view.at.db.execute(query.group_by("symptom"))}
    stale = await view.at.db.scalar(
        select(func.count()).select_from(staleness.stale(view).subquery())
    )
    return found | ({"stale_code": stale} if stale else {})


async def _stale_code(view: View, count: int, limit: int) -> ops.Group:
    found = await _memories(view, staleness.stale(view).limit(limit))
    why = await staleness.why(view, [memory.id for memory, _ in found])
    listed = [
        ops.Listed(
            **about,
            why=f"{why[one.id] or 'Its code has changed'}.",
            actions=telling.actions(one.id, one, "stale_code"),
        )
        for one, about in found
    ]
    summary = telling.SUMMARIES["stale_code"]
    return ops.Group(kind="stale_code", summary=summary, count=count, findings=listed)


async def _group(view: View, symptom: Symptom, count: int, limit: int) -> ops.Group:
    if symptom == "stale_code":
        return await _stale_code(view, count, limit)
    at = view.at
    query = _open(view).where(t.findings.c.symptom == symptom)
    query = query.order_by(t.findings.c.at, t.findings.c.object_id).limit(limit + _SPARE)
    rows = (await at.db.execute(query)).all()
    subjects = await loading.subjects(at, [row.object_id for row in rows])
    found = {o.object_id: auditor.symptoms(subjects[o.object_id], max(at.now, o.at)) for o in rows}
    holding = {id: its[symptom] for id, its in found.items() if symptom in its}
    shown = list(holding)[:limit]
    seen, texts, listed = await view.among(holding.values()), await view.texts(shown), []
    for id in shown:
        memory, other = subjects[id].memory, holding[id] if holding[id] in seen else None
        why = telling.finding(symptom, other, auditor.verified_until(memory) if memory else None)
        about = _about(id, memory, texts.get(id))
        listed.append(
            ops.Listed(**about, why=why, actions=telling.actions(id, memory, symptom, other))
        )
    count -= len(rows) - len(holding)
    return ops.Group(kind=symptom, summary=telling.SUMMARIES[symptom], count=count, findings=listed)


def _about(id: str, memory: Memory | None, text: str | None) -> dict[str, Any]:
    kind = (memory.standing, memory.dimension) if memory else ("evidence", None)
    return {"object_id": id, "text": text, "standing": kind[0], "dimension": kind[1]}


async def _groups(view: View, limit: int, kinds: Sequence[Symptom]) -> list[ops.Group]:
    known = await counts(view)
    groups = [await _group(view, kind, known[kind], limit) for kind in kinds if kind in known]
    return [group for group in groups if group.count]


@routes.query(ops.HEALTH)
async def inbox(at: Reading, request: ops.Health) -> ops.Inbox:
    view = await View.open(at)
    groups = await _groups(view, request.limit, [request.kind] if request.kind else _SYMPTOMS)
    return ops.Inbox(
        groups=groups,
        total_count=sum(group.count for group in groups),
        checkpoint_due=(await checkpoint_state(view))[1],
    )


async def _memories(view: View, query: Select[Any]) -> list[tuple[Memory, dict[str, Any]]]:
    named = (await view.at.db.scalars(query)).all()
    found, texts = await loading.governed(view.at, named), await view.texts(named)
    return [(found[id], _about(id, found[id], texts.get(id))) for id in named if id in found]


@routes.query(ops.STALE)
async def stale(at: Reading, request: ops.Stale) -> ops.StaleMemories:
    view = await View.open(at)
    those = (
        view.governed() & (_its.standing == "active"),
        _its.created_at <= at.now - request.older_than * DAY,
        _its.stirred_at <= at.now - request.cold_for * DAY,
    )
    query = select(_its.id).where(*those).order_by(_its.stirred_at, _its.id).limit(request.limit)
    listed = [
        ops.StaleMemory(
            **about,
            why=telling.idleness(memory, at.now),
            actions=telling.actions(memory.id, memory),
            presence=memory.presence,
            retention=memory.retention,
            retention_score=round(memory.retained(at.now), 3),
            created_at=memory.created_at,
            idle_since=memory.stirred_at,
            uses=memory.uses,
        )
        for memory, about in await _memories(view, query)
    ]
    total = await at.db.scalar(select(func.count()).where(*those))
    return ops.StaleMemories(memories=listed, total_count=total or 0)


def _undecided(view: View) -> Select[Any]:
    """What was kept in the last half year is not asked about again."""
    is_kept = select(t.keeps.c.id).where(
        t.keeps.c.id == _its.id, t.keeps.c.time > view.at.now - 26 * _WEEK
    )
    return select(_its.id).where(view.governed(), _its.standing == "active", ~is_kept.exists())


_IS_A_RULE = (_its.retention == "canon") & _its.dimension.in_(("constraint", "hazard"))
_IS_OUTVOTED = _its.why == "outvoted"
_IS_FADING: ColumnElement[bool] = (_its.presence == "cold") | _IS_OUTVOTED


async def checkpoint_state(view: View) -> tuple[datetime | None, bool]:
    """When the last was held, and whether one is due."""
    at = view.at
    last = await at.db.scalar(
        select(t.checkpoints.c.time).where(t.checkpoints.c.id == at.workspace)
    )
    if last and at.now < last + _WEEK:
        return last, False
    doubts = _open(view).where(t.findings.c.symptom.not_in(_HARMLESS))
    worth = _undecided(view).where(_IS_A_RULE | _IS_FADING).exists() | doubts.exists()
    worth |= staleness.stale(view).exists()
    return last, bool(await at.db.scalar(select(worth)))


@routes.query(ops.CHECKPOINT)
async def checkpoint(at: Reading, request: ops.Checkpoint) -> ops.Agenda:
    """What may be wrong; then rules that have earned a lock; then what has gone cold."""
    view, limit = await View.open(at), request.limit
    doubts = await _groups(view, limit, [one for one in _SYMPTOMS if one not in _HARMLESS])
    listed = []
    for one in (finding for group in doubts for finding in group.findings):
        offered = telling.at_a_checkpoint(one.object_id, one.actions)
        listed.append(one.model_copy(update={"actions": offered}))
    undecided = _undecided(view)
    rules = undecided.where(_IS_A_RULE).order_by(_its.stirred_at.desc()).limit(_LOCKS_OFFERED)
    for memory, about in await _memories(view, rules):
        keep, remove, lock = telling.actions(memory.id, memory)
        why = f"It is a {memory.dimension} in steady use: {memory.uses:,} times so far."
        listed.append(ops.Listed(**about, why=why, actions=[lock, keep, remove]))
    cold = undecided.where(_IS_FADING).order_by(_IS_OUTVOTED.is_not(True), _its.stirred_at, _its.id)
    for memory, about in await _memories(view, cold.limit(limit)):
        keep, remove, lock = telling.actions(memory.id, memory)
        actions = [remove, keep, lock] if memory.why == "outvoted" else [keep, remove, lock]
        listed.append(ops.Listed(**about, why=telling.fading(memory, at.now), actions=actions))
    once: dict[str, ops.Listed] = {}
    for one in listed:
        once.setdefault(one.object_id, one)
    last, is_due = await checkpoint_state(view)
    return ops.Agenda(memories=list(once.values())[:limit], last_held=last, due=is_due)


@routes.command(ops.FINISH)
async def finish(at: Decision, _: ops.Finish) -> ops.Finished:
    at.events.append(CheckpointHeld())
    return ops.Finished(next_due=at.now + _WEEK)


@routes.command(ops.KEEP)
async def keep(at: Decision, request: ops.Keep) -> ops.KeptMemory:
    view, woken = await View.open(at), False
    try:
        memory = await view.memory(request.object_id)
    except NotFound:
        turn = select(t.uses.c.id).where(
            starts_with(t.uses.c.id, request.object_id), view.sees_turn
        )
        if len(turns := (await at.db.scalars(turn.limit(2))).all()) != 1:
            raise
        id = turns[0]
    else:
        id, woken = memory.id, memory.presence != "hot"
        if memory.standing not in ACCEPTED:
            is_draft = memory.standing == "draft"
            raise Refused(
                f"Memory {ids.short(id)} is {'a draft' if is_draft else 'retired'}.",
                hint=f"Run `alaya review accept {ids.short(id)}`."
                if is_draft
                else "State it anew with `alaya remember`.",
                code="NOT_ACTIVE",
            )
    known = (await loading.findings_of(at, [id])).get(id, {})
    cleared = [symptom for symptom, one in known.items() if not one.cleared_at]
    at.events.append(Kept(object_id=id))
    at.record(NoticeCleared(object_id=id, symptom=symptom, at=at.now) for symptom in cleared)
    if await at.db.scalar(staleness.stale(view).where(_its.id == id)):
        cleared.append("stale_code")
    at.record([PresenceChanged(memory_id=id, presence="hot")] * woken)
    return ops.KeptMemory(object_id=id, woken=woken, cleared=cleared)
