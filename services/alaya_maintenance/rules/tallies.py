"""What some entries come to, for a summary."""

from collections import Counter
from collections.abc import Collection

from alaya.events import Entry, Event
from alaya.events import governance as gov
from alaya.events.perception import TurnCaptured
from alaya.events.repair import MemoryRestored

_STANDINGS: dict[type[Event], str] = {
    gov.MemoryActivated: "active",
    gov.MemoryUnlocked: "active",
    gov.MemoryLocked: "locked",
    gov.MemoryRetired: "retired",
}


class Tally:
    def __init__(self) -> None:
        self._made: dict[str, tuple[str, str]] = {}  # Two names to count each under.
        self._standings: dict[str, str] = {}

    def note(self, entry: Entry) -> None:
        for event in entry.events:
            if type(event) is TurnCaptured:
                self._made[event.evidence_id] = ("turns", event.role)
            elif type(event) is gov.MemoryDrafted:
                self._made[event.memory_id] = ("memories", event.scope.partition("_")[0])
            elif type(event) is MemoryRestored:
                self._standings[event.memory_id] = event.restoration.standing
            elif type(event) is gov.Forgotten:
                self._made.pop(event.object_id, None)
                self._standings.pop(event.object_id, None)
            elif standing := _STANDINGS.get(type(event)):
                self._standings[vars(event)["memory_id"]] = standing

    def without(self, forgotten: Collection[str] = ()) -> Counter[str]:
        counts = Counter(one for id, one in self._standings.items() if id not in forgotten)
        counts.update(n for id, names in self._made.items() if id not in forgotten for n in names)
        return counts
