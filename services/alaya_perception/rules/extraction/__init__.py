"""Finds, with no language model, what a chat turn says that will matter in later sessions."""

import re
from dataclasses import dataclass

from alaya.vocabulary import Dimension

_SENTENCE = re.compile(r"[^\n。！？]{8,500}?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)
_RULE = re.compile(r"\b(?:always|never|must|from now on)\b|一律|必须|禁止|以后", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str  # Stands on its own, in at most 500 characters.
    dimension: Dimension
    confidence: float  # From 0.5 to 1.
    corrects: bool = False  # It says that something earlier was wrong or is replaced.


def extract(role: str, text: str, before: str = "") -> list[Candidate]:
    """`before` is the previous turn, which gives a bare correction its subject."""
    if role != "user":
        return []
    said = (sentence.strip() for sentence in _SENTENCE.findall(text[:4000]))
    rules = [one for one in said if _RULE.search(one) and one[-1] not in "?？"]
    return [Candidate(rule, "constraint", 0.6) for rule in rules[:3]]
