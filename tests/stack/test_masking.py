"""Privacy terms, and what a finding or a source does to sensitivity."""

import re

from alaya.runtime.jetstream import bus
from tests.support import refusal, signal, turn, unique

CONTACT = "Ask mei@example.org or call +1 415 555 0134 about invoices"
HEALTH = "Mei was diagnosed with type 2 diabetes"


def stored(stores, after):
    return b"".join(one.data for one in stores.stream(bus.TEXT_STREAM, after)).decode()


def text(caller, id):
    return caller("show", object_id=id)["text"]


def test_the_floor_holds_under_the_laxest_terms_and_every_writer_is_told(owner, agent):
    owner("privacy.set", preset="personal")
    card = "The card is " + " ".join(["4242"] * 4)
    id = owner.remember("Tea is free")

    replies = [
        owner("remember", text=card),
        owner("import", turns=[turn(1, card)]),
        agent("soul.emit_candidate_signal", **signal(card)),
        agent("feedback", object_id=id, verdict="used", reason=card),
        owner("retract", object_id=id, reason=card),
    ]

    assert [reply["masked"] for reply in replies] == [["card"]] * 5
    assert replies[0]["sensitivity"] == "public"  # Nothing of it is left.


def test_a_token_stands_for_its_value_in_one_workspace(alaya, owner, stores):
    start, elsewhere = stores.head(bus.TEXT_STREAM), alaya.owner()
    for caller in (owner, elsewhere):
        caller("privacy.set", preset="regulated")
    id, far = owner.remember(CONTACT), elsewhere.remember(CONTACT)
    owner.remember("Ask bo@example.org about parking")

    assert re.fullmatch(
        r"Ask \[email:\w{12}] or call \[phone:\w{12}] about invoices", text(owner, id)
    )
    assert text(owner, id) != text(elsewhere, far)
    assert owner.texts("MEI@example.org", without=["meaning"])[0] == text(owner, id)
    assert "example.org" not in stored(stores, start)
    assert owner("forget", phrase="mei@example.org")["forgotten"] == 1


def test_a_person_can_be_stricter_than_the_workspace_and_no_laxer(owner):
    owner("privacy.set", phone="mask")
    ann = owner.invite("reviewer", unique("ann"))
    assert refusal(ann, "privacy.set", phone="allow").status == 403

    terms = ann("privacy.set", email="mask", phone="allow", mine=True)["treatments"]

    assert (terms["email"], terms["phone"]) == ("mask", "mask")
    assert ann.invite("agent")("remember", text=CONTACT)["masked"] == ["email", "phone"]
    assert owner("remember", text=CONTACT)["masked"] == ["phone"]


def test_older_text_is_masked_on_the_way_out_and_then_by_a_scan(owner, agent, stores):
    start = stores.head(bus.TEXT_STREAM)
    id = owner("lock", text=CONTACT)["object_id"]
    owner("hook.capture", turns=[turn(1, f"Who wrote this? {CONTACT}?", role="user")])
    owner.recall("invoices")
    owner("privacy.set", email="token")

    read = [
        agent.recall("invoices"),
        agent("context", prompt="invoices", session="s"),
        agent("show", object_id=id),
        agent("garden.list_pending_tasks"),
    ]
    assert [("[email:" in str(one), "mei@" in str(one)) for one in read] == [(True, False)] * 4
    assert owner("privacy.scan", dry_run=True)["kinds"] == {"email": 2}
    assert "mei@" in stored(stores, start)

    assert owner("privacy.scan")["changed"] == 2
    assert len(owner.texts("mei@example.org", without=["meaning"])) == 2
    owner("privacy.set", email="allow")
    assert "mei@" not in str(agent.recall("invoices"))
    assert (owner.standing(id), owner("privacy.scan")["changed"]) == ("locked", 0)


def test_a_finding_raises_a_memory_and_keeps_it_from_agents(owner, agent):
    reply = owner("remember", text=HEALTH, sensitivity="public")
    assert reply["sensitivity"] == "sensitive"
    assert owner.texts("diabetes") == [HEALTH]
    assert agent.texts("diabetes") == []
    assert owner("context", prompt=HEALTH, session="s")["block"] == ""
    assert owner("remember", text="Tea is free", sensitivity="private")["sensitivity"] == "private"


def test_what_an_agent_writes_that_is_private_waits_for_its_owner_alone(owner):
    owner("policy.allow", name="facts", kinds=["fact"])
    ann = owner.invite("reviewer", unique("ann"))
    agent = ann.invite("agent")
    assert refusal(agent, "remember", text="Tea is free", sensitivity="sensitive").status == 403

    reply = agent("remember", text=HEALTH)
    agent("soul.emit_candidate_signal", **signal("Mei's salary is $123,000 a year"))

    assert (reply["sensitivity"], reply["standing"]) == ("private", "draft")
    assert (owner("review.pending")["items"], agent.texts("Mei")) == ([], [])
    assert len(ann("review.pending")["items"]) == 2
    assert ann("review.accept", id=reply["review_id"])["standing"] == "active"
    assert agent.texts("Mei") == []


def test_what_is_derived_inherits_the_highest_of_its_sources(owner, agent):
    public = owner.remember("Standup is at nine")
    private = owner.remember("I am leaving in May", sensitivity="private")
    sensitive = owner.remember("Because of the audit", sensitivity="sensitive")

    derived = owner("remember", text="Plan a handover", evidence=[public, sensitive, private])
    emitted = owner(
        "soul.emit_candidate_signal", **signal("Hire by April", source_memory_refs=[private])
    )

    assert derived["sensitivity"] == "sensitive"
    assert owner("show", object_id=emitted["signal_id"])["sensitivity"] == "private"
    ends = {"source_memory_id": public, "target_memory_id": private, "edge_type": "recalls"}
    owner("review.accept", id=owner("soul.propose_edge", **ends)["proposal_id"])
    neighbours = [one("soul.explore_graph", memory_id=public)["count"] for one in (owner, agent)]
    assert neighbours == [1, 0]


def test_a_shared_memory_cannot_be_given_words_that_are_more_sensitive(owner):
    id = owner.remember("Mei is away")
    update = {"target_object_id": id, "proposed_changes": {"content": HEALTH}, "reason": "News"}
    refusals = [
        refusal(owner, "supersede", object_id=id, text=HEALTH),
        refusal(owner, "soul.propose_memory_update", **update),
    ]
    assert [one.code for one in refusals] == ["TOO_SENSITIVE"] * 2
    assert "diabetes" not in str([one.as_json() for one in refusals])


def test_nobodys_own_terms_reword_what_the_team_has_accepted(owner):
    ann = owner.invite("reviewer", unique("ann"))
    shared, own = ann("lock", text=CONTACT)["object_id"], ann.remember(CONTACT, scope="personal")
    ann("privacy.set", email="mask", mine=True)
    assert (ann("privacy.scan")["changed"], owner("privacy.scan")["changed"]) == (1, 0)
    assert (text(owner, shared), "[masked:email]" in text(ann, own)) == (CONTACT, True)
