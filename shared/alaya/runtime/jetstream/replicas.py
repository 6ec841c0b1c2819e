"""Giving the streams more replicas, and moving them from a lone server to a cluster.

A lone server cannot simply join one: it deletes, within a minute, each stream that the cluster does
not know. So they are copied by NATS's own snapshots, which keep every byte and sequence.
"""

import asyncio
import json
import tempfile
from typing import IO

import nats.errors
from nats.aio.client import Client

from alaya.errors import Invalid, Refused, Unavailable
from alaya.runtime.jetstream import bus, leaders, streams
from alaya.runtime.jetstream.leaders import Json

# The log goes last: services wait for it, and a cluster that has it has everything.
_STREAMS = (bus.TEXT_STREAM, bus.LOG_STREAM)
_CHUNK = 128 * 1024
_STALLED = 120.0
_NOT_FOUND = 10059


async def grow(url: str, count: int, source: str | None = None) -> dict[str, int]:
    """Returns how many messages each stream has, once every replica holds them."""
    try:
        async with streams.connected(url) as nc:
            if not leaders.is_clustered(nc):
                raise Invalid(
                    "ALAYA_NATS_URL names a lone server, and replicas need a cluster.",
                    hint="Set it to the cluster's nodes, and name this one with `--from`.",
                )
            if source:
                async with streams.connected(source) as old:
                    await _move(old, nc)
            return {stream: await _resize(nc, stream, count) for stream in _STREAMS}
    except nats.errors.Error as error:
        raise Unavailable(
            f"NATS did not answer ({type(error).__name__}). Nothing was removed from it.",
            hint="Use the operator's user, see that every node runs, and run this again.",
        ) from None


async def _request(nc: Client, api: str, body: Json | None = None) -> Json:
    data = json.dumps(body).encode() if body else b""
    return leaders.checked(json.loads((await nc.request(f"$JS.API.{api}", data, 30)).data))


async def _state(nc: Client, stream: str) -> Json | None:
    reply = await leaders.ask(nc, f"STREAM.INFO.{stream}")
    is_missing = reply.get("error", {}).get("err_code") == _NOT_FOUND
    return None if is_missing else dict(leaders.checked(reply)["state"])


def _mark(state: Json | None) -> tuple[object, ...]:
    return tuple((state or {}).get(key) for key in ("messages", "last_seq", "bytes"))


async def _move(old: Client, new: Client) -> None:
    before = {stream: await _state(old, stream) for stream in _STREAMS}
    if not all(before.values()):
        raise Invalid("The NATS in `--from` has no Alaya.", hint="Check its address and its user.")
    there = {stream: await _state(new, stream) for stream in _STREAMS}
    wanted = [stream for stream in _STREAMS if _mark(there[stream]) != _mark(before[stream])]
    if any((there[stream] or {}).get("last_seq") for stream in wanted):
        raise Refused(
            "The cluster already holds other entries, so nothing was copied.",
            hint="Stop Alaya's parts on both sides, and begin with empty volumes for its nodes.",
        )
    for stream in wanted:
        if there[stream]:
            await _request(new, f"STREAM.DELETE.{stream}")
        with tempfile.TemporaryFile() as file:
            await _restore(new, stream, await _snapshot(old, stream, file), file)
    for stream in _STREAMS:
        if _mark(await _state(old, stream)) != _mark(await _state(new, stream)):
            raise Refused(
                f"{stream} was written to while it was copied, so the copy is incomplete.",
                hint="Stop Alaya's parts, empty the volumes of the cluster's nodes, and repeat.",
            )


async def _snapshot(nc: Client, stream: str, file: IO[bytes]) -> Json:
    chunks = await nc.subscribe(nc.new_inbox())
    asked = {"deliver_subject": chunks.subject, "no_consumers": True, "chunk_size": _CHUNK}
    reply = await _request(nc, f"STREAM.SNAPSHOT.{stream}", asked)
    while (chunk := await chunks.next_msg(_STALLED)).data:
        file.write(chunk.data)
        if chunk.reply:
            await nc.publish(chunk.reply)
    return {"config": reply["config"] | {"num_replicas": 1}, "state": reply["state"]}


async def _restore(nc: Client, stream: str, described: Json, file: IO[bytes]) -> None:
    subject = (await _request(nc, f"STREAM.RESTORE.{stream}", described))["deliver_subject"]
    file.seek(0)
    while chunk := file.read(_CHUNK):
        if said := (await nc.request(subject, chunk, _STALLED)).data:
            raise Unavailable(
                f"NATS refused {stream}: {said.decode()}", hint="Check its disk space and its log."
            )
    leaders.checked(json.loads((await nc.request(subject, b"", 30 * _STALLED)).data))


async def _resize(nc: Client, stream: str, count: int) -> int:
    config = (await leaders.info(nc, stream))["config"]
    if config["num_replicas"] > count:
        raise Refused(
            f"{stream} has {config['num_replicas']} replicas, and none is ever taken away.",
            hint="Set ALAYA_NATS_REPLICAS to that number.",
        )
    if config["num_replicas"] < count:
        await _request(nc, f"STREAM.UPDATE.{stream}", config | {"num_replicas": count})
    clock = asyncio.get_running_loop().time
    lag, deadline = None, 0.0
    while True:
        info = await leaders.ask(nc, f"STREAM.INFO.{stream}")
        others = info.get("cluster", {}).get("replicas", ())
        if len(others) == count - 1 and leaders.lease(info) and leaders.all_follow(info):
            return int(info["state"]["messages"])
        if (now := [one.get("lag") for one in others]) != lag:
            lag, deadline = now, clock() + _STALLED
        if clock() > deadline:
            raise Unavailable(
                f"A replica of {stream} is not catching up.",
                hint="See that every node runs and has room, then run this again.",
            )
        await asyncio.sleep(0.1)
