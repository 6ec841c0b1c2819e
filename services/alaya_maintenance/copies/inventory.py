"""Which texts a log calls for, kept in a temporary file: ids and digests, and no words."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from alaya.events import Entry, TextRef
from alaya.events.governance import Forgotten
from alaya.events.privacy import TextMasked
from alaya_maintenance.audit import ledger

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA temp_store = FILE;
    PRAGMA cache_size = -30000;
    CREATE TABLE texts (id UNIQUE, digest, revision, workspace, person, copied);
    CREATE TABLE about (text, object, PRIMARY KEY (text, object)) WITHOUT ROWID;
    CREATE TABLE forgotten (id PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE later (object, text, PRIMARY KEY (object, text)) WITHOUT ROWID;
"""
_HELD = """
    SELECT id, digest, revision, workspace, person FROM texts WHERE NOT EXISTS (
        SELECT 1 FROM about CROSS JOIN forgotten ON forgotten.id = object WHERE text = texts.id
    )
"""
_ABOUT = "SELECT object FROM about WHERE text = ?"
_MASKED = "UPDATE texts SET digest = ?, revision = ?, copied = 0 WHERE id = ? AND revision < ?"


class Held(NamedTuple):
    """A text that is about nothing forgotten, in its latest recorded revision."""

    id: str
    digest: str
    revision: int
    workspace: str
    person: str


class Inventory:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def note(self, entry: Entry) -> None:
        if entry.texts:
            whose = (entry.workspace, entry.actor.person)
            self._db.executemany(
                "INSERT OR IGNORE INTO texts VALUES (?, ?, 0, ?, ?, 0)",
                [(ref.id, ref.digest, *whose) for ref in entry.texts if ref.digest],
            )
            self._db.executemany(
                "INSERT OR IGNORE INTO about VALUES (?, ?)",
                [(ref.id, id) for ref in entry.texts for id in ref.about],
            )
        for event in entry.events:
            if type(event) is Forgotten:
                self._db.execute("INSERT OR IGNORE INTO forgotten VALUES (?)", [event.object_id])
            elif type(event) is TextMasked:
                self._db.execute(
                    _MASKED, [event.digest, event.revision, event.text_id, event.revision]
                )

    def held(self, id: str) -> Held | None:
        row = self._db.execute(f"{_HELD} AND id = ?", [id]).fetchone()
        return Held._make(row) if row else None

    def about(self, id: str) -> tuple[str, ...]:
        return tuple(row[0] for row in self._db.execute(_ABOUT, [id]))

    def uncopied(self, at_once: int) -> Iterator[list[Held]]:
        """In the order in which they were written, which is the order of the store's files."""
        query = f"{_HELD} AND NOT copied AND rowid > ? AND rowid <= ? ORDER BY rowid"
        for start in range(0, self.written, at_once):
            if rows := self._db.execute(query, [start, start + at_once]).fetchall():
                yield list(map(Held._make, rows))

    @property
    def written(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(rowid), 0) FROM texts").fetchone()[0])

    def copied(self, texts: Iterable[tuple[str, str]]) -> None:
        """By id and digest."""
        self._db.executemany("UPDATE texts SET copied = 1 WHERE id = ? AND digest = ?", texts)

    def note_later(self, entry: Entry) -> None:
        """Of an entry that came after this log, only what it ties the log's own texts to."""
        self._db.executemany(
            "INSERT OR IGNORE INTO later SELECT ?, id FROM texts WHERE id = ?",
            [(id, ref.id) for ref in entry.texts if not ref.digest for id in ref.about],
        )

    def tie_to_themselves(self, ids: Iterable[str]) -> None:
        """As for texts that are forgotten by their own ids."""
        self._db.executemany("INSERT OR IGNORE INTO later VALUES (?1, ?1)", [(id,) for id in ids])

    def tied_later(self, object_id: str) -> list[TextRef]:
        rows = self._db.execute("SELECT text FROM later WHERE object = ?", [object_id])
        return [TextRef(id=id, about=(object_id,)) for (id,) in rows]


@contextmanager
def opened() -> Iterator[Inventory]:
    with ledger.scratch(_SCHEMA) as db:
        yield Inventory(db)
