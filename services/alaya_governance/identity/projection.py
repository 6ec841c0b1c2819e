"""The table of tokens, and how events change it."""

from collections.abc import Iterator

from sqlalchemy import Boolean, Column, Table, Text

from alaya.events import Entry, Event, Worded
from alaya.events.identity import TokenIssued, TokenRevoked
from alaya.runtime.changes import Change, patch, put
from alaya.runtime.tables import Id, Time, key, required
from alaya_governance.tables import metadata

KEEPS: tuple[type[Worded], ...] = (TokenIssued,)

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
)


def project(entry: Entry, event: Event) -> Iterator[Change]:
    match event:
        case TokenIssued():
            fields = event.model_dump(include=set(tokens.c.keys()))
            yield put(tokens, id=event.token_id, created_at=entry.time, **fields)
        case TokenRevoked():
            yield patch(tokens, id=event.token_id, revoked=True)
