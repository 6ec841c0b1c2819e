"""Maintenance's tables of erasures. The garden's own are beside its tasks."""

from sqlalchemy import BigInteger, Boolean, Column, MetaData, Table, Text
from sqlalchemy.dialects.postgresql import ARRAY

from alaya.events.privacy import SCRUBBED
from alaya.runtime.tables import CACHE, Id, Time, key, required

metadata = MetaData()

erased = Table("erased", metadata, key())
# How far the text stream has been searched for orphans.
swept = Table("swept", metadata, key(), required("seq", BigInteger), info=CACHE)
# A row for each entry that forgot or masked something. An erasure may take several.
parts = Table(
    "parts",
    metadata,
    key(),
    required("erasure", Id, index=True),
    required("workspace", Id, index=True),
    required("agent", Text),
    required("person", Text),
    required("time", Time),
    required("rules", ARRAY(Text)),
    required("objects", ARRAY(Text)),
    Column("erased_at", Time),  # From the text store.
    Column("scrub", Id, index=True),
)
scrubs = Table(
    "scrubs",
    metadata,
    key(),
    *(required(service, Boolean, default=False) for service in SCRUBBED),
    Column("ended_at", Time),
    required("gaps", ARRAY(Text), default=()),
    required("home", Boolean, default=False),
)
