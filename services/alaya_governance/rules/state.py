"""What governance's rules decide on: a slice of one workspace, and who is acting."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from alaya import ids
from alaya.access import EVERYONE, Actor, audience
from alaya.events import Event
from alaya.events import governance as gov
from alaya.events.governance import ItemOpened, PolicyTerms
from alaya.events.repair import (
    EdgeRemoved,
    ItemReopened,
    MemoryHeld,
    MemoryReleased,
    MemoryRestored,
)
from alaya.validity import Validity
from alaya.vocabulary import (
    ACCEPTED,
    LIVE,
    Dimension,
    ItemKind,
    Origin,
    Policy,
    Presence,
    Scope,
    Sensitivity,
    Standing,
    Verdict,
)


@dataclass(frozen=True, slots=True)
class Act:
    actor: Actor
    now: datetime
    command: str
    session: str | None = None

    def new_id(self, *parts: str | int) -> str:
        return ids.derive(self.command, *parts)


@dataclass(frozen=True, slots=True)
class Memory:
    """A memory, or with the standing `evidence`, a turn or a signal."""

    id: str
    standing: Standing
    person: str
    audience: str = EVERYONE
    dimension: Dimension | None = None
    scope: Scope = "project"
    sensitivity: Sensitivity = "public"
    presence: Presence = "hot"
    supersedes: str | None = None
    superseded_by: str | None = None
    forgotten: bool = False
    vouched: bool = False
    text: str | None = None
    author: str | None = None
    source: str | None = None
    origin: Origin | None = None
    created_at: datetime | None = None
    overrides: bool = False  # It is an exception to a broader memory.
    quarantined: bool = False
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    members: Sequence[str] | None = None  # If it is a capsule or a template.

    @classmethod
    def drafted(cls, draft: gov.MemoryDrafted, act: Act) -> "Memory":
        return cls(
            id=draft.memory_id,
            standing="draft",
            person=act.actor.person,
            audience=audience(act.actor.person, draft.scope, draft.sensitivity),
            dimension=draft.dimension,
            scope=draft.scope,
            sensitivity=draft.sensitivity,
            supersedes=draft.supersedes,
            text=draft.text,
            author=act.actor.name,
            source=act.session,
            origin=draft.origin,
            created_at=act.now,
            valid_from=draft.valid_from,
            valid_until=draft.valid_until,
        )

    @property
    def validity(self) -> Validity:
        return Validity(self.valid_from, self.valid_until)

    @property
    def name(self) -> str:
        return ids.short(self.id)

    @property
    def is_live(self) -> bool:
        return self.standing in LIVE

    @property
    def is_guess(self) -> bool:
        """Whoever locks one has vouched for it."""
        return self.origin == "speculative" and self.standing != "locked"

    @property
    def is_shared(self) -> bool:
        return self.audience == EVERYONE


@dataclass(frozen=True, slots=True)
class Item:
    """A review item: the change that was asked for, and by whom."""

    change: ItemOpened
    person: str
    verdict: Verdict | None = None
    decided_by: str | None = None
    approvers: tuple[str, ...] = ()
    keep: str | None = None
    author: str = ""

    @property
    def id(self) -> str:
        return self.change.item_id

    @property
    def name(self) -> str:
        return ids.short(self.id)

    @property
    def ends(self) -> list[str]:
        return [id for id in (self.change.object_id, self.change.other_id) if id]

    @property
    def is_a_request(self) -> bool:
        """Its author's own wish, and not a draft's item or what was found beside a change."""
        return self.id != self.change.object_id and not self.change.is_found

    def opposite(self, memory_id: str) -> str:
        (other,) = set(self.ends) - {memory_id}
        return other


@dataclass(frozen=True, slots=True)
class State:
    """The memories that a command names, those that they would replace or are paired with, and
    their open items."""

    policy: Policy
    memories: Mapping[str, Memory] = field(default_factory=dict)
    items: Mapping[str, Item] = field(default_factory=dict)
    terms: PolicyTerms = field(default_factory=PolicyTerms)
    # For each memory, the further sources that said it, and their people.
    supports: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    trust: float = 0  # The caller's. It is looked up only if a rule asks.
    held: frozenset[str] = frozenset()  # The agents in quarantine.
    is_held: bool = False  # The caller is one of them.

    def replaced_by(self, draft: Memory) -> list[Memory]:
        """What a draft supersedes; and if that was never more than a draft, what it did."""
        old = self.memories.get(draft.supersedes or "")
        if old is None:
            return []
        return [old, *self.replaced_by(old)] if old.standing == "draft" else [old]

    def replaces_a_lock(self, memory: Memory) -> bool:
        replaced = self.replaced_by(memory) if memory.standing == "draft" else []
        return any(old.standing == "locked" for old in replaced)

    def awaits_lock(self, memory: Memory) -> bool:
        return self.replaces_a_lock(memory) or bool(self.open_items(memory.id, "lock"))

    def open_items(self, memory_id: str, *kinds: ItemKind) -> list[Item]:
        """Of these kinds, or of all."""
        return [
            item
            for item in self.items.values()
            if item.verdict is None
            and memory_id in item.ends
            and (not kinds or item.change.kind in kinds)
        ]

    def paired(self, memory_id: str, kind: ItemKind) -> list[tuple[Item, Memory]]:
        """Its open disputes or merges, each with the other memory."""
        found = ((item, item.opposite(memory_id)) for item in self.open_items(memory_id, kind))
        return [(item, self.memories[id]) for item, id in found if id in self.memories]

    def after(self, act: Act, events: Iterable[Event]) -> "State":
        """As it will be, for the next step of the same decision."""
        memories, items, supports = dict(self.memories), dict(self.items), dict(self.supports)
        for event in events:
            match event:
                case gov.MemoryDrafted():
                    memories[event.memory_id] = Memory.drafted(event, act)
                case gov.MemorySupported(memory_id=id):
                    supports[id] = {**supports.get(id, {}), event.source: event.person}
                case gov.EdgeAdded(edge_type="exception_to", source=id) if id in memories:
                    memories[id] = replace(memories[id], overrides=True)
                case gov.MemoryPromoted(memory_id=id) if id in memories:
                    memories[id] = replace(memories[id], origin="validated")
                case MemoryHeld(memory_id=id) | MemoryReleased(memory_id=id) if id in memories:
                    memories[id] = replace(memories[id], quarantined=isinstance(event, MemoryHeld))
                case EdgeRemoved(edge_id=id) if id in items:
                    items[id] = replace(items[id], verdict="rejected")
                case ItemReopened(item_id=id) if id in items:
                    items[id] = Item(items[id].change, items[id].person, author=items[id].author)
                case ItemOpened():
                    items[event.item_id] = Item(event, act.actor.person, author=act.actor.name)
                case gov.ItemDecided(item_id=id) if id in items:
                    items[id] = replace(items[id], verdict=event.verdict, decided_by=act.actor.name)
                case gov.ItemApproved(item_id=id) if id in items:
                    items[id] = replace(items[id], approvers=event.approvers, keep=event.keep)
                case _ if (id := subject_of(event) or "") in memories:
                    memories[id] = _changed(memories[id], event)
        return replace(self, memories=memories, items=items, supports=supports)


def subject_of(event: Event) -> str | None:
    """The memory whose standing or words an event changes."""
    match event:
        case (
            gov.MemoryActivated(memory_id=id)
            | gov.MemoryLocked(memory_id=id)
            | gov.MemoryUnlocked(memory_id=id)
            | gov.MemoryUpdated(memory_id=id)
            | gov.MemoryRetired(memory_id=id)
            | MemoryRestored(memory_id=id)
            | gov.Forgotten(object_id=id)
        ):
            return id
    return None


def _changed(memory: Memory, event: Event) -> Memory:
    match event:
        case gov.MemoryActivated() | gov.MemoryUnlocked():
            return replace(memory, standing="active", vouched=True)
        case gov.MemoryLocked():
            return replace(memory, standing="locked")
        case gov.MemoryUpdated():
            return replace(memory, text=event.text or memory.text)
        case MemoryRestored(restoration=to):
            vouched, text = to.standing in ACCEPTED, to.wording or memory.text
            memory = replace(memory, text=text, origin=to.origin or memory.origin)
            return replace(memory, standing=to.standing, vouched=vouched, superseded_by=None)
        case gov.MemoryRetired():
            return replace(memory, standing="retired", superseded_by=event.successor)
    return replace(memory, standing="retired", forgotten=True, text=None)
