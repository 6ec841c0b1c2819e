"""How templates set text. Each gives text in pieces, or markup that it has escaped."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from markupsafe import Markup

from alaya import ids, times
from alaya.controls import safe
from alaya.vocabulary import who

_QUOTED = re.compile("([0-9a-f]{8}) “([^“”]*)”")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|.", re.DOTALL)
_COMPARED = 400  # Characters.
_ALIKE = 0.6


def _coded(words: str) -> Markup:
    """Alaya's own words, with what they put in backticks set as code."""
    return Markup().join(
        Markup("<code>{}</code>").format(part) if number % 2 else part
        for number, part in enumerate(safe(words).split("`"))
    )


def _quoting(sentence: str) -> Iterator[tuple[str, ...]]:
    """An event's sentence in pieces: Alaya's words, and then a memory's id and start, if any."""
    pieces = [*_QUOTED.split(sentence), "", ""]
    return zip(pieces[::3], pieces[1::3], (one.rstrip(".") for one in pieces[2::3]), strict=True)


def _count(number: int, noun: str = "", plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 or not noun else plural or noun + 's'}".strip()


def _against(text: str, other: str) -> list[tuple[str, bool]]:
    """In pieces, each with whether the other text lacks it. Of two unlike texts, none does."""
    ours, theirs = (_WORD.findall(one[:_COMPARED]) for one in (text, other))
    matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
    if matcher.ratio() < _ALIKE or len(text) > _COMPARED:
        return [(text, False)]
    steps = matcher.get_opcodes()
    return [("".join(ours[a:b]), how != "equal") for how, a, b, *_ in steps if a < b]


FILTERS: dict[str, Callable[..., object]] = {
    "against": _against,
    "age": times.age,
    "coded": _coded,
    "count": _count,
    "quoting": _quoting,
    "short": ids.short,
    "who": who,
}
