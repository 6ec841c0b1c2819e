"""Which turns are kept, and when two are the same turn."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from alaya import speech
from alaya.vocabulary import TurnRole

_TWICE = timedelta(seconds=3)  # One event, through two hooks: a host's own and Claude Code's.
_LATE = timedelta(minutes=2)  # A transcript and a hook stamp one turn with different times.


@dataclass(frozen=True, slots=True)
class Hearing:
    at: datetime
    live: bool


def words(role: TurnRole, text: str, *, live: bool) -> str:
    """What is kept of a turn, or nothing. What Alaya injected never comes back as evidence."""
    if live and role == "user":
        return "" if speech.is_go_signal(own := speech.users_words(text)) else own
    if role != "document" and (live or "alaya-memory" in text):
        text = speech.without_injected(text)
    return text if text.strip() else ""


def is_repeat(new: Hearing, earlier: Iterable[Hearing]) -> bool:
    """`earlier` are the turns of its session with the same role and words. People do say a thing
    twice, so those count only if they are the same moment heard another way."""
    if not new.live:
        return any(old.live for old in earlier)
    return any(
        abs(new.at - old.at) <= _TWICE if old.live else old.at >= new.at - _LATE for old in earlier
    )
