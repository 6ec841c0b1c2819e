"""Finds, with no language model, what a chat turn says that will matter in later sessions.

`quoting` sets aside what the speaker only pasted; `sentences` drops questions and passing orders;
`rewriting` cuts the chatter; `weighing` adds up the cues of `norms`, `knowledge`, `vetoes` and
`chinese`; and `statements` keeps what passes.
"""

import re
from dataclasses import dataclass

from alaya.vocabulary import Dimension
from alaya_perception.rules.extraction import (
    answers,
    corrections,
    quoting,
    rewriting,
    sentences,
    statements,
    weighing,
)

_MAX_CANDIDATES = 4  # Each is a draft that somebody has to review.
_BARE_CHARS = 200  # A longer correction names its own subject.


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str  # Stands on its own, in at most 500 characters.
    dimension: Dimension
    confidence: float  # From 0.5 to 1.
    corrects: bool = False  # It says that something earlier was wrong or is replaced.


def extract(role: str, text: str, before: str = "") -> list[Candidate]:
    """`before` is the previous turn: it gives a bare correction its subject, and shows an echo."""
    if role not in ("user", "assistant"):
        return []
    assistant = role == "assistant"
    if not assistant and before and (restated := _restated(text, before)):
        return [restated]
    own = quoting.own_lines(text)
    prose = quoting.prose(answers.worth_reading(own) if assistant else own)
    found: dict[str, Candidate] = {}
    for one in statements.find(list(sentences.split(prose.text)), assistant=assistant):
        said = prose.restore(one.text)
        if len(said) <= statements.MAX_CHARS and not (assistant and answers.echoes(said, before)):
            confidence = _confidence(one.evidence.score)
            found[said] = Candidate(said, one.evidence.dimension, confidence, one.corrects)
    best = sorted(found.values(), key=lambda one: -one.confidence)[:_MAX_CANDIDATES]
    return [one for one in found.values() if one in best]


def _restated(text: str, before: str) -> Candidate | None:
    if len(text) > _BARE_CHARS:
        return None
    body, corrects = rewriting.trim(text.strip())
    first = re.split(r"(?<=[.!?。]) ", body)[0]
    if not corrects or first.endswith(("?", "？")) or weighing.is_framed(text):
        return None
    restated = corrections.restate(first, quoting.own_lines(before))
    if not restated:
        return None
    evidence = weighing.weigh(restated, restated, assistant=False)
    if evidence.against or evidence.score < 0:
        return None
    return Candidate(restated, evidence.dimension, _confidence(evidence.score + 2), corrects=True)


def _confidence(score: float) -> float:
    """Rises with the evidence, and stops short of certainty. It ranks; it is no probability."""
    return round(min(0.95, max(0.5, 0.55 + 0.06 * (score - weighing.THRESHOLD))), 2)
