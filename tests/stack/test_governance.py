from concurrent.futures import ThreadPoolExecutor

import pytest

from alaya.errors import AlayaError
from tests.support import refusal


def test_two_reviewers_race_and_the_loser_is_told_who_won(owner, agent):
    reviewers = {"accept": owner.invite("reviewer", "a"), "reject": owner.invite("reviewer", "b")}

    def decide(verb, id):
        try:
            return reviewers[verb](f"review.{verb}", id=id)
        except AlayaError as error:
            return error

    with ThreadPoolExecutor(2) as pool:
        for number in range(10):
            id = agent.remember(f"Rule {number}")
            outcomes = dict(zip(reviewers, pool.map(decide, reviewers, [id, id]), strict=True))
            (winner,) = (verb for verb, one in outcomes.items() if isinstance(one, dict))
            (loser,) = (one for one in outcomes.values() if isinstance(one, AlayaError))
            assert (loser.status, loser.code) == (409, "ALREADY_DECIDED")
            assert f"{winner}ed by {reviewers[winner].name}" in loser.message
            assert owner.standing(id) == {"accept": "active", "reject": "retired"}[winner]


def test_eight_writers_at_once_store_every_memory_once(owner):
    def write(writer):
        return [owner.remember(f"Fact {number} of writer {writer}") for number in range(25)]

    with ThreadPoolExecutor(8) as pool:
        ids = [id for some in pool.map(write, range(8)) for id in some]
    assert len(set(ids)) == owner("status")["counts"]["active"] == 200


def test_a_retry_under_one_key_is_answered_as_the_first_was(owner, stores):
    first = owner.call("remember", {"text": "Tabs, not spaces"}, key="k")
    owner("retract", object_id=first["object_id"])
    head = stores.head()
    assert owner.call("remember", {"text": "Tabs, not spaces"}, key="k") == first
    assert refusal(owner.call, "remember", {"text": "Spaces"}, key="k").code == "KEY_REUSED"
    assert stores.head() == head


def test_saying_it_again_makes_no_second_memory_and_a_person_thereby_accepts_it(owner, agent):
    id = agent.remember("Use pnpm.")
    again = agent("remember", text="use  pnpm")
    assert (again["duplicate_of"], again["standing"]) == (id, "draft")
    assert owner("remember", text="Use pnpm")["standing"] == "active"
    assert owner("review.pending")["items"] == []
    assert owner.remember("Pass -v") != owner.remember("Pass -V")


def test_a_superseded_lock_hands_its_lock_to_its_successor(owner):
    old = owner("lock", text="Deploy to birch")["object_id"]
    new = owner("supersede", object_id=old, text="Deploy to cedar")
    assert new["standing"] == "locked"
    assert owner.texts("deploy") == ["Deploy to cedar"]
    assert owner("show", object_id=old)["superseded_by"] == new["object_id"]
    assert [one["content"] for one in owner.recall("x")["active_constraints"]] == [
        "Deploy to cedar"
    ]
    assert owner("unlock", text="deploy to cedar")["standing"] == "active"


@pytest.mark.parametrize(
    ("operation", "after"), [("retract", "retired"), ("forget", "retired"), ("unlock", "active")]
)
def test_an_agents_correction_waits_for_a_person(owner, agent, operation, after):
    id = owner("lock", text="Never push to main")["object_id"]
    asked = agent(operation, object_id=id)
    assert asked["standing"] == owner.standing(id) == "locked"
    assert agent(operation, object_id=id)["review_id"] == asked["review_id"]
    assert owner("review.accept", id=asked["review_id"])["standing"] == after


def test_an_update_changes_nothing_until_it_is_accepted(owner, agent):
    id = owner.remember("The limit is 3")
    changes = {"content": "The limit is 5", "domain_tags": ["limits"], "confidence": 0.7}
    proposal = agent(
        "soul.propose_memory_update", target_object_id=id, proposed_changes=changes, reason="New"
    )["proposal_id"]
    (listed,) = agent("soul.list_pending_proposals")["proposals"]
    assert (listed["proposal_id"], listed["proposed_changes"]) == (proposal, changes)
    assert owner.texts("limit") == ["The limit is 3"]

    verdict = {"proposal_id": proposal, "verdict": "accept", "reviewer_identity": "somebody else"}
    assert refusal(agent, "soul.review_memory_proposal", **verdict).status == 403
    assert owner("soul.review_memory_proposal", **verdict)["resolution_state"] == "accepted"
    assert "by owner" in refusal(owner, "soul.review_memory_proposal", **verdict).message
    assert owner.texts("limit", domain_tags=["limits"]) == ["The limit is 5"]
    assert owner("show", object_id=id)["confidence"] == 0.7


def test_an_edge_exists_once_it_is_accepted(owner, agent):
    a, b = owner.remember("Use black"), owner.remember("Never use black")
    ends = {"source_memory_id": a, "target_memory_id": b}
    id = agent("soul.propose_edge", edge_type="contradicts", confidence=0.9, **ends)["proposal_id"]
    agent("soul.propose_edge", edge_type="recalls", **ends)
    (listed,) = agent("soul.list_pending_edge_proposals", edge_type="contradicts")["proposals"]
    assert (listed["proposal_id"], listed["confidence"]) == (id, 0.5)
    assert agent("soul.explore_graph", memory_id=a)["count"] == 0

    review = "soul.batch_review_edge_proposals"
    assert owner(review, verdict="accept", filter={"proposal_ids": [id[:8]]})["accepted_count"] == 1
    assert owner(review, verdict="reject", filter={})["rejected_count"] == 1
    assert agent("soul.explore_graph", memory_id=b)["neighbors"] == [
        {"memory_id": a, "edge_type": "contradicts", "direction": "inbound", "edge_id": id}
    ]
    assert agent("soul.explore_graph", memory_id=b, direction="outbound")["count"] == 0
    warned = [one["staged_warnings"][0]["kind"] for one in agent.recall("black")["results"]]
    assert warned == ["contradiction_pending"] * 2
    assert owner("remember", text="Use black")["conflicts_with"] == [b]
