"""Serving `quarantine`, and lifting it."""

from functools import partial
from itertools import count

from sqlalchemy import func, select

from alaya import ids
from alaya.errors import Forbidden, NotFound, Refused
from alaya.events import Event
from alaya.events.repair import AgentQuarantined, AgentReleased, MemoryHeld, MemoryReleased
from alaya.operations import repair as ops
from alaya.operations.history import Brief
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.routes import Routes
from alaya.runtime.service import Service
from alaya.runtime.tables import among, quarantines, words
from alaya.runtime.words import read
from alaya_governance.identity import roster
from alaya_governance.lookup import Lookup, is_live, other
from alaya_governance.repair import footings
from alaya_governance.rules import holding, pairs, undoing, wording
from alaya_governance.tables import items, objects

routes = Routes()

_AT_ONCE = 10_000  # Memories in one entry, which must fit in one message.


class _Step(ops.Quarantined):
    more: bool


async def _serve(
    service: Service, call: Call, request: ops.Quarantine | ops.Lift
) -> ops.Quarantined:
    """One decision, unless it holds very many. If it is cut short, asking again finishes it."""
    steps: list[_Step] = []
    for number in count():
        command = ids.derive(call.command, number) if number else call.command
        step = call.model_copy(update={"command": command})
        steps.append(await service.decide(step, partial(_decide, request), _Step))
        if not steps[-1].more:
            break
    whole = {"memories": sum(one.memories for one in steps)}
    return ops.Quarantined.model_validate(steps[0].model_dump() | whole)


routes[ops.QUARANTINE.name] = routes[ops.LIFT.name] = _serve


async def _decide(request: ops.Quarantine | ops.Lift, at: Decision) -> _Step:
    lookup, agent = await Lookup.open(at), request.agent
    holds = isinstance(request, ops.Quarantine)
    await _check(at, lookup, agent, holds=holds)
    if changed := holds != (agent in lookup.held):
        reason = at.note([at.new_id("quarantine")], reason=request.reason)
        at.record([(AgentQuarantined if holds else AgentReleased)(agent=agent, text=reason)])
    agents = lookup.held | {agent} if holds else lookup.held - {agent}
    reworded = select(items.c.object_id).where(
        items.c.kind == "update", among(items.c.author, agents)
    )
    found = await footings.of(at, objects.c.by_agent | objects.c.id.in_(reworded))
    wanted = holding.resting_on(agents, found)
    states = select(objects.c.id, objects.c.quarantined).where(
        objects.c.workspace == at.workspace,
        objects.c.dimension.is_not(None) & ~objects.c.forgotten,
        objects.c.quarantined != among(objects.c.id, wanted),
    )
    moving = (await at.db.execute(states.order_by(objects.c.id))).all()
    events: list[Event] = [
        (MemoryReleased if row.quarantined else MemoryHeld)(memory_id=row.id) for row in moving
    ]
    at.record(events[:_AT_ONCE])
    await _check_locks(at, lookup, [row.id for row in moving[:_AT_ONCE] if row.quarantined])
    live = lookup.objects.with_only_columns(objects.c.id).where(is_live)
    live = live.order_by(objects.c.created_at)
    moved = live.where(among(objects.c.id, (row.id for row in moving[:_AT_ONCE])))
    kept = live.where(objects.c.author == agent, ~among(objects.c.id, wanted))
    replaced = lookup.objects.with_only_columns(objects.c.id).where(
        objects.c.vouched & ~objects.c.forgotten,
        objects.c.superseded_by.in_(
            select(other.c.id).where(among(other.c.id, wanted), other.c.standing != "retired")
        ),
        ~among(objects.c.id, wanted),
    )
    seen = (await at.db.scalars(moved)).all()
    return _Step(
        agent=agent,
        quarantined=holds,
        changed=changed,
        memories=len(seen),
        object_ids=list(seen[: ops.LISTED]),
        kept=list(await at.db.scalars(kept.limit(ops.LISTED))) if holds else [],
        replaced=list(await at.db.scalars(replaced.limit(ops.LISTED))) if holds else [],
        more=len(moving) > _AT_ONCE,
    )


async def _check_locks(at: Decision, lookup: Lookup, released: list[str]) -> None:
    """While a lock was held, its opposite could be locked."""
    locks = lookup.objects.with_only_columns(objects.c.id).where(objects.c.standing == "locked")
    state = await lookup.state(
        back := (await at.db.scalars(locks.where(among(objects.c.id, released)))).all()
    )
    for id in back:
        for item, rival in state.paired(id, "dispute"):
            if not item.is_a_request and pairs.may_see(lookup.viewer, rival):
                undoing.check_comeback(state.memories[id], rival)


async def _check(at: Reading, lookup: Lookup, agent: str, *, holds: bool) -> None:
    """A revoked token can still be quarantined: what it wrote is still there."""
    token = await roster.named(at, agent)
    if token is None:
        raise NotFound(
            f"There is no agent called {agent}.",
            hint="`alaya why ID` names a memory's author, and `alaya token list` every token.",
        )
    if token.role != "agent":
        raise Refused(
            f"The token {agent} is a person's, and only an agent can be quarantined.",
            hint=f"Revoke the token, and run `alaya revert --agent {agent} --since TIME`.",
            code="NOT_AN_AGENT",
        )
    is_own = lookup.viewer.policy == "team" and token.person == at.actor.person
    if not holds and agent in lookup.held and is_own and not at.actor.holds("admin"):
        raise Forbidden(
            f"{agent} is your own agent, and the policy is `team`.",
            hint="Ask another reviewer to lift its quarantine.",
            code="OWN_WORK",
        )


@routes.query(ops.LIST)
async def list_quarantines(at: Reading, _: ops.ListQuarantines) -> ops.Quarantines:
    here = select(quarantines).where(quarantines.c.workspace == at.workspace)
    agents = (await at.db.execute(here.order_by(quarantines.c.time))).all()
    reasons = await read(at.db, (row.text for row in agents))
    held = (await Lookup.open(at)).objects.where(objects.c.quarantined, is_live)
    latest = held.add_columns(words.c.body).join(words, words.c.id == objects.c.text)
    rows = await at.db.execute(latest.order_by(objects.c.created_at.desc()).limit(ops.LISTED))
    return ops.Quarantines(
        agents=[
            ops.InQuarantine(
                agent=row.agent,
                quarantined_at=row.time,
                quarantined_by=row.decided_by,
                reason=reasons.get(row.text, {}).get("reason"),
            )
            for row in agents
        ],
        memories=[
            Brief(
                object_id=row.id,
                standing=row.standing,
                text=wording.start(row.body["text"]),
                author=row.author,
                quarantined=True,
            )
            for row in rows
        ],
        total_count=await at.db.scalar(select(func.count()).select_from(held.subquery())) or 0,
    )
