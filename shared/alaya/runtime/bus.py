"""The connection to NATS, the two streams, and synced publishing."""

import asyncio
import json
import logging
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import nats.errors
from faststream.message import StreamMessage
from faststream.nats import NatsBroker
from nats.aio.client import Client
from nats.js.api import DiscardPolicy, StorageType, StreamConfig
from nats.js.errors import NotFoundError

from alaya.errors import START_HINT, Invalid, TooLarge, Unavailable
from alaya.settings import Settings

logger = logging.getLogger("alaya")

LOG_STREAM = "ALAYA_LOG"
TEXT_STREAM = "ALAYA_TEXT"
TIMEOUT = 5.0
BATCH = 1000  # JetStream's limit for one atomic batch.
_OLDEST_SERVER = (2, 12)  # Atomic batches.
_WRONG_SEQUENCE = (10071, 10164)  # The second is a cluster's, while another write is in flight.
_HEADER_ROOM = 1024  # nats-py counts only the body, and the server hangs up if headers overflow.


class Conflict(Exception):
    """Somebody else wrote to the aggregate first. Nothing was stored."""


@dataclass(frozen=True, slots=True)
class Message:
    subject: str
    data: bytes
    headers: dict[str, str] = field(default_factory=dict)


async def _raw(message: StreamMessage[Any]) -> bytes:
    return bytes(message.body)


def make_broker(settings: Settings, name: str) -> NatsBroker:
    if not (url := settings.nats_url_of(name)):
        raise Invalid("ALAYA_NATS_URL is not set.", hint="Set it, or run `alaya up` instead.")
    last_trouble = ""

    async def note(error: Exception) -> None:
        nonlocal last_trouble
        if str(error) != last_trouble:  # It recurs four times a second until NATS is back.
            last_trouble = str(error)
            logger.warning("%s cannot use NATS: %s", name, error or type(error).__name__)

    return NatsBroker(
        url.split(","),
        name=name,
        error_cb=note,
        max_reconnect_attempts=-1,
        reconnect_time_wait=0.25,  # type: ignore[arg-type]
        graceful_timeout=2,
        decoder=_raw,
        apply_types=False,
        logger=None,
    )


async def ensure_streams(nc: Client) -> None:
    version = nc.connected_server_version
    if (version.major, version.minor) < _OLDEST_SERVER:
        raise Unavailable(
            f"NATS {version.major}.{version.minor} has no atomic batches.",
            hint="Use nats-server 2.12 or later.",
        )
    js = nc.jetstream(timeout=TIMEOUT)
    for name, subjects in ((LOG_STREAM, "alaya.log.>"), (TEXT_STREAM, "alaya.text.>")):
        try:
            await js.stream_info(name)
        except NotFoundError:
            await js.add_stream(
                StreamConfig(
                    name=name,
                    subjects=[subjects],
                    storage=StorageType.FILE,
                    discard=DiscardPolicy.NEW,  # When full, refuse: never drop what is stored.
                    allow_atomic=True,
                    allow_direct=name == TEXT_STREAM,
                    deny_delete=name == LOG_STREAM,
                    deny_purge=True,  # A purge drops a text and leaves its bytes on the disk.
                )
            )


def check_size(nc: Client, data: bytes) -> None:
    if len(data) > nc.max_payload - _HEADER_ROOM:
        raise TooLarge(
            f"That takes {len(data):,} bytes, and NATS accepts {nc.max_payload:,} at once.",
            hint="Send less at a time, or raise the server's max_payload.",
        )


def unreachable() -> Unavailable:
    return Unavailable("NATS is not running, or cannot be reached.", hint=START_HINT)


def check_connected(nc: Client) -> None:
    if not nc.is_connected:
        raise unreachable()


async def publish(nc: Client, messages: Sequence[Message]) -> int:
    """Store all of the messages or none, with one sync. Returns the last one's sequence."""
    check_connected(nc)
    batch = secrets.token_hex(12)
    for message in messages:
        check_size(nc, message.data)
    for number, message in enumerate(messages, 1):
        headers = dict(message.headers)
        if len(messages) > 1:
            headers |= {"Nats-Batch-Id": batch, "Nats-Batch-Sequence": str(number)}
        if number < len(messages):
            await nc.publish(message.subject, message.data, headers=headers)
        elif number > 1:
            headers["Nats-Batch-Commit"] = "1"
    try:
        reply = await nc.request(message.subject, message.data, TIMEOUT, headers=headers or None)
    except (nats.errors.TimeoutError, nats.errors.NoRespondersError):
        raise Unavailable(
            "NATS did not confirm the write, so it may or may not be stored.",
            hint="Send it again with the same Idempotency-Key; it is stored once.",
        ) from None
    ack = json.loads(reply.data)
    if error := ack.get("error"):
        if error.get("err_code") in _WRONG_SEQUENCE:
            raise Conflict
        raise Unavailable(
            f"NATS refused the write: {error.get('description')}.",
            hint="Check its disk space and its log, then try again.",
        )
    return int(ack["seq"])


async def last_sequence(nc: Client, stream: str) -> int:
    """Asked before every read, so it skips nats-py's parsing of the whole stream state."""
    check_connected(nc)
    reply = json.loads((await nc.request(f"$JS.API.STREAM.INFO.{stream}", b"", TIMEOUT)).data)
    if "error" in reply:
        raise Unavailable(f"NATS says: {reply['error'].get('description')}.", hint=START_HINT)
    return int(reply["state"]["last_seq"])


async def connect(broker: NatsBroker, *, may_create: bool = True) -> Client:
    """Wait for NATS for as long as it takes: processes may be started in any order."""
    nc: Client = await broker.connect()
    while True:
        try:
            await (ensure_streams(nc) if may_create else nc.jetstream().stream_info(LOG_STREAM))
        except NotFoundError:
            await asyncio.sleep(0.05)  # The first service to start makes it.
        except nats.errors.Error as error:
            logger.warning("JetStream is not ready (%s). Is it enabled?", type(error).__name__)
            await asyncio.sleep(0.5)
        else:
            return nc
