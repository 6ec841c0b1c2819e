"""Stored formats. `fixtures/log-1.jsonl` is a real log of format 1, and is never regenerated."""

import json
from pathlib import Path

import pytest
from sqlalchemy import Column, Integer, MetaData, Table

from alaya.events import TYPES, Entry, Event, UnknownFormat
from alaya.events.envelope import read_event
from alaya.runtime.postgres.changes import drop, merge, patch, put
from alaya_governance.projection import PROJECTION as GOVERNANCE
from alaya_maintenance.projection import PROJECTION as MAINTENANCE
from alaya_perception.projection import PROJECTION as PERCEPTION
from alaya_recall.projection import PROJECTION as RECALL
from alaya_recall.projection import objects

STORED = (Path(__file__).parent.parent / "fixtures/log-1.jsonl").read_bytes().splitlines()


def replay(projection):
    entries = (Entry.decode(line, seq) for seq, line in enumerate(STORED, 1))
    return merge(c for entry in entries for e in entry.events for c in projection.project(entry, e))


def test_a_stored_log_still_replays_to_the_same_standings():
    rows = [change.row for change in replay(RECALL) if change.table is objects]
    standings = [row["standing"] for row in rows if row["dimension"]]
    assert standings == [
        "retired",
        "active",
        "locked",
        "active",
        "draft",
        "draft",
        "retired",
        "retired",
    ]
    for projection in (PERCEPTION, GOVERNANCE, MAINTENANCE):
        changes = replay(projection)
        assert changes
        todos = [c.row["kind"] for c in changes if c.table.name == "todos" and c.action == "put"]
        # Its one erasure has yet to leave Postgres's files.
        assert todos == ["begin_scrub"] * (projection is MAINTENANCE)


def test_an_old_event_is_upcast_one_version_at_a_time(monkeypatch):
    monkeypatch.setitem(TYPES, "test.renamed", None)

    class Renamed(Event):
        TYPE = "test.renamed"
        UPCASTERS = (lambda old: {"b": old["a"]}, lambda old: {"c": old["b"] + 1})
        c: int

    assert read_event({"type": "test.renamed", "version": 1, "a": 1}) == Renamed(c=2)
    assert read_event({"type": "test.renamed", "version": 2, "b": 5}) == Renamed(c=6)
    assert Renamed(c=0).stored() == {"type": "test.renamed", "version": 3, "c": 0}


@pytest.mark.parametrize(
    "newer",
    [
        {"format": 2},
        {"events": [{"type": "memory.teleported", "version": 1}]},
        {"events": [{"type": "policy.set", "version": 99}]},
    ],
)
def test_what_a_newer_alaya_wrote_is_refused(newer):
    with pytest.raises(UnknownFormat):
        Entry.decode(json.dumps(json.loads(STORED[0]) | newer).encode(), 1)


def test_changes_to_one_row_merge_in_order():
    table = Table("t", MetaData(), Column("id", Integer, primary_key=True), Column("n", Integer))
    changes = [
        *(put(table, id=1), patch(table, id=1, n=2)),
        *(put(table, id=2), drop(table, id=2), patch(table, id=2, n=3)),
        *(drop(table, id=3), put(table, id=3, n=4)),
    ]
    assert merge(changes) == [put(table, id=1, n=2), drop(table, id=2), put(table, id=3, n=4)]
