"""What a handler works with: a view of the projection, and an entry in the making."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya import ids
from alaya.access import Actor, within
from alaya.errors import Forbidden
from alaya.events import Entry, Event, TextRef, Worded
from alaya.events.governance import Forgotten
from alaya.events.recall import Delivered
from alaya.redaction import FLOOR, Masking
from alaya.runtime import texts
from alaya.runtime.calls import Call
from alaya.runtime.postgres.planned import Planned, one_of
from alaya.runtime.tables import forgotten
from alaya.runtime.telemetry import tracing
from alaya.runtime.texts import Text, Texts, Words
from alaya.settings import Settings
from alaya.signing.history import objects_in
from alaya.vocabulary import ServiceName

_FORGOTTEN = Planned(select(forgotten.c.id).where(forgotten.c.id == one_of("ids")))


@dataclass
class Reading:
    """One call's view of the projection, taken at the log's head."""

    db: AsyncConnection
    call: Call
    now: datetime
    settings: Settings
    store: Texts

    @property
    def workspace(self) -> str:
        return self.call.workspace

    @property
    def actor(self) -> Actor:
        return self.call.actor


@dataclass
class Decision(Reading):
    """Collects one entry. If another writer gets in first, the handler is run again."""

    events: list[Event] = field(default_factory=list)
    key: str | None = None  # The last part of the subject, when it is not the workspace.
    masking: Masking = FLOOR
    _prepared: dict[str, tuple[Text, tuple[str, ...]]] = field(default_factory=dict)
    _kept: set[str] = field(default_factory=set)
    _links: list[TextRef] = field(default_factory=list)

    def new_id(self, *parts: str | int) -> str:
        """The same on every attempt at this command."""
        return ids.derive(self.call.command, *parts)

    def write(self, words: Words, about: Iterable[str]) -> Text:
        """Prepare words for an event to point to. They are stored only if one does."""
        given = {key: value for key, value in words.items() if value is not None}
        text = texts.prepare(given, self.call.signed, self.masking, command=self.call.command)
        self._prepared[text.id] = (text, tuple(about))
        return text

    def note(self, about: Iterable[str], **words: Any) -> str | None:
        """Like `write`, for words that may all be absent, such as a reason."""
        return self.write(words, about).id if any(words.values()) else None

    def link(self, text_id: str, about: Iterable[str]) -> None:
        """Say that a stored text is also about these, so that forgetting them erases it."""
        self._links.append(TextRef(id=text_id, about=tuple(about)))

    def record(self, events: Iterable[Event]) -> None:
        self.events.extend(events)

    @property
    def allowed(self) -> list[Event]:
        """The token's limits are held here, where every service's every write passes."""
        if self.call.read_only:  # The audit still learns what it was given, and no more.
            return [event for event in self.events if isinstance(event, Delivered)]
        ceiling = self.actor.sensitivity
        if not all(within(getattr(one, "sensitivity", "public"), ceiling) for one in self.events):
            raise Forbidden(
                f"The token {self.actor.name} cannot write above the sensitivity `{ceiling}`.",
                hint="Use a token without that limit.",
            )
        return self.events

    @property
    def texts(self) -> list[Text]:
        used = self._kept | {event.text for event in self.allowed if isinstance(event, Worded)}
        return [text for text, _ in self._prepared.values() if text.id in used]

    async def worth_storing(self) -> set[str]:
        """Of the prepared texts, those that are about nothing forgotten, such as a late receipt's
        reason may be. The others would reach the disk after the erasure had left it."""
        if not (about := {id for _, some in self._prepared.values() for id in some}):
            return set()
        gone = {row.id for row in await _FORGOTTEN(self.db, ids=" ".join(about))}
        gone |= {event.object_id for event in self.events if isinstance(event, Forgotten)}
        return {id for id, (_, some) in self._prepared.items() if gone.isdisjoint(some)}

    def keep_signed_words(self) -> None:
        """A signed statement that lands on an existing memory stores no words of its own. They are
        kept all the same, or nothing would tie the signature to that memory."""
        said = self.call.body.get("text")
        about = {id for event in self.events for id in objects_in(event)}
        is_stored = any("text" in text.words for text in self.texts)
        if self.call.signed and isinstance(said, str) and about and not is_stored:
            self._kept.add(self.write({"text": said.strip()}, sorted(about)).id)

    def entry(
        self, service: ServiceName, kind: str, reply: dict[str, Any] | None, cause: str | None
    ) -> Entry:
        written = [
            TextRef(id=text.id, digest=text.digest, about=self._prepared[text.id][1])
            for text in self.texts
        ]
        return Entry(
            id=self.call.command,
            workspace=self.workspace,
            service=service,
            kind=kind,
            key=self.key or self.workspace,
            time=self.now,
            actor=self.actor,
            session=self.call.session,
            cause=cause,
            trace=tracing.traceparent(),
            events=tuple(self.allowed),
            texts=() if self.call.read_only else (*written, *self._links),
            reply=reply,
            fingerprint=self.call.fingerprint,
            signature=self.call.signed.signature if self.call.signed else None,
        )
