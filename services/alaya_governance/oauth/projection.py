"""The tables of consents and sign-in codes, and how events change them."""

from collections.abc import Iterator

from sqlalchemy import Boolean, Column, Table, Text

from alaya.events import Entry, Event, Worded
from alaya.events.oauth import (
    AccessRetired,
    BrowserSignedIn,
    ConsentEnded,
    ConsentGiven,
    ConsentRenewed,
    SignInCodeIssued,
    SignInLinkIssued,
)
from alaya.runtime.postgres.changes import Change, drop, patch, put
from alaya.runtime.tables import Id, Time, key, required
from alaya_governance.identity.projection import tokens
from alaya_governance.tables import metadata

KEEPS: tuple[type[Worded], ...] = (ConsentGiven,)

# And links. A code's id is keyed and a link's is not, so neither passes for the other.
codes = Table("sign_in_codes", metadata, key(), required("token_id", Id), required("expires", Time))

consents = Table(
    "consents",
    metadata,
    key(),
    required("name", Text),
    required("person", Text),
    required("given_by", Id),
    required("client", Id),
    required("resource", Id),
    required("only", Id),
    required("read_only", Boolean),
    required("secret_id", Id),
    required("expires", Time),
    Column("token_id", Id),
    Column("text", Id),
    required("given_at", Time),
    Column("renewed_at", Time),
)


def project(entry: Entry, event: Event) -> Iterator[Change]:
    match event:
        case SignInCodeIssued():
            yield put(codes, id=event.code_id, token_id=event.token_id, expires=event.expires)
        case SignInLinkIssued():
            yield put(codes, id=event.link_id, token_id=event.token_id, expires=event.expires)
        case BrowserSignedIn():
            yield drop(codes, id=event.link_id)
        case ConsentGiven():
            fields = event.model_dump(include=set(consents.c.keys()))
            yield put(consents, id=event.consent_id, given_at=entry.time, **fields)
            if event.code_id:
                yield drop(codes, id=event.code_id)
        case ConsentRenewed():
            fields = event.model_dump(include={"token_id", "secret_id", "expires"})
            yield patch(consents, id=event.consent_id, renewed_at=entry.time, **fields)
        case AccessRetired():
            yield patch(consents, id=event.consent_id, token_id=None)
            yield drop(tokens, id=event.token_id)  # Or each client would leave a row an hour.
        case ConsentEnded():
            yield drop(consents, id=event.consent_id)
