"""What a receipt says of each store. It claims only what the log records as done."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from alaya.events.privacy import Gap
from alaya.operations.erasure import Store

OUT_OF_REACH = (
    "Backups and snapshots that were made earlier",
    "Files that were exported, such as rule files and their history in Git",
    "Notes in an Obsidian vault, until the next export there removes those that nobody edited",
    "Replicas of Postgres, mirrors of NATS, and archived write-ahead logs",
    "The Raft logs of a NATS cluster, until each node compacts its own, every three minutes or so",
    "A text that NATS was overwriting in the moment that it crashed",
    "Freed disk sectors, swap, and the memory of running processes",
    "The hosts' own transcripts, and what was already given to a model or an embeddings server",
    "Other machines' spools, and their copies of the locks until their next hook",
)
_TABLES = {
    "perception": "Excerpts and observations: rows and indexes",
    "governance": "Statements and their terms: rows and indexes",
    "recall": "Words, index terms and embeddings: rows and indexes",
}
_WAL_GAPS: dict[Gap, str] = {
    "wal_not_permitted": "The role alaya_maintenance may not clear it. See docs/guides/deploy.md.",
    "wal_recycled": "Old segments are reused, with their contents. Set wal_recycle=off.",
    "wal_kept": "Old segments are kept, by a replication slot, wal_keep_size or the archiver.",
    "wal_archived": "Its segments are archived, and the archive is not cleared.",
}
_VERBOSE = (
    "Its settings let it quote rows. Set log_error_verbosity=terse, and log no statements or plans."
)


@dataclass(frozen=True, slots=True)
class Progress:
    """Of one entry of an erasure."""

    texts: bool
    tables: frozenset[str]
    ended: bool
    gaps: Sequence[str]
    home: bool


def stores(parts: Sequence[Progress]) -> Iterator[Store]:
    yield _store("text store", all(one.texts for one in parts), "Overwritten in NATS's files")
    for service, detail in _TABLES.items():
        yield _store(f"{service}'s tables", all(service in one.tables for one in parts), detail)
    rewritten = all(one.tables >= _TABLES.keys() for one in parts)
    yield _store("statistics", rewritten, "The new tables' words are never sampled")
    ended, gaps = all(one.ended for one in parts), {gap for one in parts for gap in one.gaps}
    why = " ".join(said for gap, said in _WAL_GAPS.items() if gap in gaps)
    yield _store("write-ahead log", ended, "Its old segments were seen to be removed", why)
    yield _store("logs", ended, "They are given no words", _VERBOSE * ("log_verbose" in gaps))
    if any(one.home for one in parts):
        yield _store("hooks' copies", ended, "Locks and subagents' tasks, in the stack's own home")


def _store(name: str, is_done: bool, detail: str, failure: str = "") -> Store:
    state: Literal["cleared", "waiting"] = "cleared" if is_done else "waiting"
    return Store(
        name=name, state="not_cleared" if failure else state, detail=failure or f"{detail}."
    )
