"""Finding out what became of it all: from the log, from the API, and from the servers' files."""

import asyncio
import re
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from nats.aio.client import Client

from alaya.events import Entry
from alaya.events.governance import ItemDecided, MemoryDrafted
from alaya.events.perception import SignalEmitted, TurnCaptured
from alaya.runtime.jetstream import bus, leaders, streams
from alaya.runtime.texts import PREFIX
from chaos.clients import MARKER, Team
from chaos.deployment import Deployment
from chaos.history import Result, Write

Found = TypeVar("Found")


def on_nats(deployment: Deployment, work: Callable[[Client], Awaitable[Found]]) -> Found:
    async def run() -> Found:
        async with streams.connected(deployment.secret("nats/nats-url")) as nc:
            return await work(nc)

    return asyncio.run(run())


async def stream(nc: Client, name: str) -> list[streams.Stored]:
    if (await leaders.ask(nc, f"STREAM.INFO.{name}")).get("error", {}).get("code") == 404:
        return []  # The whole of it was lost.
    async with streams.read(nc, name, 0, await bus.last_sequence(nc, name)) as batches:
        return [one async for batch in batches for one in batch]


async def entries(nc: Client) -> list[Entry]:
    return [Entry.decode(data, seq) for seq, _, data in await stream(nc, bus.LOG_STREAM)]


def files(deployment: Deployment) -> dict[str, Sequence[str]]:
    found, marker = defaultdict(list), re.compile(MARKER.pattern.encode())
    for path in deployment.folder.rglob("*"):
        with suppress(FileNotFoundError):
            for one in set(marker.findall(path.read_bytes()) if path.is_file() else ()):
                found[one.decode()].append(str(path.relative_to(deployment.folder)))
    return dict(found)


def in_stores(deployment: Deployment) -> Result:
    log = on_nats(deployment, entries)
    texts = on_nats(deployment, lambda nc: stream(nc, bus.TEXT_STREAM))
    words = {subject.removeprefix(PREFIX): data.decode() for _, subject, data in texts}
    stored, drawn, decisions = Counter[str](), Counter[str](), defaultdict(list)
    for entry in log:
        for event in entry.events:
            if isinstance(event, MemoryDrafted | TurnCaptured | SignalEmitted):
                # A signal's draft is a reaction to it, and no second write. It too is made once.
                counted = drawn if isinstance(event, MemoryDrafted) and entry.cause else stored
                counted.update(set(MARKER.findall(words.get(event.text or "", ""))))
            elif isinstance(event, ItemDecided):
                decisions[event.item_id].append(str(event.verdict))
    stored |= Counter({marker: times for marker, times in drawn.items() if times > 1})
    return Result(stored, decisions, None, files(deployment))


def observe(deployment: Deployment, team: Team, earlier: Result | None = None) -> Result:
    """With an `earlier` result, the API is asked only about what that does not have."""

    def show(write: Write) -> tuple[str, tuple[str, str]]:
        client, handle = team.client(f"show {write.handle}"), str(write.handle)
        if write.is_import:
            # By words alone: to a model all these texts are alike, and others would fill the list.
            found = client.must("soul.recall", query=handle, without=["meaning"])["results"]
            return handle, (" ".join(one["content_preview"] for one in found), "")
        _, reply = client.call("show", {"object_id": handle}, may_be=(404,))
        return handle, (reply.get("text") or "", reply.get("standing") or "")

    shown = dict(earlier.shown or {}) if earlier else {}
    writes = [
        one for one in team.history if isinstance(one, Write) and one.outcome == "acknowledged"
    ]
    with ThreadPoolExecutor(4) as pool:
        shown.update(
            pool.map(show, [one for one in writes if one.handle and one.handle not in shown])
        )
    return replace(in_stores(deployment), shown=shown)
