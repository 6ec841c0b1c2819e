"""Whether an extracted statement is new, repeats a memory, or gives it another value.

It compares words alone. A wrong skip loses a statement and a wrong update offers to retire a good
memory, while a needless draft costs a reviewer a moment: so whatever is unclear is stored.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_TOKEN = re.compile(
    r"[\u4e00-\u9fff]|\d+(?:[.:]\d+)*%?|[<>]=?|!=|[-.@/~]{0,3}[^\W\d\u4e00-\u9fff]"
    r"(?:[^\W\u4e00-\u9fff]|[-./'](?=[A-Za-z0-9])|[+#])*|(?<!\w)-(?=\d)"
)
_PIECE = re.compile(rf"{_TOKEN.pattern}|[^\s,，`]")
_IS_EXACT = re.compile(r"[a-z][A-Z]|[-_/.]|^[B-HJ-Z]$")
_PLAIN_NOT = re.compile("not|never|don'?t")
# Every memory holds from when it was stated, so saying that adds nothing.
_HENCEFORTH = re.compile(
    r"(?:from (?:now|here) on|going forward)\b,?|^(?:以后|今后|从现在起)，?", re.I
)
_READ_CHARS = 2000  # Four times the longest statement.
_FILLER = _set("a an the please pls just also btw fyi always do does is are be we our you that")
_FILLER |= _set("的 了 请 都 要 吧 啊")
_NEGATION = re.compile(
    r"not|no|never|cannot|avoid|stop|(?:do|does|is|are|ca|wo|should|must)n'?t|[不别没勿]|禁"
)
# They come with a negation, and add nothing to it.
_WITH_NEGATION = re.compile(
    r"\b(?<=no )longer\b|\bany ?more\b|\bever\b|(?<=禁)止|(?<=[不别])再", re.I
)
_OPPOSITES = [
    {"enabl", "disabl"},
    {"true", "fals"},
    {"on", "off"},
    {"allow", "forbidden"},
    {"requir", "optional"},
]
# The words after one of these give the value of what comes before it.
_ASSIGNS = re.compile(
    r" (?:is|are|(?:lives?|runs?|listens?) (?:in|on|at|under)|defaults? to|uses?) "
    "|=|[是为]|(?<!不)用"
)
# "The API is fast" and "The API is public" both hold: only a name or a place displaces another.
_NAMES = re.compile(r"[A-Z\d_/`\"]|\w\.\w")
_PURPOSE = re.compile(r" (?:for|in|on|when|by) ")  # Two values for two purposes both hold.
_VERB = re.compile(rf"{_ASSIGNS.pattern}| (?:starts?|expires?|needs?|takes?|has|have|must|should) ")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|(?<!s)s)$|(?<=^us)(?:e|es|ing|ed)$")
_NUMBER_WORDS = {
    word: str(number)
    for number, word in enumerate(("zero", "one", "two", "three", "four", "five", "six"))
}
_UNITS = _set("ms s m h second minut hour day week month year kb mb gb 秒 分 钟 小 时 天 周 月 年")
# A number after one of these says which thing is meant, not how much of it there is.
_LABELS = _set("step phas stag shard node tier sprint rev option rule level http 第")
_PREPOSITIONS = _set("in on at to for of with from by as")
_SAME_SUBJECT = 0.6  # The share of the shorter statement's words that a correction must repeat.


@dataclass(frozen=True, slots=True)
class Choice:
    action: Literal["store", "update", "skip"]
    of: str | None = None  # The memory that it updates or repeats.


@dataclass(frozen=True, slots=True)
class _Reading:
    text: str
    words: tuple[str, ...]  # In order, with each negation as "not".
    topic: frozenset[str]


def choose(text: str, known: Mapping[str, str], *, corrects: bool = False) -> Choice:
    """`known` holds the memories' texts by id. `corrects` says that it replaces something."""
    text = _HENCEFORTH.sub("", text)
    known = {id: _HENCEFORTH.sub("", other) for id, other in known.items()}
    new = _read(text)
    near = {id: _read(other) for id, other in known.items() if _may_bear_on(new, other)}
    for id, old in near.items():
        is_whole = len(known[id]) <= _READ_CHARS and len(text) <= _READ_CHARS
        if is_whole and old.words == new.words and _wording(known[id]) == _wording(text):
            return Choice("skip", id)
    shares = {id: _share(new, old) for id, old in near.items()}
    ranked = sorted(near, key=lambda id: -shares[id])
    rivals = [id for id in ranked if _displaces(new, near[id])]
    if not rivals and corrects:
        rivals = [id for id in ranked if _is_corrected(new, near[id])]
    if len(rivals) > 1 and shares[rivals[0]] == shares[rivals[1]]:
        return Choice("store")  # It could mean either.
    return Choice("update", rivals[0]) if rivals else Choice("store")


def _may_bear_on(new: _Reading, other: str) -> bool:
    """A quick test that spares most memories a reading."""
    lower = other[:_READ_CHARS].lower()
    return sum(word.lower() in lower for word in new.topic) >= min(2, len(new.topic) / 5)


def _wording(text: str) -> list[str]:
    """What a repeat must keep: each word's ending, a name's inner capitals, and every symbol."""
    pieces = _PIECE.findall(text.replace("’", "'").strip().rstrip(".!。！"))
    plain = (piece if _IS_EXACT.search(piece) else piece.lower() for piece in pieces)
    return ["not" if _PLAIN_NOT.fullmatch(one) else one for one in plain if one not in _FILLER]


def _read(text: str) -> _Reading:
    # Nothing is cached by the sentence: a forgotten memory's words must not linger here.
    text = text[:_READ_CHARS].replace("’", "'")
    stems = map(_stem, _TOKEN.findall(_WITH_NEGATION.sub("", text)))
    words = tuple(filter(None, stems))
    return _Reading(text, words, frozenset(words) - _PREPOSITIONS - {"not"})


def _stem(token: str) -> str:
    lower = token.lower()
    if lower in _FILLER:
        return ""
    if _NEGATION.fullmatch(lower):
        return "not"
    if lower in _NUMBER_WORDS:
        return _NUMBER_WORDS[lower]
    if not token.isalpha():
        return token  # `-v` and `-V` are different flags.
    return _ENDING.sub("", lower)


def _share(new: _Reading, old: _Reading) -> float:
    return len(new.topic & old.topic) / (len(new.topic | old.topic) or 1)


def _displaces(new: _Reading, old: _Reading) -> bool:
    checks = (_reverses, _has_other_number, _has_other_name)
    return bool(new.topic & old.topic) and any(check(new, old) for check in checks)


def _reverses(new: _Reading, old: _Reading) -> bool:
    def affirmed(one: _Reading) -> list[str]:
        return [word for word in one.words if word != "not"]

    if affirmed(new) == affirmed(old):
        return new.words.count("not") != old.words.count("not")
    if set(new.words) ^ set(old.words) in _OPPOSITES:
        return True
    # "A over B" and "B over A".
    return sorted(new.words) == sorted(old.words) and bool({"over", "instead"} & new.topic)


def _has_other_number(new: _Reading, old: _Reading) -> bool:
    """The two differ in one place, which holds a quantity and is not part of the subject."""
    start = _common_start(old.words, new.words)
    end = _common_start(old.words[start:][::-1], new.words[start:][::-1])
    was, now = (one.words[start : len(one.words) - end] for one in (old, new))
    if not (start and was and now) or old.words[start - 1] in _LABELS:
        return False
    subject = _ASSIGNS.split(old.text)
    if len(subject) > 1 and old.words[start] in _read(subject[0]).words:
        return False  # "Port 80 is open" says nothing of port 443.
    return all(word[0].isdigit() or word in _UNITS for word in was + now)


def _common_start(first: tuple[str, ...], second: tuple[str, ...]) -> int:
    differing = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _has_other_name(new: _Reading, old: _Reading) -> bool:
    first, second = _ASSIGNS.search(new.text), _ASSIGNS.search(old.text)
    if not first or not second or "not" in old.words:
        return False
    subject = _read(new.text[: first.start()]).words
    if not subject or subject != _read(old.text[: second.start()]).words:
        return False
    value, _, denied = new.text[first.end() :].partition(", not ")
    was = old.text[second.end() :]
    if denied:
        return _read(denied).topic <= _read(was).topic
    if _read(first[0]).words != _read(second[0]).words or "not" in new.words:
        return False
    if _read(value).topic & _read(was).topic - {"in", "on"} or _PURPOSE.search(f"{value} {was}"):
        return False
    is_place = bool(_PREPOSITIONS & set(first[0].split()))
    is_short = max(len(value.split()), len(was.split())) <= 3
    named = first[0] in "是为用=" or bool(_NAMES.search(value) and _NAMES.search(was))
    # A service may use both Redis and Postgres.
    return is_short and (is_place or named) and not first[0].startswith(" use")


def _is_corrected(new: _Reading, old: _Reading) -> bool:
    """It repeats most of the memory's words, and does not start from another subject."""
    ours, theirs = (
        {word for word in one.topic if not word[0].isdigit()} - _UNITS for one in (new, old)
    )
    shared = ours & theirs
    subjects = [
        _read(one.text[: verb.start()]).topic
        for one in (new, old)
        if (verb := _VERB.search(one.text))
    ]
    if len(subjects) == 2 and all(subjects):
        if subjects[0] - theirs and subjects[1] - ours:
            return False
        if subjects[0] == subjects[1] and len(shared) > 1:
            return True
    return len(shared) > 1 and len(shared) >= _SAME_SUBJECT * min(len(ours), len(theirs))
