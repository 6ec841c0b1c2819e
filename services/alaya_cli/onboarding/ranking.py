"""Choosing the few drafts that are worth a reviewer's time."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from alaya import ids
from alaya_cli.onboarding.drafts import Draft

MOST = 50
_CANDIDATES = 600  # Each is compared with those that are kept.
_CITED = 6
_ALIKE = 0.75  # The share of the shorter draft's words that the other has too.
_ON_A_TOPIC = 2  # From rule files. From elsewhere, one.
# What a draft loses for each better one from its file, or for its folder.
_CROWDING = 0.04
_CROWDING_A_FOLDER = 0.3
_IDLE = frozenset(
    re.findall(r"\w+", "a an the to of in on for with and or is are be by it you your we our can")
)
_NEGATION = re.compile(r"(?i)\b(not|never|no|avoid|don.t)\b")
# A setting's draft adds nothing where the project's own words name its tool.
_TOOLS = ("ruff", "black", "clang-format", "golangci", "rubocop")
_NAMED = {
    **{name: name for name in (*_TOOLS, "conventional commits", "signed-off-by")},
    "indent": r"indent.*(spaces|tabs)|(space|tab).*indent",
    "warnings": "filterwarnings",
    "news": "towncrier|news fragment",
    "least coverage": r"coverage.*\d%|\d% .*coverage",
}


def chosen(found: Iterable[Draft]) -> tuple[list[Draft], int]:
    """The best first, and how many more there were."""
    kept: list[tuple[Draft, frozenset[str]]] = []
    # The project's own words come first, so that they are what a repeat is folded into.
    ranked = sorted(_spread(found), key=lambda one: -one.score)[:_CANDIDATES]
    for draft in sorted(ranked, key=lambda one: not one.is_quoted):
        words = _words(draft.text)
        same = (at for at, (one, its) in enumerate(kept) if _repeats(draft, words, one, its))
        if (at := next(same, None)) is not None:
            first, its = kept[at]
            cited = tuple(dict.fromkeys([*first.evidence, *_elsewhere(draft, first)]))[:_CITED]
            kept[at] = replace(first, evidence=cited, score=max(first.score, draft.score)), its
        elif not _is_covered(draft, [one for one, _ in kept]):
            kept.append((draft, words))
    best = sorted((one for one, _ in kept), key=lambda one: -one.score)
    return _named_apart(best[:MOST]), max(len(best) - MOST, 0)


def _file(cited: str) -> str:
    return cited.rpartition(":")[0]


def _elsewhere(draft: Draft, first: Draft) -> list[str]:
    files = set(map(_file, first.evidence))
    return [one for one in draft.evidence if _file(one) not in files]


def _spread(found: Iterable[Draft]) -> Iterable[Draft]:
    """So that one long file does not crowd out the others."""
    before = Counter[str]()
    for draft in sorted(found, key=lambda one: -one.score):
        source = "decisions" if draft.dimension == "decision" else _file(draft.evidence[0])
        source = draft.folder or source
        loss = _CROWDING_A_FOLDER if draft.folder else _CROWDING
        yield replace(draft, score=draft.score - loss * before[source])
        before[source] += 1


def _words(text: str) -> frozenset[str]:
    return frozenset(word[:6] for word in re.findall(r"\w+", text.lower()) if word not in _IDLE)


def _repeats(draft: Draft, words: frozenset[str], other: Draft, its: frozenset[str]) -> bool:
    if other.folder not in ("", draft.folder) or (draft.folder != other.folder and draft.commands):
        return False
    if draft.topic and draft.commands:
        ours, theirs = set(draft.commands), set(other.commands)
        if ours <= theirs or (not draft.is_quoted and ours & theirs):
            return True
    is_brief = len(words) <= 10 and draft.dimension in ("procedure", "preference")
    if is_brief and draft.commands and set(draft.commands) == set(other.commands):
        return True
    if not draft.is_quoted:
        is_named = draft.topic in _NAMED and re.search(_NAMED[draft.topic], other.text, re.I)
        return draft.text == other.text or bool(is_named and (other.is_quoted or other.commands))
    if draft.commands and other.commands and not set(draft.commands) & set(other.commands):
        return False
    if draft.evidence[0] == other.evidence[0] and len(_names(draft.text) & _names(other.text)) > 1:
        return True
    if bool(_NEGATION.search(draft.text)) != bool(_NEGATION.search(other.text)):
        return False
    if _file(draft.evidence[0]) != _file(other.evidence[0]) and _is_restated(
        draft.text, other.text
    ):
        return True
    shared, (fewer, more) = len(words & its), sorted((len(words), len(its)))
    return shared >= _ALIKE * fewer and (shared >= 0.6 * more or shared == len(words))


def _names(text: str) -> set[str]:
    return set(re.findall("`[^`]+`", text))


def _is_restated(text: str, other: str) -> bool:
    """Two files give one rule in other words."""
    words, its = (_words(re.sub("`[^`]+`", "", one)) for one in (text, other))
    shared, fewer = len(words & its), min(len(words), len(its))
    if _names(text) and _names(text) <= _names(other):
        return shared >= 2 and 2 * shared >= fewer
    is_named_apart = _names(text) and _names(other)
    return not is_named_apart and shared >= max(4, _ALIKE * fewer)


def _is_covered(draft: Draft, kept: list[Draft]) -> bool:
    """A second way to do one thing reads as a dispute, unless a rule file says when it applies."""
    same = [one for one in kept if (one.topic, one.folder) == (draft.topic, draft.folder)]
    if draft.dimension == "procedure" and not draft.is_quoted and not draft.commands:
        guess = "".join(re.findall("`[^`]+`", draft.text)[:1]) or draft.text
        same += [one for one in kept if guess in one.text or f"{draft.topic}," in one.topic]
    is_own = draft.is_scoped and (draft.is_quoted or all(one.is_quoted for one in same))
    return bool(draft.topic) and len(same) >= (_ON_A_TOPIC if is_own else 1)


def _named_apart(drafts: list[Draft]) -> list[Draft]:
    """Two rules that begin alike must not replace each other."""
    keys = Counter(one.key for one in drafts)
    return [
        replace(one, key=f"{one.key}-{ids.short(ids.derive(one.text))}")
        if keys[one.key] > 1
        else one
        for one in drafts
    ]
