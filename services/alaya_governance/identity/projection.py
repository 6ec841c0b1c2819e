"""The tables of tokens and people, and how events change them."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import Boolean, Column, Table, Text

from alaya.events import Entry, Event, Worded
from alaya.events.identity import (
    Invited,
    KeyAdded,
    KeyRevoked,
    PersonRemoved,
    TokenIssued,
    TokenRevoked,
)
from alaya.runtime.postgres.changes import Change, patch, put
from alaya.runtime.tables import Id, Time, key, required
from alaya_governance.tables import metadata

KEEPS: tuple[type[Worded], ...] = (TokenIssued, Invited)

tokens = Table(
    "tokens",
    metadata,
    key(),
    required("name", Text),
    required("person", Text),
    required("role", Text),
    Column("only", Id),
    Column("expires", Time),
    required("read_only", Boolean, default=False),
    Column("sensitivity", Text),
    Column("text", Id),
    required("created_at", Time),
    required("revoked", Boolean, default=False),
    Column("invitation_until", Time),
    required("maker", Text),  # A person.
)

# Only those who were removed, or who have held a key. The id is the name.
people = Table(
    "people", metadata, key(), required("removed", Boolean, default=False), Column("key", Text)
)
keys = Table(
    "keys",
    metadata,
    Column("person", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    required("added", Time),
    Column("revoked", Time),
)


def _issued(entry: Entry, token: TokenIssued, invitation_until: datetime | None = None) -> Change:
    return put(
        tokens,
        id=token.token_id,
        created_at=entry.time,
        maker=entry.actor.person,
        invitation_until=invitation_until,
        **token.model_dump(include=set(tokens.c.keys())),
    )


def project(entry: Entry, event: Event) -> Iterator[Change]:
    match event:
        case TokenIssued():
            yield _issued(entry, event)
        case Invited():
            yield _issued(entry, event.token(event.token_id), event.until)
        case TokenRevoked():
            yield patch(tokens, id=event.token_id, revoked=True)
        case PersonRemoved():
            yield put(people, id=event.person, removed=True)
        case KeyAdded():
            yield put(people, id=event.person, key=event.key)
            yield put(keys, person=event.person, key=event.key, added=entry.time)
        case KeyRevoked():
            yield patch(people, id=event.person, key=None)
            yield patch(keys, person=event.person, key=event.key, revoked=entry.time)
