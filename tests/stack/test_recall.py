import pytest

from tests.support import Caller, refusal, signal, turn


def test_meaning_finds_what_shares_no_word_and_a_poor_answer_says_so(owner):
    owner.remember("Never deploy on Fridays")
    owner.remember("The office plant needs water")
    owner.settle()
    recalled = owner.recall("can we release to production before the weekend?")
    assert [one["content_preview"] for one in recalled["results"]] == ["Never deploy on Fridays"]
    assert recalled["results"][0]["source_channels"] == ["meaning"]
    assert (recalled["strategy_mix"]["semantic_supplement"], recalled["warnings"]) == (True, [])
    poor = owner.recall("Byzantine emperors")
    assert poor["warnings"] == ["Nothing matches well. These are only the closest in meaning."]
    assert len(poor["results"]) == 2


def test_the_weighted_factors_add_up_to_the_score(owner):
    owner("import", turns=[turn(1, "I moved to Lisbon"), turn(2, "I like Lisbon", speaker="Bo")])
    owner.settle()
    results = owner.recall("What did Bo say about Lisbon?")["results"]
    assert [one["source"]["ref"] for one in results] == ["2", "1"]
    for one in results:
        weighted = [v for name, v in one["score_factors"].items() if name.startswith("weighted_")]
        assert sum(weighted) == pytest.approx(one["relevance_score"], abs=1e-5)


def test_results_stay_within_the_token_budget(owner):
    owner("import", turns=[turn(number, f"heron {number} " + "x" * 91) for number in range(10)])
    results = owner.recall("heron", max_tokens=60)["results"]
    assert [one["budget_state"]["remaining_tokens"] for one in results] == [35, 10]
    assert "budget" in owner.recall("heron", max_tokens=5)["empty_reason"]


def test_filters_apply_before_candidates_are_cut(owner):
    crowd = [turn(n, "heron heron heron", time="2024-01-01T00:00:00Z") for n in range(300)]
    late = turn("late", "A long remark that has one heron in it", time="2025-06-01T12:00+02:00")
    owner("import", turns=[*crowd, late])
    owner.remember("A heron, among many other words here, is a hazard", dimension="hazard")
    window = {"since": "2025-06-01T10:00:00Z", "until": "2025-06-01T10:00:00Z"}
    assert owner.texts("heron", **window) == [late["text"]]
    assert len(owner.texts("heron", dimension="hazard")) == 1
    assert "filters" in owner.recall("heron", dimension="glossary")["empty_reason"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("改完schema要重跑迁移脚本", "迁移"),
        ("改完schema要重跑迁移脚本", "schema"),
        ("Meet at the café", "CAFE"),
        ("We are deploying", "deployed"),
        ("To be or not to be", "to be"),
        ("Robert'); DROP TABLE words", 'robert" OR (text:* -'),
    ],
)
def test_words_match_however_they_are_written(owner, text, query):
    owner.remember(text)
    assert "words" in owner.recall(query)["results"][0]["source_channels"]


def test_a_receipt_counts_once_and_recall_alone_changes_no_weight(owner, agent):
    used, _ = owner.remember("Heron one"), owner.remember("Heron two")
    owner.settle()

    def use_factor():
        found = {one["object_id"]: one for one in agent.recall("heron")["results"]}
        return found[used]["score_factors"].get("weighted_use", 0)

    assert use_factor() == use_factor() == 0
    receipt = {"delivery_id": agent.recall("heron")["delivery_id"], "usage_state": "used"}
    for _ in range(2):
        agent("soul.report_context_usage", used_object_ids=[used], **receipt)
    assert use_factor() == 0.5 / 32
    assert refusal(owner, "soul.report_context_usage", **receipt).code == "NEEDS_CONTEXT"


def test_an_override_is_seen_by_its_own_session_only(owner, agent):
    id = owner.remember("Test against staging")
    agent("soul.apply_override", target_object=id, correction="Test locally", priority=5)
    agent("soul.apply_override", target_object=id, correction="Do not test", priority=1)
    (result,) = agent.recall("staging")["results"]
    assert result["content_preview"] == "Test locally"
    assert result["override"]["original"] == "Test against staging"
    other_session = Caller(agent.url, agent.token, agent.workspace, session="other")
    assert other_session.texts("staging") == owner.texts("staging") == ["Test against staging"]


def test_a_recall_appends_one_delivery_and_browsing_appends_nothing(owner, stores):
    id = owner.remember("Heron")
    head = owner.settle()["head"]
    owner("show", object_id=id)
    owner("review.pending")
    owner.recall("a person's question about the heron, which is not kept")
    (entry,) = stores.entries(head)
    assert ([event.objects for event in entry.events], entry.texts) == ([(id,)], ())


def test_locks_come_first_among_constraints_and_a_cut_is_reported(owner):
    lock = owner("lock", text="Never push to main")["object_id"]
    owner.remember("Migrations lock the table", dimension="hazard")
    recalled = owner.recall("push", active_constraints_cap=1)
    assert [one["object_id"] for one in recalled["active_constraints"]] == [lock]
    assert (recalled["active_constraints_count"], recalled["warnings"][0][:11]) == (
        2,
        "Only 1 of 2",
    )


@pytest.mark.parametrize(
    "query",
    ["", "   ", "?!…", "the of and", "* OR (a:b) AND NOT ~", "'; DROP TABLE words; --", "%s"],
)
def test_any_query_is_ordinary_input(owner, query):
    id = owner.remember("The heron is grey")
    recalled = owner.recall(query, explain=True, why_not=id)
    assert recalled["results"] or recalled["empty_reason"]
    assert owner("context", prompt=query)["block"] == ""
    assert owner.texts("heron") == ["The heron is grey"]


def test_an_identifier_is_found_in_the_middle_of_a_long_prompt(owner):
    id = owner.remember("reserve_seat() must hold a row lock")
    owner.remember("The office plant needs water")
    filler = " ".join(f"line{number} passed" for number in range(500))
    prompt = f"{filler} in reserveSeat {filler}"
    assert owner.recall(prompt)["results"][0]["object_id"] == id
    assert owner("context", prompt=prompt)["object_ids"] == [id]


def test_a_long_turn_yields_the_passage_that_matches_by_words_or_by_meaning(owner):
    filler = "Quarterly ledgers were reconciled without incident. " * 200
    owner(
        "import", turns=[turn(1, f"{filler}\n\n{'My puppy chews on slippers. ' * 20}\n\n{filler}")]
    )
    owner.settle()
    for query in ("slippers", "young dog biting shoes"):
        (preview,) = owner.texts(query)
        assert "puppy" in preview and len(preview) <= 802


def test_every_filter_holds_in_the_lane_of_vectors_with_the_index_too(owner, agent, stores):
    """The crowd is nearer in meaning than the one memory that each filter leaves."""
    crowd = [turn(n, f"A young dog bit shoe {n}", time="2020-01-01") for n in range(700)]
    others = owner.invite("reviewer", person="bo")
    others("import", turns=[turn(n, f"Young dogs are biting shoes {n}") for n in range(40)])
    owner("import", turns=crowd)
    said = "The puppy chews slippers"
    sent = signal(said, domain_tags=["pets"], scope_hint="global_core")
    agent("soul.emit_candidate_signal", **sent)
    owner.settle()
    filters = [
        {"dimension": "constraint"},
        {"scope_class": "global_core"},
        {"domain_tags": ["pets"]},
        {"since": "2021-01-01"},
    ]
    for only in filters:
        (result,) = owner.recall("young dog biting shoes", **only)["results"]
        assert (result["content_preview"], result["source_channels"]) == (said, ["meaning"])
    assert owner.texts("canine footwear", max_results=1)[0].startswith("A young dog bit")
    assert owner.texts("chewed slippers", max_results=1) == [said]
    indexes = "SELECT indexdef FROM pg_indexes WHERE indexname LIKE 'vectors_near%'"
    assert ["hnsw" in definition for (definition,) in stores.sql(indexes)] == [True]


def test_a_forgotten_question_no_longer_leads_to_its_answer(owner):
    owner("import", turns=[turn(1, "Which zeugma do you like?"), turn(2, "Green.", speaker="Bo")])
    found = owner.recall("zeugma", without=["meaning"])["results"]
    by_ref = {one["source"]["ref"]: one for one in found}
    assert by_ref["2"]["selection_reason"] == "Answers a question that matches."
    owner("forget", object_id=by_ref["1"]["object_id"])
    assert owner.texts("zeugma", without=["meaning"]) == []


def link(owner, source, target, type):
    ends = {"source_memory_id": source, "target_memory_id": target}
    owner("review.accept", id=owner("soul.propose_edge", edge_type=type, **ends)["proposal_id"])


def test_an_accepted_link_brings_in_what_shares_nothing_with_the_query(owner):
    choice, cause = (
        owner.remember("We chose SQS"),
        owner.remember("Nobody here can operate brokers"),
    )
    assert len(owner.texts("SQS", without=["meaning"])) == 1
    link(owner, cause, choice, "supports")
    recalled = owner.recall("why SQS?", without=["meaning"], explain=True)
    assert [one["source_channels"] for one in recalled["results"]] == [["words"], ["graph"]]
    assert recalled["explanation"]["graph_weight"] == 0.7
    assert recalled["strategy_mix"]["graph_support"]


def test_a_goal_is_open_until_it_is_superseded_by_its_outcome(owner):
    goal = owner.remember("Move billing onto the new ledger", dimension="goal")
    owner.remember("The office plant needs water")
    (result,) = owner.recall("what is still pending?", without=["meaning"])["results"]
    assert (result["object_id"], result["pending_incomplete"]) == (goal, True)
    owner("supersede", object_id=goal, text="Billing is on the ledger", dimension="episode")
    assert owner.texts("what is still pending?", without=["meaning"]) == []


def test_why_not_names_the_stage_at_which_an_id_fell_out(owner):
    best = owner.remember("Grey herons nest in tall trees")
    again = owner.remember("In tall trees, grey herons nest", distinct=True)
    worse = owner.remember("A heron visited the car park on some long forgotten afternoon")
    unrelated, wrong = owner.remember("Invoices are immutable"), owner.remember("Herons are blue")
    owner("retract", object_id=wrong)
    owner.settle()

    def stage(id, **options):
        return owner.recall("grey herons nest", why_not=id[:8], **options)["left_out"]["stage"]

    assert {stage(best), stage(again)} == {"included", "slot"}
    assert stage(worse, max_results=1) == "score"
    assert stage(worse, max_tokens=10) == "budget"
    assert stage(worse, dimension="hazard") == stage(worse, since="2999-01-01") == "filter"
    assert (stage(unrelated), stage(wrong)) == ("candidates", "filter")
    hidden = owner.invite("reviewer", person="bo").remember("Herons", scope="personal")
    assert refusal(stage, hidden).status == 404


def test_the_command_line_explains(alaya, owner):
    owner.remember("Herons nest in trees")
    other = owner.remember("Invoices are immutable")
    flags = ("--explain", "--why-not", other[:8], "--workspace", owner.workspace)
    lines = alaya.shell("recall", "herons", *flags).stdout.split("\n\n")[1].splitlines()
    *parts, score = (float(line.split()[1]) for line in lines if line.startswith("    "))
    assert len(parts) > 3 and sum(parts) == pytest.approx(score, abs=0.004)


def test_the_best_result_is_cut_to_its_sentence_rather_than_lost(owner):
    owner.remember(f"{'Many things were said. ' * 20}The runbook is in the blue binder. Go on.")
    assert owner.texts("runbook", max_tokens=20) == ["…The runbook is in the blue binder.…"]


def test_a_gist_of_another_version_is_read_again_and_none_outlives_its_words(owner, stores):
    id = owner.remember("The xylocarp is ripe")
    owner.settle()
    stale = "SET version = 0, passages = 'xylocarp', terms = 'a', marks = 'b'"
    stores.sql(f"UPDATE alaya_recall.gists {stale} WHERE terms LIKE 'xylocarp%'")
    assert owner.texts("xylocarp", without=["meaning"]) == ["The xylocarp is ripe"]
    owner("forget", object_id=id)
    owner.settle()
    assert stores.sql("SELECT 1 FROM alaya_recall.gists WHERE passages LIKE '%xylocarp%'") == []
