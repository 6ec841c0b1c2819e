"""Turning text into the terms that the word index matches."""

import re

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

# Han, kana and Hangul are written without spaces, so they are matched by overlapping pairs.
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+")
_WORD = re.compile(r"[^\W_]+")
_COMMON = frozenset(
    """a about after all also am an and any are as at be been before being both but by can could
    d did do does doing for from had has have having he her hers him his how i if in into is it its
    just ll m me my of on or our ours re s she should so some such t than that the their theirs them
    then there these they this those to too us ve very was we were what when where which while who
    whom whose why will with would you your yours""".split()  # noqa: SIM905
)

ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(256))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]


def for_index(text: str) -> str:
    """Single characters too, for queries that are one character long."""
    return _UNSPACED.sub(lambda run: f" {' '.join([*_pairs(run[0]), *run[0]])} ", text)


def of_text(text: str) -> set[str]:
    return set(ANALYZER.analyze(for_index(text)))


def of_query(query: str) -> dict[str, str]:
    """Each term, with the word that it came from. Common words count only if there is no other."""
    words = _WORD.findall(_UNSPACED.sub(lambda run: f" {' '.join(_pairs(run[0]))} ", query))
    telling = [word for word in words if word.lower() not in _COMMON] or words
    return {term: word for word in telling for term in ANALYZER.analyze(word)}
