"""What the garden records, and what governance and perception make of its suggestions.

`at` is the time that the garden went by, which `garden run --now` can set apart from the entry's.
"""

from datetime import datetime
from typing import ClassVar

from pydantic import BaseModel

from alaya.events.envelope import Event, Worded
from alaya.events.governance import Governed
from alaya.paths import Path
from alaya.vocabulary import Retention, ServiceName, Suggestion, Symptom

PRUNED = "garden"  # The rule under which a reviewer let a tombstone be erased.
CAPSULE = "capsule"  # The rule under which a capsule follows what became of its members.


class _Garden(Event):
    WRITER: ClassVar[ServiceName] = "maintenance"


class RetentionChanged(_Garden):
    """A memory was consolidated, became canon, was archived or tombstoned, or is working again."""

    TYPE = "retention.changed"
    memory_id: str
    retention: Retention
    at: datetime


class Kept(_Garden):
    """A person looked at this, and wants it as it is."""

    TYPE = "object.kept"
    object_id: str


class CheckpointHeld(_Garden):
    """A person went through the week's checkpoint."""

    TYPE = "checkpoint.held"


class Noticed(_Garden):
    """The Auditor found something that a person should look at."""

    TYPE = "finding.raised"
    object_id: str
    symptom: Symptom
    at: datetime


class NoticeCleared(_Garden):
    """A finding no longer holds."""

    TYPE = "finding.cleared"
    object_id: str
    symptom: Symptom
    at: datetime


class PathsChanged(_Garden):
    """These paths were learned, weakened, redirected, retired or revived, and now stand so."""

    TYPE = "paths.changed"
    paths: tuple[Path, ...]


class Cluster(BaseModel, frozen=True):
    id: str
    members: tuple[str, ...]  # The most central first.
    bridges: tuple[str, ...]  # Those of them that also have a link to another cluster.
    weight: float  # The mean of the links inside it.


class GraphSnapshot(_Garden):
    """These clusters are new or different, and those are gone. The others stand."""

    TYPE = "graph.snapshot"
    clusters: tuple[Cluster, ...]
    dissolved: tuple[str, ...]
    at: datetime


class Suggested(_Garden):
    """The garden asks governance for a review item, which then has this id."""

    TYPE = "suggestion.made"
    suggestion_id: str
    kind: Suggestion
    memories: tuple[str, ...]
    strength: float  # Their similarity, or their links' weight.
    seen: int  # The last entry that it knew of.
    at: datetime


class SuggestionWithdrawn(_Garden):
    """A memory that was to be erased has been revived."""

    TYPE = "suggestion.withdrawn"
    suggestion_id: str


class SuggestionWeighed(Governed):
    """Governance checked a suggestion by its own rules, and queued it or let it drop."""

    TYPE = "suggestion.weighed"
    suggestion_id: str
    queued: bool


class CapsuleFilled(Governed):
    """This memory sums up those. It holds the very words of the ones that it `covers`."""

    TYPE = "capsule.filled"
    memory_id: str
    members: tuple[str, ...]
    covers: tuple[str, ...]


class GistWanted(Governed):
    """A capsule was accepted, so an agent or a model may be asked to put it better."""

    TYPE = "gist.wanted"
    task_id: str
    memory_id: str
    wording: str  # The id of its text.


class GistWritten(Worded):
    """An agent or a model put a capsule in better words; or, with none, no model did.
    Words: `changes`, `reason`."""

    TYPE = "gist.written"
    WRITER: ClassVar[ServiceName] = "perception"
    task_id: str
    memory_id: str
    wording: str  # The text that it read.
