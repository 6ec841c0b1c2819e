"""Serving the policy, and each agent's trust."""

from dataclasses import asdict, replace

from alaya.errors import Invalid, NotFound, Refused
from alaya.events.governance import AcceptRule, PolicySet, PolicyTerms, TrustSet
from alaya.operations import policy as ops
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.routes import Routes
from alaya.trust import Record
from alaya.vocabulary import Policy
from alaya_governance.identity import roster
from alaya_governance.lookup import Lookup
from alaya_governance.tables import records

routes = Routes()

_RULES = 50


@routes.query(ops.SHOW_POLICY)
async def show(at: Reading, _: ops.ShowPolicy) -> ops.PolicyChosen:
    lookup = await Lookup.open(at)
    return _described(lookup.viewer.policy, lookup.terms)


@routes.command(ops.SET_POLICY)
async def set_policy(at: Decision, request: ops.SetPolicy) -> ops.PolicyChosen:
    changes = request.model_dump(exclude={"preset", "no_triage"}, exclude_none=True)
    if request.no_triage:
        changes["triage_floor"] = None
    if not changes and not request.preset:
        raise Invalid(
            "Nothing was given to set.",
            hint="Give `solo`, `team` or a term. `alaya policy show` says how things stand.",
        )
    if changes.get("triage_floor") and not (at.settings.triage_url and at.settings.triage_model):
        raise Refused(
            "No triage model is configured.",
            hint="Set ALAYA_TRIAGE_URL and ALAYA_TRIAGE_MODEL for the server, and restart it.",
            code="NO_MODEL",
        )
    return _set(at, await Lookup.open(at), request.preset, **changes)


@routes.command(ops.ALLOW)
async def allow(at: Decision, request: ops.Allow) -> ops.PolicyChosen:
    lookup = await Lookup.open(at)
    others = [rule for rule in lookup.terms.rules if rule.name != request.name]
    if len(others) >= _RULES:
        raise Refused(
            f"A policy has at most {_RULES} rules.",
            hint="Remove one with `alaya policy disallow NAME`.",
        )
    return _set(at, lookup, rules=(*others, AcceptRule.model_validate(request.model_dump())))


@routes.command(ops.DISALLOW)
async def disallow(at: Decision, request: ops.Disallow) -> ops.PolicyChosen:
    lookup = await Lookup.open(at)
    others = tuple(rule for rule in lookup.terms.rules if rule.name != request.name)
    if others == lookup.terms.rules:
        raise NotFound(
            f"The policy has no rule called {request.name}.", hint="`alaya policy show` lists them."
        )
    return _set(at, lookup, rules=others)


def _set(
    at: Decision, lookup: Lookup, preset: Policy | None = None, **changes: object
) -> ops.PolicyChosen:
    event = PolicySet(
        preset=preset or lookup.viewer.policy, terms=lookup.terms.model_copy(update=changes)
    )
    at.events.append(event)
    return _described(event.preset, event.terms)


def _described(preset: Policy, terms: PolicyTerms) -> ops.PolicyChosen:
    return ops.PolicyChosen.model_validate({"preset": preset, **terms.model_dump()})


@routes.query(ops.LIST_AGENTS)
async def list_agents(at: Reading, _: ops.ListAgents) -> ops.Agents:
    found = await records.of_all(at)
    people = {} if all(one.person for one in found.values()) else await _people(at)
    return ops.Agents(agents=[_agent(name, found[name], people) for name in sorted(found)])


@routes.command(ops.SET_TRUST)
async def set_trust(at: Decision, request: ops.SetTrust) -> ops.Agent:
    record, people = await records.of(at, request.agent), await _people(at)
    if record == Record() and request.agent not in people:
        raise NotFound(
            f"This workspace has no agent called {request.agent}.",
            hint="`alaya agent list` and `alaya token list` show their names.",
        )
    at.events.append(TrustSet(agent=request.agent, score=request.score))
    return _agent(request.agent, replace(record, fixed=request.score), people)


async def _people(at: Reading) -> dict[str, str]:
    """Whom each agent that may work here acts for."""
    return {one.name: one.person for one in await roster.working_here(at) if one.role == "agent"}


def _agent(name: str, record: Record, people: dict[str, str]) -> ops.Agent:
    scores = {"trust": record.trust, "earned": record.earned, "is_set": record.fixed is not None}
    person = record.person or people.get(name, "")
    return ops.Agent.model_validate({**asdict(record), **scores, "agent": name, "person": person})
