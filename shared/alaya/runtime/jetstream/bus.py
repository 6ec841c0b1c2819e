"""The connection to NATS, the two streams, and synced publishing."""

import asyncio
import json
import logging
import random
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

import nats.errors
from faststream.message import StreamMessage
from faststream.nats import NatsBroker
from nats.aio.client import Client
from nats.js.api import DiscardPolicy, StorageType, StreamConfig
from nats.js.errors import NotFoundError

from alaya.errors import Invalid, TooLarge, Unavailable
from alaya.runtime.jetstream import leaders
from alaya.runtime.jetstream.leaders import TIMEOUT as TIMEOUT
from alaya.runtime.jetstream.leaders import check_connected as check_connected
from alaya.runtime.jetstream.leaders import unreachable as unreachable
from alaya.settings import Settings
from alaya.versions import OLDEST_NATS

logger = logging.getLogger("alaya")

LOG_STREAM = "ALAYA_LOG"
TEXT_STREAM = "ALAYA_TEXT"
RESTORING = "alaya.restoring.>"  # The log listens here, and nowhere else, while it is restored.
REPLICAS = 3  # On a cluster, unless a setting says otherwise.
BATCH = 1000  # JetStream's limit for one atomic batch.
_WRONG_SEQUENCE = (10071, 10164)  # The second is a cluster's, while another write is in flight.
_HEADER_ROOM = 1024  # nats-py counts only the body, and the server hangs up if headers overflow.
_NO_PEERS = (10005, 10074)  # Too few nodes for the replicas, or no cluster at all.
GUARD = "Nats-Expected-Last-Subject-Sequence"
_DECIDING = 3.0
_DOUBT = 30.0  # Seconds for which a failed write speaks against the next, if none follows it.

connections: WeakSet[Client] = WeakSet()


@dataclass(slots=True)
class _Failure:
    time: float
    head: int | None = None  # The stream's, when it was first looked at afterwards.


_failures: WeakKeyDictionary[Client, dict[str, _Failure]] = WeakKeyDictionary()


class Broker(NatsBroker):
    replicas: int | None = None


class Conflict(Exception):
    """Somebody else wrote to the aggregate first. Nothing was stored."""


@dataclass(frozen=True, slots=True)
class Message:
    subject: str
    data: bytes
    headers: dict[str, str] = field(default_factory=dict)


async def _raw(message: StreamMessage[Any]) -> bytes:
    return bytes(message.body)


def make_broker(settings: Settings, name: str) -> Broker:
    if not (url := settings.nats_url_of(name)):
        raise Invalid("ALAYA_NATS_URL is not set.", hint="Set it, or run `alaya up` instead.")
    last_trouble = ""

    async def note(error: Exception) -> None:
        nonlocal last_trouble
        if str(error) != last_trouble:  # It recurs four times a second until NATS is back.
            last_trouble = str(error)
            logger.warning("%s cannot use NATS: %s", name, str(error) or type(error).__name__)

    async def lost() -> None:
        for nc in connections:
            if nc.is_reconnecting:
                _give_up_waiting(nc)

    nodes = [one.strip() for one in url.split(",")]
    broker = Broker(
        random.sample(nodes, len(nodes)),
        dont_randomize=True,  # So that leaving a node leads to another.
        name=name,
        error_cb=note,
        disconnected_cb=lost,
        # A paused or cut-off server closes nothing, and the default takes six minutes to notice.
        ping_interval=1,
        max_outstanding_pings=3,
        connect_timeout=1 if nodes[1:] else 2,
        max_reconnect_attempts=-1,
        reconnect_time_wait=0.25,  # type: ignore[arg-type]
        graceful_timeout=2,
        decoder=_raw,
        apply_types=False,
        logger=None,
    )
    broker.replicas = settings.nats_replicas
    return broker


def _give_up_waiting(nc: Client) -> None:
    """nats-py would let each request wait out its timeout, while it holds a workspace's turn."""
    leaders.distrust(nc)
    _failures.pop(nc, None)
    for reply in list(nc._resp_map.values()):
        if not reply.done():
            reply.set_exception(nats.errors.TimeoutError())


async def ensure_streams(nc: Client, replicas: int | None = None) -> None:
    version = nc.connected_server_version
    if (version.major, version.minor) < OLDEST_NATS:
        raise Unavailable(
            f"NATS {version.major}.{version.minor} is too old to be trusted with erasures.",
            hint="Use nats-server 2.15 or later.",
        )
    js = nc.jetstream(timeout=TIMEOUT)
    replicas = replicas or (REPLICAS if leaders.is_clustered(nc) else 1)
    for name, subjects in ((LOG_STREAM, "alaya.log.>"), (TEXT_STREAM, "alaya.text.>")):
        try:
            if (found := (await js.stream_info(name)).config.num_replicas or 1) < replicas:
                logger.warning(
                    "%s has %d of %d replicas. Run `alaya replicate`.", name, found, replicas
                )
        except NotFoundError:
            await js.add_stream(
                StreamConfig(
                    name=name,
                    subjects=[subjects],
                    storage=StorageType.FILE,
                    num_replicas=replicas,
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


async def publish(nc: Client, messages: Sequence[Message]) -> int:
    """Store all of the messages or none, with one sync. Returns the last one's sequence."""
    check_connected(nc)
    for message in messages:
        check_size(nc, message.data)
    stream = TEXT_STREAM if messages[0].subject.startswith("alaya.text.") else LOG_STREAM
    deadline = asyncio.get_running_loop().time() + _DECIDING
    while True:
        try:
            return await _publish(nc, stream, messages)
        except Conflict:
            if not leaders.is_clustered(nc) or GUARD not in messages[0].headers:
                raise
            if seq := await _stored_after_all(nc, stream, messages):
                return seq
            if asyncio.get_running_loop().time() > deadline:
                if messages[1:]:  # The guard that fails is a later message's.
                    raise
                raise _unconfirmed() from None
            await asyncio.sleep(0.02)


async def _stored_after_all(nc: Client, stream: str, messages: Sequence[Message]) -> int | None:
    """When a partition heals, a deposed leader may refuse a write that the present one takes.
    So only the stream says who won: this gives our sequence, `Conflict`, or nothing as yet."""
    first = messages[0]
    expected = int(first.headers[GUARD])
    guarded = first.headers.get(f"{GUARD}-Subject", first.subject)
    if winner := await leaders.message(nc, stream, seq=expected + 1, next_by_subj=guarded):
        seq = winner[0] + len(messages) - 1
        last = await leaders.message(nc, stream, seq=seq) if messages[1:] else winner
        if winner[1] == first.data and last == (seq, messages[-1].data):
            return seq
        raise Conflict
    if expected and not await leaders.message(nc, stream, seq=expected):
        raise Conflict  # It has been erased.
    return None


def _unconfirmed() -> Unavailable:
    return Unavailable(
        "NATS did not confirm the write, so it may or may not be stored.",
        hint="Send it again with the same Idempotency-Key; it is stored once.",
    )


async def _publish(nc: Client, stream: str, messages: Sequence[Message]) -> int:
    try:
        try:
            ack = await _send(nc, messages)
        except nats.errors.NoRespondersError:
            if not leaders.is_clustered(nc):
                raise
            await leaders.info(nc, stream)  # Nobody took it, so it can go to the next leader.
            ack = await _send(nc, messages)
    except (nats.errors.TimeoutError, nats.errors.NoRespondersError):
        failure = _unconfirmed()
    else:
        if not (error := ack.get("error")):
            return int(ack["seq"])
        if error.get("err_code") in _WRONG_SEQUENCE:
            raise Conflict
        failure = Unavailable(
            f"NATS refused the write: {error.get('description')}.",
            hint="Check its disk space and its log, then try again.",
        )
    if nc.is_connected and not leaders.is_clustered(nc):  # A cluster drops a leader that fails.
        _failures.setdefault(nc, {})[stream] = _Failure(asyncio.get_running_loop().time())
    raise failure


async def _send(nc: Client, messages: Sequence[Message]) -> dict[str, Any]:
    batch = secrets.token_hex(12)
    for number, message in enumerate(messages, 1):
        headers = dict(message.headers)
        if len(messages) > 1:
            headers |= {"Nats-Batch-Id": batch, "Nats-Batch-Sequence": str(number)}
        if number < len(messages):
            await nc.publish(message.subject, message.data, headers=headers)
        elif number > 1:
            headers["Nats-Batch-Commit"] = "1"
    reply = await nc.request(message.subject, message.data, TIMEOUT, headers=headers or None)
    return dict(json.loads(reply.data))


async def last_sequence(nc: Client, stream: str) -> int:
    """Asked before every read, so it skips nats-py's parsing of the whole stream state."""
    return int((await leaders.info(nc, stream))["state"]["last_seq"])


async def check_writable(nc: Client) -> None:
    """With a full disk NATS answers every read and no write, and tells a client nothing of it."""
    failures = _failures.get(nc, {})
    for stream, failure in list(failures.items()):
        head = await last_sequence(nc, stream)
        failure.head = head if failure.head is None else failure.head
        if head == failure.head and asyncio.get_running_loop().time() < failure.time + _DOUBT:
            raise Unavailable(
                "NATS did not take the last write.", hint="Check its disk space and its log."
            )
        failures.pop(stream, None)
    if leaders.is_clustered(nc):
        await leaders.info(nc, TEXT_STREAM)


async def connect(broker: Broker, *, may_create: bool = True) -> Client:
    """Wait for NATS for as long as it takes: processes may be started in any order."""
    nc: Client = await broker.connect()
    connections.add(nc)
    while True:
        try:
            if may_create:
                await ensure_streams(nc, broker.replicas)
            log = await nc.jetstream().stream_info(LOG_STREAM)
        except NotFoundError:
            await asyncio.sleep(0.05)  # The first service to start makes it.
        except nats.errors.Error as error:
            if getattr(error, "err_code", None) not in _NO_PEERS:
                logger.warning("JetStream is not ready (%s). Is it enabled?", type(error).__name__)
            elif leaders.is_clustered(nc):
                logger.warning("NATS has too few nodes. Start them, or set ALAYA_NATS_REPLICAS.")
            else:
                raise Invalid(
                    f"ALAYA_NATS_REPLICAS is {broker.replicas}, and NATS is not a cluster.",
                    hint="Unset it, or give the cluster's nodes in ALAYA_NATS_URL.",
                ) from None
            await asyncio.sleep(0.5)
        else:
            if RESTORING in (log.config.subjects or ()):
                raise Unavailable(
                    "A restore is running, or was cut short and must be run again.",
                    hint="Nothing starts until `alaya restore` has ended.",
                )
            return nc


async def stop_taking(subscriber: Any) -> None:
    """FastStream's own stop drops the calls that NATS has sent it and that it has not begun."""
    subscription, subscriber.subscription = subscriber.subscription, None
    with suppress(nats.errors.Error):
        await subscription.drain()
    await asyncio.sleep(0.01)  # They pass through a queue on their way to the handler.
