"""How a memory's place in what the team believes differs between two times."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal

from alaya.validity import Validity

Way = Literal["added", "removed", "changed"]
Stood = Mapping[str, Any]  # Its columns at a time. Empty before it was recorded.


def _doubt(stood: Stood, validity: Validity, time: datetime) -> str | None:
    """Why it was not believed, if it was not."""
    match stood.get("standing"):
        case "retired":
            return str(stood["retired_as"])
        case "active" | "locked" if stood["quarantined"]:
            return "quarantined"
        case "active" | "locked":
            return None if validity.holds_at(time) else "ended"
    return "unaccepted"


def between(
    first: Stood, second: Stood, validity: Validity, times: tuple[datetime, datetime]
) -> tuple[Way, str] | None:
    before, after = _doubt(first, validity, times[0]), _doubt(second, validity, times[1])
    if after:
        return None if before else ("removed", after)
    if before == "unaccepted":
        return "added", "locked" if second["standing"] == "locked" else "accepted"
    if before:
        return "added", {"quarantined": "released", "ended": "began"}.get(before, "restored")
    if first["text"] != second["text"]:
        return "changed", "reworded"
    if first["standing"] != second["standing"]:
        return "changed", "locked" if second["standing"] == "locked" else "unlocked"
    return None
