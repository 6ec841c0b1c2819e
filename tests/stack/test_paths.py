"""What receipts teach, and how far it sways recall."""

from tests.gardening import later, suggested, tend, use

ASKED = "how do I rotate the signing key"
LURE = "To rotate the signing key by hand, ask how the vault does it"
NEEDED = "The signing job picks up a new key from keyctl"


def paths(caller, **body):
    return caller("garden.paths", **body)["paths"]


def first(caller, **body):
    return caller.recall(ASKED, **body)["results"][0]


def taught(owner, teacher=None, times=8):
    lure, needed = owner.remember(LURE), owner.remember(NEEDED)
    assert first(owner)["object_id"] == lure
    use(teacher or owner, ASKED, needed, times=times)
    tend(owner)
    return lure, needed


def test_use_together_gains_by_trust_and_a_skip_weakens(owner, agent):
    pair = owner.remember("Invoices are numbered by year"), owner.remember("Invoices go out as PDF")
    use(owner, "invoices", *pair)
    use(agent, "invoices", *pair)
    tend(owner)
    (path,) = paths(owner)
    assert (path["weight"], path["supports"], path["stability"]) == (0.15, 2, "volatile")
    given = owner.recall("invoices")["delivery_id"]
    for _ in range(2):  # It counts once.
        owner("soul.report_context_usage", delivery_id=given, usage_state="skipped")
    tend(owner)
    assert paths(owner)[0]["weight"] == 0.1
    (overlap,) = owner("garden.paths")["overlaps"]
    assert (overlap["shared"], overlap["jaccard"]) == (2, 1)


def test_three_uses_together_propose_a_link_once_and_review_decides_its_class(owner, stores):
    pairs = [
        [owner.remember(f"{subject} {rest}") for rest in rests]
        for subject, rests in {
            "Invoices": ("are numbered by year", "go out as PDF"),
            "Backups": ("are encrypted with age", "of the wiki are tested by a monthly restore"),
        }.items()
    ]
    for times in (2, 1):
        assert suggested(owner, "path") == []
        use(owner, "invoices", *pairs[0], times=times)
        use(owner, "backups", *pairs[1], times=times)
        tend(owner)
    proposals = owner("soul.list_pending_edge_proposals")["proposals"]
    assert [one["trigger_source"] for one in proposals] == ["recall_cross_link"] * 2
    for item in suggested(owner, "path"):
        owner("review.accept" if item["object_id"] in pairs[0] else "review.reject", id=item["id"])
    use(owner, "backups", *pairs[1])
    tend(owner)
    assert [one["governance_class"] for one in paths(owner)] == ["strictly_governed"]
    (rejected,) = paths(owner, retired=True)
    owner("garden.path", action="revive", path_id=rejected["path_id"])
    stores.sql("UPDATE alaya_garden.tasks SET place = 0")  # Everything is looked at again.
    assert (tend(owner), len(paths(owner)), suggested(owner, "path")) == ({}, 2, [])


def test_what_keeps_being_used_comes_first_but_not_in_the_past(owner):
    before = later(0)
    lure, needed = taught(owner)
    best = first(owner)
    assert (best["object_id"], "paths" in best["source_channels"]) == (needed, True)
    assert f"where a search leads with {lure[:8]}" in best["selection_reason"]
    assert first(owner, without=["paths"])["object_id"] == lure
    assert not owner.recall(ASKED, as_of=before)["strategy_mix"]["path_plasticity"]
    use(owner, ASKED, needed)  # The path still gains, though the lure no longer comes first.
    tend(owner)
    assert paths(owner)[0]["supports"] == 9


def test_an_agent_that_is_not_trusted_cannot_lift_a_path_above_a_hint(owner, agent):
    owner("agent.trust", agent=agent.name, score=0.2)
    lure, _ = taught(owner, agent)
    assert [one["governance_class"] for one in paths(owner)] == ["hint_only"]
    assert first(owner)["object_id"] == lure


def test_what_a_quarantined_agent_taught_is_not_followed(owner, agent):
    owner("agent.trust", agent=agent.name, score=1)
    lure, needed = taught(owner, agent)
    assert first(owner)["object_id"] == needed
    owner("quarantine", agent=agent.name)
    assert first(owner)["object_id"] == lure


def test_a_path_is_retired_revived_redirected_and_follows_a_successor(owner):
    lure, needed = taught(owner)
    id = paths(owner)[0]["path_id"]
    owner("garden.path", action="retire", path_id=id)
    assert first(owner)["object_id"] == lure
    owner("garden.path", action="revive", path_id=id[:8])
    assert first(owner)["object_id"] == needed
    heir = owner("supersede", object_id=needed, text="The signing job reads its key from the agent")
    tend(owner)
    (path,) = paths(owner)
    assert (path["target"]["object_id"], path["supports"]) == (heir["object_id"], 8)
    other = owner.remember("Ask the platform team about any signing key")
    owner("garden.path", action="redirect", path_id=path["path_id"], to=other)
    assert [one["target"]["object_id"] for one in paths(owner)] == [other]
