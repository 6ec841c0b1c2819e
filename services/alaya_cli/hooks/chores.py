"""Working through the spool, in order."""

import json
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from alaya import speech
from alaya.errors import AlayaError, Invalid, NotFound, TooLarge, Unavailable
from alaya.redaction import redact_json
from alaya.settings import Settings
from alaya_cli import agents
from alaya_cli.client import Client, Json
from alaya_cli.home import Home
from alaya_cli.hooks import following, lockcopy, marks, spool, trouble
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
    refused, or is still past a limit after a wait, keeps its chores and holds up no other."""
    marks.sweep(Home(settings.home))
    refused = set()
    for paths, chores in _batches(spool.waiting(settings)):
        whose = chores[0]["host"], chores[0]["workspace"]
        if (left := until - time.time()) <= 0:
            return
        if whose in refused:
            continue
        try:
            client = agents.client(settings, *whose, timeout=min(left, _CALL))
            client.patience = min(left, _CALL)
            try:
                _do(settings, client, chores)
            except (Invalid, TooLarge) as error:  # The server's word: it would never be taken.
                trouble.note(settings, error)
        except AlayaError as error:
            trouble.note(settings, error)
            if isinstance(error, Unavailable):
                raise
            if error.code != "READ_ONLY":  # Or the spool would grow for ever.
                refused.add(whose)
                continue
        except Exception as error:  # It would recur, and hold up every chore behind this one.
            if isinstance(error, OSError):
                raise
            trouble.note(settings, error)
            if chores[0]["do"] == "capture":  # Only these hold the one copy of anything.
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
            for some in _fitting(turns):
                reply = client.call("hook.capture", {"turns": some, "memories": memories})
                for bad in reply["problems"]:
                    trouble.note(settings, Invalid(bad["message"], hint="That turn was left out."))
        case "locks":
            lockcopy.refresh(settings, client)
        case "code":
            for folder in dict.fromkeys(chore["folder"] for chore in chores):
                following.catch_up(Home(settings.home), client, folder)
        case "catch_up":
            for chore in chores:
                if chore["transcript"]:
                    _import_missed(client, chore)
                with suppress(NotFound):  # Nothing of it was captured.
                    client.call("continuity.catch_up", {"session": chore["session"]})


def _fitting(turns: list[Json]) -> list[list[Json]]:
    """A long turn is alone in its batch. It is cut as its transcript's copy would be."""
    if len(turns) != 1 or len(turns[0]["text"]) < _BYTES // 4:
        return [turns]
    from alaya_cli.readers import records

    (turn,) = turns
    message = records.Message(turn["id"], turn["role"], turn["text"], turn["time"])
    return [[piece.turn] for piece in records.turns(0, turn["speaker"], turn["session"], message)]


def _import_missed(client: Client, chore: Chore) -> None:
    """What the hooks would have captured of the transcript. The server skips what they did."""
    from alaya_cli import readers
    from alaya_cli.readers.records import Record
    from alaya_cli.sending import Sending

    path, sending = Path(chore["transcript"]), Sending(client, dry_run=False, extract=True)
    try:
        timed = ((turn, turn["time"] or "") for turn in readers.transcript(path))
        said = [turn for turn, at in timed if chore["since"] <= at <= chore["until"]]
    except (AlayaError, OSError):
        return
    for turn, later in zip(said, [*said[1:], None], strict=False):
        is_final = later is None or later["role"] == "user"
        is_kept = not speech.is_go_signal(turn["text"]) if turn["role"] == "user" else is_final
        if is_kept and turn["role"] in chore["roles"]:
            sending.add(path, Record(0, redact_json(turn, set())))
    sending.finish()
