"""How alike the wording of statements is, and the frame that several of them share."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from alaya import ids

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\s\u3040-\u30ff\u3400-\u9fff]+")
_EDGES = ".,;:!?。，"
_LONGEST = 60  # Words. A longer text says several things, and comparing grows with the square.
_SLOTS = 2
_FRAME = 3  # The fewest words that make one. They must also be half of each statement.


def fingerprint(body: Mapping[str, Any]) -> str | None:
    """Equal for statements that differ only in spacing, a first capital or a full stop.

    Other capitals count: `-v` and `-V` are different flags.
    """
    if not body.get("text"):
        return None
    plain = " ".join(body["text"].split()).rstrip(".。")
    return ids.derive(plain[:1].lower() + plain[1:])


def _words(text: str) -> list[re.Match[str]]:
    found = list(_WORD.finditer(text[: 40 * _LONGEST]))
    return found if len(found) <= _LONGEST else []


def _plain(words: Sequence[re.Match[str]]) -> list[str]:
    return [word[0].strip(_EDGES).casefold() for word in words]


def similarity(first: str, second: str) -> float:
    """The share of their words that match, in order."""
    ours, theirs = _plain(_words(first)), _plain(_words(second))
    return SequenceMatcher(None, ours, theirs, autojunk=False).ratio() if ours and theirs else 0


def template(statements: Sequence[str]) -> tuple[str, list[list[str]]] | None:
    """The frame, with an ellipsis for each slot, and what each statement has in the slots."""
    split = [_words(one) for one in statements]
    plain = [_plain(words) for words in split]
    # For each statement, where it has each word of the first.
    places = [
        {
            block.a + step: block.b + step
            for block in SequenceMatcher(None, plain[0], one, autojunk=False).get_matching_blocks()
            for step in range(block.size)
        }
        for one in plain
    ]
    frame = sorted(set(places[0]).intersection(*places))
    if len(frame) < _FRAME or 2 * len(frame) < max(map(len, plain)):
        return None
    gaps = [
        _between(text, words, [its[place] for place in frame])
        for text, words, its in zip(statements, split, places, strict=True)
    ]
    slots = [number for number, said in enumerate(zip(*gaps, strict=True)) if "".join(said).strip()]
    values = [[its[slot].strip().rstrip(_EDGES) for slot in slots] for its in gaps]
    if not 0 < len(slots) <= _SLOTS or not all(map(all, values)):
        return None
    fixed = [*(split[0][place][0] for place in frame), ""]
    parts = (
        (" … " if number in slots else gap) + word
        for number, (gap, word) in enumerate(zip(gaps[0], fixed, strict=True))
    )
    return " ".join("".join(parts).split()).rstrip(".。"), values


def _between(text: str, words: Sequence[re.Match[str]], chosen: Sequence[int]) -> list[str]:
    """What stands before each chosen word, and after the last."""
    starts = [0, *(words[place].end() for place in chosen)]
    ends = [*(words[place].start() for place in chosen), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]
