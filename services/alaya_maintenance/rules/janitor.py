"""Where a memory belongs: hot, warm, cold, dormant, or on its way out."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import NamedTuple

from alaya.events import Event
from alaya.events.garden import RetentionChanged
from alaya.events.maintenance import PresenceChanged
from alaya.vocabulary import Fading, Presence, Retention
from alaya_maintenance.rules.memories import DAY, Memory, next_change

_FADED, _SPENT = 0.3, 0.2  # Activation.
_WARM, _COLD, _DELETABLE = 7, 30, 90  # Idle days.
GRACE = DAY  # From a tombstone to the request for its erasure.
# For each grade: the least retention, reinforcements and age in days.
_CONSOLIDATED, _CANON = (0.5, 1, 7), (0.7, 3, 30)
_REVERTS = 0.4
_OUTVOTING = 2  # Uses of a rival. One may be chance.
_DEPTH: tuple[Presence, ...] = ("hot", "warm", "cold", "dormant")


class Verdict(NamedTuple):
    presence: Presence
    why: Fading
    retention: Retention
    is_erasable: bool  # It has been a tombstone for long enough.


def judge(memory: Memory, now: datetime) -> Verdict:
    """What a person put lower stays there, until somebody uses it."""
    presence, why = _place(memory, now)
    if memory.why is None and _DEPTH.index(memory.presence) > _DEPTH.index(presence):
        presence = memory.presence
    retention = _grade(memory, now, presence)
    has_waited = memory.retention == "tombstoned" and now >= (memory.graded_at or now) + GRACE
    return Verdict(presence, why, retention, has_waited and retention == "tombstoned")


def _place(memory: Memory, now: datetime) -> tuple[Presence, Fading]:
    if memory.is_vital:
        return "hot", "revived"
    if memory.valid_until and memory.valid_until <= now:
        return "cold", "ended"  # Not dormant: it still answers a question about its own period.
    idle, activation = memory.idle_days(now), memory.activation(now)
    is_unbacked = now >= (memory.upheld_at or memory.created_at) + _WARM * DAY
    if is_unbacked and memory.dimension != "constraint" and memory.preferred(memory.rivals):
        return "dormant", "outvoted"
    is_early = memory.valid_from and now < memory.valid_from + _COLD * DAY
    if is_early or idle < _WARM:
        return "hot", "revived"
    if why := _dispensable(memory, idle, activation):
        return "dormant", why
    if activation >= _FADED:
        return "hot", "revived"
    return "cold" if idle >= _COLD and activation < _SPENT else "warm", "idle"


def _dispensable(memory: Memory, idle: float, activation: float) -> Fading | None:
    """Idleness alone silences nothing that somebody stands behind: a rare fact is not a bad one."""
    if memory.dimension == "constraint" or idle < _COLD:
        return None
    if memory.capsule and idle >= _DELETABLE:
        return "covered"
    if activation > _FADED:
        return None
    if any(o.uses >= _OUTVOTING and o.stirred_at > memory.stirred_at for o in memory.rivals):
        return "outvoted"
    if not (memory.has_source or memory.reinforcements):
        return "unsourced"
    is_wanted = memory.kept_at or memory.retention == "canon"
    return "episode" if memory.dimension == "episode" and not is_wanted else None


def is_deletable(memory: Memory, now: datetime) -> bool:
    """The only two things that may be."""
    is_kept = memory.is_vital or memory.retention == "canon" or memory.dimension == "constraint"
    if is_kept or memory.kept_at or memory.idle_days(now) < _DELETABLE:
        return False
    if memory.capsule:  # What was drawn from a turn would take the turn with it.
        return memory.origin != "transcript"
    return not (memory.has_source or memory.reinforcements or memory.is_linked(now))


def _grade(memory: Memory, now: datetime, presence: Presence) -> Retention:
    if memory.retention == "canon":
        return "canon"
    if presence == "dormant":
        return "tombstoned" if is_deletable(memory, now) else "archived"
    facts = (memory.retained(now), memory.reinforcements, (now - memory.created_at) / DAY)
    if all(has >= needs for has, needs in zip(facts, _CANON, strict=True)):
        return "canon"
    holds = memory.retention == "consolidated" and facts[0] >= _REVERTS
    earns = all(has >= needs for has, needs in zip(facts, _CONSOLIDATED, strict=True))
    return "consolidated" if holds or earns else "working"


def time_for(memory: Memory, now: datetime) -> datetime:
    """What a run as of a later time has moved stays moved, unless it has been stirred since."""
    is_undisturbed = memory.moved_at and memory.stirred <= memory.seen
    return max(now, memory.moved_at) if is_undisturbed and memory.moved_at else now


def tend(memory: Memory, now: datetime, seen: int) -> Iterator[Event]:
    """It changes the memory as its events will."""
    verdict = judge(memory, now)
    if verdict.presence != memory.presence:
        memory.presence, memory.why, memory.moved_at = verdict.presence, verdict.why, now
        yield PresenceChanged(
            memory_id=memory.id, presence=verdict.presence, why=verdict.why, at=now, seen=seen
        )
    is_undated = verdict.retention == "tombstoned" and not memory.graded_at
    if verdict.retention != memory.retention or is_undated:
        memory.retention, memory.graded_at = verdict.retention, now
        yield RetentionChanged(memory_id=memory.id, retention=verdict.retention, at=now)


def next_look(memory: Memory, now: datetime) -> datetime | None:
    ages = (memory.created_at + grade[2] * DAY for grade in (_CONSOLIDATED, _CANON))
    return next_change(partial(judge, memory), now, ages)
