"""What is worth a person's look."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from alaya.events import Event
from alaya.events.garden import NoticeCleared, Noticed
from alaya.vocabulary import Symptom
from alaya_maintenance.rules.memories import DAY, PATTERN, PROFILES, Memory, next_change

COOLING = DAY  # A finding that was cleared is not raised again sooner.
_UNBOUND = 2 * DAY
_NOTICE = 7 * DAY
_VERIFIED_DAYS = (90, 365)  # A check lasts its dimension's half-life, within these.

Symptoms = dict[Symptom, str | None]  # Each with the other object that it concerns, if any.


@dataclass(frozen=True, slots=True)
class Subject:
    """A memory, or with none, a turn."""

    id: str
    memory: Memory | None
    uncited_uses: int = 0  # Of a turn that no memory rests on, and that nobody has dismissed.


@dataclass(frozen=True, slots=True)
class Finding:
    at: datetime
    cleared_at: datetime | None


def verified_until(memory: Memory) -> datetime | None:
    if not memory.verified_at or memory.origin != "validated":
        return None
    days = min(max(PROFILES[memory.dimension][0], _VERIFIED_DAYS[0]), _VERIFIED_DAYS[1])
    return max(memory.verified_at, memory.kept_at or memory.verified_at) + days * DAY


def symptoms(subject: Subject, now: datetime) -> Symptoms:
    memory, found = subject.memory, Symptoms()
    if memory is None:
        return {"recurring": None} if subject.uncited_uses >= PATTERN else {}
    if not memory.is_governed or memory.quarantined or memory.presence == "dormant":
        return {}
    checked = max(filter(None, (memory.created_at, memory.kept_at, memory.verified_at)))
    for loss in memory.losses:
        if loss.time > checked and loss.how != "expired":
            found["broken_pointer" if loss.how == "erased" else "stale_evidence"] = loss.id
    beside = (one for one in memory.neighbours if one.audience == memory.audience)
    if memory.standing != "locked" and (later := memory.preferred((*memory.rivals, *beside))):
        found["passed_over"] = later
    if (until := verified_until(memory)) and now >= until - _NOTICE:
        found["verification_expiring"] = None
    is_bound = memory.has_source or memory.reinforcements or memory.is_linked(now)
    if not is_bound and now - memory.created_at >= _UNBOUND and memory.dimension != "episode":
        found["orphan"] = None
    return found


def time_for(known: Mapping[Symptom, Finding], now: datetime) -> datetime:
    """What a run as of a later time has found stays found."""
    return max([now, *(one.at for one in known.values() if not one.cleared_at)])


def audit(subject: Subject, known: Mapping[Symptom, Finding], now: datetime) -> Iterator[Event]:
    found = symptoms(subject, now)
    for symptom, finding in known.items():
        if not finding.cleared_at and symptom not in found:
            yield NoticeCleared(object_id=subject.id, symptom=symptom, at=now)
    for symptom in found:
        earlier = known.get(symptom)
        if earlier is None or (earlier.cleared_at and earlier.cleared_at + COOLING <= now):
            yield Noticed(object_id=subject.id, symptom=symptom, at=now)


def next_look(subject: Subject, known: Mapping[Symptom, Finding], now: datetime) -> datetime | None:
    ends = (one.cleared_at + COOLING for one in known.values() if one.cleared_at)
    memory = subject.memory
    ages = memory and (memory.verified_at or not memory.has_source)  # Time changes nothing else.
    change = next_change(lambda time: symptoms(subject, time), now) if ages else None
    return min(filter(None, (change, *(end for end in ends if end > now))), default=None)
