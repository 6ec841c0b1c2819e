"""What goes with what is forgotten, who may ask, and the receipt."""

import pytest

from alaya.runtime.jetstream import bus
from tests.support import Caller, refusal, signal, turn, unique, until
from tests.terminals import at_terminal

RULE, OTHER = "Always use pnpm in this repo.", "Never deploy on Fridays."


def capture(agent, text, session="s1"):
    agent("hook.capture", turns=[turn(unique("t"), text, session=session, role="user")])


def drafts(owner):
    return {item["text"]: item["object_id"] for item in owner("review.pending")["items"]}


def text(caller, id):
    return caller("show", object_id=id)["text"]


def going(caller, **chosen):
    return sorted((one["tie"], one["text"]) for one in caller("erasure.preview", **chosen)["going"])


@pytest.fixture
def team(owner):
    owner("policy.set", preset="team")
    return owner.invite("reviewer", unique("ann")), owner.invite("reviewer", unique("bob"))


def test_a_memory_takes_its_turn_and_leaves_what_else_that_turn_gave(owner, agent):
    capture(agent, f"{RULE} {OTHER}")
    drawn = drafts(owner)
    assert going(owner, object_id=drawn[RULE]) == [("copy", f"{RULE} {OTHER}"), ("named", RULE)]

    forgot = owner("forget", object_id=drawn[RULE])

    assert (forgot["forgotten"], forgot["kept"]) == (2, [drawn[OTHER]])
    assert (list(drafts(owner)), owner("status")["counts"]["evidence"]) == ([OTHER], 0)


def test_a_turn_takes_what_was_drawn_from_it_and_not_what_it_only_repeated(owner, agent):
    stated = owner.remember(OTHER)
    capture(agent, f"{RULE} {OTHER}")
    accepted = owner("review.accept", id=drafts(owner)[RULE])["object_id"]
    (said,) = owner("show", object_id=accepted)["evidence"]

    owner("forget", object_id=said)

    assert (text(owner, accepted), text(owner, stated)) == (None, OTHER)


def test_earlier_versions_and_duplicates_go_and_a_later_version_stays(owner):
    first = owner.remember("The safe opens with 1111")
    second = owner("supersede", object_id=first, text="The safe opens with 2222")["object_id"]
    folded = owner.remember("For the strongbox, type two four times", distinct=True)
    owner("merge", object_id=second, other_id=folded)
    own = owner.remember("The safe opens with 2222", scope="personal")
    third = owner("supersede", object_id=second, text="Ask the office about the safe")["object_id"]

    assert owner("forget", object_id=second)["kept"] == [third]
    assert [text(owner, id) for id in (first, second, folded, own)] == [None] * 4
    assert text(owner, third) == "Ask the office about the safe"


def test_a_draft_does_not_take_the_memory_that_it_would_replace(owner, agent):
    current = owner.remember("The retry limit is 3")
    owner(
        "forget", object_id=agent("supersede", object_id=current, text="It is 5 now")["object_id"]
    )
    assert text(owner, current) == "The retry limit is 3"


def test_a_copy_in_a_turn_goes_and_a_longer_memory_stays(owner):
    owner("import", turns=[turn(1, "Got it: the  GATE code is 4417, noted."), turn(2, "Thanks")])
    longer = owner.remember("The gate code is 4417 until the locksmith has been", distinct=True)
    id = owner.remember("The gate code is 4417.", distinct=True)

    assert owner("forget", object_id=id)["kept"] == [longer]
    assert owner("status")["counts"] == {"evidence": 1, "draft": 0, "active": 1, "locked": 0}


def test_a_query_that_found_nothing_goes_with_the_memory_that_it_was_after(owner, agent):
    agent.recall("what do we know about Zorblaxing and its owners?")
    agent.recall("what do we know about the staging cluster?")
    owner("forget", object_id=owner.remember("The staging cluster is named Zorblaxing"))
    (task,) = agent("garden.list_pending_tasks")["tasks"]
    assert "staging" in str(task)


def test_a_phrase_takes_a_reason_and_leaves_the_memory_that_it_was_about(owner):
    id = owner.remember("Tea is free")
    owner("retract", object_id=id, reason="Said by 王小明 in confidence")
    preview = owner("erasure.preview", phrase="王小明")
    assert (preview["total"], preview["texts"]) == (0, 1)

    assert owner("forget", phrase="王小明")["forgotten"] == 1

    shown = owner("show", object_id=id)
    assert (shown["text"], shown["reason"]) == ("Tea is free", None)
    assert owner("forget", phrase="王小明")["erasure_id"] is None


def test_a_session_goes_with_its_drafts_and_what_was_stated_in_it(owner, agent):
    capture(agent, RULE, "one")
    capture(agent, OTHER, "two")
    Caller(agent.url, agent.token, agent.workspace, "one").remember("Builds are nightly")

    owner("forget", session="one")

    assert list(drafts(owner)) == [OTHER]
    assert [one["session"] for one in owner("continuity.list")["sessions"]] == ["two"]
    assert refusal(owner, "forget", session="three").status == 404


def test_under_team_ones_own_turn_is_no_way_round_a_review(team):
    ann, bob = team
    capture(ann, RULE)
    id = bob("review.accept", id=drafts(ann)[RULE])["object_id"]
    assert [one["object_id"] for one in ann("erasure.preview", session="s1")["waiting"]] == [id]

    forgot = ann("forget", session="s1")

    assert (forgot["forgotten"], forgot["waiting"], text(bob, id)) == (1, 1, RULE)
    (item,) = bob("review.pending")["items"]
    bob("review.accept", id=item["id"])
    assert text(bob, id) is None


def test_a_personal_copy_reaches_nothing_of_another_persons(team):
    ann, bob = team
    capture(bob, f"Did somebody say: {RULE}?")
    shared = bob("review.accept", id=ann.remember(RULE))["object_id"]

    ann("forget", object_id=ann.remember(RULE, scope="personal"))
    ann("forget", phrase="pnpm")

    assert (text(bob, shared), bob("status")["counts"]["evidence"]) == (RULE, 1)


def test_an_accepted_erasure_takes_the_authors_turn_and_earlier_version(team):
    ann, bob = team
    capture(ann, "Hm, so the walrus key opens the shed?")
    old = bob("review.accept", id=ann.remember("The shed has no lock"))["object_id"]
    new = ann("supersede", object_id=old, text="The walrus key opens the shed")["object_id"]
    bob("review.accept", id=new)

    bob("review.accept", id=ann("forget", object_id=new)["review_id"])

    assert (text(ann, old), ann("status")["counts"]["evidence"]) == (None, 0)


def test_only_an_admin_reaches_what_is_other_peoples_alone(owner, agent, team):
    ann, bob = team
    for person in team:
        capture(person, "is the walrus still there?")
        person.remember("I like tea", scope="personal")
    name = bob("whoami")["person"]
    for chosen in ({"person": name}, {"everything": True}, {"phrase": "walrus", "everyone": True}):
        assert refusal(ann, "forget", **chosen).status == 403
    assert refusal(agent, "forget", phrase="walrus").status == 403

    assert owner("erasure.preview", phrase="walrus", everyone=True)["hidden"] == 0
    assert owner("forget", phrase="walrus", everyone=True)["forgotten"] == 2
    preview = owner("erasure.preview", person=name)
    assert (preview["going"], preview["hidden"]) == ([], 1)
    owner("forget", person=name)
    assert (ann.texts("tea"), bob.texts("tea")) == (["I like tea"], [])


def test_a_workspace_goes_whole_in_several_steps_under_one_receipt(alaya, owner, agent, stores):
    elsewhere, start = alaya.owner(), stores.head(bus.TEXT_STREAM)
    owner("import", turns=[turn(n, f"Quokka number {n}") for n in range(260)], extract=False)
    owner("retract", object_id=owner.remember("Quokkas smile"), reason="Quokkas do not")
    agent("soul.emit_candidate_signal", **signal("Quokkas hop"))
    elsewhere.remember("Wombats dig")

    assert owner("erasure.preview", everything=True)["kept"] == []
    erasure = owner("forget", everything=True)["erasure_id"]

    assert set(owner("status")["counts"].values()) == {0}
    receipt = until(lambda: (it := owner("erasure.receipt", id=erasure))["finished_at"] and it)
    assert (receipt["objects"], receipt["rules"]) == (262, ["admin"])
    left = b"".join(one.data for one in stores.stream(bus.TEXT_STREAM, start))
    assert (b"Quokka" in left, b"Wombats" in left) == (False, True)


def test_a_reason_is_kept_unless_it_repeats_the_words(owner):
    def reason_after(reason):
        id = owner.remember(f"The door code is {unique('A')} walrus")
        return owner("forget", object_id=id, reason=reason)["reason_kept"], owner(
            "show", object_id=id
        )["reason"]

    assert reason_after("It is the wrong place") == (True, "It is the wrong place")
    assert reason_after("Nobody may know of the WALRUS") == (False, None)


def test_a_reason_for_forgetting_a_session_is_held_to_the_same_rule(owner):
    capture(owner, "is the gate code 99417?")
    assert owner("forget", session="s1", reason="99417 was pasted")["reason_kept"] is False


def test_an_agents_draft_is_no_way_to_erase_a_lock_or_many_turns(owner, agent):
    lock = owner("lock", text=RULE)["object_id"]
    owner("import", turns=[turn(n, f"Is item {n} in this repo?") for n in range(4)], extract=False)
    for words in (RULE, "in this repo"):
        draft = agent.remember(words, scope="personal", distinct=True)
        assert owner("review.accept", id=agent("forget", object_id=draft)["review_id"])[
            "erasure_id"
        ]
    assert (text(owner, lock), owner("status")["counts"]["evidence"]) == (RULE, 4)


def test_a_person_goes_without_what_others_only_cite_of_theirs(owner):
    ann = owner.invite("reviewer", name := unique("ann"))
    citing = owner.remember("Lunch is early", evidence=[ann.remember("Standup is at noon")])
    owner("domain.join", domain=(domain := unique("standup")))
    owner("forget", person=name)
    owner("forget", phrase="standup")
    assert (text(owner, citing), domain in str(owner("domain.list"))) == ("Lunch is early", True)


def test_a_draft_that_a_teammate_has_repeated_is_not_withdrawn_with_their_turn(team):
    ann, bob = team
    id = ann.remember(RULE)
    capture(bob, f"{RULE} And where is the walrus?")
    assert ann("erasure.preview", object_id=id)["needs_review"]
    assert ann("forget", object_id=id)["review_id"]
    assert bob("status")["counts"]["evidence"] == 1


def test_a_limited_token_finds_no_phrase_above_its_sensitivity(owner):
    id = owner.remember("I am away in May", sensitivity="sensitive")
    owner("retract", object_id=id, reason="The walrus was cancelled")
    assert owner.invite("admin", sensitivity="private")("forget", phrase="walrus")["forgotten"] == 0


def test_a_phrase_goes_while_its_import_is_still_being_read(owner):
    said = [turn(n, f"We spoke of item {n}, I think.", role="user") for n in range(210)]
    owner("import", turns=[*said, turn("x", "Always use the marmot4471 registry.", role="user")])
    owner("forget", phrase="marmot4471")
    owner.settle()
    assert "marmot" not in str(owner("review.pending"))


def test_what_is_said_later_about_a_forgotten_memory_is_not_stored(owner, agent, stores):
    id = owner.remember("The heron nests behind the boiler")
    given = agent.recall("heron")["delivery_id"]
    owner("forget", object_id=id)
    start = stores.head(bus.TEXT_STREAM)
    agent("soul.report_context_usage", delivery_id=given, usage_state="skipped", reason="The heron")
    assert stores.head(bus.TEXT_STREAM) == start


def test_a_receipt_is_its_askers_and_the_admins(owner, team):
    ann, bob = team
    id = ann.remember("I like tea", scope="personal")
    erasure = ann("forget", object_id=id)["erasure_id"]

    (listed,) = owner("erasure.list")["erasures"]
    assert (listed["erasure_id"], listed["agent"]) == (erasure, ann.name)
    assert ann("erasure.receipt", id=id[:8])["object_ids"] == [id]
    assert bob("erasure.list")["erasures"] == []
    assert refusal(bob, "erasure.receipt", id=erasure).status == 404


def test_turns_expire_and_what_was_drawn_from_them_stays(owner, agent):
    other = owner.invite("reviewer", unique("ann"))
    said = {"turns": [turn(1, RULE, role="user", time="2020-01-01")]}
    owner("import", **said)
    other("import", turns=[turn(1, "Good morning")])
    id = owner("review.accept", id=drafts(owner)[RULE])["object_id"]
    owner("privacy.set", turn_days=30)

    owner("privacy.set", turn_days=1e-9, mine=True)

    until(lambda: not owner("status")["counts"]["evidence"])
    assert (owner.texts("pnpm"), owner.standing(id)) == ([RULE], "active")
    assert other("status")["counts"]["evidence"] == 1
    assert owner("import", **said)["imported"] == 0


def test_the_command_shows_what_will_go_and_asks(alaya, owner):
    id, place = owner.remember("The walrus key opens the shed"), ("--workspace", owner.workspace)
    assert alaya.fails("forget", "--phrase", "walrus", *place)["code"] == "UNCONFIRMED"
    assert "one of" in alaya.fails("forget", id, "--everything", *place)["message"]

    with at_terminal(alaya, owner, "forget", id[:8]) as terminal:
        assert "The walrus key opens the shed" in terminal.read("[y/N]")
        assert text(owner, id)
        assert "is forgotten." in terminal.end("y\n")
