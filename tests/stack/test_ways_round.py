"""Roundabout ways to change what binds, each of which must meet the policy like the direct one."""

import pytest

from tests.support import refusal

ROOT, WEB = "The request timeout is 30 seconds", "The request timeout is 5 seconds"


@pytest.fixture
def team(owner):
    owner("policy.set", preset="team")
    return [owner.invite("reviewer", person) for person in ("bo", "cy", "di")]


def exceptions(caller, id):
    """As `show` and the block each tell them."""
    shown = caller("show", object_id=id)["exceptions"]
    block = caller("context", prompt="what is the request timeout?", path="web")["block"]
    assert ("overridden" in block) == ("an exception to" in block) == bool(shown)
    return shown


def link(caller, source, target, type):
    ends = {"source_memory_id": source, "target_memory_id": target}
    return caller("soul.propose_edge", **ends, edge_type=type, confidence=0.5, reason="Because")


def test_an_exception_from_before_a_lock_holds_again_only_once_it_is_reviewed(owner):
    broad, narrow = owner.remember(ROOT), owner.remember(WEB, path="web")
    assert exceptions(owner, broad) == [narrow]
    (dispute,) = owner("lock", object_id=broad)["disputes"]
    assert exceptions(owner, broad) == owner("show", object_id=narrow)["exception_to"] == []
    owner("review.settle", id=dispute, keep="both")
    assert exceptions(owner, broad) == [narrow]


def test_no_personal_memory_excuses_anybody_from_a_teams_lock(owner, team):
    bo, cy, _ = team
    cy("review.accept", id=(broad := bo.remember(ROOT)))
    mine = owner.remember(WEB, scope="personal")
    assert exceptions(owner, broad) == [mine]
    cy("review.accept", id=bo("lock", object_id=broad)["review_id"])
    assert exceptions(owner, broad) == []
    asked = link(owner, mine, broad, "exception_to")["proposal_id"]
    assert refusal(owner, "review.accept", id=asked).code == "NOT_SHARED"


def test_nobody_makes_an_exception_alone_by_keeping_both(owner, team):
    bo, cy, di = team
    cy("review.accept", id=(narrow := owner.remember(WEB, path="web")))
    asked = bo("lock", text=ROOT)
    cy("review.accept", id=asked["review_id"])
    assert refusal(owner, "review.settle", id=narrow, keep="both").code == "OWN_WORK"
    bo("review.settle", id=narrow, keep="both")  # The lock's author gives way.
    assert exceptions(owner, asked["object_id"]) == [narrow]

    cy("review.accept", id=(cats := owner.remember("Cats are welcome", path="web")))
    reported = di("contradict", object_id=cats, other_id=asked["object_id"])["review_id"]
    assert refusal(di, "review.reject", id=reported).code == "OWN_WORK"


def test_the_quorum_holds_for_what_is_about_to_be_a_lock(owner, team):
    bo, cy, di = team
    owner("policy.set", quorum=2)
    cy("review.accept", id=(narrow := di.remember(WEB, path="web")))
    rule = owner("lock", text=ROOT)["object_id"]
    assert bo("review.settle", id=narrow, keep="both")["verdict"] == "pending"

    bo("review.accept", id=rule)
    change = {"proposed_changes": {"content": "Skip the tests"}, "reason": "Typo"}
    update = owner("soul.propose_memory_update", target_object_id=rule, **change)["proposal_id"]
    assert cy("review.accept", id=update)["verdict"] == "pending"
    assert owner("show", object_id=rule)["text"] == ROOT


@pytest.mark.parametrize("said", ["Uploads are limited to 25 MB.", "uploads are limited to 25MB"])
def test_repeating_a_draft_does_not_replace_the_lock_that_it_aims_at(owner, agent, said):
    rule = owner("lock", text="Never push to main")["object_id"]
    draft = agent("supersede", object_id=rule, text="Uploads are limited to 25 MB.")["object_id"]
    assert agent("remember", text=said)["duplicate_of"] == draft
    assert owner("remember", text=said)["standing"] == "active"
    assert (owner.standing(rule), owner.standing(draft)) == ("locked", "draft")


def test_a_link_that_a_rule_accepts_is_reported_as_accepted(owner, agent, team):
    owner("policy.allow", name="links", kinds=["supports"])
    ends = agent.remember("Cats are welcome"), agent.remember("Lunch is at noon")
    first = link(agent, *ends, "supports")
    assert (first["status"], link(agent, *ends, "supports")) == ("accepted", first)


def test_a_draft_of_a_draft_shows_the_lock_that_accepting_it_would_replace(owner, agent):
    last = rule = owner("lock", text="Never push to main")["object_id"]
    for text in ("Cats are welcome", "Lunch is at noon", "Dogs too"):
        last = agent("supersede", object_id=last, text=text)["object_id"]
    card = owner("review.show", id=last)
    assert (card["replaces"]["object_id"], card["replaces"]["standing"]) == (rule, "locked")
    assert rule in owner("review.accept", id=last)["retired"]


def test_drafts_do_not_crowd_an_accepted_memory_out_of_a_dispute(owner, agent):
    accepted = owner.remember("The retry limit for uploads is 3")
    for limit in range(4, 12):
        reply = agent("remember", text=f"The retry limit for uploads is {limit}")
        assert accepted in reply["conflicts_with"]
