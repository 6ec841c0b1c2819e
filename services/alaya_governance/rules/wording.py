"""How a review item is put into words."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from alaya import ids
from alaya.events.governance import ItemOpened, RevertTerms
from alaya.sizes import cut
from alaya.vocabulary import ItemKind, Suggestion

Words = Mapping[str, Any]

_ASKS: dict[ItemKind, str] = {
    "draft": "Accept this draft",
    "lock": "Make this a binding rule",
    "unlock": "Stop this being a binding rule",
    "retraction": "Take this back as wrong",
    "erasure": "Destroy these words for good",
    "update": "Change this memory",
    "edge": "Link these memories",
    "stale": "Let this go dormant",
    "evidence_refresh": "Confirm that this still holds",
    "dispute": "Keep this, and retire {other}, which contradicts it",
    "merge": "Make one memory of this and {other}",
    "promotion": "Mark this as checked",
    "revert": "Revert",
}
_SUGGESTED: dict[Suggestion, str] = {
    "path": "Link these memories, which keep being used together",
    "neighbours": "Link these memories, which are on one subject",
    "shortcut": "Link these memories, which are each used with a third",
    "capsule": "Accept this capsule of memories that are used together",
    "template": "Accept this pattern, which several memories share",
    "erasure": "Destroy these words for good: they have long been dormant",
}
_SHOWN = 300  # Characters of a text that stands beside an item.
_AROUND, _READ = 600, 50_000  # Characters of a turn: shown on each side of a passage, and searched.
_SENTENCE = re.compile(r"\S(?:[^.!?。！？\n]|[.!?](?=\S)){0,1000}[.!?。！？]?")
_PIECE = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")  # Some scripts have no spaces.


def text(change: ItemOpened, memory: Words, other: Words, proposal: Words) -> str:
    if change.edge:
        return f"{memory.get('text')} --{change.edge.type}--> {other.get('text')}"
    proposed = proposal.get("changes", {}).get("content")
    return str(proposed or memory.get("text") or f"(evidence {change.object_id})")


def summary(change: ItemOpened, replaces: str | None, proposal: Words) -> str:
    ask = _ASKS[change.kind].format(other=ids.short(change.other_id or ""))
    if change.garden:
        return _SUGGESTED.get(change.garden.kind, ask)
    if change.revert:
        return f"{ask}: {'; '.join(_reverting(change.revert, change))}"
    if change.shaken_by:
        return f"{ask}, now that its source was taken back"
    if changes := proposal.get("changes"):
        parts = (name if name == "content" else f"{name}={changes[name]}" for name in changes)
        return f"{ask}: {', '.join(parts)}"
    is_accepting = change.kind in ("draft", "lock", "promotion")
    return f"{ask}, replacing {ids.short(replaces)}" if replaces and is_accepting else ask


def _reverting(terms: RevertTerms, change: ItemOpened) -> Iterator[str]:
    """Only the item's own two memories are named, since whoever sees it sees them."""
    for one in terms.restorations:
        name = "this" if one.memory_id == change.object_id else "what it replaced"
        name = ids.short(one.memory_id) if one.memory_id == change.other_id else name
        if one.standing == "retired":
            yield f"retract {name}"
        else:
            yield f"put {name} back as {one.standing}{', in its earlier words' * bool(one.wording)}"
    yield from ["remove its link"] * bool(terms.edges)
    yield from ["reopen its dispute"] * bool(terms.disputes)


def start(whole: str) -> str:
    return cut(whole, _SHOWN)


def passage(turn: str, statement: str | None) -> str:
    """The part of a turn that a statement was drawn from, found by its longest words."""
    longest = sorted((statement or "").lower().split(), key=len, reverse=True)[:3]
    places = (place for word in longest if (place := turn.lower().find(word[:20])) >= 0)
    begin = max(min(next(places, 0) - _SHOWN // 2, len(turn) - _SHOWN), 0)
    return "…" * (begin > 0) + start(turn[begin:])


def around(turn: str, statement: str) -> tuple[str, str, str]:
    """The sentence that shares most words with a statement, and what comes before and after it."""
    wanted = _pieces(statement)
    start, end, shared = 0, 0, len(wanted) // 4  # Fewer are shared by chance.
    for sentence in _SENTENCE.finditer(turn[:_READ]):
        if (count := len(wanted & _pieces(sentence[0]))) > shared:
            (start, end), shared = sentence.span(), count
    before = turn[max(start - _AROUND, 0) : start]
    return "…" * (start > _AROUND) + before, turn[start:end], cut(turn[end:], _AROUND)


def _pieces(text: str) -> set[str]:
    return set(_PIECE.findall(text.lower()))
