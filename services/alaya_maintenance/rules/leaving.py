"""What of a workspace's log goes into an export."""

from alaya import transfers
from alaya.access import EVERYONE, audience
from alaya.events import Entry, Event, Worded
from alaya.events import governance as gov
from alaya.events import perception as seen
from alaya.events import recall as given
from alaya.events.privacy import PrivacySet

# Each makes something that only its own person sees, whose id is in this field.
_PERSONAL: dict[type[Event], str] = {
    seen.TurnCaptured: "evidence_id",
    seen.SignalEmitted: "signal_id",
    seen.Observed: "observation_id",
    seen.TaskOpened: "task_id",
    seen.ExtractionDeferred: "task_id",
    given.ExcerptOffered: "excerpt_id",
    given.OverrideApplied: "override_id",
    given.AxisOpened: "task_id",
}
_MADE = ("item_id", "task_id", "suggestion_id", "edge_id")
_SUBJECTS = ("memory_id", "object_id", "other_id", "signal_id", *_MADE)
_WORDINGS = (gov.MemoryDrafted, gov.MemoryUpdated)


def subjects_of(event: Event) -> list[str]:
    names = (*_SUBJECTS, "source", "target") if hasattr(event, "edge_id") else _SUBJECTS
    fields = vars(event)
    return [id for name in names if (id := fields.get(name))]


class Sieve:
    """Given entries in order, it keeps what `person` may see; with None, everything."""

    def __init__(self, person: str | None) -> None:
        self._person = person
        self._hidden: set[str] = set()
        self.withheld = 0  # Turns, memories and the like.

    def events(self, entry: Entry) -> list[Event]:
        return [
            event
            for event in entry.events
            if (type(event) in transfers.HISTORY or type(event) in transfers.SETTINGS)
            and (self._person is None or self._shows(entry.actor.person, event))
        ]

    def _shows(self, person: str, event: Event) -> bool:
        is_own = person == self._person
        if isinstance(event, gov.MemoryDrafted):
            if is_own or audience(person, event.scope, event.sensitivity) == EVERYONE:
                # It keeps the id of the signal that it came from.
                self.withheld -= event.memory_id in self._hidden
                self._hidden.discard(event.memory_id)
                return True
            return self._hide(event.memory_id, counts=True)
        if not is_own and (name := _PERSONAL.get(type(event))):
            return self._hide(getattr(event, name), counts=name != "task_id")
        if isinstance(event, PrivacySet):
            return event.person in (None, self._person)
        if self._hidden.isdisjoint((*subjects_of(event), *getattr(event, "memories", ()))):
            return True
        self._hidden.update(id for name in _MADE if (id := getattr(event, name, None)))
        return False

    def _hide(self, id: str, *, counts: bool) -> bool:
        self.withheld += counts and id not in self._hidden
        self._hidden.add(id)
        return False

    def shows_words(self, event: Worded, writer: str, about: tuple[str, ...]) -> bool:
        """Another's reason may quote what only they could see."""
        if self._person in (None, writer) or isinstance(event, _WORDINGS):
            return True
        return not isinstance(event, given.ReceiptGiven) and self._hidden.isdisjoint(about)
