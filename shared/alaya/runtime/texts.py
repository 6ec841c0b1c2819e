"""The text store: users' words, kept apart from the log so that they can be erased."""

import asyncio
import hashlib
import secrets
from collections.abc import AsyncIterator, Awaitable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from nats.aio.client import Client
from nats.js.api import AckPolicy, ConsumerConfig, DeliverPolicy, RawStreamMsg
from nats.js.errors import APIError, NotFoundError
from pydantic_core import from_json, to_json

from alaya.events import UnknownFormat
from alaya.inbound import clean
from alaya.redaction import FLOOR, Masking, redact_json
from alaya.runtime import bus
from alaya.runtime.calls import Signed
from alaya.signing.words import salts_for, salts_kept

Words = dict[str, Any]

FORMAT = 1
PREFIX = "alaya.text.words."
_READS_AT_ONCE = 200
_ALREADY_DELETED = (10043, 10057)


@dataclass(frozen=True, slots=True)
class Text:
    """Words that are ready to store. Only `prepare` makes one."""

    id: str
    digest: str
    data: bytes
    words: Words
    masked: frozenset[str]


def prepare(
    words: Words,
    signed: Signed | None = None,
    masking: Masking = FLOOR,
    revises: tuple[str, dict[str, Any]] | None = None,
) -> Text:
    """The one way into the store: it masks secrets, and salts the digest that the log keeps.

    `revises` is the id and the record of a stored text that this is to replace.
    """
    masked: set[str] = set()
    safe = redact_json(clean(words), masked, masking=masking)
    record: dict[str, Any] = {"format": FORMAT, "salt": secrets.token_hex(16), "words": safe}
    if revises:
        record["revision"] = revises[1].get("revision", 0) + 1
        salts = salts_kept(safe, revises[1].get("signed", {}))
    else:
        salts = salts_for(safe, signed.seed, signed.signature.claim.words) if signed else {}
    if salts:
        record |= {"salts": sorted(salts), "signed": salts}
    data = to_json(record)
    id = revises[0] if revises else secrets.token_hex(16)
    return Text(id, hashlib.sha256(data).hexdigest(), data, safe, frozenset(masked))


async def _sequence(getting: Awaitable[RawStreamMsg]) -> int:
    try:
        return (await getting).seq or 0
    except NotFoundError:
        return 0


class Texts:
    def __init__(self, nc: Client) -> None:
        self._nc = nc
        self._js = nc.jetstream(timeout=bus.TIMEOUT)
        self._keys: dict[str, bytes] = {}

    async def store(self, texts: Sequence[Text]) -> None:
        messages = [bus.Message(PREFIX + text.id, text.data) for text in texts]
        for start in range(0, len(messages), bus.BATCH):
            await bus.publish(self._nc, messages[start : start + bus.BATCH])

    async def read(self, ids: Sequence[str]) -> dict[str, Words]:
        """The words of each text that has not been erased."""
        return {id: record["words"] for id, record in (await self.records(ids)).items()}

    async def records(self, ids: Sequence[str]) -> dict[str, dict[str, Any]]:
        """The same, with their salts."""
        found = {}
        for start in range(0, len(ids), _READS_AT_ONCE):
            some = ids[start : start + _READS_AT_ONCE]
            records = await asyncio.gather(*(self._read(PREFIX + id) for id in some))
            for id, data in zip(some, records, strict=True):
                if data:
                    record = from_json(data)
                    if record["format"] > FORMAT:
                        raise UnknownFormat(f"a text in format {record['format']}")
                    found[id] = record
        return found

    async def _read(self, subject: str) -> bytes | None:
        direct = f"$JS.API.DIRECT.GET.{bus.TEXT_STREAM}.{subject}"
        if data := (await self._nc.request(direct, b"", bus.TIMEOUT)).data:
            return data
        # Any replica may answer a direct get, so only the leader is believed about a miss.
        try:
            return (await self._js.get_last_msg(bus.TEXT_STREAM, subject)).data
        except NotFoundError:
            return None

    async def revise(self, text: Text) -> bool:
        """Readers get this in place of the stored text of its id, unless that has been erased."""
        if latest := await self._latest(text.id):
            guard = {"Nats-Expected-Last-Subject-Sequence": str(latest)}
            with suppress(bus.Conflict):
                await bus.publish(self._nc, [bus.Message(PREFIX + text.id, text.data, guard)])
                return True
        return False

    async def erase(self, ids: Iterable[str]) -> None:
        """Overwrite and delete, in every revision. It is safe to repeat."""
        for id in ids:
            while seq := await self._earliest(id):
                await self._delete(seq)

    async def erase_earlier(self, ids: Iterable[str]) -> None:
        """The same, for all but the latest revision."""
        for id in ids:
            while 0 < (seq := await self._earliest(id)) < await self._latest(id):
                await self._delete(seq)

    async def _latest(self, id: str) -> int:
        return await _sequence(self._js.get_last_msg(bus.TEXT_STREAM, PREFIX + id))

    async def _earliest(self, id: str) -> int:
        return await _sequence(self._js.get_msg(bus.TEXT_STREAM, 1, PREFIX + id, next=True))

    async def _delete(self, seq: int) -> None:
        try:
            await self._js.delete_msg(bus.TEXT_STREAM, seq)
        except APIError as error:
            is_gone = error.err_code in _ALREADY_DELETED
            if not is_gone or await _sequence(self._js.get_msg(bus.TEXT_STREAM, seq)):
                raise

    async def scan(self, after: int) -> AsyncIterator[list[tuple[int, str, datetime]]]:
        """The sequence, id and time of the stored texts, without their words."""
        config = ConsumerConfig(
            deliver_policy=DeliverPolicy.BY_START_SEQUENCE,
            opt_start_seq=after + 1,
            ack_policy=AckPolicy.NONE,
            headers_only=True,
            inactive_threshold=60,
            mem_storage=True,
        )
        reader = await self._js.pull_subscribe(f"{PREFIX}*", stream=bus.TEXT_STREAM, config=config)
        try:
            pending = (await reader.consumer_info()).num_pending
            while pending:
                messages = await reader.fetch(min(pending, bus.BATCH), timeout=bus.TIMEOUT)
                pending = messages[-1].metadata.num_pending
                yield [
                    (m.metadata.sequence.stream, m.subject[len(PREFIX) :], m.metadata.timestamp)
                    for m in messages
                ]
        finally:
            await reader.unsubscribe()

    async def key(self, workspace: str) -> bytes:
        """The workspace's key for ids that derive from words. The log never holds it."""
        subject = f"alaya.text.key.{workspace}"
        while workspace not in self._keys:
            if stored := await self._read(subject):
                self._keys[workspace] = stored
            else:
                first = {"Nats-Expected-Last-Subject-Sequence": "0"}
                key = secrets.token_hex(32).encode()
                with suppress(bus.Conflict):
                    await bus.publish(self._nc, [bus.Message(subject, key, first)])
        return self._keys[workspace]
