"""Who may take and finish a task, and which are offered."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from alaya import ids
from alaya.errors import Forbidden, Invalid, Refused
from alaya.events.perception import TaskClaimed
from alaya.vocabulary import Origin, TurnRole

EXTRACTION, DOCUMENT, RESEARCH = "post_turn_extract", "document_classify", "research"
# The most signals for one task, so that onboarding stays at a few dozen drafts.
MOST_SIGNALS = {DOCUMENT: 2, RESEARCH: 8}
ORIGINS: dict[TurnRole, Origin] = {"user": "transcript", "document": "document"}
LEASE = timedelta(minutes=10)
LIFE = timedelta(days=7)
_SHORTEST = 12  # Characters, which is a whole sentence in Chinese.
_EXCERPT = 4000
_GAP = "\n[…]\n"
PAIRS_OFFERED = 32  # A person's latest. An import can leave thousands, and agents have other work.
_PAIRS_LISTED = 3
_PAIRS_SHARE = 5  # Of a list that excerpts could fill, one place in this many is kept for pairs.


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    expires: datetime
    claimant: str | None = None
    lease_until: datetime | None = None
    result: str | None = None


def is_worth_reading(role: TurnRole, text: str) -> bool:
    return role in ("user", "assistant") and len(text.strip()) >= _SHORTEST


def excerpt(text: str) -> str:
    """What a long turn has to say is at its ends, around what was pasted."""
    half = (_EXCERPT - len(_GAP)) // 2
    return text if len(text) <= _EXCERPT else f"{text[:half]}{_GAP}{text[-half:]}"


def places_for_pairs(limit: int, excerpts: int) -> int:
    """In a list of tasks. Where excerpts wait, pairs never outnumber them."""
    room = max(limit - excerpts, limit // _PAIRS_SHARE)
    return min(room, excerpts or room, _PAIRS_LISTED)


def claim(task: Task, agent: str, now: datetime) -> TaskClaimed | None:
    """None when it is not to be had. Claiming one's own task again renews the lease."""
    taken = task.claimant != agent and task.lease_until is not None and task.lease_until > now
    if taken or task.result is not None or task.expires <= now:
        return None
    return TaskClaimed(task_id=task.id, until=now + LEASE)


def check_count(kind: str, signals: int) -> None:
    if signals > MOST_SIGNALS.get(kind, signals):
        raise Invalid(
            f"A {kind} task takes at most {MOST_SIGNALS[kind]} signals.",
            hint="Send those that matter most.",
        )


def is_retry(task: Task, agent: str, result: str) -> bool:
    """Whether this result is already recorded. Raises unless the agent may finish the task.

    A lapsed lease still counts, as long as nobody else has claimed the task.
    """
    name = ids.short(task.id)
    if task.claimant != agent:
        raise Forbidden(
            f"Only the claimant may complete task {name}, and you do not hold it.",
            hint="Call garden_claim_task first.",
            code="NEEDS_CONTEXT",
        )
    if task.result not in (None, result):
        raise Refused(
            f"Task {name} was already completed with a different result.",
            hint="Send further findings with soul_emit_candidate_signal.",
            code="ALREADY_COMPLETED",
        )
    return task.result is not None
