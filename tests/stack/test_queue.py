"""One queue for a team: its order, who takes what, batches, and what lapses."""

from datetime import UTC, datetime, timedelta

import pytest

from alaya_cli.bench import contention
from tests.support import refusal, signal, turn, until


def in_days(days):
    return (datetime.now(UTC) + timedelta(days=days)).isoformat()


def listed(caller, **body):
    return [item["id"] for item in caller("review.pending", **body)["items"]]


@pytest.fixture
def reviewer(owner):
    owner("policy.set", preset="team")
    return owner.invite("reviewer", "second")


def test_twenty_agents_and_three_reviewers_decide_each_item_once(owner):
    agents, reviewers = contention.team(owner, 20, 3)
    run = contention.race(agents, reviewers, pairs=10)
    assert (len(run.won), run.not_once) == (20, [])
    assert run.lost
    assert contention.undisputed(reviewers[0], run) == []
    assert [item["kind"] for item in owner("review.pending")["items"]] == ["dispute"] * 10


def test_what_does_most_harm_by_waiting_comes_first(owner, agent):
    secret, wrong = owner.remember("The door code is on the wall"), owner.remember("Cats can fly")
    episode = agent.remember("We met on Tuesday", dimension="episode")
    hazard = agent.remember("The reset script drops the database", dimension="hazard")
    retraction = agent("retract", object_id=wrong)["review_id"]
    erasure = agent("forget", object_id=secret)["review_id"]
    assert listed(owner) == [erasure, retraction, hazard, episode]
    assert listed(owner, kind="draft", offset=1) == [episode]
    assert listed(owner, author="nobody") == []


def test_an_item_shows_its_evidence_to_its_person_and_its_neighbours_to_all(owner, agent, reviewer):
    near = owner.remember("The upload form shows the limit")
    reviewer("review.accept", id=near)
    owner("import", turns=[turn(1, "I looked it up: the upload limit is 25 MB.")], extract=False)
    said = owner.recall("looked it up")["results"][0]["object_id"]
    id = agent.remember("The upload limit is 25 MB", evidence=[said[:8], "docs/limits.md"])
    mine, theirs = owner("review.show", id=id), reviewer("review.show", id=id)
    assert mine["evidence"] == [
        {"ref": said, "text": "I looked it up: the upload limit is 25 MB.", "turn": None},
        {"ref": "docs/limits.md", "text": None, "turn": None},
    ]
    assert theirs["evidence"] == [{"ref": "docs/limits.md", "text": None, "turn": None}]
    assert [one["object_id"] for one in theirs["neighbours"]] == [near]
    assert (mine["is_yours"], theirs["is_yours"], theirs["trust"]) == (True, False, 0.5)


def test_an_assigned_item_rises_for_its_reviewer_and_can_fall_overdue(owner, agent, reviewer):
    first, second = agent.remember("Cats are welcome"), agent.remember("Lunch is at noon")
    assert refusal(owner, "review.assign", id=second, person="nobody").status == 404
    assert refusal(owner, "review.assign", id=second, person="owner").code == "OWN_WORK"
    assert refusal(owner, "review.assign", id=second, deadline=in_days(-1)).status == 400
    owner("review.assign", id=second, person="second", deadline=in_days(1 / 86_400))
    assert (listed(reviewer), listed(reviewer, mine=True)) == ([second, first], [second])
    proposal = until(
        lambda: (
            (top := reviewer("soul.list_pending_proposals")["proposals"][0])["is_overdue"] and top
        )
    )
    assert proposal["assigned_reviewer_identity"] == "second"
    owner("review.assign", id=second)
    assert listed(reviewer) == [first, second]


def test_a_deferred_item_leaves_the_queue_and_comes_back(owner, agent):
    later, soon = agent.remember("Cats are welcome"), agent.remember("Lunch is at noon")
    owner("review.defer", id=later, reason="After the move")
    owner("review.defer", id=soon, until=in_days(1 / 86_400))
    until(lambda: listed(owner) == [soon])
    assert owner("review.pending")["deferred_count"] == 1
    assert listed(owner, deferred=True) == [later]
    assert owner("review.accept", id=later)["standing"] == "active"


def test_a_batch_is_one_entry_and_a_refusal_holds_up_no_other(owner, agent, reviewer, stores):
    old = agent.remember("The staging host is birch")
    reviewer("review.accept", id=old)
    rivals = [
        agent("supersede", object_id=old, text=f"The staging host is {name}")["object_id"]
        for name in ("cedar", "maple")
    ]
    plain, own = agent.remember("Lunch is at noon"), reviewer.remember("Cats are welcome")
    head = stores.head()
    done = reviewer("review.decide", verdict="accept", ids=[*rivals, own, "ffffffff", plain, plain])
    assert [one["id"] for one in done["decided"]] == [rivals[0], plain, plain]
    assert [(one["index"], one["code"]) for one in done["refused"]] == [
        (1, "ALREADY_SUPERSEDED"),
        (2, "OWN_WORK"),
        (3, "NOT_FOUND"),
    ]
    (entry,) = stores.entries(head)
    assert [one.TYPE for one in entry.events].count("memory.activated") == 2


def test_only_unsupported_drafts_expire(owner, agent, reviewer):
    alone = agent.remember("Cats are welcome")
    repeated = agent.remember("Lunch is at noon")
    owner.invite("agent").remember("Lunch is at noon")
    assigned = agent.remember("The printer is upstairs")
    owner("review.assign", id=assigned, person="second")
    stated = owner.remember("Holidays are booked in March")
    owner("import", memories=[{"id": "m1", "source": "mem0", "text": "Likes short commits"}])
    assert owner("review.show", id=alone)["expires_at"]

    owner("policy.set", draft_days=1e-9)

    until(lambda: owner.standing(alone) == "retired")
    assert owner("show", object_id=alone)["retired_as"] == "expired"
    assert {repeated, assigned, stated} < set(listed(owner)) and len(listed(owner)) == 4
    assert "expired" in refusal(reviewer, "review.accept", id=alone).message


def test_a_lock_needs_its_quorum_whichever_way_it_is_changed(owner, agent, reviewer):
    owner("policy.set", quorum=2)
    third = owner.invite("reviewer", "third")

    def pass_by_two(id):
        for _ in range(2):  # One person's two approvals are one.
            first = owner.invite("reviewer", "second")("review.accept", id=id)
            assert (first["verdict"], first["approvals_needed"]) == ("pending", 1)
        return third("review.accept", id=id)["standing"]

    rule = agent("lock", text="Deploy to birch")["object_id"]
    assert pass_by_two(rule) == "locked"
    successor = agent("supersede", object_id=rule, text="Deploy to cedar")["object_id"]
    given = {"delivery_id": reviewer.recall("cedar")["delivery_id"], "resolution": "confirm"}
    reviewer("soul.resolve", target_object_id=successor, **given)
    reviewer("promote", object_id=successor)
    assert owner.standing(rule) == "locked"
    assert pass_by_two(successor) == "locked"
    assert pass_by_two(agent("unlock", object_id=successor)["review_id"]) == "active"
    asked = agent("retract", object_id=successor)["review_id"]
    assert reviewer("review.accept", id=asked)["standing"] == "retired"


def test_a_rule_accepts_its_kind_from_an_agent_that_has_earned_it(owner, agent, reviewer):
    assert refusal(owner, "policy.allow", name="all", kinds=["constraint"]).status == 400
    owner("policy.allow", name="terms", kinds=["glossary"], min_trust=0.7)
    for text in ("A tenant is one customer", "A shard holds many accounts"):
        reviewer("review.accept", id=agent.remember(text, dimension="glossary"))
    assert [(one["agent"], one["trust"]) for one in owner("agent.list")["agents"]] == [
        (agent.name, 0.75)
    ]
    id = agent.remember("A cell is an isolated stack", dimension="glossary")
    assert owner("show", object_id=id)["approved_under"] == "rule:terms"
    assert agent("remember", text="Cats are welcome")["standing"] == "draft"
    emitted = agent("soul.emit_candidate_signal", **signal("SLO: our aim", object_kind="glossary"))
    assert owner.standing(emitted["signal_id"]) == "active"
    assert owner("agent.list")["agents"][0]["accepted"] == 2
    reviewer("review.accept", id=owner.remember("The retry limit is 3"))
    for path in ("", "web"):  # It would dispute that memory, or override it.
        against = {"text": f"The retry limit is {5 + len(path)}", "path": path}
        assert agent("remember", dimension="glossary", **against)["standing"] == "draft"

    assert owner("agent.trust", agent=agent.name, score=0.1)["earned"] == 0.75
    assert agent("remember", text="A pod is a team", dimension="glossary")["standing"] == "draft"
    assert owner("agent.trust", agent=agent.name)["trust"] == 0.75
    assert refusal(owner, "agent.trust", agent="nobody", score=1).status == 404
    assert owner("policy.disallow", name="terms")["rules"] == []


def test_setting_one_term_keeps_the_others(owner):
    owner("policy.set", preset="team", quorum=3)
    owner("policy.set", draft_days=7)
    shown = owner("policy.show")
    assert (shown["preset"], shown["quorum"], shown["draft_days"]) == ("team", 3, 7)
    assert refusal(owner, "policy.set").status == 400


def test_a_draft_that_is_retracted_costs_its_agent_no_more_than_a_rejection(owner, agent):
    owner("retract", object_id=agent.remember("Cats are welcome"))
    (record,) = owner("agent.list")["agents"]
    assert (record["rejected"], record["retracted"]) == (1, 0)
