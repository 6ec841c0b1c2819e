"""Asking NATS whether each of its servers syncs, how full it is, and about replicas."""

import asyncio
import json
from contextlib import suppress
from typing import Any

import nats.errors
from nats.aio.client import Client

from alaya.operations.checkup import Nats, NatsServer, NatsStream
from alaya.runtime.jetstream import bus

# A client is not told how its server syncs, but the system account is. Alaya's configuration lets
# the gateway's account ask it this one question, which every server answers for itself.
JETSTREAM_STATE = "$SYS.REQ.SERVER.PING.JSZ"
_PATIENCE = 1.0


async def look(nc: Client) -> Nats:
    answers, *streams = await asyncio.gather(
        _of_every_server(nc), _stream(nc, bus.LOG_STREAM), _stream(nc, bus.TEXT_STREAM)
    )
    infos = [one for one in streams if "config" in one]
    version = nc.connected_server_version
    return Nats(
        version=f"{version.major}.{version.minor}.{version.patch}",
        cluster=next((one.get("cluster", {}).get("name") for one in infos), None),
        size=max(map(_size, answers), default=None),
        servers=sorted(map(_server, answers), key=lambda one: one.name),
        streams=list(map(_replicas, infos)),
    )


async def _stream(nc: Client, name: str) -> dict[str, Any]:
    with suppress(nats.errors.Error):
        return dict(json.loads((await nc.request(f"$JS.API.STREAM.INFO.{name}", b"", 2)).data))
    return {}


async def _of_every_server(nc: Client) -> list[dict[str, Any]]:
    answers: list[dict[str, Any]] = []
    inbox = await nc.subscribe(nc.new_inbox())
    try:
        await nc.publish(JETSTREAM_STATE, b"", reply=inbox.subject)
        async with asyncio.timeout(_PATIENCE):
            while len(answers) < max(map(_size, answers), default=1):
                if not (data := (await inbox.next_msg(_PATIENCE)).data):
                    break  # Nobody may answer this account.
                if not (answer := json.loads(data)).get("data", {"disabled": 1}).get("disabled"):
                    answers.append(answer)
    except TimeoutError:
        pass
    finally:
        await inbox.unsubscribe()
    return answers


def _size(answer: dict[str, Any]) -> int:
    return int(answer["data"].get("meta_cluster", {}).get("cluster_size", 1))


def _server(answer: dict[str, Any]) -> NatsServer:
    state = answer["data"]
    return NatsServer(
        name=answer["server"]["name"],
        syncs=state["config"].get("sync_always", False),
        stored=state["storage"],
        most=state["config"]["max_storage"],
    )


def _replicas(info: dict[str, Any]) -> NatsStream:
    config, cluster = info["config"], info.get("cluster", {})
    others = cluster.get("replicas", ())
    return NatsStream(
        name=config["name"],
        replicas=config["num_replicas"],
        leader=cluster.get("leader") if cluster.get("name") else None,
        peers=[one["name"] for one in others],
        offline=[one["name"] for one in others if one.get("offline")],
        behind=[one["name"] for one in others if not one["current"] and not one.get("offline")],
        syncs=config.get("persist_mode") != "async",
    )
