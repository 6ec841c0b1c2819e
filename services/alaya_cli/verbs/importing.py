"""`alaya import`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from alaya.errors import AlayaError, Invalid, TooLarge
from alaya_cli import formats, terminal, turnfile
from alaya_cli.client import Client, Json
from alaya_cli.invocation import Invocation
from alaya_cli.turnfile import Line

# A request costs two syncs however many turns it holds, and other calls wait while it is projected.
_TURNS = 500
_BYTES = 400_000
_PROBLEMS_SHOWN = 20


class _Import:
    def __init__(self, client: Client) -> None:
        self._client = client
        self.id: str | None = None
        self.lines = 0
        self.roles = Counter({"user": 0, "assistant": 0})
        self.problems: dict[int, str] = {}
        self.masked: set[str] = set()

    def send(self, batch: list[Line]) -> None:
        self.lines += len(batch)
        self.problems |= {line.number: line.problem for line in batch if line.problem}
        lines = [line for line in batch if not line.problem]
        turns = [line.turn for line in lines]
        try:
            reply = self._client.call(
                "import", {"turns": turns, "import_id": self.id, "more": True}
            )
        except TooLarge as error:
            if len(lines) > 1:
                raise
            self.problems[lines[0].number] = f"{error.message} Split the turn."
            return
        self.id = reply["import_id"]
        self.roles.update(reply["by_role"])
        self.masked.update(reply["masked"])
        self.problems |= {lines[bad["index"]].number: bad["message"] for bad in reply["problems"]}


def _batches(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """A line that is large enough to be refused travels alone."""
    batch: list[Line] = []
    size = 0
    for line in lines:
        if batch and (len(batch) == _TURNS or size + line.size > _BYTES):
            yield batch
            batch, size = [], 0
        batch.append(line)
        size += line.size
    if batch:
        yield batch


def run(invocation: Invocation) -> None:
    path, work, sent = Path(invocation.args.path), _Import(invocation.client), 0
    with terminal.progress(f"Importing {path.name}") as report:
        for batch in _batches(turnfile.read(path)):
            try:
                work.send(batch)
            except AlayaError as error:
                if work.roles.total():
                    error.hint += " Then import the file again: what was stored is skipped."
                raise
            sent += sum(line.size for line in batch)
            report(sent, path.stat().st_size)
        invocation.client.call("import", {"turns": []})  # Returns once recall has them all.
    problems = sorted(work.problems.items())
    if len(problems) == work.lines:
        first = "Line {}: {}".format(*problems[0]) if problems else "It is empty."
        raise Invalid(f"{path} holds no turns. {first}", hint=turnfile.FORMAT_HINT)
    for number, message in problems[:_PROBLEMS_SHOWN]:
        terminal.note(f"Skipped line {number}: {message}", "yellow")
    if len(problems) > _PROBLEMS_SHOWN:
        terminal.note(f"`--json` lists all {len(problems):,} bad lines.", "yellow")
    reply = {
        "import_id": work.id,
        "imported": work.roles.total(),
        "skipped": work.lines - work.roles.total(),
        "by_role": work.roles,
        "problems": [{"line": number, "message": message} for number, message in problems],
        "masked": sorted(work.masked),
    }
    invocation.reply(reply, lambda reply: _summary(reply, invocation.workspace))


def _summary(reply: Json, workspace: str) -> None:
    bad = len(reply["problems"])
    parts = [f"Imported {terminal.count(reply['imported'], 'turn')} into {workspace}"]
    if known := reply["skipped"] - bad:
        parts.append(f"{known:,} already stored")
    if bad:
        parts.append(f"{terminal.count(bad, 'bad line')} skipped")
    print(terminal.safe("; ".join(parts)) + ".")
    formats.masked(reply)
