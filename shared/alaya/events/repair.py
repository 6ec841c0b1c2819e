"""What governance records when something went wrong: quarantines, and what a revert puts back."""

from alaya.events.envelope import Worded
from alaya.events.governance import Governed, Restoration

UNDONE = "review.undo"  # The rule under which a reviewer takes back what they just decided.


class AgentQuarantined(Governed, Worded):
    """An agent's turns left recall in this workspace, and what it writes is held.

    Words: `reason`.
    """

    TYPE = "agent.quarantined"
    agent: str


class AgentReleased(Governed, Worded):
    """An agent's quarantine was lifted. Words: `reason`."""

    TYPE = "agent.released"
    agent: str


class MemoryHeld(Governed):
    """A memory rests on quarantined agents alone, so it is out of recall. Its standing is kept."""

    TYPE = "memory.held"
    memory_id: str


class MemoryReleased(Governed):
    """A memory that was held is in recall again, as far as its standing allows."""

    TYPE = "memory.released"
    memory_id: str


class Reverted(Governed):
    """The other events of this entry undo earlier ones."""

    TYPE = "revert.made"


class DecisionUndone(Governed):
    """The other events of this entry undo what that decision did to these memories."""

    TYPE = "decision.undone"
    decision_id: str
    memories: tuple[str, ...]


class MemoryRestored(Governed, Worded):
    """A revert put a memory or a turn back as it had been. Words: `reason`."""

    TYPE = "memory.restored"
    memory_id: str
    restoration: Restoration
    rule: str


class ItemReopened(Governed):
    """A revert or an undo put an item back in the queue. Only a dispute has `other_id`."""

    TYPE = "item.reopened"
    item_id: str
    object_id: str
    other_id: str | None = None


class EdgeRemoved(Governed):
    """A revert took a link away."""

    TYPE = "edge.removed"
    edge_id: str
    source: str
    target: str
