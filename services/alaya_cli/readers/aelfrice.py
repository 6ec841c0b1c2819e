"""An aelfrice database: the beliefs that it still holds."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from alaya.errors import Invalid
from alaya_cli.readers.files import Source
from alaya_cli.readers.records import Json, Record, attempt, has_passed, memories, needed, time_of

_DIMENSIONS = {"factual": "fact", "preference": "preference", "requirement": "constraint"}
_JOURNALS = ("-wal", "-journal")
_TRIES = 5


def recognises(source: Source) -> bool:
    try:
        next(read(source), None)
    except Invalid:
        return False
    return True


def read(source: Source) -> Iterator[Record]:
    """From a copy. Opened read-only, SQLite still leaves files beside a database that has a
    write-ahead log, and opened as immutable it misses what is in the log."""
    with TemporaryDirectory(prefix="alaya-") as folder:
        copy = Path(folder, "memory.db")
        _copy(source, copy)
        try:
            with closing(sqlite3.connect(copy)) as db:
                beliefs, superseded = _rows(db)
        except (sqlite3.Error, UnicodeError) as error:  # The second is of a damaged schema.
            raise Invalid(
                f"It is not an aelfrice database that can be read: {error}.",
                hint="Give the path of memory.db, which is in .git/aelfrice or ~/.aelfrice.",
            ) from None
    for number, belief in enumerate(beliefs, 1):
        source.done = source.size * number / len(beliefs)
        if not belief.get("valid_to") and belief["id"] not in superseded:
            yield from attempt(number, belief, _memory)


def _copy(source: Source, copy: Path) -> None:
    """Again if the database was written meanwhile, since its log may then belong to a later one."""
    real = source.path.resolve()
    for _ in range(_TRIES):
        before = source.is_on_disk and real.stat().st_mtime_ns
        with source.open() as original, copy.open("wb") as file:
            shutil.copyfileobj(original, file)
        if not source.is_on_disk:
            return
        for ending in _JOURNALS:
            Path(f"{copy}{ending}").unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{real}{ending}", f"{copy}{ending}")
        if real.stat().st_mtime_ns == before:
            return
    raise Invalid("It keeps changing.", hint="Stop what writes to it, and try again.")


def _rows(db: sqlite3.Connection) -> tuple[list[Json], set[object]]:
    """Every column that there is, because old stores lack some."""
    db.text_factory = lambda data: data.decode(errors="replace")
    db.row_factory = sqlite3.Row
    db.execute("SELECT id, content, alpha, beta FROM beliefs LIMIT 1")
    superseded = set()
    with suppress(sqlite3.OperationalError):
        edges = db.execute("SELECT dst FROM edges WHERE type = 'SUPERSEDES' AND src != dst")
        superseded = {edge["dst"] for edge in edges}
    rows = db.execute("SELECT * FROM beliefs")
    names = [column[0].lower() for column in rows.description]  # As SQLite matches them.
    return [dict(zip(names, row, strict=True)) for row in rows], superseded


def _memory(number: int, belief: Json) -> Iterator[Record]:
    locked = belief.get("lock_level") == "user" and not has_passed(belief.get("lock_expires_at"))
    kind, confidence = belief.get("type", ""), None
    with suppress(TypeError, ZeroDivisionError):
        share = belief["alpha"] / (belief["alpha"] + belief["beta"])
        confidence = round(share, 4) if 0 <= share <= 1 else None
    return memories(
        number,
        "aelfrice",
        belief["id"],
        needed(belief, "content"),
        dimension=_DIMENSIONS.get(kind),
        time=time_of(belief.get("created_at")),
        confidence=confidence,
        tags=["was-locked"] * locked + [kind] * (kind in ("correction", "speculative")),
    )
