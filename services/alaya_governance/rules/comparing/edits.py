"""What differs, as written, between two statements that are nearly the same sentence.

Terms leave out case, signs and small words. Who keeps a sentence and changes one of those means it.
"""

import re
from difflib import SequenceMatcher

from alaya_governance.rules.comparing.reading import plain, read

_CHUNK = re.compile(r"[\u3400-\u9fff]|[^\s\u3400-\u9fff]+")
_WRAPPING = re.compile(r"""^[`"'“‘「(]+|[`"'”’」)]+$""")
_STOP = re.compile(r"(?<=[^.!])[.!,;:。、]+$|^[.!,;:。、]$")
_UNSAID = {"", "a", "an", "the", "please", "pls", "we", "our", "都", "请", "的", "了"}
# Small words that are no terms, and can still turn a statement round.
TELLING = {"up", "down", "out", "over", "under", "or", "will", "some", "all", "always"}
TELLING |= {"上", "下", "或"}
_GLUE = {"<is>", "<of>", "<for>", "<with>"}
_SMALL = 2  # Words of each statement.


def _chunks(text: str) -> list[str]:
    """Less articles, stops and courtesies, and with one way to say "do not"."""
    found: list[str] = []
    for written in _CHUNK.findall(plain(text)):
        chunk = _WRAPPING.sub("", _STOP.sub("", _WRAPPING.sub("", written)))
        chunk = chunk or _STOP.sub("", written)  # A quotation mark on its own.
        word = chunk.lower()
        if word == "not" and found[-1:] and found[-1].lower() in ("do", "does"):
            found.pop()
        is_letter = chunk == "A" and bool(found)  # "Plan A".
        if is_letter or (word not in _UNSAID and (word != "always" or found[-1:] == ["not"])):
            found.append("not" if word in ("never", "not") else chunk)
    return found


def are_same(first: str, second: str) -> bool:
    ours, theirs = _chunks(first), _chunks(second)
    return len(ours) == len(theirs) and all(map(_is_same_chunk, ours, theirs))


def _is_same_chunk(ours: str, theirs: str) -> bool:
    """Case counts in `500m`, `-v` and `yyyy-MM`, and not where one side is all in lower case."""
    if ours == theirs or ours.lower() != theirs.lower():
        return ours == theirs
    is_capitalised = ours[1:] == theirs[1:] != "" and ours[0].isalpha()
    is_long = ours.isalpha() or sum(map(str.isalpha, ours)) > 1
    return is_capitalised or (is_long and ours.lower() in (ours, theirs))


def is_pointed(first: str, second: str, *, is_read: bool) -> bool:
    """Whether they differ in one small thing that may matter. A word for a word is for the model
    to judge, and an amount may be put in other units."""
    ours, theirs = sorted((_chunks(first), _chunks(second)))
    matcher = SequenceMatcher(None, [c.lower() for c in ours], [c.lower() for c in theirs], False)
    removed, added = list[str](), list[str]()
    for kind, start, end, other_start, other_end in matcher.get_opcodes():
        old, new = ours[start:end], theirs[other_start:other_end]
        if kind != "equal":
            removed, added = removed + old, added + new
        elif not all(map(_is_same_chunk, old, new)):
            return True
    is_small = 0 < max(len(removed), len(added)) <= _SMALL
    return is_small and not _is_harmless(removed, added, is_read)


def _is_harmless(old: list[str], new: list[str], is_read: bool) -> bool:
    ours, theirs = (read(" ".join(["an", *chunks])) for chunks in (old, new))  # "An hour".
    terms = [[(term.kind, term.key) for term in one.terms] for one in (ours, theirs)]
    marks = [one.marks - _GLUE for one in (ours, theirs)]
    if bool(terms[0]) != bool(terms[1]) or marks[0] != marks[1] or "<not>" in marks[0]:
        return False
    if {kind for some in terms for kind, _ in some} == {"amount"}:
        signs = [re.sub(r"[\w\s.,:%]", "", "".join(chunks)) for chunks in (old, new)]
        return terms[0] == terms[1] and not any(signs)
    is_plural = "".join(old).removesuffix("s") == "".join(new).removesuffix("s")
    tells = not TELLING.isdisjoint(chunk.lower() for chunk in old + new)
    return is_read and "".join(old + new).isalpha() and not (is_plural or tells)
