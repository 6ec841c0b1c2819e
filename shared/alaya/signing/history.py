"""What the entries so far have said of each id, which gives a signed id its meaning."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from alaya import ids
from alaya.access import ALAYA
from alaya.events import Entry, Event
from alaya.events import governance as gov
from alaya.events.privacy import PrivacySet
from alaya.events.repair import MemoryRestored
from alaya.operations.identity import StoredText
from alaya.privacy import PrivacyTerms

_OBJECTS = ("memory_id", "object_id", "other_id", "evidence_id", "successor", "supersedes")


def objects_in(event: Event) -> Iterator[str]:
    """The memories and the evidence that an event names."""
    names = (*_OBJECTS, "source", "target") if isinstance(event, gov.EdgeAdded) else _OBJECTS
    return filter(None, (getattr(event, name, None) for name in names))


@dataclass
class History:
    texts: Mapping[str, StoredText]  # Those that are not erased.
    items: dict[str, gov.ItemOpened] = field(default_factory=dict)
    drafts: dict[str, gov.MemoryDrafted] = field(default_factory=dict)
    makers: dict[str, str] = field(default_factory=dict)  # The person who first named each object.
    wording: dict[str, str | None] = field(default_factory=dict)  # Each memory's text.
    locked: set[str] = field(default_factory=set)
    policy: gov.PolicySet | None = None
    privacy: dict[str | None, PrivacyTerms] = field(default_factory=dict)  # By person.
    # So that checking a log takes time in proportion to its length.
    _by_start: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    _by_object: dict[str, list[gov.ItemOpened]] = field(default_factory=lambda: defaultdict(list))

    def meet(self, entry: Entry) -> None:
        """Before an entry is checked. An id keeps its first meaning."""
        for event in entry.events:
            for id in objects_in(event):
                self.makers.setdefault(id, entry.actor.person)
                self._by_start[id[: ids.MINIMUM]].add(id)
            if isinstance(event, gov.ItemOpened) and event.item_id not in self.items:
                self.items[event.item_id] = event
                self._by_start[event.item_id[: ids.MINIMUM]].add(event.item_id)
                self._by_object[event.object_id].append(event)
            elif isinstance(event, gov.MemoryDrafted):
                self.drafts.setdefault(event.memory_id, event)

    def apply(self, entry: Entry) -> None:
        """After it."""
        for event in entry.events:
            match event:
                case gov.MemoryDrafted() | gov.MemoryUpdated() if event.text:
                    self.wording[event.memory_id] = event.text
                case gov.MemoryLocked():
                    self.locked.add(event.memory_id)
                case gov.MemoryUnlocked():
                    self.locked.discard(event.memory_id)
                case MemoryRestored(memory_id=id, restoration=to):
                    self.wording[id] = to.wording or self.wording.get(id)
                    (self.locked.add if to.standing == "locked" else self.locked.discard)(id)
                case gov.PolicySet():
                    self.policy = event
                case PrivacySet():
                    self.privacy[event.person] = event.terms

    def starting(self, given: str) -> list[str]:
        """The objects and items whose ids start so."""
        return sorted(id for id in self._by_start[given[: ids.MINIMUM]] if id.startswith(given))

    def is_gardens(self, id: str) -> bool:
        return id in self.drafts and self.makers[id] == ALAYA.person

    def items_of(self, id: str) -> list[gov.ItemOpened]:
        return self._by_object[id]

    def words(self, text_id: str | None) -> Mapping[str, Any]:
        return self.texts[text_id].words if text_id and text_id in self.texts else {}
