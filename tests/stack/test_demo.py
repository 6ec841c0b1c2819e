"""`alaya demo --week` leaves something true for each of the Inspector's pages."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import get_args

import pytest

from alaya.vocabulary import Dimension
from alaya_cli.demo import story


def test_the_week_has_something_for_every_page(alaya):
    filled = alaya.run("demo", "--week")
    you = alaya.owner(filled["workspace"])

    assert 60 <= filled["memories"] <= 90
    notes = you("export.notes", private=True, limit=200)["notes"]
    assert {one["dimension"] for one in notes} == set(get_args(Dimension))
    assert len(you("hook.locks")["locks"]) == 3
    assert "Zq7rT2mXw9Lp" not in (staging := you.texts("smoke tests staging database")[0])
    assert "staging-db" in staging

    queue = you("review.pending")
    items = queue["items"]
    assert 10 <= len(items) <= 14
    assert {one["kind"] for one in items} >= {"draft", "dispute", "lock", "retraction", "edge"}
    assert any(one["kind"] == "draft" and one["conflicts"] for one in items)
    assert any(one["replaces"] for one in items)
    assert [one["assignee"] for one in items if one["assignee"]] == ["owner"]
    assert queue["deferred_count"] == 1
    assert sum(one["is_yours"] for one in items) < len(items) / 2
    drawn = [one for one in items if one["origin"] == "transcript"]
    assert len(drawn) >= 2
    assert all(one["text"] in one["evidence"][0]["text"] for one in drawn)

    retracted = you("trust")["memories"][0]
    assert (retracted["standing"], retracted["harmful"]) == ("retired", 2)
    assert any(
        one["told_at"] for one in you("impact", object_id=retracted["object_id"])["sessions"]
    )
    assert you("recall.misses")["misses"] >= 2
    assert len(you("erasure.list")["erasures"]) == 1

    assert len({one["trust"] for one in you("agent.list")["agents"]}) == filled["agents"] == 5
    (held,) = you("quarantine.list")["agents"]
    suffix = held["agent"].removeprefix("wiki-sync")
    tokens = [one for one in you("token.list")["tokens"] if one["name"].endswith(suffix)]
    assert sum(bool(one["only"] and one["expires"]) for one in tokens) >= 7

    clusters = you("garden.clusters")
    assert min(clusters["total_count"], len(clusters["snapshots"]), filled["paths"]) >= 4
    assert you("garden.paths")["overlaps"]
    found = {one["kind"] for one in you("health")["groups"]}
    assert found >= {"stale_evidence", "broken_pointer", "recurring"}
    assert you("garden.status")["presence"]["hot"] == filled["memories"]


@pytest.mark.parametrize("hour", [0, 12, 23])
def test_on_a_clock_the_week_runs_forward_and_ends_now(hour):
    now = datetime(2031, 3, 4, hour, 1, tzinfo=UTC)

    starts = [start for start, _, _ in story.timed(story.read("week")["days"], now)]

    assert all(earlier < later for earlier, later in pairwise([*starts, now]))
    assert timedelta(days=5) < now - starts[0] < timedelta(days=7)
    assert now - starts[-1] < timedelta(hours=1)
