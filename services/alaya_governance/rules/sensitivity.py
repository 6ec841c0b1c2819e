"""How sensitive a new statement is. What it holds or rests on can raise that, and nothing can
lower it."""

from collections.abc import Iterable

from alaya.access import Actor, highest, within
from alaya.errors import Refused
from alaya.sensitivity import found_in
from alaya.vocabulary import Sensitivity
from alaya_governance.rules.state import Memory


def of(actor: Actor, asked: Sensitivity, stored: str, sources: Iterable[Memory]) -> Sensitivity:
    """An agent never writes `sensitive`, so its findings stop at `private`."""
    found = found_in(stored)
    if not actor.is_person and found == "sensitive":
        found = "private"
    return highest((asked, found, *(source.sensitivity for source in sources)))


def check_fits(level: Sensitivity, memory: Memory, *, replacing: bool) -> None:
    """An update cannot raise a memory. Nor can what one person sees retire what all do."""
    if not within(level, memory.sensitivity) and (memory.is_shared or not replacing):
        raise Refused(
            f"Those words, or what they cite, are {level}, and {memory.name} is "
            f"{memory.sensitivity}.",
            hint="Leave the personal details out, or state them apart with `alaya remember`.",
            code="TOO_SENSITIVE",
        )
