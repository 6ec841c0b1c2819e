"""The closed sets of words that events, operations and rules share."""

from typing import Literal, get_args

ServiceName = Literal["perception", "governance", "recall", "maintenance"]
SERVICES: tuple[ServiceName, ...] = get_args(ServiceName)

Role = Literal["agent", "reviewer", "admin"]
Policy = Literal["solo", "team"]

Standing = Literal["evidence", "draft", "active", "locked", "retired"]
ACCEPTED = ("active", "locked")  # Somebody, or a rule of the policy, has vouched for it.
LIVE = ("draft", *ACCEPTED)
Retirement = Literal["rejected", "retracted", "superseded", "merged", "expired"]
Tier = Literal["hot", "warm", "cold"]
Presence = Literal[Tier, "dormant", "erased"]
Retention = Literal["working", "consolidated", "canon", "archived", "tombstoned"]

Dimension = Literal[
    "preference",
    "constraint",
    "decision",
    "procedure",
    "fact",
    "hazard",
    "glossary",
    "episode",
    "goal",
]
Scope = Literal["personal", "project", "global_domain", "global_core"]
Sensitivity = Literal["public", "private", "sensitive"]

# What a workspace or a person may choose to mask, and how. The floor is masked whatever they say.
Personal = Literal["email", "phone", "address", "birth_date", "compensation", "health"]
Treatment = Literal["allow", "token", "mask"]  # From the laxest to the strictest.
PrivacyPreset = Literal["personal", "professional", "regulated"]
Origin = Literal[
    "stated", "corrected", "validated", "transcript", "agent_inferred", "document", "speculative"
]
TurnRole = Literal["user", "assistant", "system", "tool", "document"]
# The speakers of two tool turns that are worth more than the rest: a commit, and a filed issue.
COMMITTER, FILER = "git", "gh"
Extraction = Literal["host_worker", "local_heuristics", "official_api"]
Extractor = Literal["heuristics", "host", "api", "plugins"]

SignalKind = Literal[
    "potential_claim",
    "potential_preference",
    "potential_synthesis",
    "potential_handoff",
    "potential_evidence_anchor",
    "potential_conflict",
]
Triage = Literal["draft", "evidence", "deferred"]

EdgeType = Literal[
    "supports",
    "derives_from",
    "recalls",
    "supersedes",
    "contradicts",
    "incompatible_with",
    "exception_to",
]
OPPOSING_EDGES: tuple[EdgeType, ...] = ("contradicts", "incompatible_with")
AGREEING_EDGES: tuple[EdgeType, ...] = ("supports", "derives_from", "recalls")
# What a policy's rule may accept: none of these binds an agent, or retires anything.
LowRisk = Literal[
    "fact", "glossary", "episode", "preference", "supports", "derives_from", "recalls"
]
EntityType = Literal[
    "person", "team", "project", "topic", "goal", "service", "tool", "file", "symbol", "thing"
]
# An `external` is what the code imports or calls, and does not define.
NodeType = Literal[EntityType, "memory", "external"]
EdgeTrigger = Literal[
    "explicit",
    "candidate_signal_ref",
    "conflict_detection",
    "recall_cross_link",
    "bench_seed",
    "llm_supports",
    "local_supports",
    "local_supersedes",
    "local_contradicts",
    "local_derives_from",
    "system",
]

ItemKind = Literal[
    "draft",
    "lock",
    "unlock",
    "retraction",
    "erasure",
    "update",
    "edge",
    "stale",
    "evidence_refresh",
    "dispute",
    "merge",
    "promotion",
    "revert",
]
Verdict = Literal["accepted", "rejected", "superseded", "expired"]
# What found that two memories conflict or repeat each other.
Basis = Literal["comparison", "agent", "report"]
Resolution = Literal["confirm", "reject", "correct", "stale", "defer", "not_relevant"]
Via = Literal["recall", "context", "briefing", "chat"]
Usage = Literal["used", "skipped", "not_applicable"]
# Why a session should no longer go by something that it was given; or, `restored`, that it may.
Notice = Literal[
    "retracted",
    "superseded",
    "rejected",
    "forgotten",
    "quarantined",
    "unaccepted",
    "reworded",
    "restored",
]
Happening = Literal[
    "statement",
    "decision",
    "correction",
    "review",
    "dispute",
    "quarantine",
    "feedback",
    "policy",
    "capture",
    "delivery",
]
Feedback = Literal["used", "harmful"]
GardenRole = Literal["janitor", "auditor", "librarian"]  # In the order of their tiers.
# Why the Janitor moved a memory.
Fading = Literal["idle", "ended", "episode", "unsourced", "outvoted", "covered", "revived"]
Symptom = Literal[
    "stale_code",
    "stale_evidence",
    "broken_pointer",
    "passed_over",
    "verification_expiring",
    "recurring",
    "orphan",
]
Suggestion = Literal["merge", "path", "neighbours", "shortcut", "capsule", "template", "erasure"]
Miss = Literal["empty_workspace", "filtered", "no_words", "no_match", "weak", "over_budget"]

# The parts of a result's score.
Factor = Literal[
    "words",
    "identifiers",
    "context",
    "speaker",
    "dates",
    "form",
    "meaning",
    "graph",
    "paths",
    "goal",
    "standing",
    "use",
    "activation",
    "confidence",
    "conflict",
    "currency",
    "variety",
]


def who(agent: str, person: str) -> str:
    """A token's name, and whom it acts for, unless the name says so, as an invitation's does."""
    stem, _, mark = agent.rpartition("-")
    is_named = stem == person and len(mark) == 6 and not mark.strip("0123456789abcdef")
    return agent if agent == person or is_named else f"{agent} (for {person})"
