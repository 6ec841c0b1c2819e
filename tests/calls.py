"""Every operation: who may call it, whether it writes, and some requests to make of it.

The roles are written out here, and not read from the operations, so that changing one takes two
edits. A string such as `$memory` is a slot, which each test fills in its own way.
"""

from dataclasses import dataclass, replace

from alaya.errors import AlayaError
from tests.support import signal, turn

ROLES = ("agent", "reviewer", "admin")
LATER = "2999-01-01"


@dataclass(frozen=True)
class Row:
    role: str
    writes: bool
    bodies: tuple
    in_workspace: bool = True

    def allows(self, role):
        return ROLES.index(role) >= ROLES.index(self.role)


def reads(role, *bodies):
    return Row(role, False, bodies or ({},))


def writes(role, *bodies):
    return Row(role, True, bodies or ({},))


def everywhere(row):
    """It concerns the installation, and not what a workspace remembers."""
    return replace(row, in_workspace=False)


def slots(body):
    if isinstance(body, str):
        return [body[1:]] if body.startswith("$") else []
    parts = body.values() if isinstance(body, dict) else body if isinstance(body, list) else ()
    return list(dict.fromkeys(slot for part in parts for slot in slots(part)))


def filled(body, values):
    if isinstance(body, dict):
        return {key: filled(value, values) for key, value in body.items()}
    if isinstance(body, list):
        return [filled(value, values) for value in body]
    return values[body[1:]] if slots(body) else body


def answer(caller, name, body):
    """The reply, or the refusal in the same form."""
    try:
        return caller.call(name, body)
    except AlayaError as error:
        return {"error": {"status": error.status, **error.as_json()["error"]}}


def _resolution(resolution, **more):
    named = {"target_object_id": "$delivered", "delivery_id": "$delivery"}
    return {**named, "resolution": resolution, **more}


def _update(**changes):
    return {"target_object_id": "$memory", "proposed_changes": changes, "reason": "It changed"}


def _edge(edge_type):
    return {"source_memory_id": "$memory", "target_memory_id": "$other", "edge_type": edge_type}


_ONE = {"object_id": "$memory"}
_TWO = {"object_id": "$memory", "other_id": "$other"}
_SESSION = {"session": "$session"}
_SPAN = {"agent": "$agent", "since": "2020-01-01"}
_NOTE = {"id": "$fresh", "source": "mem0", "text": "$text"}

TABLE = {
    "soul.recall": reads(
        "agent",
        {"query": "$text", "max_results": 50, "explain": True},
        {"query": "retry limit", "max_results": 50, "why_not": "$memory"},
        {"query": "", "max_results": 50},
        {"query": "retry limit", "max_results": 50, "as_of": "now"},
        {"query": "anything", "recent_turn": "I wonder what the weather does in the hills."},
    ),
    "show": reads("agent", _ONE),
    "why": reads("agent", _ONE),
    "impact": reads("agent", _ONE),
    "delivery": reads("agent", {"delivery_id": "$delivery"}),
    "session": reads("agent", _SESSION),
    "diff": reads("agent", {"since": "2020-01-01"}),
    "feed": reads("agent", {"limit": 500}, {"limit": 500, "kinds": ["capture", "dispute"]}),
    "memories": reads(
        "reviewer", {}, {"words": "$text"}, {"standing": "retired"}, {"after": "$memory"}
    ),
    "sessions": reads("reviewer", {}, {"agent": "$agent"}),
    "recall.preview": reads(
        "reviewer",
        {"prompt": "What is the vault port, and the retry limit?"},
        {"prompt": "retry limit", "via": "recall", "why_not": "$memory"},
    ),
    "chat": reads(
        "reviewer", {"message": "$text"}, {"message": "and?", "carried_ids": ["$memory"]}
    ),
    "embeddings.show": reads("agent"),
    "extraction.show": reads("agent"),
    "quarantine.list": reads("reviewer"),
    "revert.preview": reads("reviewer", {"id": "$memory"}, {"id": "$import"}, _SPAN),
    "context": reads(
        "agent",
        {"prompt": "$text", "session": "$fresh"},
        {"prompt": "What is the retry limit?", "session": "$session", "why_not": "$memory"},
    ),
    "soul.open_pointer": reads("agent", _ONE),
    "soul.explore_graph": reads("agent", {"memory_id": "$memory"}),
    "review.pending": reads(
        "agent",
        {"limit": 100, "turns": True},
        {"limit": 100, "deferred": True},
        {"about": "$memory"},
    ),
    "review.show": reads("agent", {"id": "$item"}),
    "soul.list_pending_proposals": reads("agent", {"limit": 100}),
    "soul.list_pending_edge_proposals": reads("agent"),
    "garden.list_pending_tasks": reads("agent", {"limit": 50}),
    "extract.preview": reads("agent", {"text": "From now on, use pnpm and never npm"}),
    "hook.briefing": reads("agent", {"session": "$session", "afresh": True}),
    "hook.duplicates": reads("agent", {"title": "$text"}),
    "hook.locks": reads("agent"),
    "hook.editing": reads("agent", {"paths": ["vault.py"], "session": "$session"}),
    "code.files": reads("agent", {"project": "shop"}),
    "nodes": reads("agent", {}, {"type": "memory"}),
    "search": reads(
        "agent", {"query": "$text"}, {"predicate": "depends_on"}, {"subject": "$memory"}
    ),
    "expand": reads("agent", {"node": "$memory", "hops": 3}, {"node": "vault"}),
    "path": reads("agent", {"source": "$memory", "target": "$other"}),
    "graph": reads("agent", {"query": "what contradicts the retry limit"}),
    "map": reads("agent", {}, {"limit": 1, "around": ["$memory"]}, {"as_of": "2100-01-01"}),
    "deliveries": reads("agent"),
    "garden.snapshot": reads("reviewer", {}, {"memories": ["$memory", "$other"]}),
    "communities": reads("agent"),
    "predicates": reads("agent"),
    "reason": reads("agent", {"query": "$text"}),
    "rules.list": reads("agent"),
    "rules.trace": reads("agent", {"ids": ["$memory"], "marks": ["$fresh"]}),
    "export.notes": reads(
        "agent", {"private": True}, {"around": "retry limit"}, {"since": "2020-01-01", "limit": 2}
    ),
    "continuity.list": reads("agent"),
    "continuity.coverage": reads("agent", _SESSION, {}),
    "continuity.summary": reads("agent", _SESSION),
    "policy.show": reads("agent"),
    "status": reads("agent"),
    "garden.status": reads("reviewer"),
    "garden.paths": reads("reviewer", {}, _ONE),
    "garden.overlaps": reads("reviewer"),
    "garden.clusters": reads("reviewer"),
    "health": reads("reviewer"),
    "stale": reads("reviewer", {"older_than": 0, "cold_for": 0}),
    "checkpoint.list": reads("reviewer"),
    "trust": reads("reviewer", {"limit": 100}),
    "recall.misses": reads("reviewer"),
    "agent.list": reads("reviewer"),
    "key.entries": reads("reviewer"),
    "domain.list": reads("admin"),
    "hook.offers": reads("agent", _SESSION),
    "remember": writes(
        "agent",
        {"text": "$text"},
        {"text": "$text", "scope": "personal"},
        {"text": "$text", "path": "services/api", "evidence": ["$memory"]},
        {"text": "$text", "sensitivity": "private", "distinct": True},
    ),
    "soul.emit_candidate_signal": writes(
        "agent",
        signal("$text", evidence_refs=["$memory"], source_delivery_ids=["$delivery"]),
        signal("$text", supersedes_refs=["$memory"], contradicts_refs=["$other"]),
        signal("$text", scope_hint="personal", exception_to_refs=["$memory"]),
    ),
    "feedback": writes("agent", {**_ONE, "verdict": "harmful"}),
    "soul.report_context_usage": writes(
        "agent",
        {"delivery_id": "$delivery", "usage_state": "used", "used_object_ids": ["$delivered"]},
        {"delivery_id": "$delivery", "usage_state": "not_applicable"},
    ),
    "soul.resolve": writes(
        "agent",
        *map(_resolution, ("confirm", "reject", "stale", "not_relevant")),
        _resolution("correct", correction="$new"),
        _resolution("defer", defer_until=LATER),
    ),
    "soul.apply_override": writes("agent", {"target_object": "$memory", "correction": "$new"}),
    "soul.propose_memory_update": writes(
        "agent",
        {**_update(content="$new"), "source_delivery_ids": ["$delivery"]},
        _update(retention_state="tombstoned", storage_tier="cold", confidence=0),
    ),
    "soul.propose_edge": writes(
        "agent", *map(_edge, ("supersedes", "contradicts", "exception_to"))
    ),
    "contradict": writes("agent", _TWO),
    "connect": writes("agent", _TWO),
    "wonder": writes("agent", {"topic": "the vault", "dry_run": True}),
    "extract": writes("agent"),
    "code.store": writes(
        "agent", {"project": "shop", "files": [{"path": "a.py", "digest": "a" * 40}]}
    ),
    "merge": writes("agent", _TWO),
    "promote": writes("agent", _ONE, {**_ONE, "scope": "project"}),
    "lock": writes("agent", _ONE, {"text": "$text"}),
    "unlock": writes("agent", _ONE, {"text": "$old"}),
    "supersede": writes("agent", {**_ONE, "text": "$new"}),
    "garden.claim_task": writes("agent", {"task_id": "$task"}),
    "garden.complete_task": writes(
        "agent",
        {
            "task_id": "$task",
            "status": "completed",
            "result_envelope": {"candidate_signals": [signal("$text", supersedes_refs=["$other"])]},
        },
    ),
    "import": writes(
        "agent",
        {"turns": [turn(1, "$text", session="$session")], "dry_run": True},
        {"turns": [turn("$fresh", "$text", session="old")], "memories": [_NOTE]},
        {"turns": [turn("$fresh", "Thanks.", session="old")], "import_id": "$import"},
    ),
    "import.document": writes(
        "agent", {"name": "a.md", "text": "$text"}, {"name": "docs/a.md", "text": "$new"}
    ),
    "hook.capture": writes("agent", {"turns": [turn("$fresh", "$text", session="$session")]}),
    "continuity.observe": writes("agent", {**_SESSION, "text": "We talked", "turns": ["$turn"]}),
    "continuity.catch_up": writes("agent", _SESSION),
    "continuity.prune": writes("agent", _SESSION),
    "review.assign": writes("reviewer", {"id": "$item", "deadline": LATER}),
    "review.defer": writes("reviewer", {"id": "$item", "until": LATER}),
    "review.settle": writes("reviewer", {"id": "$dispute", "keep": "both"}),
    "review.accept": writes("reviewer", {"id": "$item"}),
    "review.reject": writes("reviewer", {"id": "$item"}),
    "review.undo": writes("reviewer", {"id": "$item"}),
    "review.decide": writes("reviewer", {"verdict": "accept", "ids": ["$item"]}),
    "soul.review_memory_proposal": writes(
        "reviewer", {"verdict": "accept", "proposal_id": "$item"}
    ),
    "soul.batch_review_edge_proposals": writes(
        "reviewer",
        {"verdict": "accept", "filter": {"proposal_ids": ["$item"]}},
        {"verdict": "reject", "filter": {"edge_type": "supports"}},
    ),
    "garden.run": writes("reviewer", {}, {"dry_run": True, "now": "2040-01-01"}),
    "garden.expire": writes("reviewer", {}, {"dry_run": True, "now": "2040-01-01"}),
    "garden.path": writes("reviewer", {"action": "redirect", "path_id": "$fresh", "to": "$memory"}),
    "keep": writes("reviewer", _ONE),
    "checkpoint.finish": writes("reviewer"),
    "retract": writes("agent", _ONE),
    "forget": writes("agent", _ONE, {"object_id": "$turn"}, {"phrase": "$text"}, _SESSION),
    "erasure.preview": reads("reviewer", _ONE, {"phrase": "$text"}, _SESSION),
    "erasure.list": reads("reviewer"),
    "erasure.receipt": reads("reviewer", {"id": "$memory"}),
    "privacy.show": reads("agent"),
    "privacy.set": writes("reviewer", {"email": "mask", "mine": True}),
    "privacy.scan": writes("reviewer", {"dry_run": True}),
    "undo": writes("reviewer", {"import_id": "$import"}),
    "revert": writes("reviewer", {"id": "$memory"}, _SPAN),
    "quarantine": writes("reviewer", {"agent": "$agent"}),
    "quarantine.lift": writes("reviewer", {"agent": "$agent"}),
    "policy.set": writes("admin", {"draft_days": 60}),
    "embeddings.set": writes("admin", {"embeddings": "on"}),
    "extraction.set": writes("admin", {"mode": "default"}),
    "policy.allow": writes("admin", {"name": "terms", "kinds": ["glossary"]}),
    "policy.disallow": writes("admin", {"name": "terms"}),
    "agent.trust": writes("admin", {"agent": "$agent", "score": 0.5}),
    "domain.join": writes("admin", {"domain": "$fresh"}),
    "domain.leave": writes("admin", {"domain": "$fresh"}),
    "whoami": everywhere(reads("agent")),
    "token.list": everywhere(reads("reviewer")),
    "people.list": everywhere(reads("reviewer")),
    "consent.list": everywhere(reads("reviewer")),
    "inspect": everywhere(reads("reviewer")),
    "consent.code": everywhere(writes("reviewer")),
    "consent.revoke": everywhere(writes("reviewer", {"id": "$fresh"})),
    # It spends an invitation, whose limits are those of the token that it gives.
    "invite.redeem": everywhere(reads("agent")),
    "token.create": everywhere(writes("reviewer", {"name": "$fresh", "role": "agent"})),
    "token.revoke": everywhere(writes("reviewer", {"name": "$fresh"})),
    "key.add": everywhere(writes("reviewer", {"key": "$key"})),
    "key.revoke": everywhere(writes("reviewer")),
    "invite": everywhere(writes("admin", {"person": "$fresh"})),
    "people.remove": everywhere(writes("admin", {"person": "$fresh"})),
    "audit.verify": everywhere(reads("admin", {}, {"against": "0" * 64})),
    "audit.export": everywhere(reads("admin", {}, {"cursor": "1.0.0"})),
    "backup.texts": everywhere(reads("admin", {"copy_id": "$fresh"})),
    "transfer.check": everywhere(reads("admin", {"ids": []})),
    "transfer.begin": everywhere(writes("admin")),
    "transfer.texts": everywhere(writes("admin", {"texts": []})),
    "transfer.entries": everywhere(
        writes("admin", {"source": "$fresh", "after": 0, "entries": []})
    ),
    "rebuild": everywhere(writes("admin")),
}
