"""Sending what was read to the `import` operation, in batches under one import id."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from alaya import ids
from alaya.errors import AlayaError, TooLarge, Unavailable
from alaya_cli import terminal
from alaya_cli.client import Client, Json
from alaya_cli.invocation import Invocation
from alaya_cli.readers.records import Record, size_of

# A request costs two syncs however many turns it holds, and other calls wait while it is projected.
_RECORDS = 500
_BYTES = 400_000


class Sending:
    """With no client it only counts, as a dry run does when Alaya is down."""

    def __init__(
        self, client: Client | None, *, dry_run: bool, extract: bool, classify: Sequence[str] = ()
    ) -> None:
        self._client = client
        self._options: Json = {"dry_run": dry_run, "extract": extract}
        self._options |= {"classify": list(classify)} if classify else {}
        self._batch: list[tuple[Path, Record]] = []
        self._size = 0
        self._seen: set[str] = set()
        self.id: str | None = None
        self.records = 0
        self.tasks = 0
        self.counts = Counter({"imported": 0, "memories": 0, "drafts": 0, "unread": 0})
        self.roles = Counter({"user": 0, "assistant": 0})
        self.problems: list[Json] = []
        self.masked: set[str] = set()

    def add(self, file: Path, record: Record) -> None:
        """A record that is large enough to be refused travels alone."""
        self.records += 1
        if record.problem:
            self._complain(file, record, record.problem)
            return
        if self._options["dry_run"] and self._is_repeat(record):
            return
        size = size_of(record.memory or record.turn)
        if len(self._batch) == _RECORDS or self._size + size > _BYTES:
            self._send()
        self._batch.append((file, record))
        self._size += size
        self.masked |= record.masked

    def finish(self) -> None:
        """Returns once recall has it all."""
        self._send()
        if self._client and not self._options["dry_run"]:
            self.id = self._client.call("import", {"turns": [], "import_id": self.id})["import_id"]

    @contextmanager
    def undoable(self) -> Iterator[None]:
        """If it is cut short, says how to go on or to take back what was stored."""
        try:
            yield
        except (AlayaError, KeyboardInterrupt) as error:
            if self.id and self.counts["imported"]:
                undo = f"`alaya undo {self.id}` takes it back"
                advice = f"Importing again skips what was stored; {undo}."
                if isinstance(error, AlayaError):
                    error.hint += f" {advice}"
                else:
                    terminal.note(advice)
            raise

    def _is_repeat(self, record: Record) -> bool:
        """In a dry run, the server keeps nothing by which to know one from an earlier batch."""
        one = record.memory or record.turn
        key = ids.derive(*(str(one.get(name)) for name in ("source", "session", "id", "text")))
        is_repeat = key in self._seen and "text" in one
        self._seen.add(key)
        return is_repeat

    def _send(self) -> None:
        batch = sorted(self._batch, key=lambda one: one[1].memory is not None)
        self._batch, self._size = [], 0
        if not batch:
            return
        body = {
            "turns": [record.turn for _, record in batch if record.memory is None],
            "memories": [record.memory for _, record in batch if record.memory],
            "import_id": self.id,
            "more": True,
            **self._options,
        }
        try:
            reply = self._client.call("import", body) if self._client else _counted(body)
        except TooLarge as error:
            if len(batch) > 1:
                raise
            self._complain(*batch[0], f"{error.message} Split the turn.")
            return
        self.id = None if self._options["dry_run"] else reply["import_id"]
        self.counts.update({name: reply.get(name, 0) for name in self.counts})
        self.tasks += reply.get("tasks", 0)
        self.roles.update(reply["by_role"])
        self.masked.update(reply["masked"])
        for bad in reply["problems"]:
            file, record = batch[bad["index"]]
            self._complain(file, record, bad["message"])

    def _complain(self, file: Path, record: Record, message: str) -> None:
        self.problems.append({"file": str(file), "line": record.line, "message": message})


def reachable(invocation: Invocation) -> Client | None:
    try:
        invocation.client.call("import", {"turns": [], "dry_run": True, "more": True})
    except Unavailable:
        return None
    return invocation.client


def _counted(body: Json) -> Json:
    """The reply of a server that holds nothing yet, less the drafts."""
    from alaya.operations.perception import Turn
    from alaya.operations.shapes import validated
    from alaya.redaction import redact

    roles: Counter[str] = Counter()
    masked: set[str] = set()
    problems = []
    for index, given in enumerate(body["turns"]):
        try:
            turn = validated(Turn, given, hint="")
        except AlayaError as error:
            problems.append({"index": index, "message": error.message})
        else:
            roles[turn.spoken_as] += 1
            redact(turn.text, masked)
    for memory in body["memories"]:
        redact(memory["text"], masked)
    return {
        "imported": roles.total() + len(body["memories"]),
        "memories": len(body["memories"]),
        "by_role": roles,
        "problems": problems,
        "masked": masked,
    }
