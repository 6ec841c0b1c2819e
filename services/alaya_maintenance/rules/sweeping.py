"""Which stored texts may be swept away."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

# A text is written before the entry that points to it, which follows within 30 s or never. The
# rest allows for clocks that disagree.
GRACE = timedelta(minutes=10)


@dataclass(frozen=True, slots=True)
class Stored:
    seq: int
    id: str
    written: datetime


def settled(texts: Sequence[Stored], now: datetime) -> Sequence[Stored]:
    """Those up to the first that an entry may still be on its way for."""
    young = (number for number, text in enumerate(texts) if now - text.written < GRACE)
    return texts[: next(young, len(texts))]


def orphans(texts: Sequence[Stored], mentioned: Collection[str]) -> list[str]:
    return [text.id for text in texts if text.id not in mentioned]
