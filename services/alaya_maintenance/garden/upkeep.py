"""The Janitor's task and the Auditor's."""

from collections.abc import Sequence

from sqlalchemy import select

from alaya.events.garden import SuggestionWithdrawn
from alaya_maintenance.garden import loading
from alaya_maintenance.garden.planning import Idea, Look, Plan, suggest
from alaya_maintenance.garden.tables import suggestions
from alaya_maintenance.rules import auditor, janitor


async def tiers(look: Look, changed: Sequence[str]) -> Plan:
    found = await loading.governed(look.at, await loading.with_dependents(look.at, changed))
    plan, ideas = Plan(memories=found), []
    for id, memory in sorted(found.items()):
        if memory.quarantined:  # It is left as it is, for whoever looks into its agent.
            continue
        now = janitor.time_for(memory, look.now)
        plan.events += janitor.tend(memory, now, look.seen)
        if memory.retention == "tombstoned" and janitor.judge(memory, now).is_erasable:
            ideas.append(Idea("erasure", [id], 0, memory.stirred))
        if later := janitor.next_look(memory, now):
            plan.again[id] = later
    await suggest(look, plan, ideas)
    its = suggestions.c
    asked = select(its.id, its.memories[1]).where(its.kind == "erasure", its.verdict.is_(None))
    for suggestion_id, id in await look.at.db.execute(
        asked.where(its.workspace == look.at.workspace)
    ):
        if id in found and found[id].retention != "tombstoned":
            plan.events.append(SuggestionWithdrawn(suggestion_id=suggestion_id))
    return plan


async def findings(look: Look, changed: Sequence[str]) -> Plan:
    some, plan = await loading.with_dependents(look.at, changed), Plan()
    known = await loading.findings_of(look.at, some)
    for id, subject in sorted((await loading.subjects(look.at, some)).items()):
        its = known.get(id, {})
        now = auditor.time_for(its, look.now)
        plan.events += auditor.audit(subject, its, now)
        if later := auditor.next_look(subject, its, now):
            plan.again[id] = later
    return plan
