"""What hooks and imports bring in, what is drawn from it, and taking it back."""

from datetime import UTC, datetime, timedelta

from tests.support import refusal, signal, turn, unique

RULE = "From now on, never edit the generated client by hand."


def capture(agent, *texts, session="s1", **fields):
    turns = [turn(unique("t"), text, session=session, **fields) for text in texts]
    return agent("hook.capture", turns=turns)


def drafts(owner):
    owner.settle()
    return owner("review.pending")["items"]


def ago(**span):
    return (datetime.now(UTC) - timedelta(**span)).isoformat()


def test_a_stated_rule_becomes_a_draft_that_cites_its_turn(owner, agent):
    assert agent("hook.capture", turns=[turn("t7", RULE)])["drafts"] == 1
    (item,) = drafts(owner)
    draft = owner("show", object_id=item["object_id"])
    assert (draft["standing"], draft["dimension"]) == ("draft", "constraint")
    assert (draft["origin"], draft["source"]["ref"]) == ("transcript", "t7")
    assert owner("show", object_id=draft["evidence"][0])["text"] == RULE
    assert agent("context", prompt="edit the generated client by hand")["block"] == ""
    assert [one["standing"] for one in owner.recall("generated client")["results"]] == ["draft"]


def test_an_imported_turn_stands_for_its_draft_until_that_is_accepted(owner):
    owner("import", turns=[turn("t7", RULE)])
    (item,) = drafts(owner)
    assert owner.settle()["counts"]["draft"] == 1
    (before,) = owner.recall("generated client")["results"]
    owner("review.accept", id=item["id"])
    (after,) = owner.recall("generated client")["results"]
    assert (before["standing"], after["standing"]) == ("evidence", "active")
    assert before["source"] == after["source"]


def test_a_long_import_is_read_afterwards_and_undone_with_its_drafts(owner):
    reply = owner("import", turns=[turn("t7", RULE), *(turn(n, "Thanks.") for n in range(200))])
    assert (reply["drafts"], reply["unread"]) == (0, 201)
    (item,) = drafts(owner)
    assert owner("show", object_id=item["object_id"])["source"]["ref"] == "t7"
    assert owner("undo", import_id=reply["import_id"])["drafts"] == 1


def test_a_preview_stores_nothing(owner):
    (found,) = owner("extract.preview", role="user", text=RULE)["candidates"]
    assert "generated client" in found["text"]
    assert owner("extract.preview", role="user", text="run the tests")["candidates"] == []
    assert set(owner.settle()["counts"].values()) == {0}


def test_an_injected_block_that_comes_back_twenty_times_changes_nothing(owner, agent):
    rule = owner("lock", text="Never force-push to the release branch")["object_id"]
    block = agent("context", prompt="push the release")["block"]
    before = owner("show", object_id=rule)
    for number in range(10):
        capture(agent, block, session=f"s{number}")
        owner("import", turns=[turn(number, block, role="assistant")])
    capture(agent, f"{block}\nwhat does the cache hold?")
    assert owner.settle()["counts"] == {"evidence": 1, "draft": 0, "active": 0, "locked": 1}
    assert owner.texts("what does the cache hold")[0] == "what does the cache hold?"
    assert owner("show", object_id=rule) == before


def test_what_is_known_is_skipped_and_a_new_value_is_an_update(owner, agent):
    owner.remember("Never edit the generated client by hand")
    old = owner.remember("The retry limit is 3.")
    capture(agent, RULE)
    assert drafts(owner) == []
    capture(agent, "The retry limit is 3.", role="assistant")
    capture(agent, "no, it is 5")
    (item,) = drafts(owner)
    assert "retry limit is 5" in item["text"]
    assert owner("show", object_id=item["object_id"])["supersedes"] == old
    # Until somebody decides, the old value is never given as plain truth.
    assert "a correction waits" in agent("context", prompt="what is the retry limit?")["block"]
    assert "limit is 3" not in agent("hook.briefing", session="next")["block"]
    owner("review.accept", id=item["id"])
    assert owner.standing(old) == "retired"


def test_one_moment_heard_twice_is_stored_once_and_a_real_repeat_is_kept(owner, agent):
    asked = "run the slow tests"
    assert capture(agent, asked, time=ago(minutes=30))["imported"] == 1
    assert capture(agent, asked, asked)["imported"] == 1
    transcript = [
        turn(1, asked, time=ago(minutes=30)),
        turn(2, "and the linter", time=ago(seconds=9)),
    ]
    assert owner("import", turns=transcript)["imported"] == 1
    assert capture(agent, "and the linter", time=ago(seconds=10))["imported"] == 0


def test_an_agent_takes_a_captured_turn_as_a_task(owner, agent):
    capture(agent, "the importer chokes whenever a vendor sends semicolons")
    (task,) = agent("garden.list_pending_tasks")["tasks"]
    (message,) = task["payload"]["turn_digest"]["last_messages"]
    assert "semicolons" in message["content_excerpt"]
    assert owner.invite("agent", person="mei")("garden.list_pending_tasks")["tasks"] == []
    agent("garden.claim_task", task_id=task["task_id"])
    result = {"candidate_signals": [signal("Vendor files with semicolons break the importer")]}
    agent(
        "garden.complete_task", task_id=task["task_id"], status="completed", result_envelope=result
    )
    item = next(one for one in drafts(owner) if one["text"].startswith("Vendor"))
    (cited,) = owner("show", object_id=item["object_id"])["evidence"]
    assert "chokes" in owner("show", object_id=cited)["text"]


def test_another_tools_memory_is_a_draft_and_its_next_version_would_replace_it(owner):
    note = {"id": "m1", "source": "mem0", "text": "Deploys go out on Tuesdays"}
    assert owner("import", memories=[note], dry_run=True)["memories"] == 1
    assert drafts(owner) == []
    reply = owner("import", memories=[note, note, {"id": "m2"}])
    assert (reply["imported"], reply["skipped"], reply["problems"][0]["index"]) == (1, 2, 2)
    (first,) = drafts(owner)
    owner("review.accept", id=first["id"])
    owner("import", memories=[{**note, "text": "Ship on any day but Friday"}])
    (second,) = drafts(owner)
    shown = owner("show", object_id=second["object_id"])
    assert (shown["supersedes"], shown["source"]["ref"]) == (first["object_id"], "m1")


def test_undo_takes_back_one_import_and_it_can_be_made_again(owner, agent):
    kept = owner("import", turns=[turn(1, "The lighthouse keeper is away", session="other")])
    notes = [{"id": name, "source": "x", "text": f"The {name} is blue"} for name in ("van", "yak")]
    body = {"turns": [turn(1, RULE), turn(2, "Quokkas smile")], "memories": notes}
    import_id = owner("import", **body)["import_id"]
    by_text = {one["text"]: one["object_id"] for one in drafts(owner)}
    owner("review.accept", id=by_text["The van is blue"])
    owner("lock", object_id=by_text["The yak is blue"])
    assert refusal(agent, "undo", import_id=import_id).status == 403
    assert refusal(owner.invite("admin", person="mei"), "undo", import_id=import_id).status == 404

    done = owner("undo", import_id=import_id[:8])

    assert (done["evidence"], done["drafts"], done["retracted"]) == (2, 1, 1)
    assert done["kept"] == [by_text["The yak is blue"]]
    assert owner.settle()["counts"] == {"evidence": 1, "draft": 0, "active": 0, "locked": 1}
    assert drafts(owner) == []
    assert owner("undo", import_id=import_id)["evidence"] == 0
    assert owner("import", **body)["by_role"]["user"] == 2
    assert owner("import", **body)["imported"] == 0
    assert owner.texts("quokkas")[0] == "Quokkas smile"
    assert kept["import_id"] != import_id


def test_undo_leaves_what_was_also_said_elsewhere(owner, agent):
    import_id = owner("import", turns=[turn(1, RULE, session="old")])["import_id"]
    capture(agent, f"{RULE} Where is the walrus?")
    (item,) = drafts(owner)
    assert owner("undo", import_id=import_id)["kept"] == [item["object_id"]]
    assert "walrus" in owner.texts("where is the walrus")[0]


def complete(agent, text):
    (task,) = agent("garden.list_pending_tasks")["tasks"]
    agent("garden.claim_task", task_id=task["task_id"])
    result = {"candidate_signals": [signal(text)]}
    done = agent(
        "garden.complete_task", task_id=task["task_id"], status="completed", result_envelope=result
    )
    return done["signal_ids"][0]


def test_forgetting_a_tasks_draft_erases_the_observations_of_its_turn(owner, agent):
    capture(agent, "can you look at the walrus account for me")
    capture(agent, "and then ls")
    agent("continuity.catch_up")
    owner("forget", object_id=complete(agent, "There is a walrus account"))
    summary = agent("continuity.summary")["summary"]
    assert ("walrus" in summary, "and then ls" in summary) == (False, True)


def test_an_agents_own_words_do_not_cast_doubt_on_a_lock(owner, agent):
    owner("lock", text="The retry limit is 3.")
    capture(agent, "I will go and look at the retries now.", role="assistant")
    complete(agent, "The retry limit is 9.")
    assert "correction" not in agent("context", prompt="what is the retry limit?")["block"]
