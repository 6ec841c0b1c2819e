"""The word lists, compiled for look-up."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from alaya_governance.rules.comparing import contrasts, synonyms

HAN = re.compile("[\u3400-\u9fff]")
_STEMMER = (
    TextAnalyzerBuilder(Tokenizer.raw())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)
# The words that give a sentence its shape, by the mark that each leaves. No word looks like a mark.
_GRAMMAR = {
    "<not>": contrasts.DENIALS,
    "<waived>": contrasts.WAIVERS,
    "<must>": contrasts.DUTIES,
    "<may>": contrasts.LEAVES,
    "<is>": "is are was were be been being equals means defaults-to default-to 是 为 就是 等于",
    "<only>": "only solely exclusively nothing-but 只 仅 只能 只有 只用 只允许",
    "<rather>": "instead-of rather-than in-place-of as-opposed-to 而不是 而非",
    "<over>": "over",
    "<favour>": "in-favor-of in-favour-of replaced-by replaced-with superseded-by 换成 改成 改为",
    "<leaving>": "switch-from move-from migrate-from move-off migrate-off move-away-from replace!"
    " replaced! drop!-support dropped! stop-using stopped-using",
    "<without>": "without unless until",
    "<except>": "except apart-from other-than 除了 除非",
    # Chinese puts these behind the event that they qualify, so each marks the opposite.
    "<before>": "before prior-to ahead-of then followed-by 之后 后 以后 完 再 然后",
    "<after>": "after once! 之前 前 以前",
    "<why>": "because since otherwise so-that 因为 否则 不然 所以",
    "<but>": "but however whereas 但 但是 不过",
    "<for>": "for when whenever if during while 对于 时 的时候 如果",
    "<in>": "in on at inside under into onto across 在 于",
    "<to>": "to 到 向 往 至",
    "<from>": "from 从",
    "<with>": "with via through by 由",
    "<of>": "of",
    "<>": contrasts.FILLERS,
}


def stem(word: str) -> str:
    """Nothing is cached by the word: a forgotten memory's must not linger here."""
    return "".join(_STEMMER.analyze(word)) if len(word) > 3 and word.isalpha() else word


def _lines(block: str) -> list[list[str]]:
    return [line.split() for line in block.strip().splitlines()]


def _name(entry: str) -> str:
    return entry.split("/")[0].rstrip("!")


def _entries() -> Iterator[tuple[str, str]]:
    """Each wording with its meaning. Of two meanings, the earlier holds."""
    for mark, block in _GRAMMAR.items():
        is_inflected = mark in ("<not>", "<waived>", "<must>", "<may>", "<leaving>")
        yield from ((one if is_inflected else f"{one.rstrip('!')}!", mark) for one in block.split())
    for block in (contrasts.LIMITS, synonyms.SAME, synonyms.LIGHT):
        yield from ((one, _name(line[0])) for line in _lines(block) for one in line)
    for block in (contrasts.SETTINGS, contrasts.RIVALS, contrasts.OPPOSITES):
        yield from ((one, _name(entry)) for entry in block.split() for one in entry.split("/"))


def _compile() -> tuple[dict[tuple[str, ...], str], dict[tuple[str, ...], str]]:
    exact: dict[tuple[str, ...], str] = {}
    stemmed: dict[tuple[str, ...], str] = {}
    for wording, meaning in _entries():
        plain = wording.replace("!", "")
        words = tuple(plain if HAN.search(plain) else plain.split("-"))
        exact.setdefault(words, meaning)
        exact.setdefault((plain,), meaning)
        if "!" not in wording:
            stemmed.setdefault(tuple(map(stem, words)), meaning)
    return exact, stemmed


_EXACT, _STEMMED = _compile()
# By its first word, the most words that a wording has.
_LONGEST = {words[0]: len(words) for words in sorted((*_EXACT, *_STEMMED), key=len)}


def look_up(words: Sequence[str], stems: Sequence[str], start: int) -> tuple[str, int] | None:
    """The meaning of the longest wording that begins at `start`, and how many words it has."""
    longest = max(_LONGEST.get(words[start], 0), _LONGEST.get(stems[start], 0))
    for size in range(min(longest, len(words) - start), 0, -1):
        end = start + size
        found = _EXACT.get(tuple(words[start:end])) or _STEMMED.get(tuple(stems[start:end]))
        if found:
            return found, size
    return None


def _groups(lines: Iterable[Iterable[str]]) -> dict[str, frozenset[int]]:
    """The lines that each meaning is on."""
    groups = defaultdict(set)
    for number, line in enumerate(lines):
        for entry in line:
            groups[_EXACT.get((_name(entry),)) or stem(entry)].add(number)
    return {meaning: frozenset(numbers) for meaning, numbers in groups.items()}


LIGHT = frozenset(_name(line[0]) for line in _lines(synonyms.LIGHT))
AKIN = _groups(_lines(synonyms.AKIN))
RIVALS = _groups(_lines(contrasts.RIVALS))
SETTINGS = _groups(_lines(contrasts.SETTINGS))
OPPOSITES = _groups(_lines(contrasts.OPPOSITES))


def together(groups: dict[str, frozenset[int]], first: str, second: str) -> bool:
    return first in groups and second in groups and not groups[first].isdisjoint(groups[second])
