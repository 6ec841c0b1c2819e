"""Checking what a model or a plugin says that it found in a turn. Neither is trusted."""

from typing import Any

from pydantic import BaseModel, Field, ValidationError

from alaya.vocabulary import Dimension
from alaya_perception.rules.extraction import Candidate
from alaya_perception.rules.triage import DRAFT_FLOOR, STATEMENT_LENGTH

_MOST = 8
_SUREST = 0.8  # Below what a person states.


class _Finding(BaseModel, strict=True):
    text: str = Field(min_length=4, max_length=STATEMENT_LENGTH)
    dimension: Dimension = "fact"
    confidence: float = Field(0.6, ge=DRAFT_FLOOR, le=1)


def read(result: Any) -> list[Candidate] | None:
    """None if it is not `{"signals": [...]}`. A bad signal costs only itself, and any other field
    is ignored: nothing here can accept, lock, link or widen."""
    signals = result.get("signals") if isinstance(result, dict) else None
    if not isinstance(signals, list):
        return None
    found = []
    for signal in signals[:_MOST]:
        try:
            one = _Finding.model_validate(signal)
        except ValidationError:
            continue
        if text := " ".join(one.text.split()):
            found.append(Candidate(text, one.dimension, min(one.confidence, _SUREST)))
    return found
