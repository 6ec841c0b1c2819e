"""What a new statement does to those that it repeats or contradicts."""

import pytest

from tests.support import refusal, signal, turn

THREE, FIVE = "The retry limit is 3", "The retry limit is 5"


def warnings(caller, query):
    results = caller.recall(query)["results"]
    return {
        one["object_id"]: [warning["kind"] for warning in one.get("staged_warnings") or ()]
        for one in results
    }


@pytest.fixture
def reviewer(owner):
    owner("policy.set", preset="team")
    return owner.invite("reviewer", "second")


def test_a_duplicate_adds_a_source_and_the_same_source_counts_once(owner, agent):
    id = agent.remember("Uploads are limited to 25 MB.")
    other = owner.invite("agent")
    for caller in (agent, other, other):
        assert caller("remember", text="uploads are limited to 25MB")["duplicate_of"] == id
    assert owner("review.show", id=id)["sources"] == 2
    assert agent.remember("uploads are limited to 25MB", distinct=True) != id


def test_a_person_vouches_for_their_own_words_and_not_the_drafts(owner, agent):
    id = agent.remember("Uploads are limited to 25 MB.")
    assert owner("remember", text="uploads are limited to 25MB")["standing"] == "active"
    assert owner("show", object_id=id)["text"] == "uploads are limited to 25MB"


@pytest.mark.parametrize(
    ("keep", "standings"),
    [(0, ["active", "retired"]), (1, ["retired", "active"]), (None, ["active", "active"])],
)
def test_a_conflict_warns_on_both_sides_until_it_is_settled(owner, keep, standings):
    old, reply = owner.remember(THREE), owner("remember", text=FIVE)
    both = [old, reply["object_id"]]
    assert (reply["standing"], reply["conflicts_with"]) == ("active", [old])
    assert warnings(owner, "retry limit") == {id: ["contradiction_pending"] for id in both}
    (item,) = owner("review.pending")["items"]
    assert (item["id"], item["conflicts"][0]["text"]) == (reply["disputes"][0], THREE)

    owner("review.settle", id=item["id"], keep="both" if keep is None else both[keep][:8])

    assert [owner.standing(id) for id in both] == standings
    assert not any(warnings(owner, "retry limit").values())
    assert refusal(owner, "review.settle", id=item["id"], keep="both").code == "ALREADY_DECIDED"


def test_a_drafts_conflict_stands_beside_it_and_can_be_settled_from_there(owner, agent):
    old, new = owner.remember(THREE), agent.remember(FIVE)
    (item,) = owner("review.pending")["items"]
    assert (item["id"], item["conflicts"][0]["object_id"]) == (new, old)
    assert refusal(owner, "review.settle", id=new, keep="abcdef").status == 400
    assert owner("review.settle", id=new, keep=new)["retired"] == [old]
    assert (owner.standing(new), owner("review.pending")["items"]) == ("active", [])


def test_only_a_persons_announced_correction_of_their_own_memory_supersedes(owner, agent):
    old = owner.remember(THREE)
    correction = "No, the retry limit is 4"
    assert agent("remember", text=correction)["supersedes"] is None
    assert owner.invite("reviewer", "second")("remember", text=correction)["supersedes"] is None
    timeout = owner.remember("The request timeout is 30 seconds")
    reply = owner("remember", text="Correction: the request timeout is 10 seconds")
    assert (reply["standing"], reply["supersedes"]) == ("active", timeout)
    assert (owner.standing(old), owner.standing(timeout)) == ("active", "retired")


def test_nothing_beats_a_lock_silently(owner, agent):
    rule = owner("lock", text=THREE)["object_id"]
    draft = agent.remember("The retry limit is 9")
    given = {"delivery_id": agent.recall("retry limit")["delivery_id"], "resolution": "confirm"}
    agent("soul.resolve", target_object_id=draft, **given)
    corrected = owner("remember", text="No, the retry limit is 5")
    narrower = owner("remember", text="The retry limit is 7", path="mail")
    assert rule in corrected["conflicts_with"] and rule in narrower["conflicts_with"]
    assert (owner.standing(rule), owner.standing(draft)) == ("locked", "draft")


def test_two_opposing_locks_cannot_both_stand(owner):
    first, second = owner("lock", text=THREE)["object_id"], owner("lock", text=FIVE)
    assert (second["standing"], second["conflicts_with"]) == ("draft", [first])
    assert refusal(owner, "review.accept", id=second["review_id"]).code == "LOCK_CONFLICT"
    assert owner("review.settle", id=first, keep=second["object_id"])["standing"] == "locked"

    other = owner("lock", text="The batch size is 10")["object_id"]
    assert owner("supersede", object_id=other, text=THREE)["standing"] == "draft"
    change = {"target_object_id": other, "proposed_changes": {"content": THREE}, "reason": "New"}
    update = owner("soul.propose_memory_update", **change)["proposal_id"]
    assert refusal(owner, "review.accept", id=update).code == "LOCK_CONFLICT"
    assert (
        owner("contradict", object_id=other, other_id=second["object_id"])["standing"] == "active"
    )


def test_a_narrower_rule_is_an_exception_and_other_folders_do_not_meet(owner):
    broad = owner.remember(THREE)
    mail = owner("remember", text=FIVE, path="./services/mail/")
    web = owner("remember", text="The retry limit is 7", path="web")
    assert (mail["overrides"], web["overrides"], web["conflicts_with"]) == ([broad], [broad], [])
    assert owner("review.pending")["items"] == []
    assert owner("remember", text=FIVE, path="services/mail")["duplicate_of"] == mail["object_id"]
    assert len(owner("lock", object_id=broad)["conflicts_with"]) == 2
    assert refusal(owner.remember, FIVE, path="../elsewhere").status == 400


def test_drafts_that_their_authors_could_not_see_are_paired_for_the_reviewer(owner, reviewer):
    agents = [owner.invite("agent", person) for person in ("one", "two", "three")]
    replies = [a("remember", text=t) for a, t in zip(agents, (THREE, THREE, FIVE), strict=True)]
    assert not any(one["duplicate_of"] or one["conflicts_with"] for one in replies)
    first, twin, rival = (one["object_id"] for one in replies)
    assert reviewer("review.accept", id=first)["retired"] == [twin]
    assert reviewer("review.accept", id=rival)["conflicts_with"] == [first]
    assert [item["kind"] for item in reviewer("review.pending")["items"]] == ["dispute"]


def test_under_team_nobody_wins_or_invents_a_dispute_alone(owner, agent, reviewer):
    third = owner.invite("reviewer", "third")
    cats, lunch = agent.remember("Cats are welcome"), agent.remember("Lunch is at noon")
    reviewer("review.decide", verdict="accept", ids=[cats, lunch])
    dispute = reviewer("contradict", object_id=cats, other_id=lunch, reason="Allergies")[
        "review_id"
    ]
    assert agent("contradict", object_id=lunch, other_id=cats)["review_id"] == dispute
    for caller in (owner, reviewer):
        assert refusal(caller, "review.settle", id=dispute, keep=cats).code == "OWN_WORK"
    assert third("review.settle", id=dispute, keep=cats)["retired"] == [lunch]


def test_merging_keeps_the_higher_standing_and_both_sources(owner, agent):
    draft, kept = agent.remember("Cats are welcome"), owner.remember("Bring your pet")
    asked = agent("merge", object_id=draft, other_id=kept)
    assert owner("review.accept", id=asked["review_id"])["retired"] == [draft]
    assert owner("show", object_id=draft)["superseded_by"] == kept
    mine = owner.remember("Dogs too", scope="personal")
    assert refusal(owner, "merge", object_id=mine, other_id=kept).code == "NOT_ALIKE"


def test_promoting_validates_or_widens_and_obeys_the_policy(owner, agent, reviewer):
    guess = agent.remember("Cats are welcome", origin="speculative")
    assert refusal(agent.remember, "Dogs too", origin="stated").status == 403
    assert owner("promote", object_id=guess)["standing"] == "draft"
    assert reviewer("promote", object_id=guess)["standing"] == "active"
    assert owner("show", object_id=guess)["origin"] == "validated"

    mine = owner.remember("Lunch is at noon", scope="personal")
    shared = owner("promote", object_id=mine, scope="project")
    assert (shared["standing"], owner.standing(mine)) == ("draft", "active")
    assert reviewer("review.accept", id=shared["review_id"])["retired"] == []
    assert owner.standing(mine) == "retired"
    assert refusal(owner, "promote", object_id=guess, scope="project").code == "NOT_WIDER"


def test_a_lock_is_compared_again_with_rivals_that_it_was_not_paired_with(owner, agent):
    rivals = [agent("lock", text=f"The retry limit is {limit}") for limit in range(3, 8)]
    last = rivals.pop()
    (unpaired,) = {one["object_id"] for one in rivals} - set(last["conflicts_with"])
    assert owner("review.accept", id=unpaired)["standing"] == "locked"
    waiting = owner("review.accept", id=last["object_id"])
    assert (waiting["verdict"], waiting["standing"]) == ("pending", "draft")
    assert unpaired in waiting["conflicts_with"]


@pytest.mark.parametrize("said", ["Uploads are limited to 25 MB.", "uploads are limited to 25MB"])
def test_a_persons_word_replaces_the_guess_that_it_repeats(owner, agent, said):
    guess = agent.remember("Uploads are limited to 25 MB.", origin="speculative")
    owner("review.accept", id=guess)
    assert owner("rules.list")["rules"] == []
    assert owner("remember", text=said, origin="speculative")["duplicate_of"] == guess
    reply = owner("remember", text=said)
    assert agent("context", prompt="what are uploads limited to?")["object_ids"] == [
        reply["object_id"]
    ]
    assert (reply["supersedes"], owner.standing(guess)) == (guess, "retired")


def test_under_team_a_guess_is_replaced_after_review_and_asked_for_once(owner, agent, reviewer):
    reviewer("review.accept", id=(guess := agent.remember(THREE, origin="speculative")))
    (id,) = {owner.remember(text) for text in (THREE, THREE, "the retry limit is 3!")}
    assert reviewer("review.accept", id=id)["retired"] == [guess]


def test_a_duplicate_brings_its_evidence_to_the_review(owner, agent):
    text = "Uploads are limited to 25 MB."
    id = agent.remember(text, evidence=["ADR-7"])
    owner.invite("agent").remember(text, evidence=["ADR-7", "nginx.conf"])
    owner("import", turns=[turn(1, "My own words about lunch")])
    said = owner.recall("lunch")["results"][0]["object_id"]
    owner.invite("agent")("soul.emit_candidate_signal", **signal(text, evidence_refs=[said]))
    owner.settle()

    def cited(caller):
        return {one["ref"] for one in caller("review.show", id=id)["evidence"]}

    assert cited(owner) == {"ADR-7", "nginx.conf", said}
    assert cited(owner.invite("reviewer", "second")) == {"ADR-7", "nginx.conf"}
    owner.remember(text, evidence=["ADR-9"])
    assert owner("show", object_id=id)["evidence"] == ["ADR-7", "ADR-9"]
