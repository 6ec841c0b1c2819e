"""The stores that a restore fills, reached as their operator.

While the log is filled, its stream listens on other subjects than usual. So no service can write to
a part of a log, and one change of the stream's settings is what completes a restore.
"""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

import psycopg
from nats.aio.client import Client
from psycopg import sql

from alaya.errors import Refused, Unavailable
from alaya.events import Entry, identity
from alaya.runtime.jetstream import bus, streams
from alaya.runtime.log import Log
from alaya.vocabulary import SERVICES
from alaya_maintenance.garden.ledger import SCHEMA
from alaya_maintenance.rules import emptiness, entries

_SCHEMAS = [*(f"alaya_{service}" for service in SERVICES), SCHEMA]
_LOG, _ASIDE = "alaya.log.>", bus.RESTORING
_BATCH_BYTES = 4_000_000
_CONNECTED = """
    SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = ANY(%s)
"""
# A tenth of a second apart. An idle service drops its connections and opens another at once.
_LOOKS, _QUIET = 30, 3
_PATIENCE = 30.0  # Deleting or placing a large stream takes longer than a request usually does.


class NotEmpty(Refused):
    def __init__(self, why: str, hint: str) -> None:
        super().__init__(f"{why}, so nothing was restored.", hint=hint, code="NOT_EMPTY")


class Target:
    def __init__(self, nc: Client, database_url: str) -> None:
        self.nc, self._database_url = nc, database_url

    async def _api(self, request: str, body: Any = None) -> dict[str, Any]:
        data = json.dumps(body).encode() if body else b""
        reply = json.loads((await self.nc.request(f"$JS.API.{request}", data, _PATIENCE)).data)
        if error := reply.get("error"):
            raise Unavailable(
                f"NATS says: {error.get('description')}.",
                hint="Look in its log, and run the restore again.",
            )
        return dict(reply)

    async def _config(self, stream: str) -> dict[str, Any]:
        return dict((await self._api(f"STREAM.INFO.{stream}"))["config"])

    async def is_unfinished(self) -> bool:
        return _ASIDE in (await self._config(bus.LOG_STREAM))["subjects"]

    async def holds(self, seq: int, entry_id: str) -> bool:
        return not await self.is_unfinished() and await Log(self.nc).id_at(seq) == entry_id

    async def check_empty(self) -> list[str]:
        """Returns the names of the tokens that will go."""
        if await self.is_unfinished():
            return []
        tokens = dict[str, str]()
        last = await bus.last_sequence(self.nc, bus.LOG_STREAM)
        async with streams.read(self.nc, bus.LOG_STREAM, 0, last) as batches:
            async for batch in batches:
                for seq, _, data in batch:
                    _note(entries.decoded(data, seq), tokens)
        await self._check_projections()
        return sorted(tokens.values())

    async def _check_projections(self) -> None:
        async with self._postgres() as db:
            try:
                rows = await db.execute("SELECT FROM alaya_recall.objects LIMIT 1")
            except psycopg.errors.UndefinedTable:
                return
        if rows.rowcount:
            raise NotEmpty(
                "Postgres holds the memories of a lost log, which may be newer than the backup",
                "Use a new home or a new database. In this home, run `alaya down` and move the "
                "`postgres` folder away.",
            )

    async def check_unused(self) -> None:
        """A running service would keep what it knows of the log that is being replaced."""
        quiet = 0
        async with self._postgres() as db:
            for _ in range(_LOOKS):
                quiet = 0 if (await db.execute(_CONNECTED, [_SCHEMAS])).rowcount else quiet + 1
                if quiet == _QUIET:
                    return
                await db.rollback()  # A transaction sees the sessions as they first were.
                await asyncio.sleep(0.1)
        raise Refused(
            "A service is still running, so nothing was restored.",
            hint="Stop every part but NATS and Postgres, and run this again.",
            code="STILL_RUNNING",
        )

    async def clear(self) -> None:
        """Wherever this is cut short, the stores are still empty, or are marked as unfinished."""
        log, texts = await self._config(bus.LOG_STREAM), await self._config(bus.TEXT_STREAM)
        log |= {"subjects": [_ASIDE], "subject_transform": {"src": _ASIDE, "dest": _LOG}}
        await self._api(f"STREAM.UPDATE.{bus.LOG_STREAM}", log)
        async with self._postgres() as db:
            for schema in _SCHEMAS:
                drop = sql.SQL("DROP SCHEMA IF EXISTS {} CASCADE")
                await db.execute(drop.format(sql.Identifier(schema)))
        for config in (texts, log):
            await self._api(f"STREAM.DELETE.{config['name']}")
            await self._api(f"STREAM.CREATE.{config['name']}", config)

    async def finish(self) -> None:
        log = await self._config(bus.LOG_STREAM)
        log.pop("subject_transform")
        await self._api(f"STREAM.UPDATE.{bus.LOG_STREAM}", log | {"subjects": [_LOG]})

    @asynccontextmanager
    async def _postgres(self) -> AsyncIterator[psycopg.AsyncConnection]:
        try:
            db = await psycopg.AsyncConnection.connect(self._database_url, connect_timeout=10)
            async with db:
                yield db
        except psycopg.Error as error:
            raise Unavailable(
                f"Postgres cannot be used: {str(error).strip().splitlines()[0]}",
                hint="ALAYA_DATABASE_URL needs the user who owns the database.",
            ) from None


def _note(entry: Entry | str, tokens: dict[str, str]) -> None:
    if isinstance(entry, str) or not emptiness.is_trace(entry):
        raise NotEmpty(
            "This Alaya already holds memories, people or settings",
            "Restore into a new home: set ALAYA_HOME to a new folder. To add to this one, use "
            "`alaya export` and `alaya import`.",
        )
    for event in entry.events:
        if isinstance(event, identity.TokenIssued):
            tokens[event.token_id] = event.name
        elif isinstance(event, identity.TokenRevoked):
            tokens.pop(event.token_id, None)


class Filler:
    """Appends to one stream in atomic batches, each of which must land where the last one ended."""

    def __init__(self, nc: Client) -> None:
        self._nc, self._waiting, self._size = nc, list[bus.Message](), 0
        self.count = 0

    async def add(self, subject: str, data: bytes) -> None:
        if subject.startswith(_LOG[:-1]):
            subject = _ASIDE[:-1] + subject.removeprefix(_LOG[:-1])
        self._waiting.append(bus.Message(subject, data))
        self._size += len(data)
        if len(self._waiting) == bus.BATCH or self._size > _BATCH_BYTES:
            await self.flush()

    async def flush(self) -> None:
        if not (batch := self._waiting):
            return
        batch[0] = replace(batch[0], headers={"Nats-Expected-Last-Sequence": str(self.count)})
        try:
            self.count = await bus.publish(self._nc, batch)
        except bus.Conflict:
            raise Unavailable(
                "Something else wrote to NATS during the restore.", hint="Stop whatever that is."
            ) from None
        self._waiting, self._size = [], 0
