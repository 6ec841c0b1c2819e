"""Tiers, dormancy, tombstones and erasure."""

import pytest

from tests.gardening import later, prune, state, suggested, tend, unsourced, use
from tests.support import refusal


def test_a_year_cools_what_is_idle_and_loses_nothing_vital(owner):
    vital = [
        owner("lock", text="Never push to main")["object_id"],
        owner.remember("Truncating the ledger cannot be undone", dimension="hazard"),
        owner.remember("Move the billing jobs off cron", dimension="goal"),
    ]
    rare = owner.remember("The Zanzibar failover key is in the blue safe")
    episode = owner.remember("The build broke over lunch", dimension="episode")
    tend(owner, 50)
    assert state(owner, rare) == ("warm", "working")
    prune(owner)
    assert [state(owner, id)[0] for id in (*vital, rare)] == ["hot", "hot", "hot", "cold"]
    assert owner.recall("Zanzibar")["results"][0]["object_id"] == rare
    assert state(owner, episode) == ("dormant", "archived")


def test_a_dormant_memory_is_silent_until_it_is_used(owner):
    id = owner.remember("The build broke over lunch", dimension="episode")
    tend(owner, 60)
    found = owner.recall("build broke")
    assert found["results"] == []
    assert id[:8] in " ".join(found["warnings"])
    assert owner("context", prompt="the build broke over lunch")["block"] == ""
    assert "dormant: an episode" in owner("why", object_id=id)["history"][-1]["sentence"]
    owner("feedback", object_id=id, verdict="used")
    owner.settle()
    tend(owner)
    assert state(owner, id) == ("hot", "working")
    assert owner.texts("build broke") == ["The build broke over lunch"]


def test_nobody_is_told_of_a_dormant_memory_that_they_may_not_see(owner):
    bob = owner.invite("admin", "bob")
    bob.remember("The quokka escaped at noon", dimension="episode", scope="personal")
    assert tend(owner, 60) == {}
    assert "Dormant" not in str(owner.recall("quokka escaped")["warnings"])
    assert "Dormant" in str(bob.recall("quokka escaped")["warnings"])


def test_a_dry_run_foretells_the_pass_and_a_second_pass_writes_nothing(owner, stores):
    owner.remember("Invoices are numbered by year")
    unsourced(owner, "The kettle is on the third floor")
    head = owner.settle()["head"]
    foretold = owner("garden.run", now=later(100), dry_run=True)
    assert stores.head() == head
    assert all(step["why"] for step in foretold["steps"])
    done = tend(owner, 100)
    assert done == {"make cold": 1, "make dormant": 1, "mark tombstoned": 1}
    assert done.items() <= foretold["counts"].items()
    head = stores.head()
    assert (tend(owner, 100), tend(owner), stores.head()) == ({}, {}, head)


def test_a_pass_looks_only_at_what_has_changed(owner):
    def examined():
        return {one["task"]: one["examined"] for one in owner("garden.status")["tasks"]}["tiers"]

    ids = [owner.remember(text) for text in ("Fonts load late", "Queues drain", "Ships sail")]
    tend(owner)
    before = examined()
    owner("feedback", object_id=ids[0], verdict="used")
    tend(owner)
    assert (before, examined()) == (3, 4)


def test_only_what_has_no_source_and_no_use_is_deleted_and_only_after_review(alaya, owner):
    stray = unsourced(owner, "The kettle is on the third floor")
    cited = unsourced(owner, "Ships sail at dawn", evidence=["docs/ships.md"])
    used, linked = (unsourced(owner, text) for text in ("Fonts load late", "Queues drain hourly"))
    stated = owner.remember("Invoices are numbered by year")
    owner("feedback", object_id=used, verdict="used")
    ends = {"source_memory_id": stated, "target_memory_id": linked, "edge_type": "supports"}
    owner("review.accept", id=owner("soul.propose_edge", **ends)["proposal_id"])
    tend(owner, 89)
    assert state(owner, stray) == ("dormant", "archived")
    tend(owner, 91)
    assert (state(owner, stray), suggested(owner, "erasure")) == (("dormant", "tombstoned"), [])
    tend(owner, 400)
    (item,) = suggested(owner, "erasure")
    assert (item["object_id"], owner("show", object_id=stray)["text"]) == (stray, item["text"])
    batch = ("review", "accept", "--all", "--kind", "erasure", "--from", "(alaya)")
    alaya.run(*batch, "--workspace", owner.workspace)
    assert owner("show", object_id=stray)["presence"] == "erased"
    assert all(owner("show", object_id=id)["text"] for id in (cited, used, linked, stated))


@pytest.mark.parametrize("rescue", ["feedback", "keep", "lock"])
def test_an_erasure_is_checked_again_at_the_last_moment(owner, rescue):
    stray = unsourced(owner, "The kettle is on the third floor")
    prune(owner, ())
    (item,) = suggested(owner, "erasure")
    owner(rescue, object_id=stray, **{"verdict": "used"} if rescue == "feedback" else {})
    assert refusal(owner, "review.accept", id=item["id"]).code == "NOT_DELETABLE"
    owner.settle()
    tend(owner)
    assert (state(owner, stray), suggested(owner, "erasure")) == (("hot", "working"), [])


def test_a_rejected_erasure_is_not_asked_for_again(owner):
    stray = unsourced(owner, "The kettle is on the third floor")
    prune(owner, ())
    owner("review.reject", id=suggested(owner, "erasure")[0]["id"])
    tend(owner, 900)
    assert (state(owner, stray), suggested(owner, "erasure")) == (("cold", "working"), [])


def test_a_contradicted_memory_loses_confidence_and_sleeps_while_its_rival_is_in_use(owner):
    old = owner.remember("The retry limit is 3")
    said = owner.invite("admin", "bob")("remember", text="The retry limit is 5")
    assert owner("show", object_id=old)["confidence"] == pytest.approx(0.72)
    use(owner, "retry limit", said["object_id"], times=2)
    tend(owner, 45)
    assert owner.texts("retry limit") == ["The retry limit is 5"]
    owner("review.settle", id=said["disputes"][0], keep=old)
    tend(owner)
    assert owner.texts("retry limit") == ["The retry limit is 3"]
    assert owner("show", object_id=old)["confidence"] == 0.9


def test_three_receipts_for_its_rival_outvote_a_memory_whatever_a_discredited_agent_says(
    owner, agent
):
    old = owner.remember("The retry limit is 3")
    new = owner.invite("admin", "bob").remember("The retry limit is 5")
    owner("agent.trust", agent=agent.name, score=0.1)
    use(agent, "retry limit", new, times=3)
    use(owner, "retry limit", new, times=2)
    tend(owner, 8)
    assert state(owner, old)[0] == "hot"
    use(owner, "retry limit", new)
    use(agent, "retry limit", old)
    tend(owner, 8)
    assert state(owner, old)[0] == "dormant"
    owner("keep", object_id=old)
    tend(owner, 8)
    assert (state(owner, old)[0], len(owner("review.pending")["items"])) == ("hot", 1)


def test_steady_use_makes_canon(owner):
    id = owner.remember("Deploys go out through the release job", dimension="procedure")
    use(owner, "deploys", id, times=3)
    grades = [tend(owner, days) and state(owner, id)[1] for days in (8, 31)]
    tend(owner, 2000)
    assert [*grades, state(owner, id)[1]] == ["consolidated", "canon", "canon"]


def test_only_an_admin_runs_it_as_of_another_time(owner):
    reviewer = owner.invite("reviewer")
    for name in ("garden.run", "garden.expire"):
        assert refusal(reviewer, name, now=later(9)).status == 403
        assert reviewer(name, now=later(9), dry_run=True)["dry_run"]


def test_the_command_also_closes_what_has_expired(alaya, owner, agent):
    draft = agent.remember("Fonts load late")
    lock = owner("lock", text="No deploys this month", valid_until=later(30))["object_id"]
    elsewhere = alaya.owner().invite("agent")
    far = elsewhere.remember("Queues drain hourly")
    run = ("garden", "run", "--workspace", owner.workspace, "--now", later(40))
    assert "Janitor: would expire draft (1)" in alaya.shell(*run, "--dry-run").stdout
    assert owner.standing(draft) == "draft"
    assert alaya.run(*run)["counts"] == {"expire draft": 1, "end lock": 1, "make cold": 1}
    assert [owner.standing(draft), owner.standing(lock)] == ["retired", "active"]
    assert elsewhere.standing(far) == "draft"


def test_a_batch_that_locks_a_tombstone_does_not_erase_it(owner, agent):
    stray = unsourced(owner, "The kettle is on the third floor")
    prune(owner, ())
    ids = [agent("lock", object_id=stray)["review_id"], suggested(owner, "erasure")[0]["id"]]
    (refused,) = owner("review.decide", verdict="accept", ids=ids)["refused"]
    assert (refused["code"], owner.standing(stray)) == ("NOT_DELETABLE", "locked")


def test_a_later_time_ends_no_lock_of_a_team(owner):
    lock = owner("lock", text="No deploys this month", valid_until=later(30))["object_id"]
    owner("policy.set", preset="team")
    assert (owner("garden.expire", now=later(40))["counts"], owner.standing(lock)) == ({}, "locked")
