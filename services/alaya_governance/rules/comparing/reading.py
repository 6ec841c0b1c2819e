"""A statement as terms: what each means, whether it is denied, and what part it plays."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from alaya_governance.rules.comparing import amounts, lexicon
from alaya_governance.rules.comparing.announcing import without_announcement

READ_CHARS, _READ_WORDS = 600, 90  # Time grows with the square of the terms.
_LETTER = r"[^\W\u3400-\u9fff]"
_PIECE = re.compile(
    rf"[\u3400-\u9fff]|\d\d?:\d\d(?:[ap]m)?|(?<!{_LETTER})-\d+(?:\.\d+)?"
    rf"|(?:(?<!{_LETTER})(?:--?|[.@/~*]{{1,3}}))?{_LETTER}+(?:(?:[-./]|::){_LETTER}+)*"
    r"(?:\+\+|#(?!\w))?|[<>=!]=*|[^\s`'\"“”‘’「」*]"
)
_CONTRACTED = re.compile(
    r"(?i)\b(?:ca|wo|(do|does|did|is|are|was|were|should|must|has|have|need|would))n['’]?t\b"
)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_HYPHENATED = re.compile(r"(?:\d+|[A-Za-z]+)(?:-[A-Za-z]+)+")
_CODE = re.compile(r"^-|[_/.:+#@]|[a-z][A-Z]|\d")
_ATOM = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SIGNS = {"=": "<is>", "<": "max", "<=": "max", "≤": "max", ">": "min", ">=": "min", "≥": "min"}
_SIGNS |= dict.fromkeys(",;:.!?()。、—–-", "<stop>") | {"$": "dollar", "€": "euro", "+": "min"}
_ROLES = ("<for>", "<in>", "<to>", "<from>", "<with>", "<of>", "<before>", "<after>", "<except>")
TURNS = ("<before>", "<after>")
_MOODS = ("<must>", "<may>", "<waived>", "<only>")
# A bare number after one of these says how much. After another noun, it says which one.
_MEASURED = {"port", "version", "max", "min", "timeout", "retry", "expire", "coverage", "indent"}
_MEASURED |= {"retain", "response", "pin", "default", "level", "pool", "rate-limit", "dollar"}
_MEASURED |= {"status", "code"}
_CHINESE = re.compile(r"[\u3400-\u9fff]+")
_GLOSSES = {"<waived>": "need not", "<rather>": "not", "<favour>": "replaced by", "<why>": "so"}
_GLOSSES |= {"max": "at most", "min": "at least", "<for>": "when"}
_LIGHT, _CHARACTER = 0.3, 0.5


@dataclass(slots=True, eq=False)
class Term:
    key: str
    kind: Literal["word", "name", "amount", "label"]
    start: int  # In the statement's `words`.
    end: int
    weight: float = 1.0
    parts: frozenset[str] = frozenset()  # The meanings inside a name.
    measure: str = ""
    is_proper: bool = False
    is_denied: bool = False
    is_rejected: bool = False  # Denied in favour of another: "X, not Y".
    is_subject: bool = False  # Before its clause's verb, if one was found.
    role: str = ""  # The mark that it last followed.
    turn: str = ""  # The last "before" or "after" of its clause.
    clause: int = 0


@dataclass(slots=True)
class Statement:
    written: list[str]  # Its words and signs.
    words: list[str]  # The same in lower case.
    is_whole: bool
    terms: list[Term] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)


def plain(text: str) -> str:
    said = without_announcement(unicodedata.normalize("NFKC", text[:READ_CHARS]))
    return _THOUSANDS.sub("", _CONTRACTED.sub(lambda found: f"{found[1] or ''} not", said))


def read(text: str) -> Statement:
    written = [
        word
        for piece in _PIECE.findall(plain(text))
        for word in (piece.split("-") if _HYPHENATED.fullmatch(piece) else (piece,))
    ]
    is_whole = len(text) <= READ_CHARS and len(written) <= _READ_WORDS
    del written[_READ_WORDS:]
    statement = Statement(written, [word.lower() for word in written], is_whole)
    clause: list[Term | str] = []
    for one in (*_scan(statement), "<stop>"):
        if one in ("<stop>", "<but>", "<why>"):
            _add_clause(statement, clause)
            clause = []
        else:
            clause.append(one)
    return statement


def legible(text: str) -> str:
    """For a model that reads only English: Chinese is glossed, as far as the word lists go."""
    said = without_announcement(unicodedata.normalize("NFKC", text[:READ_CHARS]))
    return _CHINESE.sub(lambda found: f" {' '.join(_glossed(list(found[0])))} ", said)


def _glossed(characters: list[str]) -> Iterator[str]:
    place = 0
    while place < len(characters):
        meaning, size = lexicon.look_up(characters, characters, place) or (characters[place], 1)
        if (amount := amounts.read(characters, place)) and amount[1] >= size:
            meaning, size = amounts.in_english(amount[0]), amount[1]
        unit, length = amounts.unit_in_english(characters, place)
        if place == 0 and length >= size:  # It follows a number in digits.
            meaning, size = unit, length
        yield _GLOSSES.get(meaning, meaning.strip("<>").replace("-", " "))
        place += size


def _scan(statement: Statement) -> Iterator[Term | str]:
    """Terms, and the marks between them."""
    words, place = statement.words, 0
    stems = [lexicon.stem(word) for word in words]
    while place < len(words):
        word, written = words[place], statement.written[place]
        known, amount = lexicon.look_up(words, stems, place), amounts.read(words, place)
        if word in _SIGNS:
            known = _SIGNS[word], 1
        elif len(written) == 1 and written.isupper() and place and written != "I":
            known = None  # "Plan A".
        if amount and (not known or known[1] < amount[1] or _is_counted(words, place, known[1])):
            size, measure = amount[1], amount[0].measure
            yield Term(
                f"{amount[0].value} {measure}", "amount", place, place + size, 1, measure=measure
            )
        elif known:
            key, size = known
            weight = _LIGHT if key in lexicon.LIGHT else 1
            if key != "<>":
                yield key if key[0] == "<" else Term(key, "word", place, place + size, weight)
        else:
            size = 1
            yield _unknown(written, stems[place], place)
        place += size


def _is_counted(words: list[str], place: int, size: int) -> bool:
    """ "One approval" is an amount, and "a new one" is not."""
    return size == 1 and words[place] == "one" and "".join(words[place + 1 : place + 2]).isalpha()


def _unknown(written: str, stem: str, place: int) -> Term:
    if lexicon.HAN.match(written):
        return Term(written, "word", place, place + 1, _CHARACTER)
    if written.isalpha() and not _CODE.search(written):
        is_proper = written[0].isupper() and (place > 0 or written.isupper())
        return Term(stem, "word", place, place + 1, is_proper=is_proper)
    atoms = [atom.lower() for atom in _ATOM.findall(written)[:8]]
    stems = [lexicon.stem(atom) for atom in atoms]
    parts = ((lexicon.look_up([a], [s], 0) or (s,))[0] for a, s in zip(atoms, stems, strict=True))
    key = written.removeprefix("./")  # Capitals count: `-v` and `-V` are different flags.
    return Term(key, "name", place, place + 1, parts=frozenset(p for p in parts if p[0] != "<"))


def _add_clause(statement: Statement, clause: list[Term | str]) -> None:
    marks = [one for one in clause if isinstance(one, str)]
    terms = [one for one in clause if isinstance(one, Term)]
    statement.marks.update(marks)
    if not terms:
        return
    number = statement.terms[-1].clause + 1 if statement.terms else 0
    denials = marks.count("<not>") + marks.count("<waived>")
    # "Never skip the tests" asks for them.
    if ("<not>", "<not>") in pairwise(clause):
        denials -= 2
        statement.marks.add("<must>")
    # "Never merge without a review" asks for a review.
    is_demand = bool(denials) and "<without>" in marks
    is_denied = bool(denials) and not is_demand
    if is_demand:
        statement.marks.add("<must>")
    is_aside = number > 0 and clause[0] == "<not>" and len(terms) <= 3
    prefers = any(term.key == "prefer" for term in terms)
    verb = next((n for n, one in enumerate(clause) if n and _is_verb(one)), 0)
    favoured = clause.index("<favour>") if "<favour>" in marks else 0
    role, turn, is_rejected = "", "", False
    for place, one in enumerate(clause):
        if isinstance(one, Term):
            one.clause, one.role, one.turn, one.is_subject = number, role, turn, place < verb
            is_dropped = place < favoured and one.key in lexicon.RIVALS
            one.is_rejected = is_rejected or is_aside or is_dropped
            one.is_denied = one.is_rejected or (is_denied and not favoured)
            if (
                place
                and one.kind == "amount"
                and _is_label(one, clause[place - 1], clause[place + 1 :])
            ):
                one.kind = "label"
        elif one in ("<rather>", "<leaving>") or (one == "<over>" and prefers):
            is_rejected = True
        elif one == "<without>":
            is_rejected = not is_demand
        elif one not in _MOODS:
            turn = one if one in TURNS else turn
            role = one if one in _ROLES or one == "<is>" else role
            is_rejected = is_rejected and one in ("<of>", "<from>")
    statement.terms += terms


def _is_verb(one: Term | str) -> bool:
    if isinstance(one, str):
        return one in ("<is>", "<must>", "<may>", "<not>", "<waived>", "<only>")
    return one.key in ("use", "go", "run", "store", "have", "follow", "response", "take", "listen")


def _is_label(number: Term, before: Term | str, after: list[Term | str]) -> bool:
    """ "Shard 2 is in Frankfurt" names a shard."""
    if number.measure or not isinstance(before, Term) or before.end != number.start:
        return False
    if number.role == "<is>":  # "The current sprint is sprint 14" gives a value.
        return False
    if before.key in lexicon.RIVALS or "." in number.key or before.kind != "word":
        return False
    if before.key == "第" or (number.is_subject and not before.is_proper):
        return True
    is_measured = before.key in _MEASURED or before.weight < 1 or before.is_proper
    is_counting = bool(after) and isinstance(after[0], Term) and before.start > 0
    return not is_measured and not is_counting
