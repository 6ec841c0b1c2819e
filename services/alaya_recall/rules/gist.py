"""What the index keeps of a text: its terms, and how it is put.

An import reads every text, so each word is read once and cached as strings, which are then joined
and counted without a loop in Python.
"""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from alaya_recall.rules import lexicon, passages, terms

VERSION = 1  # Raise it with any change to what `of` gives: a stored gist is then not used.

# A term's mark in one text: how often it occurs, and in what kind of sentence.
COUNT = 31
ASKED = 32
TOLD = 64  # In the first person.

# A text's traits.
ASKS, TIME, NUMBER, NAME, PAST, REFERS, NEGATED, CORRECTS = (1 << bit for bit in range(8))

STATEMENT = 40  # Terms. A longer text says several things, and is not compared as one.
_OPENING = 16  # Words, among which a pronoun points to the turn before.
_CLOSING = 200  # Characters, among which a question is one that the next turn answers.
_CACHED = 64
_SIGN = re.compile(r"[<>$€£¥%]|(?<=[<>])=|(?<!\w)[+-](?=\d)")
_LETTER = re.compile(r"[A-HJ-Zb-z][.,]?")  # As in "team B" or "5 s".
_SMALL = lexicon.PIVOTS.union(*lexicon.CHOICES, {"by"})

# What a word may be, a letter each. A name is a capital just after a plain word, which leaves out
# the start of a sentence and "Thanks, Ada".
_TIME, _NUMBER, _PAST, _REFERS, _NEGATES, _CORRECTS, _SELF, _OTHER = "tnprxcso"
_CAPITAL, _PLAIN, _END = "Ca "


class Gist(NamedTuple):
    terms: str  # Each once.
    marks: str  # A character for each of them.
    passages: str  # Each passage's terms in order, with a space on both sides, a line each.
    length: int
    traits: int
    personal: float  # How far it speaks of its speaker, and not of the listener.
    values: str  # Its numbers, names and small words, if it is one statement.


class _Word(NamedTuple):
    stems: str
    identifiers: str
    kinds: str
    values: str
    opening_values: str  # At the start of a sentence, where a capital makes no name.


def _spaced(*parts: str) -> str:
    return "".join(f"{part} " for part in parts)


def _word(word: str) -> _Word:
    plain, stems, identifiers = terms.read(word)
    found, is_capital = set(plain), word.lstrip("\"'“([")[:1].isupper() and bool(stems)
    numbers = [lexicon.NUMBERS.get(one, one) for one in plain]
    numbers = [one for one in numbers if one[0].isdigit()]
    has = {
        _CAPITAL: is_capital,
        _TIME: found & lexicon.TIMES or any(len(n) == 4 and n[:2] in ("19", "20") for n in numbers),
        _NUMBER: numbers,
        _PAST: found & {"got", "had"}
        or any(one[-2:] == "ed" or one in lexicon.PAST for one in plain),
        _REFERS: found & lexicon.REFERRING,
        _NEGATES: found & lexicon.NEGATIONS or "rather" in found,
        _CORRECTS: found & lexicon.CORRECTING,
        _SELF: found & lexicon.FIRST_PERSON,
        _OTHER: found & lexicon.SECOND_PERSON,
        _PLAIN: word.islower() and word.isalpha(),
        _END: True,
    }
    values = (
        *numbers,
        *identifiers,
        *(one for one in (*plain, *_SIGN.findall(word)) if one in _SMALL),
    )
    letter = [word[0]] if _LETTER.fullmatch(word) else []
    return _Word(
        stems=_spaced(*stems),
        identifiers=_spaced(*identifiers),
        kinds="".join(kind for kind, holds in has.items() if holds),
        values=_spaced(*values, *(letter or stems * is_capital)),
        opening_values=_spaced(*values, *letter * (word != "A")),
    )


_cached_word = lru_cache(maxsize=1 << 16)(_word)


def of(text: str) -> Gist:
    lines, asked, told, values, kinds, length, traits = [], "", "", "", "", 0, 0
    for passage in passages.split(text):
        line = identifiers = ""
        for sentence in passages.sentences(passage):
            if not (words := terms.words(sentence, singles=True)):
                continue
            read = _cached_word if max(map(len, words)) < _CACHED else _word
            stems, wholes, own_kinds, own_values, opening = zip(*map(read, words), strict=True)
            said, own = "".join(stems), "".join(own_kinds)
            line, identifiers = line + said, identifiers + "".join(wholes)
            kinds += f"{own}\n"
            values += opening[0] + "".join(own_values[1:])
            if words[-1][-1] == "?":
                asked += said
            if _SELF in own:
                told += said
                traits |= PAST * (_PAST in own)
        length += line.count(" ")
        lines.append(f" {line}{identifiers}")
    marks = _marks("".join(lines).split(), asked.split(), told.split())
    if not marks:  # Only common words, so those are what it is found by.
        marks = {one: 1 for word in terms.words(text) for one in terms.read(word).plain}
    selves = kinds.count(_SELF)
    return Gist(
        terms=" ".join(marks),
        marks=bytes(marks.values()).decode(),
        passages="\n".join(lines),
        length=length,
        traits=traits | _traits(kinds, text[-_CLOSING:]),
        personal=selves / (selves + kinds.count(_OTHER) + 1),
        values=values if length <= STATEMENT else "",
    )


def _marks(said: list[str], asked: list[str], told: list[str]) -> dict[str, int]:
    marks = dict.fromkeys(said, 1)
    if len(marks) < len(said):
        marks = {term: n if n < COUNT else COUNT for term, n in Counter(said).items()}
    for term in asked:
        marks[term] |= ASKED
    for term in told:
        marks[term] |= TOLD
    return marks


def _traits(kinds: str, ending: str) -> int:
    return (
        ASKS * ("?" in ending or "？" in ending)
        | TIME * (_TIME in kinds)
        | NUMBER * (_NUMBER in kinds)
        | NAME * (_PLAIN + _END + _CAPITAL in kinds)
        | REFERS * (_REFERS in kinds and kinds.count(_END, 0, kinds.find(_REFERS)) < _OPENING)
        | NEGATED * (_NEGATES in kinds)
        | CORRECTS * (_CORRECTS in kinds.partition(_END)[0])
    )
