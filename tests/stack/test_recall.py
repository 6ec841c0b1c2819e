import pytest

from tests.support import Caller, refusal, turn


def test_meaning_finds_what_shares_no_word_and_unrelated_text_finds_nothing(owner):
    owner.remember("Never deploy on Fridays")
    owner.remember("The office plant needs water")
    owner.settle()
    recalled = owner.recall("can we release to production before the weekend?")
    assert [one["content_preview"] for one in recalled["results"]] == ["Never deploy on Fridays"]
    assert recalled["results"][0]["source_channels"] == ["meaning"]
    assert (recalled["strategy_mix"]["semantic_supplement"], recalled["warnings"]) == (True, [])
    assert "close to it in meaning" in owner.recall("Byzantine emperors")["empty_reason"]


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
        return found[used]["score_factors"]["weighted_use"]

    assert use_factor() == use_factor() == 0
    receipt = {"delivery_id": agent.recall("heron")["delivery_id"], "usage_state": "used"}
    for _ in range(2):
        agent("soul.report_context_usage", used_object_ids=[used], **receipt)
    assert use_factor() == 0.02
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
    recalled = owner.recall("anything", active_constraints_cap=1)
    assert [one["object_id"] for one in recalled["active_constraints"]] == [lock]
    assert (recalled["active_constraints_count"], recalled["warnings"][0][:11]) == (
        2,
        "Only 1 of 2",
    )
