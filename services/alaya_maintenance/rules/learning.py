"""How receipts change paths, and how far agents' working sets overlap."""

from collections.abc import Iterator, Mapping, MutableMapping, Sequence, Set
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import combinations

from alaya.paths import FLOOR, PROPOSED, Path, PathKind, id_of
from alaya.trust import CREDIBLE

_USED, _SKIPPED = 0.10, 0.05  # Each is scaled by the agent's trust.
_REVIVED = 0.2
_COOLDOWN = timedelta(days=37)  # Idle: the 30 days that retire a path, and 7 more.
_TOGETHER, _INSTEAD = 12, 3  # Of what one receipt used. Pairs grow with the square.
_TEACHERS = 8

Ends = tuple[PathKind, str, str]
Paths = MutableMapping[str, Path]


@dataclass(frozen=True, slots=True)
class Receipt:
    seq: int
    time: datetime
    agent: str
    trust: float
    lead: str | None = None
    used: Sequence[str] = ()
    fresh: Sequence[str] = ()  # Those that no earlier receipt for the delivery had.
    skipped: Sequence[str] = ()
    passed: Sequence[str] = ()

    @property
    def gaining(self) -> Iterator[Ends]:
        """Use together says what else a task needs. It cannot say what should have come first,
        since the query is not kept. What a search led with stands for the query."""
        for first, second in combinations(self.used[:_TOGETHER], 2):
            if first in self.fresh or second in self.fresh:
                yield "together", first, second
        if self.lead and self.lead not in self.used:
            yield from (("instead", self.lead, id) for id in self.fresh[:_INSTEAD])

    @property
    def losing(self) -> Iterator[Ends]:
        skipped = [id for id in self.skipped if id in self.passed][:_TOGETHER]
        for first, second in combinations([*skipped, *self.used[:_TOGETHER]], 2):
            if first in skipped:
                yield "together", first, second
        if self.lead:
            yield from (("instead", self.lead, id) for id in self.passed)

    @property
    def path_ids(self) -> set[str]:
        return {id_of(*ends) for ends in (*self.gaining, *self.losing)}


def learn(paths: Paths, receipt: Receipt) -> None:
    """A receipt counts once for each path, however often it is read."""
    now, trust = receipt.time, receipt.trust
    if not trust:
        return
    for kind, source, target in receipt.gaining:
        new = Path(kind=kind, source=source, target=target, weight=0, time=now, used_at=now)
        old = paths.get(new.id, new)
        if old.through < receipt.seq and not old.is_barred:
            paths[new.id] = _strengthened(old, receipt)
    for ends in receipt.losing:
        if (held := paths.get(id_of(*ends))) and held.through < receipt.seq:
            weight = held.weight_at(now)
            if weight > FLOOR:
                lower = round(max(weight - _SKIPPED * trust, FLOOR), 4)
                change = {"weight": lower, "time": now, "through": receipt.seq}
                paths[held.id] = held.model_copy(update=change)


def _strengthened(path: Path, receipt: Receipt) -> Path:
    now, is_credible = receipt.time, receipt.trust >= CREDIBLE
    weight = min(path.weight_at(now) + _USED * receipt.trust, 1)
    if is_credible and path.is_retired(now) and now - path.used_at >= _COOLDOWN:
        weight = max(weight, _REVIVED)
    return path.model_copy(
        update={
            "weight": round(weight, 4),
            "time": now,
            "used_at": now,
            "supports": path.supports + is_credible,
            "teachers": tuple(dict.fromkeys((*path.teachers, receipt.agent)))[:_TEACHERS],
            "through": receipt.seq,
        }
    )


def barred(path: Path) -> Path:
    return path.model_copy(update={"is_barred": True})


def revived(path: Path, now: datetime) -> Path:
    weight = round(max(path.weight_at(now), _REVIVED), 4)
    change = {"is_barred": False, "weight": weight, "time": now, "used_at": now}
    change["revived_at"] = now
    return path.model_copy(update=change)


def moved(path: Path, old: str, new: str) -> Path | None:
    """With another memory at one end. None if it would then lead from that to itself."""
    source, target = (new if end == old else end for end in (path.source, path.target))
    return (
        None if source == target else path.model_copy(update={"source": source, "target": target})
    )


def redirected(path: Path, new: str) -> Path | None:
    """What receipts said of another memory does not let this one into every answer."""
    other = moved(path, path.target, new)
    return other and other.model_copy(update={"supports": min(path.supports, PROPOSED)})


def inheriting(path: Path | None, copy: Path, giver: str) -> Path:
    """Once from each, so that what it has lost since is not given back."""
    earlier = path.inherited if path else ()
    if path and giver in earlier:
        return path
    return joined(copy, path).model_copy(update={"inherited": (*earlier[-_TEACHERS:], giver)})


def joined(path: Path, other: Path | None) -> Path:
    """Two paths between the same memories become one, as strong as the stronger."""
    if other is None:
        return path
    time = max(path.time, other.time)
    stronger = path if path.weight_at(time) > other.weight_at(time) else other
    change = {
        "supports": max(path.supports, other.supports),
        "used_at": max(path.used_at, other.used_at),
        "through": max(path.through, other.through),
        "is_barred": other.is_barred,
    }
    return stronger.model_copy(update=change)


def overlaps(used: Mapping[str, Set[str]]) -> list[tuple[tuple[str, str], int, float]]:
    """For each pair of agents: how many memories both used, and their Jaccard index."""
    found = [
        ((a, b), len(used[a] & used[b]), round(len(used[a] & used[b]) / len(used[a] | used[b]), 3))
        for a, b in combinations(sorted(agent for agent in used if used[agent]), 2)
    ]
    return sorted(found, key=lambda one: -one[2])
