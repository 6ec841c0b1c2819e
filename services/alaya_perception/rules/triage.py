"""What becomes of a signal. At most it becomes a draft, which governance then decides."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_args

from alaya.vocabulary import Dimension, Scope, SignalKind, Triage

# The thresholds are those that clients of the `soul.*` tools already expect.
UNSUPPORTED_FLOOR = 0.4
EVIDENCE_FLOOR = 0.3
DRAFT_FLOOR = 0.5
GUESS = 0.3  # The confidence of whatever is speculative.
STATEMENT_LENGTH = 500

_DIMENSIONS: dict[str, Dimension] = {
    **{dimension: dimension for dimension in get_args(Dimension)},
    "exception": "constraint",
    "factual_policy": "fact",
    "reference": "fact",
    "outcome": "episode",
    "task_state": "episode",
    "activity": "episode",
}


@dataclass(frozen=True, slots=True)
class Verdict:
    triage: Triage
    reason: str
    dimension: Dimension = "fact"


def statement(payload: Mapping[str, Any]) -> str | None:
    """The words that a signal stands for."""
    for key in ("distilled_fact", "excerpt", "matched_text"):
        if isinstance(text := payload.get(key), str) and text.strip():
            return " ".join(text.split())[:STATEMENT_LENGTH]
    return None


def scope(hint: str | None) -> Scope:
    scopes: tuple[Scope, ...] = get_args(Scope)
    return next((scope for scope in scopes if scope == hint), "project")


def finding(object_kind: str) -> Verdict:
    """Of research. However sure its finder is, it is a draft, and marked as a guess."""
    dimension = _DIMENSIONS.get(object_kind.strip().lower(), "fact")
    return Verdict("draft", "It is a finding that nobody has checked.", dimension)


def triage(
    kind: SignalKind, object_kind: str, confidence: float, *, evidence: int, has_statement: bool
) -> Verdict:
    if not has_statement:
        return Verdict("deferred", "raw_payload has no distilled_fact, excerpt or matched_text.")
    if not evidence and confidence < UNSUPPORTED_FLOOR:
        return Verdict("deferred", f"It cites no evidence, at under {UNSUPPORTED_FLOOR}.")
    if confidence < EVIDENCE_FLOOR:
        return Verdict("deferred", f"Its confidence is under {EVIDENCE_FLOOR}.")
    if confidence < DRAFT_FLOOR:
        return Verdict("evidence", f"A draft needs a confidence of {DRAFT_FLOOR}.")
    dimension = _DIMENSIONS.get(object_kind.strip().lower())
    if kind == "potential_synthesis":
        if evidence < 2:
            return Verdict("evidence", "A synthesis needs two pieces of evidence.")
        return Verdict("draft", "It draws on several pieces of evidence.", dimension or "fact")
    if kind not in ("potential_claim", "potential_preference"):
        return Verdict("evidence", "Only a claim, a preference or a synthesis becomes a draft.")
    if dimension is None:
        kinds = ", ".join(get_args(Dimension))
        return Verdict("evidence", f"For a draft, object_kind must be one of: {kinds}.")
    return Verdict("draft", f"It states a {dimension}.", dimension)
