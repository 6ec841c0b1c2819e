"""Those who were given a memory hear, once, that it no longer stands."""

from tests.support import signal


def prompt(agent, session, text="Thanks, go on", **more):
    return agent("context", prompt=text, session=session, **more)


def kinds(reply):
    return [(one["object_id"], one["kind"]) for one in reply["corrections"]]


def test_each_session_that_was_given_it_is_told_once_and_no_other(owner, agent):
    id, asker = owner.remember("The retry limit is 3"), owner.invite("agent")
    for session in ("a", "b"):
        assert prompt(agent, session, "What is the retry limit?")["object_ids"] == [id]
    prompt(agent, "c")
    asker.recall("retry limit")
    owner("retract", object_id=id, reason="The retry limit is not 3")

    told = [prompt(agent, "a"), agent("hook.briefing", session="b"), asker.recall("icons")]

    assert list(map(kinds, told)) == [[(id, "retracted")]] * 3
    assert f"- [{id[:8]}] This was retracted as wrong." in told[0]["block"]
    assert "retry" not in told[0]["block"]
    owner("forget", object_id=id)
    assert [prompt(agent, session)["block"] for session in "abc"] == [""] * 3
    assert kinds(asker.recall("icons")) == []
    assert all(one["told_at"] for one in owner("impact", object_id=id)["sessions"])
    assert kinds(owner("delivery", delivery_id=told[0]["delivery_id"])) == [(id, "retracted")]


def test_what_replaced_it_comes_with_the_correction_and_is_corrected_in_turn(owner, agent):
    old = owner.remember("The retry limit is 3")
    prompt(agent, "a", "What is the retry limit?")
    new = owner("supersede", object_id=old, text="The retry limit is 5")["object_id"]

    told = prompt(agent, "a")

    assert f"superseded by {new[:8]}" in told["block"]
    assert f"- [{new[:8]}] The retry limit is 5" in told["block"]
    owner("revert", id=new)
    told = prompt(agent, "a")
    assert sorted(kinds(told)) == sorted([(new, "retracted"), (old, "restored")])
    assert "The retry limit is 3" in told["block"]


def test_a_correction_that_the_session_never_saw_is_sent_again(owner, agent):
    id = owner("lock", text="Never rebase")["object_id"]
    prompt(agent, "a")
    owner("retract", object_id=id)
    prompt(agent, "a")

    assert kinds(prompt(agent, "a", afresh=True)) == [(id, "retracted")]
    assert kinds(prompt(agent, "a")) == []
    owner.settle()
    assert kinds(prompt(agent, "a", afresh=True)) == []


def test_a_session_that_missed_both_a_withdrawal_and_its_undoing_is_told_nothing(owner, agent):
    id = owner("lock", text="Never rebase")["object_id"]
    prompt(agent, "a")
    owner("retract", object_id=id)
    owner("revert", id=id)
    assert kinds(prompt(agent, "a")) == []


def test_what_was_derived_goes_back_to_review_one_step_at_a_time(owner, agent):
    source = owner.remember("The retry limit is 3")
    citing = owner.remember("Uploads give up after a minute", evidence=[source])
    further = owner.remember("The spinner shows a warning", evidence=[citing])
    linked = agent(
        "soul.emit_candidate_signal", **signal("Mail is resent", source_memory_refs=[source])
    )
    owner("review.accept", id=linked["signal_id"])
    heir = owner("supersede", object_id=source, text="The retry limit is 5", evidence=[source])

    def in_review():
        items = owner("review.pending", kind="evidence_refresh")["items"]
        return {one["object_id"]: one["id"] for one in items}

    assert heir["standing"] == "active"
    asked = in_review()
    assert set(asked) == {citing, linked["signal_id"]}
    assert "its source was taken back" in prompt(agent, "a", "When do uploads give up?")["block"]
    owner("review.reject", id=asked[citing])
    owner("review.accept", id=asked[linked["signal_id"]])
    assert (owner.standing(citing), set(in_review())) == ("retired", {further})
    assert "taken back" not in str(agent.recall("Is mail resent?")["results"][0])
    owner("revert", id=citing)
    assert in_review() == {}


def test_a_memory_that_was_merged_shares_the_fate_of_the_one_that_it_joined(owner, agent):
    kept, folded = owner.remember("Icons sit on a grid"), owner.remember("The retry limit is 3")
    citing = owner.remember("Uploads give up after a minute", evidence=[folded])
    prompt(agent, "a", "What is the retry limit?")
    owner("merge", object_id=kept, other_id=folded)
    assert kinds(prompt(agent, "a")) == []
    owner("retract", object_id=kept)

    assert [kinds(prompt(agent, "a")) for _ in range(2)] == [[(folded, "retracted")], []]
    assert [one["object_id"] for one in owner("review.pending")["items"]] == [citing]


def test_only_a_session_that_had_the_reverted_words_is_told_of_them(owner, agent):
    owner("review.accept", id=(id := agent.remember("The retry limit is 3")))
    change = {"target_object_id": id, "proposed_changes": {"content": "The retry limit is 9"}}
    owner(
        "review.accept", id=agent("soul.propose_memory_update", **change, reason="x")["proposal_id"]
    )
    prompt(agent, "before", "What is the retry limit?")
    owner("revert", id=id)
    prompt(agent, "after", "What is the retry limit?")
    for operation in ("quarantine", "quarantine.lift"):
        owner(operation, agent=agent.name)

    told = prompt(agent, "before")

    assert (kinds(told), "The retry limit is 3" in told["block"]) == ([(id, "reworded")], True)
    assert kinds(prompt(agent, "after")) == kinds(prompt(agent, "before")) == []
