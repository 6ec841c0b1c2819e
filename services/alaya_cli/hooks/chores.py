"""Working through the spool, in order."""

import json
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from alaya import speech
from alaya.errors import AlayaError, Invalid, NotFound, TooLarge, Unavailable
from alaya.redaction import redact_json
from alaya.settings import Settings
from alaya_cli import agents
from alaya_cli.client import Client
from alaya_cli.home import Home
from alaya_cli.hooks import lockcopy, marks, spool, trouble
from alaya_cli.hooks.spool import Chore

_CALL = 20.0  # Seconds.
_TURNS = 100  # In one request.
_BYTES = 400_000


def drain(settings: Settings, patience: float, until: float = math.inf) -> None:
    """`patience` is how long to wait for whoever is at it already."""
    home = Home(settings.home)
    if home.spool.is_dir():
        with spool.turn(home, time.time() + patience) as is_mine:
            if is_mine:
                work(settings, until)


def work(settings: Settings, until: float = math.inf) -> None:
    """For the holder of the spool's lock. Raises if Alaya cannot be reached. An agent that is
    refused keeps its chores, and holds up no other."""
    marks.sweep(Home(settings.home))
    refused = set()
    for paths, chores in _batches(spool.waiting(settings)):
        whose = chores[0]["host"], chores[0]["workspace"]
        if (left := until - time.time()) <= 0:
            return
        if whose in refused:
            continue
        try:
            _do(settings, agents.client(settings, *whose, timeout=min(left, _CALL)), chores)
        except (Invalid, TooLarge) as error:  # It would never be taken.
            trouble.note(settings, error)
        except AlayaError as error:
            trouble.note(settings, error)
            if isinstance(error, Unavailable):
                raise
            refused.add(whose)
            continue
        for path in paths:
            path.unlink(missing_ok=True)


def _batches(waiting: Sequence[Path]) -> Iterator[tuple[list[Path], list[Chore]]]:
    """Neighbours of one kind, for one agent and workspace."""
    paths, chores, size, last = list[Path](), list[Chore](), 0, None
    for path in waiting:
        try:
            data = path.read_bytes()
            chore = json.loads(data)
            if chore["format"] > spool.FORMAT:
                continue  # A newer Alaya's, to be done by it.
            kind = chore["host"], chore["workspace"], chore["do"]
        except (FileNotFoundError, ValueError, KeyError, TypeError):  # Torn by a loss of power.
            path.unlink(missing_ok=True)
            continue
        if chores and (kind != last or len(chores) == _TURNS or size + len(data) > _BYTES):
            yield paths, chores
            paths, chores, size = [], [], 0
        paths.append(path)
        chores.append(chore)
        size, last = size + len(data), kind
    if chores:
        yield paths, chores


def _do(settings: Settings, client: Client, chores: Sequence[Chore]) -> None:
    match chores[0]["do"]:
        case "capture":
            turns = [chore["turn"] for chore in chores if "turn" in chore]
            memories = [chore["memory"] for chore in chores if "memory" in chore]
            client.call("hook.capture", {"turns": turns, "memories": memories})
        case "locks":
            lockcopy.refresh(settings, client)
        case "catch_up":
            for chore in chores:
                for turns in _missed(chore):
                    client.call("import", {"turns": turns, "more": True})
                with suppress(NotFound):  # Nothing of it was captured.
                    client.call("continuity.catch_up", {"session": chore["session"]})


def _missed(chore: Chore) -> Iterator[list[dict[str, Any]]]:
    """What the hooks would have captured of the transcript. The server skips what they did."""
    if not chore["transcript"]:
        return
    from alaya_cli import readers

    try:
        said = list(readers.transcript(Path(chore["transcript"])))
    except (AlayaError, OSError):
        return
    batch, size = list[dict[str, Any]](), 0
    for turn, following in zip(said, [*said[1:], None], strict=False):
        is_final = following is None or following["role"] == "user"
        is_kept = not speech.is_go_signal(turn["text"]) if turn["role"] == "user" else is_final
        if is_kept and turn["role"] in chore["roles"]:
            if batch and (len(batch) == _TURNS or size + len(turn["text"].encode()) > _BYTES):
                yield batch
                batch, size = [], 0
            batch.append(redact_json({**turn, "session": chore["session"]}, set()))
            size += len(turn["text"].encode())
    if batch:
        yield batch
