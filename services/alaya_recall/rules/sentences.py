"""An event, in a plain sentence."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from alaya import ids, vocabulary
from alaya.access import ALAYA
from alaya.events.garden import CAPSULE
from alaya.events.governance import BY_DELIVERY, BY_RULE, LAPSED
from alaya.events.judging import BY_MODEL
from alaya.events.repair import UNDONE

_RULES = {
    "review": "in review",
    "solo.person": "on their own word (policy `solo`)",
    BY_DELIVERY: "on being given it (policy `solo`)",
    "team.personal": "as their own personal memory",
    "team.own_draft": "as their own draft",
    CAPSULE: "because one of its members changed",
    LAPSED: "because its time was over",
}
_EXTRACTORS = {
    "heuristics": "The heuristics",
    "host": "An attached agent",
    "api": "The extraction model",
    "plugins": "A plugin",
}
_REQUESTS = {
    "draft": "accept {it}",
    "lock": "lock {it}",
    "unlock": "unlock {it}",
    "retraction": "retract {it}",
    "erasure": "forget {it}",
    "update": "change {it}",
    "edge": "link {it} to {other}",
    "stale": "let {it} go dormant",
    "evidence_refresh": "check that {it} still holds",
    "merge": "merge {it} with {other}",
    "promotion": "mark {it} as checked",
    "revert": "revert what was done to {it}",
    "dispute": "settle the dispute between {it} and {other}",
}
_PLAIN = {
    "memory.supported": "{who} also said {it}",
    "memory.activated": "{who} accepted {it} {rule}",
    "memory.locked": "{who} locked {it} {rule}",
    "memory.unlocked": "{who} unlocked {it} {rule}",
    "memory.promoted": "{who} marked {it} as checked",
    "memory.held": "A quarantine took {it} out of recall",
    "memory.released": "{who} released {it} from quarantine",
    "object.forgotten": "{who} forgot {it}",
    "presence.requested": "{who} made {it} {presence}",
    "object.kept": "{who} looked at {it}, and kept it",
    "edge.added": "{who} linked {it} to {other} ({edge_type})",
    "edge.removed": "{who} reverted the link from {it} to {other}",
    "item.approved": "{who} approved the request to {request}, which needs more approvals",
    "item.deferred": "{who} put off the request to {request}",
    "item.reopened": "{who} reopened the request to {request}",
    "agent.quarantined": "{who} quarantined {agent}",
    "agent.released": "{who} lifted the quarantine of {agent}",
    "delivery.resolved": "{who} answered `{resolution}` to {it}",
    "receipt.given": "{who} used {it}",
    "policy.set": "{who} set the policy, which is `{preset}`",
    "embeddings.set": "{who} switched embeddings {embeddings}",
    "extraction.set": "{who} set the extraction mode to `{mode}`",
}
_FADINGS = {
    "episode": "an episode that nobody had used for a month",
    "unsourced": "it had no source and no use",
    "outvoted": "a later memory that contradicts it was in use",
    "covered": "a capsule holds its words",
    "revived": "what had lowered it no longer held",
}
_MOVES = {"stale": "was deleted or rewritten", "renamed": "was renamed", "back": "is back"}
_RETIREMENTS = {
    "rejected": "{who} rejected {it} {rule}",
    "retracted": "{who} retracted {it} {rule}",
    "superseded": "{who} replaced {it} with {other}",
    "merged": "{who} merged {it} into {other}",
    "expired": "Nobody accepted {it}, so it expired",
}
_VERDICTS = {
    "accepted": "{who} accepted the request to {request}",
    "rejected": "{who} rejected the request to {request}",
    "superseded": "A change by {who} closed the request to {request}",
    "expired": "The request to {request} expired",
}
_SETTLEMENTS = {
    "accepted": "{who} settled the dispute with {other}, and kept {it}",
    "rejected": "{who} settled the dispute between {it} and {other}",
    "superseded": "A change by {who} ended the dispute between {it} and {other}",
}


@dataclass(frozen=True, slots=True)
class Told:
    """An event, with its memories named as the reader may know them."""

    type: str
    agent: str
    person: str
    facts: Mapping[str, Any]
    it: str = ""
    other: str | None = None
    request: str | None = None  # The kind of its review item.
    is_found: bool = False  # The item was opened beside another change, and not asked for.


def who(agent: str, person: str) -> str:
    return "Alaya" if agent == ALAYA.name else vocabulary.who(agent, person)


def of(event: Told) -> str:
    facts = event.facts
    names = {"it": event.it, "other": event.other or "another memory"}
    request = _REQUESTS[event.request].format(**names) if event.request else ""
    named = {"who": who(event.agent, event.person), "rule": _rule(facts), "request": request}
    said = _pattern(event).format(**{**facts, **names, **named}).strip()
    # Nobody here saw it happen: it is the word of a file.
    return f"{said} (imported by {by})." if (by := facts.get("imported_by")) else f"{said}."


def _rule(facts: Mapping[str, Any]) -> str:
    rule = facts.get("rule", "")
    if rule.startswith(BY_RULE):
        return f"by the policy's rule `{rule.removeprefix(BY_RULE)}`, with no reviewer"
    return "in triage" if rule.startswith(BY_MODEL) else _RULES.get(rule, "")


def _pattern(event: Told) -> str:
    facts = event.facts
    match event.type:
        case "turn.captured":
            turns = f"{facts['count']:,} turn{'s' * (facts['count'] != 1)}"
            if facts["import_id"]:
                return f"{{who}} imported {turns}, as import {ids.short(facts['import_id'])}"
            return f"{{who}} captured {turns}"
        case "signal.emitted" if "extractor" in facts:
            return f"{_EXTRACTORS[facts['extractor']]} drew {{it}} from a turn"
        case "signal.emitted":
            return "{who} signalled {it}"
        case "memory.drafted":
            verb = "stated" if facts["by_person"] else "drafted"
            return f"{{who}} {verb} {{it}}" + ", to replace {other}" * bool(event.other)
        case "memory.updated":
            return "{who} reworded {it}" if facts["reworded"] else "{who} updated {it}"
        case "memory.retired":
            return _RETIREMENTS[facts["how"]]
        case "presence.changed":
            return f"The garden made {{it}} {{presence}}: {_FADINGS[facts['why']]}"
        case "anchors.changed":
            commit = f", in commit {facts['commit'][:12]}" if facts["commit"] else ""
            return f"Code that {{it}} names {_MOVES[facts['moved']]}{commit}"
        case "memory.restored":
            to = facts["restoration"]
            words = ", in its earlier words" * ("wording" in to)
            how = "undoing their decision" if facts["rule"] == UNDONE else "a revert"
            return f"{{who}} put {{it}} back as {to['standing']}{words}, by {how}"
        case "item.opened" if event.request == "dispute":
            if event.is_found:
                return "A dispute opened, because {it} conflicts with {other}"
            return "{who} reported that {it} contradicts {other}"
        case "item.opened" if event.is_found and event.request == "merge":
            return "Comparing found that {it} repeats {other}"
        case "item.opened" if event.is_found:
            return "A source was taken back, which sent {it} back to review"
        case "item.opened":
            return "{who} asked to {request}"
        case "item.decided":
            return (_VERDICTS | (_SETTLEMENTS if event.request == "dispute" else {}))[
                facts["verdict"]
            ]
        case "item.deferred" if facts.get("ended"):
            return "{who} brought back the request to {request}"
        case "item.assigned" if "assignee" in facts:
            return "{who} gave {assignee} the request to {request}"
        case "item.assigned":
            return "{who} rescheduled the request to {request}"
        case "item.triaged":
            return "The model {model} " + (
                "left {it} to people" if "abstained" in facts else "judged {it}"
            )
        case "feedback.given":
            return "{who} said that {it} " + (
                "helped" if facts["verdict"] == "used" else "did harm"
            )
        case "trust.set" if "score" in facts:
            return "{who} set the trust in {agent} to {score}"
        case "trust.set":
            return "{who} let the record of {agent} decide its trust"
        case "delivery.made":
            return "{who} was " + " and ".join(
                ["given {it}"] * bool(event.it)
                + ["told of a correction to {other}"] * bool(event.other)
            )
    return _PLAIN[event.type]
