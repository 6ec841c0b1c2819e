"""Which of two rules holds at a place, and the words that say where each holds."""

import json
import re
from collections.abc import Iterator

from alaya.places import Place, is_within
from alaya.validity import ALWAYS, Validity
from alaya_recall.rules.corpus import Corpus, Item
from alaya_recall.rules.filters import Filter, Kind

_PLAIN = re.compile(r"[\w.@+/-]+")
_LONGEST = 120  # Characters of a path, which stands beside rules that are never trimmed.


def are_apart(first: Kind, second: Kind) -> bool:
    """Two memories of different places are two rules, however alike. A turn has no place."""
    if first.outside or second.outside:
        return True
    return "evidence" not in (first.standing, second.standing) and (
        first.place,
        first.validity,
    ) != (second.place, second.validity)


def outranks(narrower: Kind, broader: Kind) -> bool:
    """By their places alone. It takes a reviewer to set a rule above a lock of its workspace."""
    if not narrower.is_sound or narrower.outside:
        return False
    if broader.outside:
        return narrower.scope != "personal" or broader.standing != "locked"
    return broader.standing != "locked" and narrower.place.narrows(broader.place)


def _linked(corpus: Corpus, only: Filter, item: Item, *, outbound: bool) -> Iterator[Item]:
    for link in sorted(corpus.links.get(item.id, ())):
        if link.type == "exception_to" and link.outbound == outbound:
            for other in (corpus.items[slot] for slot in corpus.slots_of([link.other])):
                narrow, broad = (item, other) if outbound else (other, item)
                holds = broad.kind.standing != "locked" or corpus.allowed.get((narrow.id, broad.id))
                if holds and not only.hides(other.kind) and not only.suspends(other.kind):
                    yield other


def exceptions_to(corpus: Corpus, only: Filter, item: Item) -> list[Item]:
    """Those that are in force, and bear on the place that is asked about."""
    sources = _linked(corpus, only, item, outbound=False)
    return [one for one in sources if one.kind.is_sound and only.concerns(one.kind.path)]


def overridden(corpus: Corpus, only: Filter, item: Item) -> list[Item]:
    """What it is an exception to."""
    return [one for one in _linked(corpus, only, item, outbound=True) if one.kind.is_governed]


def holds_here(kind: Kind, only: Filter) -> bool:
    return is_within(only.path, kind.path)


def where(place: Place, validity: Validity = ALWAYS, *, is_outside: bool = False) -> str:
    """Empty for the whole of this project, which goes without saying."""
    reach = {
        "personal": "personal",
        "project": "",
        "global_domain": f"for the domain {_named(place.domain)}" if place.domain else "",
        "global_core": "global",
    }
    parts = (
        reach[place.scope],
        place.path and f"only in {_named(f'./{place.path}')}",
        validity.in_words(),
        "from another workspace, so this project's own rules come first" * is_outside,
    )
    return ", ".join(filter(None, parts))


def where_overridden(exception: Kind, rule: Kind) -> str:
    """Completes "It is overridden"."""
    if exception.path and exception.path != rule.path:
        return f"in {_named(f'./{exception.path}')}"
    if exception.scope == "personal" and rule.scope != "personal":
        return "for you"
    return "in part" if exception.place == rule.place and not rule.outside else "here"


def _named(words: str) -> str:
    """Users' words, among Alaya's own."""
    words = words[:_LONGEST] + "…" * (len(words) > _LONGEST)
    return words if _PLAIN.fullmatch(words) else json.dumps(words, ensure_ascii=False)
