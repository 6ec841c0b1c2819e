"""The live memories that a new statement repeats, contradicts, or stands beside."""

from sqlalchemy import ColumnElement

from alaya.runtime.decision import Reading
from alaya.settings import Settings
from alaya_governance import clues
from alaya_governance.clues import derive
from alaya_governance.rules import comparing
from alaya_governance.rules.comparing import Neighbour, is_correction

__all__ = ["around", "derive", "is_correction", "is_loading", "prepare", "related", "start"]

_COMPARED = 12


async def around(
    at: Reading, text: str, among: ColumnElement[bool], *, corrects: bool = False
) -> list[Neighbour]:
    """Closest first. `among` is a condition on `objects`."""
    known = await clues.closest(at.db, text, among, _COMPARED)
    return comparing.compare(text, known, corrects=corrects)


async def related(at: Reading, text: str, among: ColumnElement[bool], limit: int) -> list[str]:
    """By words alone."""
    known = await clues.closest(at.db, text, among, max(limit, _COMPARED))
    return [one.id for one in comparing.compare(text, known)][:limit]


async def prepare(settings: Settings, text: str) -> None:
    """Does what `around` can do before the workspace is locked."""


async def start(settings: Settings) -> None:
    """Loads what comparing needs."""


def is_loading() -> bool:
    return False
