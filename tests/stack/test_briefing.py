from tests.support import turn


def test_a_session_starts_with_every_lock_and_what_is_best_supported(owner, agent):
    assert agent("hook.briefing", session="none")["block"] == ""
    locks = [owner("lock", text=text)["object_id"] for text in ("Sign every tag", "No GPL code")]
    used = owner.remember("The search index lives in Meilisearch")
    agent("feedback", object_id=used, verdict="used")
    owner.remember("The office has a blue door")
    hazard = owner.remember("Truncating audit rows breaks billing", dimension="hazard")
    agent.remember("A draft is never given unasked")
    owner.remember("My therapist is on Mondays", sensitivity="private")

    given = agent("hook.briefing", session="a", max_memories=2)

    assert given["object_ids"] == [*locks[::-1], used, hazard]
    assert "3 memories added; 2 rules locked" in given["block"]


def test_only_compaction_makes_a_session_hear_a_memory_again(owner, agent):
    rule = owner("lock", text="Sign every tag")["object_id"]
    fact = owner.remember("The search index lives in Meilisearch")
    asked = {"prompt": "where does the search index live?", "session": "a"}
    assert agent("hook.briefing", session="a")["object_ids"] == [rule, fact]
    assert agent("context", **asked)["object_ids"] == []
    assert agent("hook.briefing", session="a")["object_ids"] == [rule]
    assert agent("hook.briefing", session="a", afresh=True, max_memories=0)["object_ids"] == [rule]
    assert agent("context", **asked)["object_ids"] == [fact]


def test_what_was_superseded_is_named_as_changed_and_never_shown(owner, agent):
    old = owner.remember("We deploy to Heroku")
    owner.remember("The retry limit is 3")
    agent("hook.briefing", session="a")
    owner("supersede", object_id=old, text="We deploy to Fly")
    owner.remember("The retry limit is 5")
    block = agent("hook.briefing", session="b")["block"]
    assert f"2 memories added; 1 withdrawn or replaced ({old[:8]})" in block
    # The two limits are in dispute, so neither is well supported.
    assert [word for word in ("Fly", "is 5", "Heroku", "is 3") if word in block] == ["Fly"]
    assert "last session: none" in agent("hook.briefing", session="c")["block"]


def test_an_issue_is_a_duplicate_of_a_memory_or_an_issue_and_not_of_the_request(owner, agent):
    title = "Login test is flaky on Safari"
    agent("hook.capture", turns=[turn(1, "file an issue: the login test is flaky on Safari")])
    owner.remember("Invoices are numbered by year")
    assert agent("hook.duplicates", title=title)["block"] == ""
    known = owner.remember("Issue 41 tracks the flaky Safari login test")
    assert agent("hook.duplicates", title=title)["object_ids"] == [known]
    agent("hook.capture", turns=[turn(2, f"Filed issue: {title}", role="tool", speaker="gh")])
    assert len(agent("hook.duplicates", title=title)["object_ids"]) == 2
