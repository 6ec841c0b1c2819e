"""What the index keeps of a text: its terms, and how it is put."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from alaya_recall.rules import lexicon, passages, terms

# A term's mark in one text: how often it occurs, and in what kind of sentence.
COUNT = 31
ASKED = 32
TOLD = 64  # In the first person.

# A text's traits.
ASKS, TIME, NUMBER, NAME, PAST, REFERS, NEGATED, CORRECTS = (1 << bit for bit in range(8))
_SELF, _OTHER, _CAPITAL, _LOWER = (1 << bit for bit in range(8, 12))

_SIGN = re.compile(r"[<>$€£¥%]|(?<=[<>])=|(?<!\w)[+-](?=\d)")
_LETTER = re.compile(r"[A-HJ-Zb-z][.,]?")  # As in "team B" or "5 s".
_SMALL = lexicon.PIVOTS.union(*lexicon.CHOICES, {"by"})
_OPENING = 16  # Words, among which a pronoun points to the turn before.
_CLOSING = 200  # Characters, among which a question is one that the next turn answers.
_CACHED = 64
STATEMENT = 40  # Terms. A longer text says several things, and is not compared as one.


@dataclass(frozen=True, slots=True)
class Gist:
    marks: dict[str, int]
    passages: str  # Each passage's terms in order, with a space on both sides, a line each.
    length: int
    traits: int
    personal: float  # How far it speaks of its speaker, and not of the listener.
    values: tuple[str, ...]  # Its numbers, names and small words, if it is one statement.


def _word(word: str) -> tuple[tuple[str, ...], tuple[str, ...], int, tuple[str, ...]]:
    plain, stems, identifiers = terms.read(word)
    found, start = set(plain), word.lstrip("\"'“([")[:1]
    numbers = [lexicon.NUMBERS.get(one, one) for one in plain]
    numbers = [one for one in numbers if one[0].isdigit()]
    is_year = any(len(one) == 4 and one[:2] in ("19", "20") for one in numbers)
    has = {
        TIME: is_year or found & lexicon.TIMES,
        NUMBER: numbers,
        PAST: any(
            one.endswith("ed") or one in lexicon.PAST or one in ("got", "had") for one in plain
        ),
        REFERS: found & lexicon.REFERRING,
        NEGATED: found & lexicon.NEGATIONS or "rather" in found,
        CORRECTS: found & lexicon.CORRECTING,
        _SELF: found & lexicon.FIRST_PERSON,
        _OTHER: found & lexicon.SECOND_PERSON,
        _CAPITAL: start.isupper() and stems,
        _LOWER: word.islower() and word.isalpha(),
    }
    flags = sum(flag for flag, holds in has.items() if holds)
    small = [one for one in (*plain, *_SIGN.findall(word)) if one in _SMALL]
    letter = [word.strip(".,")] if _LETTER.fullmatch(word) else []
    return stems, identifiers, flags, (*numbers, *identifiers, *small, *letter)


_cached_word = lru_cache(maxsize=1 << 16)(_word)


def of(text: str) -> Gist:
    counts, asked, told = Counter[str](), set[str](), set[str]()
    lines, values, identifiers = list[str](), list[str](), list[str]()
    traits = selves = others = position = 0
    for passage in passages.split(text):
        line: list[str] = []
        first_identifier = len(identifiers)
        for sentence in passages.SENTENCE_END.split(passage):
            start, flags, before = len(line), 0, -1
            for word in terms.words(sentence, singles=True):
                stems, whole, own, valued = (_cached_word if len(word) < _CACHED else _word)(word)
                line += stems
                if valued and not (word == "A" and before < 0):
                    identifiers += whole
                    values += valued
                if own & _CAPITAL and before >= 0:
                    values += stems
                    traits |= NAME * bool(before & _LOWER)  # Not "Thanks, Ada".
                if own & (REFERS | CORRECTS):
                    traits |= own & (REFERS * (position < _OPENING) | CORRECTS * (position == 0))
                selves += bool(own & _SELF)
                others += bool(own & _OTHER)
                flags, before, position = flags | own, own, position + 1
            traits |= flags & (TIME | NUMBER | NEGATED | PAST * bool(flags & _SELF))
            if sentence.endswith(("?", "？")):
                asked.update(line[start:])
            if flags & _SELF:
                told.update(line[start:])
        counts.update(line)
        lines.append(f" {' '.join([*line, *identifiers[first_identifier:]])} ")
    length = counts.total()
    counts.update(identifiers)
    if not counts:  # Only common words, so those are what it is found by.
        counts.update(one for word in terms.words(text) for one in terms.read(word).plain)
    ending = text[-_CLOSING:]
    return Gist(
        marks={
            term: min(count, COUNT) | ASKED * (term in asked) | TOLD * (term in told)
            for term, count in counts.items()
        },
        passages="\n".join(lines),
        length=length,
        traits=traits | ASKS * ("?" in ending or "？" in ending),
        personal=selves / (selves + others + 1),
        values=tuple(values) if length <= STATEMENT else (),
    )
