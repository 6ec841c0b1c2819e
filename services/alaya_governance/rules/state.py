"""What governance's rules decide on: a slice of one workspace, and who is acting."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from alaya import ids
from alaya.access import EVERYONE, Actor
from alaya.events.governance import ItemOpened
from alaya.vocabulary import Dimension, Policy, Presence, Scope, Sensitivity, Standing, Verdict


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
    text: str | None = None

    @property
    def name(self) -> str:
        return ids.short(self.id)

    @property
    def is_live(self) -> bool:
        return self.standing in ("draft", "active", "locked")


@dataclass(frozen=True, slots=True)
class Item:
    """A review item: the change that was asked for, and by whom."""

    change: ItemOpened
    person: str
    verdict: Verdict | None = None
    decided_by: str | None = None

    @property
    def id(self) -> str:
        return self.change.item_id


@dataclass(frozen=True, slots=True)
class State:
    """The memories that a command names, those that they would replace, and their open items."""

    policy: Policy
    memories: Mapping[str, Memory] = field(default_factory=dict)
    items: Mapping[str, Item] = field(default_factory=dict)

    def replaced_by(self, draft: Memory) -> list[Memory]:
        """What a draft supersedes; and if that was never more than a draft, what it did."""
        old = self.memories.get(draft.supersedes or "")
        if old is None:
            return []
        return [old, *self.replaced_by(old)] if old.standing == "draft" else [old]

    def open_items(self, memory_id: str) -> list[Item]:
        return [
            item
            for item in self.items.values()
            if item.verdict is None and memory_id in (item.change.object_id, item.change.other_id)
        ]


@dataclass(frozen=True, slots=True)
class Act:
    actor: Actor
    now: datetime
    command: str

    def new_id(self, *parts: str | int) -> str:
        return ids.derive(self.command, *parts)
