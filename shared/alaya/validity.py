"""When a memory holds in the world, which is apart from when it was recorded."""

from datetime import datetime
from typing import NamedTuple


class Validity(NamedTuple):
    """From its start, up to its end. Either may be open."""

    start: datetime | None = None
    end: datetime | None = None

    def holds_at(self, time: datetime) -> bool:
        return not (self.start and time < self.start) and not (self.end and self.end <= time)

    def stated_at(self, time: datetime | None) -> "Validity":
        """With no start, a statement speaks from when it was made, unless it had ended by then."""
        is_past = self.end and time and self.end <= time
        return self if self.start or is_past else Validity(time, self.end)

    def overlaps(self, other: "Validity") -> bool:
        return not any(
            a.end and b.start and a.end <= b.start for a, b in ((self, other), (other, self))
        )

    def in_words(self) -> str:
        ends = (("from", self.start), ("until", self.end))
        return " ".join(f"{word} {time:%Y-%m-%d %H:%M} UTC" for word, time in ends if time)


ALWAYS = Validity()
