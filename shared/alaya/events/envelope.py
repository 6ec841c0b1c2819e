"""An event, the entry that carries it, and how both are stored and versioned."""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, field_serializer
from pydantic_core import from_json

from alaya.access import Actor
from alaya.errors import Unavailable
from alaya.vocabulary import ServiceName

FORMAT = 1
Upcaster = Callable[[dict[str, Any]], dict[str, Any]]
TYPES: dict[str, type["Event"]] = {}


class UnknownFormat(Unavailable):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"The log holds {what}, which a newer Alaya wrote.", hint="Upgrade Alaya to read it."
        )


class Event(BaseModel):
    """Something that happened. It holds ids and decisions, and never users' words.

    A released field never changes meaning. For a new shape, add an upcaster: `UPCASTERS[0]` turns
    the fields of version 1 into those of version 2, and so on.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    TYPE: ClassVar[str]
    WRITER: ClassVar[ServiceName]
    UPCASTERS: ClassVar[tuple[Upcaster, ...]] = ()

    def __init_subclass__(cls) -> None:
        if "TYPE" in vars(cls):
            TYPES[cls.TYPE] = cls

    @classmethod
    def version(cls) -> int:
        return len(cls.UPCASTERS) + 1

    def stored(self) -> dict[str, Any]:
        return {"type": self.TYPE, "version": self.version(), **self.model_dump(mode="json")}


class Worded(Event):
    """An event that may point to words in the text store."""

    text: str | None = None


def read_event(stored: Mapping[str, Any]) -> Event:
    fields = dict(stored)
    name, version = fields.pop("type"), fields.pop("version")
    kind = TYPES.get(name)
    if kind is None or version > kind.version():
        raise UnknownFormat(f"version {version} of the event {name}")
    for upcast in kind.UPCASTERS[version - 1 :]:
        fields = upcast(fields)
    return kind.model_validate(fields)


class TextRef(BaseModel, frozen=True):
    """Ties a text to the things that it is about. Forgetting any of them erases it."""

    id: str
    about: tuple[str, ...]
    digest: str | None = None  # Salted. Absent when an earlier entry wrote the text.


class Claim(BaseModel, frozen=True):
    """What a person asked for, as they signed it. See `alaya.signing`."""

    server: str  # As the signer reached it.
    workspace: str
    operation: str
    nonce: str
    time: int  # Seconds since 1970, by the signer's clock.
    terms: dict[str, list[bool | int | float | str]]  # Ids, choices and numbers, by field.
    fields: tuple[str, ...]  # Those that held words.
    words: tuple[str, ...]  # A digest of each. Its salt is kept with the words, and goes with them.


class Signature(BaseModel, frozen=True):
    key: str
    value: str
    claim: Claim


class Imported(BaseModel, frozen=True):
    """Who brought an entry here from an export, and when. All else in it is that file's word."""

    source: str
    agent: str
    person: str
    time: datetime


class Entry(BaseModel, frozen=True):
    """One decision, stored as one message: its events, and who caused them, when and how."""

    format: int = FORMAT
    id: str  # The command's id, which it keeps across retries.
    workspace: str
    service: ServiceName
    kind: str  # With the workspace and the service, names the aggregate.
    key: str
    time: datetime
    actor: Actor
    session: str | None = None
    cause: str | None = None
    trace: str | None = None
    events: tuple[Event, ...]
    texts: tuple[TextRef, ...] = ()
    reply: dict[str, Any] | None = None  # What a retry is answered with. Ids only, like events.
    fingerprint: str | None = None  # Tells a retry from another request under the same key.
    signature: Signature | None = None
    imported: Imported | None = None
    seq: int = 0  # Its place in the log, known once it is read back.

    @property
    def aggregate(self) -> str:
        return aggregate(self.workspace, self.service, self.kind)

    def place_of(self, event: Event) -> int:
        """Among its events. Two of them may be equal."""
        return self._places[id(event)]

    @cached_property
    def _places(self) -> dict[int, int]:
        return {id(event): place for place, event in enumerate(self.events)}

    @field_serializer("events")
    def _with_types(self, events: tuple[Event, ...]) -> list[dict[str, Any]]:
        return [event.stored() for event in events]

    def encode(self) -> bytes:
        return self.model_dump_json(exclude={"seq"}, exclude_none=True).encode()

    @classmethod
    def decode(cls, data: bytes, seq: int) -> "Entry":
        fields = from_json(data, cache_strings="keys")  # Most values are ids, and never recur.
        if fields["format"] > FORMAT:
            raise UnknownFormat(f"an entry in format {fields['format']}")
        events = tuple(map(read_event, fields["events"]))
        return cls.model_validate({**fields, "events": events, "seq": seq})


def aggregate(workspace: str, service: ServiceName, kind: str) -> str:
    return f"{workspace}.{service}.{kind}"
