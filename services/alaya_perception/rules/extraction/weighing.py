"""Adds up the evidence that a statement will last, and names its dimension."""

from dataclasses import dataclass
from functools import cached_property

from alaya.vocabulary import Dimension
from alaya_perception.rules.extraction import chinese, knowledge, norms, plain, topics, vetoes
from alaya_perception.rules.extraction.cues import DIMENSIONS, Cue

# The weights here and in the cues were set on bench/cases/statements. One strong cue passes; so
# does a full sentence about the work in the generic present, if nothing ties it to the moment.
THRESHOLD = 3.0
_BY_WORK_WORDS = (-1.0, 0.5, 1.0)  # For none, one, and more.
_PER_LIFE_WORD = -3.0
_FRAGMENT, _SENTENCE = 4, 9  # In words. Two Chinese characters make about one.
_BY_LENGTH = (-1.5, 0.0, 0.5)
_ASSISTANT = -1.0
# An assistant's sentence that does not place itself in this project is a lesson.
_ANCHORS = {"project", "finding", "ours", "standing"}
# These say outright that a statement reaches beyond the task. Without one, "must" and "never" are
# as likely to specify the task, so any sign of the here and now counts for more.
_GENERAL = {"standing", "project", "to be remembered", "taste", "settled", "we do", "warning"}
_GENERAL |= {"definition", "hidden", "incident"}
_UNSCOPED = 0.5
_COMMANDS = ("must", "absolute", "commanded always")


@dataclass(frozen=True)
class Language:
    lasting: tuple[Cue, ...]
    frames: tuple[Cue, ...]
    passing: tuple[Cue, ...]
    assistant: tuple[Cue, ...]

    @cached_property
    def anchors(self) -> list[Cue]:
        return [cue for cue in self.lasting + self.assistant if cue.name in _ANCHORS]


_ENGLISH = Language(norms.CUES + knowledge.CUES, vetoes.FRAMES, vetoes.PASSING, vetoes.ASSISTANT)
_CHINESE = Language(chinese.CUES, chinese.FRAMES, chinese.PASSING, chinese.ASSISTANT)


@dataclass(frozen=True, slots=True)
class Evidence:
    score: float
    cues: tuple[Cue, ...]

    @property
    def dimension(self) -> Dimension:
        votes = dict.fromkeys(DIMENSIONS, 0.0)
        votes["fact"] = 0.5  # What nothing else claims is a fact.
        for cue in self.cues:
            if cue.dimension:
                votes[cue.dimension] += cue.vote
        return max(votes, key=votes.__getitem__)

    def has(self, *names: str) -> bool:
        return any(cue.name in names for cue in self.cues)

    @property
    def is_general(self) -> bool:
        return any(cue.name in _GENERAL for cue in self.cues)

    @property
    def is_marked(self) -> bool:
        """Whether it is worded as lasting, and does not just describe."""
        return self.is_general or self.has(*_COMMANDS)

    @property
    def strongest(self) -> float:
        return max((cue.weight for cue in self.cues), default=0)

    @property
    def against(self) -> float:
        return -sum(cue.weight for cue in self.cues if cue.weight < 0)


_NO_EVIDENCE = Evidence(0.0, ())


def weigh(text: str, whole: str, *, assistant: bool) -> Evidence:
    """`whole` still has the chatter that was cut from the text, which can vouch for it."""
    is_chinese = plain.is_chinese(whole)
    language, spell = (_CHINESE, plain.chinese) if is_chinese else (_ENGLISH, plain.english)
    spelt = spell(text)
    framed = spelt if whole == text else spell(whole.replace(text, " ", 1)) + spelt
    if assistant and not any(cue.pattern.search(framed) for cue in language.anchors):
        return _NO_EVIDENCE
    found = [cue for cue in language.lasting + language.frames if cue.pattern.search(framed)]
    found += [cue for cue in language.passing if cue.pattern.search(spelt)]
    if assistant:
        found += [cue for cue in language.assistant if cue.pattern.search(framed)]
    work, life = topics.count(text, spelt)
    length = len(spelt) // 2 if is_chinese else text.count(" ") + 1
    score = (
        sum(cue.weight for cue in found)
        + _BY_WORK_WORDS[min(work, 2)]
        + _PER_LIFE_WORD * life
        + _BY_LENGTH[(length >= _FRAGMENT) + (length >= _SENTENCE)]
    )
    if _GENERAL.isdisjoint(cue.name for cue in found):
        score += _UNSCOPED * sum(cue.weight for cue in found if cue.weight < 0)
    if assistant:
        score += _ASSISTANT
    return Evidence(score, tuple(found))


def is_afterthought(text: str) -> bool:
    """A frame with no matter of its own, such as "Just for today", is about its neighbour."""
    return is_framed(text) and not topics.count(text, plain.spell(text))[0]


def is_framed(text: str) -> bool:
    """Whether it hedges, or limits to the present, what is said around it."""
    frames = (_CHINESE if plain.is_chinese(text) else _ENGLISH).frames
    spelt = plain.spell(text)
    return any(cue.pattern.search(spelt) for cue in frames)
