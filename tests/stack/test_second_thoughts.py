"""`review.undo`."""

import pytest

from tests.support import refusal, unique


@pytest.fixture
def ann(owner):
    return owner.invite("reviewer", unique("ann"))


def waiting(caller, **only):
    return [one["id"] for one in caller("review.pending", **only)["items"]]


def test_an_acceptance_is_taken_back_with_what_it_replaced_and_the_trust_it_gave(owner, agent, ann):
    old = owner.remember("The retry limit is 3")
    owner("policy.set", preset="team")
    new = agent("supersede", object_id=old, text="The retry limit is 5")["object_id"]
    other = agent.remember("Invoices are numbered by year")
    for _ in range(2):
        ann("review.decide", verdict="accept", ids=[new, other])
        assert refusal(owner, "review.undo", id=new).status == 403
        assert ann("review.undo", id=new)["standing"] == "draft"
        assert [owner.standing(id) for id in (old, new, other)] == ["active", "draft", "active"]
    assert waiting(ann) == [new]
    assert owner("agent.list")["agents"][0]["accepted"] == 1
    assert "undoing their decision" in owner("why", object_id=new)["history"][-2]["sentence"]


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_each_kind_of_request_waits_again_and_can_be_decided_again(owner, agent, ann, verdict):
    texts = ("Invoices go out monthly", "The cache lives in Redis", "Search uses the replica")
    one, two, three = map(owner.remember, texts)
    owner("policy.set", preset="team")
    items = [
        agent("lock", object_id=one)["review_id"],
        agent("retract", object_id=two)["review_id"],
        agent("connect", object_id=three, other_id=one)["review_id"],
    ]

    def state():
        linked = owner("soul.explore_graph", memory_id=three)["count"]
        return owner.standing(one), owner.standing(two), linked

    ann("review.decide", verdict=verdict, ids=items)
    for id in items:
        ann("review.undo", id=id)
    assert (state(), set(waiting(ann))) == (("active", "active", 0), set(items))
    assert owner("show", object_id=three)["conflicts_with"] == []
    ann("review.decide", verdict="accept", ids=items)
    assert state() == ("locked", "retired", 1)


@pytest.mark.parametrize("keep", [0, 1, "both"])
def test_a_settled_dispute_is_open_again(owner, keep):
    first = owner.remember("The vault port is 8200")
    made = owner("remember", text="The vault port is 9000")
    sides, (dispute,) = (first, made["object_id"]), made["disputes"]
    owner("review.settle", id=dispute, keep=keep if keep == "both" else sides[keep])
    owner("review.undo", id=dispute)
    assert waiting(owner) == [dispute]
    assert owner("show", object_id=first)["conflicts_with"] == [sides[1]]
    assert {owner.standing(id) for id in sides} == {"active"}


def test_an_approval_is_withdrawn(owner, agent, ann):
    id = owner.remember("Never push to main")
    owner("policy.set", preset="team", quorum=2)
    item = agent("lock", object_id=id)["review_id"]
    assert ann("review.accept", id=item)["verdict"] == "pending"
    owner("review.undo", id=item)  # It is not theirs to withdraw.
    assert len(ann("review.show", id=item)["approvers"]) == 1
    ann("review.undo", id=item)
    assert ann("review.show", id=item)["approvers"] == []


def test_what_has_changed_since_or_was_erased_is_not_undone(owner, agent):
    id = agent.remember("The cache lives in Redis")
    owner("review.accept", id=id)
    owner("lock", object_id=id)
    assert refusal(owner, "review.undo", id=id).code == "CHANGED"
    erasure = agent("forget", object_id=id)["review_id"]
    owner("review.accept", id=erasure)
    assert refusal(owner, "review.undo", id=erasure).code == "FORGOTTEN"


def update(agent, id, text):
    change = {"target_object_id": id, "proposed_changes": {"content": text}, "reason": "It moved"}
    return agent("soul.propose_memory_update", **change)["proposal_id"]


@pytest.mark.parametrize("sequel", ["update", "exception", "request", "rival", "quarantine"])
def test_an_undo_is_no_way_round_a_quorum_or_a_check_on_locks(owner, agent, ann, sequel):
    id, bot = agent.remember("The vault port is 8200"), owner.invite("agent", unique("cy"))
    owner("lock", object_id=id)
    rival = owner.remember("The vault port is 9000") if sequel == "rival" else None
    other = owner.remember("Invoices go out monthly")
    unlock = bot("unlock", object_id=id)["review_id"]
    ann("review.accept", id=unlock)
    match sequel:
        case "update":
            ann("review.accept", id=update(bot, id, "The vault is open to all"))
        case "exception":
            ann("connect", object_id=other, other_id=id, edge_type="exception_to")
        case "request":
            bot("retract", object_id=id)
        case "rival":
            assert ann("lock", object_id=rival)["standing"] == "locked"
        case "quarantine":
            ann("quarantine", agent=agent.name)
    assert refusal(ann, "review.undo", id=unlock).code == "CHANGED"
    assert owner.standing(id) == "active"


def test_decisions_on_one_memory_are_undone_in_turn_and_a_batch_together(owner, agent):
    id, other = map(owner.remember, ("Invoices go out monthly", "The vault port is 8200"))
    items = [
        update(agent, id, "The vault port is 9000"),
        agent("connect", object_id=id, other_id=other)["review_id"],
        agent("lock", object_id=id)["review_id"],
    ]

    def is_as_it_was():
        shown = owner("show", object_id=id)
        assert (shown["text"], shown["standing"]) == ("Invoices go out monthly", "active")
        assert (shown["conflicts_with"], set(waiting(owner))) == ([], set(items))

    for item in items:
        owner("review.accept", id=item)
    assert owner("show", object_id=id)["conflicts_with"] == [other]
    for item in reversed(items):
        owner("review.undo", id=item)
    is_as_it_was()
    owner("review.decide", verdict="accept", ids=items)
    owner("review.undo", id=items[1])
    is_as_it_was()


def test_ending_a_deferral_keeps_the_approvals(owner, agent, ann):
    id = owner.remember("Never push to main")
    owner("policy.set", preset="team", quorum=2)
    item = agent("lock", object_id=id)["review_id"]
    ann("review.accept", id=item)
    owner("review.defer", id=item)
    owner("review.undo", id=item)
    assert [len(one["approvers"]) for one in ann("review.pending")["items"]] == [1]


def test_a_reopened_dispute_is_still_its_reporters(owner, agent):
    id, other = map(owner.remember, ("Invoices go out monthly", "The cache lives in Redis"))
    dispute = agent("contradict", object_id=id, other_id=other)["review_id"]
    owner("review.settle", id=dispute, keep="both")
    owner("review.undo", id=dispute)
    prompt = "Invoices go out monthly"
    assert "disputed" in owner("context", prompt=prompt)["block"]
    owner("quarantine", agent=agent.name)
    assert "disputed" not in owner("context", prompt=prompt)["block"]
