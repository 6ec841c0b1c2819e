"""Turning text into the terms that are matched: stems, and identifiers whole and in parts."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from alaya_recall.rules import lexicon

# Thai, kana, Han and Hangul join their words, so they are matched by overlapping pairs.
JOINED = re.compile("[\u0e01-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+")
_NAME = re.compile(r"(?<!\w)--?[^\W\d_][\w-]*|\w+(?:(?:[./-]|::)+\w+)*(?:\+\+|#(?!\w))?")
_ORDINARY = re.compile(r'[("*]*([A-Za-z][a-z]{0,40})[.,:;!?)"*]*')
_ATOM = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\d)(?=[a-z]{2,}$)")
_CODE = re.compile(r"^-|[_/.:+#]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z]-?\d")
_CONTRACTED = re.compile(r"\b\w+n['’]t\b")
_PROSE = ("a.m", "and/or", "e.g", "i.e", "n/a", "p.m", "u.s", "w/o")
_LONGEST = 200  # Longer than any name that is typed: a blob is matched by its parts alone.

# The stemmer folds Latin's accents. A mark of any other script would cut its word in two.
_UNMARKED = {
    code: None if unicodedata.category(chr(code))[0] == "M" else base[0]
    for code in range(0x300, 0x2000)
    if (base := unicodedata.normalize("NFD", chr(code))) != chr(code)
    or unicodedata.category(base)[0] == "M"
}
_NAMES = ("IT", "US", "Will")  # Common words, but for their capitals.

_STEMMER = (
    TextAnalyzerBuilder(Tokenizer.raw())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)


class Word(NamedTuple):
    """What stands between two spaces."""

    plain: tuple[str, ...]  # Its runs of letters and digits in lower case, common ones too.
    stems: tuple[str, ...]
    identifiers: tuple[str, ...]


def words(text: str, *, singles: bool = False) -> list[str]:
    """`singles` adds each joined character alone, for queries that are one character long."""
    if text.isascii():
        return text.split()

    def spaced(run: re.Match[str]) -> str:
        pairs = [run[0][start : start + 2] for start in range(max(len(run[0]) - 1, 1))]
        return f" {' '.join([*pairs, *run[0]] if singles and len(run[0]) > 1 else pairs)} "

    return JOINED.sub(spaced, unicodedata.normalize("NFKC", text).translate(_UNMARKED)).split()


@lru_cache(maxsize=1 << 16)
def stem(plain: str) -> str:
    return "".join(_STEMMER.analyze(lexicon.IRREGULAR.get(plain, plain)))


def read(word: str) -> Word:
    if ordinary := _ORDINARY.fullmatch(word):  # Nearly all are, and an import reads every one.
        lower = ordinary[1].lower()
        is_kept = ordinary[1] in _NAMES or lower not in lexicon.COMMON
        return Word((lower,), (stem(lower),) if is_kept else (), ())
    plain, stems, identifiers = list[str](), list[str](), list[str]()
    for name in _NAME.findall(_CONTRACTED.sub("not", word)):
        if len(name) <= _LONGEST and _CODE.search(name) and name.lower() not in _PROSE:
            identifiers += _wholes(name)
        for atom in () if name.endswith(("++", "#")) and len(name) <= 3 else _ATOM.findall(name):
            for part in _HUMP.split(atom[:_LONGEST]):
                plain.append(lower := part.lower())
                if part in _NAMES or lower not in lexicon.COMMON:
                    stems.append(stem(lower))
    return Word(tuple(plain), tuple(stems), tuple(dict.fromkeys(identifiers)))


def _wholes(name: str) -> list[str]:
    """`max_size`, `maxSize` and `maxsize` are one term. A path is also its folders and its file."""
    if name.startswith("-"):
        return [name if len(name) == 2 else name.lower()]  # `-v` and `-V` are different flags.
    steps = name.split("/")
    names = [name, *("/".join(steps[:end]) for end in range(2, len(steps)))]
    if len(steps) > 1 and _CODE.search(steps[-1]):
        names.append(steps[-1])
    if not name[0].isdigit():
        names += [part for part in re.split("[./:]+", steps[-1]) if _CODE.search(part)]
    joined = (re.sub("[_-]", "", one).lower() for one in names)
    return [stem(one) if one.isalpha() else one for one in joined if one]
