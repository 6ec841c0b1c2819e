"""Why redacting twice changes nothing, whatever the rules are.

No rule sees a mark, or past one: each stretch between marks is scanned as a text of its own. So
it is enough that every stretch which is left in the clear has been scanned, and held nothing.
"""

from collections.abc import Callable, Container, Iterator, Sequence

from alaya.redaction.marks import FLOOR_KINDS, PERSONAL_KINDS
from alaya.redaction.scanning import Span

Finder = Callable[[str], list[Span]]

# Cutting a secret out can bare another beside it, and so on without end. After this many rounds,
# a stretch that still yields more is masked whole, which keeps the time linear. Only secrets that
# are glued together in a chain get that far.
_ROUNDS = 4
_RANK = {kind: rank for rank, kind in enumerate(FLOOR_KINDS + PERSONAL_KINDS)}


def settled(text: str, find: Finder) -> list[Span]:
    """Spans, in order and apart, between which `find` finds nothing."""
    spans = find(text)
    return _settled(text, spans, find, _ROUNDS) if spans else spans


def _settled(text: str, spans: list[Span], find: Finder, rounds: int) -> list[Span]:
    if not spans:
        return spans
    spans = _merged(spans)
    if not rounds:
        return [(0, len(text), spans[0][2])]
    bared = [
        (start + left, start + right, kind)
        for start, end in _gaps(spans, len(text))
        for left, right, kind in _settled(text[start:end], find(text[start:end]), find, rounds - 1)
    ]
    return sorted(spans + bared)


def with_what_they_bare(text: str, floor: Finder, personal: Finder) -> list[Span]:
    """The personal spans of a text in which `floor` finds nothing, and any secret beside them."""
    return _settled(text, personal(text), lambda part: personal(part) + floor(part), _ROUNDS)


def chosen(text: str, kinds: Container[str], floor: Finder, personal: Finder) -> list[Span]:
    """The spans of these kinds, in a text in which `floor` finds nothing.

    The other kinds stay in the clear, where a later masking must find exactly them. If a mark has
    cut one from its cue, or bared something new, all in that stretch are given up too.
    """
    spans = with_what_they_bare(text, floor, personal)
    wanted = [span for span in spans if span[2] in kinds]
    if len(wanted) in (0, len(spans)):
        return wanted
    others = [span for span in reversed(spans) if span[2] not in kinds]
    given_up = []
    for start, end in _gaps(wanted, len(text)):
        left = []
        while others and others[-1][0] < end:
            left.append(others.pop())
        stretch, expected = text[start:end], [(a - start, b - start, kind) for a, b, kind in left]
        if left and (floor(stretch) or with_what_they_bare(stretch, floor, personal) != expected):
            given_up += left
    return sorted(wanted + given_up)


def _merged(spans: list[Span]) -> list[Span]:
    """Spans that overlap become one, of the kind that starts first and runs farthest."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1], _RANK[span[2]])):
        if merged and span[0] < merged[-1][1]:
            start, end, kind = merged[-1]
            merged[-1] = (start, max(end, span[1]), kind)
        else:
            merged.append(span)
    return merged


def _gaps(spans: Sequence[Span], length: int) -> Iterator[tuple[int, int]]:
    done = 0
    for start, end, _ in spans:
        yield done, start
        done = end
    yield done, length
