"""The text store: users' words, kept apart from the log so that they can be erased."""

import asyncio
import hashlib
import secrets
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from nats.aio.client import Client
from pydantic_core import from_json, to_json

from alaya.batching import batched
from alaya.errors import Unavailable
from alaya.events import UnknownFormat
from alaya.ids import derive
from alaya.inbound import clean
from alaya.redaction import FLOOR, Masking, redact_json
from alaya.runtime.calls import Signed
from alaya.runtime.jetstream import bus, leaders, streams
from alaya.signing.words import salts_for, salts_kept

Words = dict[str, Any]

FORMAT = 1
PREFIX = "alaya.text.words."
KEYS = "alaya.text.key."
_FAMILY = 16
_LOOKS = 15  # Enough to see a heartbeat answered. There is one each second.
_READS_AT_ONCE = 200
_DIRECT = f"$JS.API.DIRECT.GET.{bus.TEXT_STREAM}."
_FIRST = {"Nats-Expected-Last-Subject-Sequence": "0"}
_NO_SEQUENCE = 10043
_NOTHING_THERE = ("no message found", "stream store EOF")  # Their code is that of any failure.
_NEVER = 2**62


@dataclass(frozen=True, slots=True)
class Text:
    """Words that are ready to store. Only `prepare` makes one."""

    id: str
    digest: str
    data: bytes
    words: Words
    masked: frozenset[str]


def family(id: str) -> str:
    return id[:_FAMILY]


def prepare(
    words: Words,
    signed: Signed | None = None,
    masking: Masking = FLOOR,
    revises: tuple[str, dict[str, Any]] | None = None,
    command: str | None = None,
) -> Text:
    """The one way into the store: it masks secrets, and salts the digest that the log keeps.

    `revises` is the id and the record of a stored text that this is to replace. The texts of one
    `command` are a family, over all attempts at it.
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
    new = secrets.token_hex(16)
    id = revises[0] if revises else family(derive(command or new)) + new[_FAMILY:]
    return Text(id, hashlib.sha256(data).hexdigest(), data, safe, frozenset(masked))


class Texts:
    def __init__(self, nc: Client) -> None:
        self._nc = nc
        self._keys: dict[str, bytes] = {}

    async def store(self, texts: Sequence[Text], *, only_new: bool = False) -> None:
        """With `only_new`, raises `Conflict` if one of their ids is taken."""
        guard = _FIRST if only_new else {}
        messages = [bus.Message(PREFIX + text.id, text.data, guard) for text in texts]
        for batch in batched(messages, bus.BATCH):
            await bus.publish(self._nc, batch)

    async def read(self, ids: Sequence[str]) -> dict[str, Words]:
        """The words of each text that has not been erased."""
        return {id: record["words"] for id, record in (await self.records(ids)).items()}

    async def records(self, ids: Sequence[str]) -> dict[str, dict[str, Any]]:
        """The same, with their salts."""
        found = {id: from_json(data) for id, data in (await self.stored(ids)).items()}
        for record in found.values():
            if record["format"] > FORMAT:
                raise UnknownFormat(f"a text in format {record['format']}")
        return found

    async def stored(self, ids: Sequence[str]) -> dict[str, bytes]:
        """The same, as the bytes that a digest is of."""
        found: dict[str, bytes] = {}
        for some in batched(ids, _READS_AT_ONCE):
            found |= await self._read_many(some)
        return {id: found[id] for id in ids if id in found}

    async def _read_many(self, ids: Sequence[str], prefix: str = PREFIX) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        # Any replica may answer a direct get, with words that have since been masked or erased.
        if not leaders.is_clustered(self._nc):
            questions = [(_DIRECT + prefix + id, b"") for id in ids]
            if len(ids) == 1:
                answers = {0: [(await self._nc.request(*questions[0], bus.TIMEOUT)).data]}
            else:
                answers = await leaders.gathered(self._nc, questions, bus.TIMEOUT)
            found = {ids[place]: data for place, (data, *_) in answers.items() if data}
        if missing := [id for id in ids if id not in found]:
            wanted = [{"last_by_subj": prefix + id} for id in missing]
            stored = await leaders.messages(self._nc, bus.TEXT_STREAM, wanted)
            found |= {id: one[1] for id, one in zip(missing, stored, strict=True) if one and one[1]}
        return found

    async def revision(self, id: str, digest: str) -> bytes | None:
        """The one with that digest, which a scan may have followed with another."""
        seq, which = 0, {"next_by_subj": PREFIX + id}
        while found := await leaders.message(self._nc, bus.TEXT_STREAM, seq=seq + 1, **which):
            seq, data = found
            if hashlib.sha256(data).hexdigest() == digest:
                return data
        return None

    async def revise(self, text: Text) -> bool:
        """Readers get this in place of the stored text of its id, unless that has been erased."""
        if latest := await self._latest(text.id):
            guard = {"Nats-Expected-Last-Subject-Sequence": str(latest)}
            with suppress(bus.Conflict):
                await bus.publish(self._nc, [bus.Message(PREFIX + text.id, text.data, guard)])
                return True
        return False

    async def check_can_erase(self) -> None:
        """NATS marks a text as deleted, and then writes its file anew. If that fails, as on a full
        disk, the bytes stay for good. So a text with no words goes first, and takes that fall."""
        await self._check_all_follow()
        await self.store([trial := prepare({})])
        await self.erase([trial.id])
        await self._check_all_follow()

    async def _check_all_follow(self) -> None:
        """A replica that misses an erasure, and later catches up from a snapshot, only marks the
        text as deleted. Its bytes would stay on that disk for good."""
        for _ in range(_LOOKS):
            if leaders.all_follow(await leaders.info(self._nc, bus.TEXT_STREAM)):
                return
            await asyncio.sleep(0.1)
        raise Unavailable(
            "An erasure waits for a node of NATS that is down or behind.",
            hint="Start that node, or remove it from the cluster.",
        )

    async def erase(self, ids: Iterable[str]) -> None:
        """Overwrite and delete, in every revision. It is safe to repeat."""
        for id in ids:
            while seq := await self._earliest(id):
                await self._delete(seq)
        await self._check_store()

    async def erase_earlier(self, ids: Iterable[str]) -> None:
        """The same, for all but the latest revision."""
        for id in ids:
            while 0 < (seq := await self._earliest(id)) < await self._latest(id):
                await self._delete(seq)
        await self._check_store()

    async def _check_store(self) -> None:
        """After an overwrite has failed, as on a full disk, NATS hides that text until its next
        start, and refuses every delete. A cluster's node does it again by itself."""
        if not leaders.is_clustered(self._nc):
            await self._delete(_NEVER)

    async def _sequence(self, **which: int | str) -> int:
        stored = await leaders.message(self._nc, bus.TEXT_STREAM, **which)
        return stored[0] if stored else 0

    async def _latest(self, id: str) -> int:
        return await self._sequence(last_by_subj=PREFIX + id)

    async def _earliest(self, id: str) -> int:
        return await self._sequence(seq=1, next_by_subj=PREFIX + id)

    async def _delete(self, seq: int) -> None:
        reply = await leaders.ask(self._nc, f"STREAM.MSG.DELETE.{bus.TEXT_STREAM}", {"seq": seq})
        error = reply.get("error", {})
        if error.get("err_code") != _NO_SEQUENCE and error.get("description") not in _NOTHING_THERE:
            leaders.checked(reply)

    async def scan(self, after: int) -> AsyncIterator[list[tuple[int, str, datetime]]]:
        """The sequence, id and time of the stored texts, without their words."""
        reader = await streams.reader(
            self._nc, bus.TEXT_STREAM, after, f"{PREFIX}*", headers_only=True
        )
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

    async def held_key(self, workspace: str) -> bytes | None:
        return (await self._read_many([workspace], KEYS)).get(workspace)

    async def key(self, workspace: str, offered: str | None = None) -> bytes:
        """The workspace's key for ids that derive from words. The log never holds it.

        If it has none yet, it takes the one that is `offered`, or a new one.
        """
        while workspace not in self._keys:
            if stored := await self.held_key(workspace):
                self._keys[workspace] = stored
            else:
                key = (offered or secrets.token_hex(32)).encode()
                with suppress(bus.Conflict):
                    await bus.publish(self._nc, [bus.Message(KEYS + workspace, key, _FIRST)])
        return self._keys[workspace]
