"""The garden's rules."""

import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import combinations
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alaya import likeness
from alaya.events.garden import Noticed
from alaya.paths import Path
from alaya.vocabulary import Dimension
from alaya_governance.rules import capsules
from alaya_maintenance.rules import auditor, clustering, janitor, learning, scheduling
from alaya_maintenance.rules.learning import Receipt
from alaya_maintenance.rules.memories import DAY, Memory
from alaya_maintenance.rules.scheduling import Standing

START = datetime(2026, 1, 1, tzinfo=UTC)


def day(number):
    return START + number * DAY


def memory(**facts):
    return Memory("m", START, START, **facts)


def path(weight, **facts):
    times = {"time": START, "used_at": START}
    return Path(kind="together", source="m", target="n", weight=weight, **times, **facts)


memories = st.builds(
    memory,
    standing=st.sampled_from(["active", "locked"]),
    dimension=st.sampled_from(get_args(Dimension)),
    confidence=st.floats(0, 1),
    endorsed=st.booleans(),
    cites=st.booleans(),
    uses=st.integers(0, 4),
    harms=st.integers(0, 2),
    said=st.integers(0, 1),
    has_edges=st.booleans(),
    capsule=st.sampled_from([None, "c"]),
    retention=st.sampled_from(["working", "canon"]),
)


@pytest.mark.parametrize(
    ("dimension", "days", "retained"),
    [("fact", 30, 0.3), ("procedure", 90, 0.3), ("episode", 7, 0.3), ("hazard", 999, 0.5)],
)
def test_retention_halves_with_the_dimensions_half_life_down_to_a_floor(dimension, days, retained):
    assert memory(dimension=dimension).retained(day(days)) == pytest.approx(retained)


@given(memories, st.integers(0, 3000))
def test_only_the_two_things_are_ever_tombstoned(one, days):
    verdict = janitor.judge(one, day(days))
    is_vital = one.standing == "locked" or one.dimension in ("hazard", "goal")
    if is_vital:
        assert verdict.presence == "hot"
    if verdict.retention == "tombstoned":
        is_bare = not (one.endorsed or one.cites or one.uses or one.said or one.has_edges)
        assert (days >= 90, is_vital, one.retention) == (True, False, "working")
        assert is_bare or one.capsule


@given(memories)
def test_looking_only_when_due_gives_what_looking_every_day_does(one):
    daily, lazy, due = replace(one), replace(one), START
    for now in map(day, range(400)):
        list(janitor.tend(daily, now, 1))
        if due and due <= now:
            list(janitor.tend(lazy, now, 1))
            due = janitor.next_look(lazy, now)
        assert (lazy.presence, lazy.retention) == (daily.presence, daily.retention)


@given(memories, st.integers(0, 3000))
def test_tending_twice_does_nothing_more(one, days):
    list(janitor.tend(one, day(days), 1))
    assert list(janitor.tend(one, day(days), 1)) == []


def test_a_link_above_the_faintest_holds_a_memory_until_it_has_faded():
    held = memory(paths=[path(1.0)])
    assert [janitor.is_deletable(held, day(days)) for days in (92, 93)] == [False, True]


def test_a_use_that_crosses_a_demotion_undoes_it():
    one = memory(endorsed=True)
    list(janitor.tend(one, day(100), seen=7))
    assert janitor.time_for(one, day(1)) == day(100)
    one.stirred, one.stirred_at = 8, day(1)
    list(janitor.tend(one, janitor.time_for(one, day(1)), seen=9))
    assert one.presence == "hot"


def test_what_a_person_put_to_sleep_is_left_asleep():
    assert janitor.judge(memory(endorsed=True, presence="dormant"), day(1)).presence == "dormant"


def test_a_cleared_finding_cools_for_a_day():
    subject, known = auditor.Subject("m", memory()), {"orphan": auditor.Finding(day(2), day(3))}
    assert list(auditor.audit(subject, known, day(3.5))) == []
    assert auditor.next_look(subject, known, day(3.5)) == day(4)
    raised = Noticed(object_id="m", symptom="orphan", at=day(4))
    assert list(auditor.audit(subject, known, day(4))) == [raised]


def together(seq, days=0, trust=1.0):
    return Receipt(seq, day(days), "bot", trust, "m", used=["m", "n"], fresh=["m", "n"])


def test_a_path_gains_up_to_one_and_a_receipt_counts_once():
    paths = {}
    for seq in (1, 2, 2, 1):
        learning.learn(paths, together(seq, trust=0.5))
    (one,) = paths.values()
    assert (one.weight, one.supports) == (0.1, 2)
    for seq in range(3, 60):
        learning.learn(paths, together(seq))
    assert (paths[one.id].weight, paths[one.id].stability) == (1, "pinned")


def test_a_path_decays_to_its_floor_retires_and_is_revived_after_its_cooldown():
    old = path(0.1, supports=1)
    assert [old.weight_at(day(days)) for days in (1, 500)] == [pytest.approx(0.097), 0.05]
    assert [old.is_retired(day(days)) for days in (29, 30)] == [False, True]
    for days, weight in ((33, 0.15), (40, 0.2)):
        learning.learn(paths := {old.id: old}, together(1, days))
        assert paths[old.id].weight == weight


def test_overlap_is_jaccards():
    found = learning.overlaps({"a": {"1", "2", "3"}, "b": {"2", "3", "4"}, "idle": set()})
    assert found == [(("a", "b"), 2, 0.5)]


def graph_of(links):
    graph = {}
    for a, b, weight in links:
        graph.setdefault(a, {})[b] = graph.setdefault(b, {})[a] = weight
    return graph


def test_clusters_follow_the_weights_and_not_the_order_and_name_their_bridges():
    links = [(*pair, 0.6) for group in ("abcde", "vwxyz") for pair in combinations(group, 2)]
    links.append(("e", "v", 0.1))
    found = clustering.clusters(graph_of(links))
    assert {("".join(sorted(o.members)), o.bridges, o.weight) for o in found} == {
        ("abcde", ("e",), 0.6),
        ("vwxyz", ("v",), 0.6),
    }
    ring = [(str(n), str((n + 1) % 30), 0.5) for n in range(30)]  # Any cut is as good as another.
    shuffled = random.Random(1).sample(ring, len(ring))
    assert clustering.clusters(graph_of(shuffled)) == clustering.clusters(graph_of(ring))


@pytest.mark.parametrize(
    ("statements", "found"),
    [
        (
            ["服务甲监听端口8001", "服务乙监听端口8002"],
            ("服务 … 监听端口 …", [["甲", "8001"], ["乙", "8002"]]),
        ),
        (["The port is 1.", "The port is 2"], ("The port is …", [["1"], ["2"]])),
        (["The port is 1", "The port is 1"], None),
        (["The port is open", "The port is not open"], None),
        (["Ships sail at dawn", "Fonts load late"], None),
    ],
)
def test_a_template_is_a_shared_frame_with_a_value_in_each_slot(statements, found):
    assert likeness.template(statements) == found


@pytest.mark.parametrize(
    ("facts", "state"),
    [
        ({}, "due"),
        ({"has_work": False}, "idle"),
        ({"last_run": START - timedelta(minutes=4)}, "idle"),
        ({"last_run": day(-7)}, "due"),
        ({"last_run": day(7)}, "due"),  # The clock was put back.
        ({"is_leased": True, "failures": 5}, "running"),
        ({"failures": 3, "since_attempt": timedelta(minutes=3)}, "cooling"),
        ({"failures": 3, "since_attempt": timedelta(minutes=4)}, "due"),
        ({"failures": 5, "since_attempt": DAY}, "parked"),
        ({"queued_for": DAY}, "queued"),
    ],
)
def test_a_tasks_state(facts, state):
    task = Standing(**{"has_work": True, **facts})
    assert scheduling.state(task, timedelta(minutes=5), timedelta(minutes=1), START) == state


def test_a_member_that_leaves_a_capsule_takes_its_tags_and_evidence():
    said = {id: {"text": f"Line {id}", "tags": [f"t{id}"], "evidence": [f"{id}.md"]} for id in "ab"}
    left = capsules.without(capsules.capsule(said), {"a": said["a"]})
    assert left == capsules.capsule({"b": said["b"]})
