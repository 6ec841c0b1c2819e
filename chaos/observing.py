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
from alaya.runtime import bus, leaders, streams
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
    stored, decisions = Counter[str](), defaultdict(list)
    for entry in log:
        for event in entry.events:
            # A signal's draft is a reaction to it, and no second write.
            is_drafted = isinstance(event, MemoryDrafted) and not entry.cause
            if is_drafted or isinstance(event, TurnCaptured | SignalEmitted):
                stored.update(set(MARKER.findall(words.get(getattr(event, "text", ""), ""))))
            elif isinstance(event, ItemDecided):
                decisions[event.item_id].append(str(event.verdict))
    return Result(stored, decisions, None, files(deployment))


def observe(deployment: Deployment, team: Team, earlier: Result | None = None) -> Result:
    """With an `earlier` result, the API is asked only about what that does not have."""

    def show(id: str) -> tuple[str, tuple[str, str]]:
        _, reply = team.client(f"show {id}").call("show", {"object_id": id}, may_be=(404,))
        return id, (reply.get("text") or "", reply.get("standing") or "")

    shown = dict(earlier.shown or {}) if earlier else {}
    ids = {one.object_id for one in team.history if isinstance(one, Write) and one.object_id}
    with ThreadPoolExecutor(4) as pool:
        shown.update(pool.map(show, ids - set(shown)))
    return replace(in_stores(deployment), shown=shown)
