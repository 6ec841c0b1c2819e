"""Which differences between two snapshots would break a caller."""

from collections.abc import Iterator

from tests.snapshots import Snapshot

_UPPER, _LOWER = ("max", "below"), ("min", "above")
_TERMS = (*_UPPER, *_LOWER, "format", "pattern", "at")


def breaks(old: Snapshot, new: Snapshot) -> list[str]:
    found = []
    for place, members in old.items():
        if place not in new:
            found.append(f"{place}: it is gone")
            continue
        side = place.partition(" ")[0]
        compare = {"has": _kept, "out": _promised}.get(side, _accepted)
        for name, facts in members.items():
            now = new[place].get(name)
            whys = ["it is gone"] if now is None else _levels(compare, facts, now)
            found += [f"{place} {name}: {why}" for why in whys]
        if compare is _accepted:
            added = (
                name for name, facts in new[place].items() if name not in members and "!" in facts
            )
            found += [f"{place} {name}: it is new, and required" for name in added]
    return found


def _levels(compare, old: set[str], new: set[str]) -> Iterator[str]:
    """A value, then its items, and so on."""
    outer = [{fact for fact in one if not fact.startswith("[]")} for one in (old, new)]
    yield from compare(*outer)
    inner = [{fact[2:] for fact in one if fact.startswith("[]")} for one in (old, new)]
    if all(inner):
        yield from (f"of its items, {why}" for why in _levels(compare, *inner))


def _kept(old: set[str], new: set[str]) -> Iterator[str]:
    yield from (f"it has lost {fact}" for fact in sorted(old - new))


def _accepted(old: set[str], new: set[str]) -> Iterator[str]:
    if "!" in new - old:
        yield "it is now required"
    for kind in sorted(_kinds(old)):
        if not _covers(_kinds(new), kind):
            yield f"it no longer takes {kind}"
    before, now = _terms(old), _terms(new)
    if "at" in before and before["at"] != now.get("at"):
        yield "it has moved"
    for name, value in now.items():
        if name != "at" and not _allows(name, value, before.get(name), old):
            yield f"it is narrowed to {name} {value}"


def _promised(old: set[str], new: set[str]) -> Iterator[str]:
    if "!" in old - new:
        yield "it may now be absent"
    had_values = any(kind.startswith("'") for kind in old)  # A list of values may grow.
    for kind in sorted(_kinds(new)):
        is_value = had_values and (kind == "str" or kind.startswith("'"))
        if not (is_value or _covers(_kinds(old), kind)):
            yield f"it may now be {kind}"
    for kind in sorted(_kinds(old)):
        if kind.startswith("'") and not _covers(_kinds(new), kind):
            yield f"it is never {kind} now"
    if (format := _terms(old).get("format")) and format != _terms(new).get("format"):
        yield f"it is no longer a {format}"


def _allows(name: str, value: str, before: str | None, old: set[str]) -> bool:
    """Whether this term lets through all that passed before."""
    if before is None:
        values = [fact[1:] for fact in _kinds(old) if fact.startswith("'")]
        fits = name == "max" and all(len(one) <= float(value) for one in values)
        return bool(values) and "str" not in old and (fits or (name, value) == ("min", "1"))
    if name in _UPPER + _LOWER:
        return float(value) >= float(before) if name in _UPPER else float(value) <= float(before)
    return value == before


def _covers(kinds: set[str], kind: str) -> bool:
    wider = "float" if kind == "int" else "str" if kind.startswith("'") else kind
    return bool(kinds & {kind, wider, "any"})


def _terms(facts: set[str]) -> dict[str, str]:
    pairs = (fact.partition(":") for fact in sorted(facts))
    return {name: value for name, colon, value in pairs if colon and name in _TERMS}


def _kinds(facts: set[str]) -> set[str]:
    return {fact for fact in facts if fact != "!" and not _terms({fact})}
