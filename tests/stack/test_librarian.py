"""Merges, templates, clusters and capsules."""

import pytest

from tests.gardening import RELEASE, prune, state, suggested, tend, use, with_a_capsule
from tests.support import refusal, unique


def test_a_near_repeat_is_proposed_for_merging_and_a_series_as_a_pattern(owner):
    said = "The nightly export job writes its files to the cold storage bucket"
    twins = {owner.remember(text, distinct=True) for text in (said, f"{said} too")}
    for number, city in enumerate(("Oslo", "Lima", "Kyiv"), 1):
        owner.remember(f"Shard {number} of the orders table is hosted in {city}")
    tend(owner)
    (merge,), (pattern,) = suggested(owner, "merge"), suggested(owner, "template")
    assert {merge["object_id"], merge["other_id"]} == twins
    assert pattern["text"] == (
        "Shard … of the orders table is hosted in … (3 cases: 1 / Oslo; 2 / Lima; 3 / Kyiv)"
    )
    for item in (merge, pattern):
        owner("review.reject", id=item["id"])
    owner.remember("Shard 4 of the orders table is hosted in Pune")
    assert tend(owner) == {}


def test_a_chain_is_offered_a_shortcut(owner):
    a, b, c = (owner.remember(text) for text in RELEASE[:3])
    for pair in ((a, b), (b, c)):
        use(owner, "release", *pair, times=6)
    tend(owner)
    (item,) = suggested(owner, "shortcut")
    assert {item["object_id"], item["other_id"]} == {a, c}


def test_a_cluster_becomes_a_capsule_only_once_it_is_strong_and_accepted(owner):
    members = [owner.remember(text, evidence=["docs/release.md"]) for text in RELEASE]
    outsider = owner.remember("Customers hear of outages by mail")
    ends = {"source_memory_id": outsider, "target_memory_id": members[0], "edge_type": "supports"}
    use(owner, "release", *members, times=2)
    assert tend(owner)["record cluster"] == 1
    assert suggested(owner, "capsule") == []
    use(owner, "release", *members, times=2)
    assert owner("garden.run", dry_run=True)["counts"]["propose capsule"] == 1
    tend(owner)
    (item,) = suggested(owner, "capsule")
    assert suggested(owner, "path") == []
    assert (item["standing"], sorted(item["text"].split("\n"))) == ("draft", sorted(RELEASE))
    owner("review.accept", id=owner("soul.propose_edge", **ends)["proposal_id"])
    owner("review.accept", id=item["id"])
    assert "docs/release.md" in owner("show", object_id=item["id"])["evidence"]
    linked = owner("soul.explore_graph", memory_id=item["id"])["neighbors"]
    assert {one["memory_id"] for one in linked} == {*members, outsider}
    best = owner.recall("release")["results"][0]
    assert (best["object_kind"], set(best["stands_for"])) == ("synthesis_capsule", set(members))
    assert len(owner("garden.clusters")["snapshots"]) == 2


def test_an_agents_gist_waits_for_review_and_then_covers_nothing(owner, agent):
    capsule, members = with_a_capsule(owner)
    (task,) = agent("garden.list_pending_tasks")["tasks"]
    claimed = agent("garden.claim_task", task_id=task["task_id"])
    assert sorted(claimed["payload"]["statements"]) == sorted(RELEASE)
    done = {"task_id": task["task_id"], "status": "completed"}
    assert refusal(agent, "garden.complete_task", **done).status == 400
    gist = "A release is tagged, smoke-tested and mirrored from the stable branch."
    agent("garden.complete_task", **done, result_envelope={"notes": gist})
    owner.settle()
    assert owner("show", object_id=capsule)["text"] != gist
    owner("review.accept", id=task["task_id"])
    assert owner("show", object_id=capsule)["text"] == gist
    prune(owner)
    assert {state(owner, id)[0] for id in members} <= {"warm", "cold"}


@pytest.mark.parametrize("change", ["retract", "supersede", "forget"])
def test_a_capsule_does_not_outlive_a_members_truth(owner, change):
    capsule, members = with_a_capsule(owner)
    new = {"text": "The release train leaves from trunk"} if change == "supersede" else {}
    owner(change, object_id=members[0], **new)
    shown = owner("show", object_id=capsule)
    assert (shown["standing"], shown["text"] is None) == ("retired", change == "forget")
    assert "stable" not in str(owner.texts("release train"))
    assert [owner.standing(id) for id in members[1:]] == ["active"] * 4


def test_covered_members_may_be_deleted_and_their_words_stay_in_the_capsule(owner, stores):
    capsule, members = with_a_capsule(owner)
    prune(owner, members[:3])
    assert [state(owner, id)[0] for id in members] == ["erased"] * 3 + ["dormant"] * 2
    assert RELEASE[0] in owner.texts("stable branch")[0]
    assert refusal(owner, "forget", object_id=members[0]).code == "IN_A_CAPSULE"
    owner("retract", object_id=members[3])
    owner("forget", object_id=members[3])
    owner("forget", object_id=members[4])
    owner.settle()
    assert sorted(owner("show", object_id=capsule)["text"].split("\n")) == sorted(RELEASE[:3])
    ids = [capsule, *members]
    texts = stores.sql(
        "SELECT body FROM alaya_governance.words JOIN alaya_governance.mentions ON id = text_id "
        f"WHERE object_id = ANY(ARRAY{ids})"
    )
    assert [word for word in ("Smoke", "mirror") if word in str(texts)] == []


def test_members_wake_when_their_capsule_goes_and_are_then_not_erased(owner):
    capsule, members = with_a_capsule(owner)
    prune(owner, ())
    item = suggested(owner, "erasure")[0]
    owner("retract", object_id=capsule)
    assert refusal(owner, "review.accept", id=item["id"]).code == "NOT_DELETABLE"
    tend(owner)
    assert "dormant" not in {state(owner, id)[0] for id in members}
    assert suggested(owner, "erasure") == []


def test_nobodys_own_memories_are_summed_up_for_the_team(owner):
    members = [owner.remember(text, scope="personal") for text in RELEASE]
    use(owner, "release", *members, times=4)
    tend(owner)
    bob = owner.invite("reviewer", unique("bob"))
    assert (suggested(owner, "capsule"), bob("review.pending")["items"]) == ([], [])
    assert bob("garden.paths") == {"paths": [], "total_count": 0, "overlaps": []}


@pytest.mark.parametrize("first", ["a member's erasure", "the garden's"])
def test_one_batch_never_takes_both_a_member_and_its_capsule(owner, agent, first):
    capsule, members = with_a_capsule(owner)
    prune(owner, ())
    (gardens,) = (
        one["id"] for one in suggested(owner, "erasure") if one["object_id"] == members[1]
    )
    ids = [agent("forget", object_id=members[0])["review_id"], gardens]
    owner("review.decide", verdict="accept", ids=ids[:: 1 if first != "the garden's" else -1])
    left = [owner("show", object_id=id)["text"] or "" for id in (capsule, members[1])]
    assert (RELEASE[1] in "".join(left), RELEASE[0] in "".join(left)) == (True, False)


def test_the_last_copy_is_not_reworded_and_is_found_by_whoever_forgets_its_person(owner):
    bob = owner.invite("admin", name := unique("bob"))
    capsule, members = with_a_capsule(bob)
    prune(owner)
    change = {"proposed_changes": {"content": "Releases happen"}, "reason": "Shorter"}
    update = owner("soul.propose_memory_update", target_object_id=capsule, **change)["proposal_id"]
    assert refusal(owner, "review.accept", id=update).code == "LAST_COPY"
    assert {state(owner, id)[0] for id in members} == {"erased"}
    owner("forget", person=name)
    assert owner("show", object_id=capsule)["text"] is None


def test_a_line_that_a_revert_brings_back_is_still_forgotten_with_its_member(owner):
    capsule, members = with_a_capsule(owner)
    prune(owner, members[:1])
    owner("retract", object_id=members[1])
    owner("revert", id=owner("why", object_id=members[1])["history"][-1]["decision_id"])
    assert RELEASE[1] in owner("show", object_id=capsule)["text"]
    owner("forget", object_id=members[1])
    left = owner("show", object_id=capsule)["text"].split("\n")
    assert sorted(left) == sorted({*RELEASE} - {RELEASE[1]})


def test_a_capsule_yields_to_an_accepted_rival_and_not_to_a_draft(owner, agent):
    capsule, members = with_a_capsule(owner)
    rival = agent.remember("The mirror publishes a release within three hours")
    assert members[4] in owner("show", object_id=rival)["conflicts_with"]
    assert owner.standing(capsule) == "active"
    owner("review.accept", id=rival)
    assert owner.standing(capsule) == "retired"
