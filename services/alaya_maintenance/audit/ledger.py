"""What a check must remember of the whole log: ids and digests, in a temporary file."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, groupby
from operator import itemgetter

from alaya.batching import batched
from alaya.errors import Unavailable
from alaya_maintenance.rules import texts
from alaya_maintenance.rules.findings import Findings
from alaya_maintenance.rules.texts import Fact, Heads, Row, Wrong

_AT_ONCE = 50  # Rows. A statement of each size then fits in the cache of 128.
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA temp_store = FILE;
    PRAGMA threads = 1;
    CREATE TABLE facts (id, kind, seq, digest, about, revision);
    CREATE TABLE entries (once, seq);
    CREATE TABLE forgotten (id PRIMARY KEY) WITHOUT ROWID;
"""
# Nearly every text was written once and is stored as written. One sort sets those aside.
_OF_UNUSUAL = f"""
    SELECT * FROM facts WHERE kind != {texts.FORGOTTEN} AND id IN (
        SELECT id FROM facts WHERE kind < {texts.LINKED} GROUP BY id
        HAVING count(*) != 2 OR min(kind) != {texts.WRITTEN} OR max(kind) != {texts.STORED}
            OR min(digest) != max(digest)
    ) ORDER BY id, seq
"""
_OF_ERASED = f"""
    SELECT * FROM facts WHERE id IN (SELECT id FROM facts WHERE kind = {texts.ERASED})
    ORDER BY id, seq
"""
_WRITTEN = f"SELECT count(*) FROM facts WHERE kind = {texts.WRITTEN} AND seq <= ?"
_FORGET = f"INSERT OR IGNORE INTO forgotten SELECT id FROM facts WHERE kind = {texts.FORGOTTEN}"
_REPEATS = """
    SELECT seq, first FROM (
        SELECT once, min(seq) AS first FROM entries GROUP BY once HAVING count(*) > 1
    ) JOIN entries USING (once) WHERE seq > first
"""


class Ledger:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def note(self, facts: Sequence[Row], entries: Sequence[tuple[bytes, int]] = ()) -> None:
        self._insert("facts", facts)
        self._insert("entries", entries)

    def _insert(self, table: str, rows: Sequence[tuple[object, ...]]) -> None:
        """Many rows to a statement, which takes half the time of `executemany`."""
        for some in batched(rows, _AT_ONCE):
            values = ",".join([f"({','.join('?' * len(some[0]))})"] * len(some))
            self._db.execute(f"INSERT INTO {table} VALUES {values}", [*chain.from_iterable(some)])

    def find_repeats(self, findings: Findings) -> None:
        for seq, first in self._db.execute(_REPEATS):
            findings.add(seq, "inserted", f"It repeats entry {first:,}.")

    def judge(self, heads: Heads) -> tuple[Findings, Counter[str]]:
        """What is wrong with the texts, and how many there are of each other outcome."""
        self._db.execute(_FORGET)
        findings, counts = Findings(), Counter[str]()
        (counts["sound"],) = self._db.execute(_WRITTEN, [heads.log]).fetchone()
        rows = self._db.execute(_OF_ERASED if heads.texts is None else _OF_UNUSUAL)
        for id, own in groupby(rows, itemgetter(0)):
            facts = list(map(Fact._make, own))
            counts["sound"] -= sum(f.kind == texts.WRITTEN and f.seq <= heads.log for f in facts)
            match texts.judge(facts, self._is_forgotten, heads):
                case Wrong(seq, kind, why):
                    findings.add(seq, kind, why, id)
                case str(outcome):
                    counts[outcome] += 1
        return findings, counts

    def _is_forgotten(self, id: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM forgotten WHERE id = ?", [id]).fetchone())


@contextmanager
def opened() -> Iterator[Ledger]:
    with scratch(_SCHEMA) as db:
        yield Ledger(db)


@contextmanager
def scratch(schema: str) -> Iterator[sqlite3.Connection]:
    # With no name, SQLite keeps 2 MB in memory and the rest in a file that it has unlinked.
    db = sqlite3.connect("", check_same_thread=False)
    try:
        db.executescript(schema)
        yield db
    except sqlite3.OperationalError as error:
        raise Unavailable(
            f"The check cannot use its temporary file: {error}.",
            hint="Free some space in TMPDIR. It needs about 250 MB for a million events.",
        ) from None
    finally:
        db.interrupt()  # If the check was cancelled, a thread may still be sorting.
        db.close()
