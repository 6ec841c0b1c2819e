import pytest
from hypothesis import given
from hypothesis import strategies as st

from alaya_recall.rules import passages, ranking, receipts
from alaya_recall.rules.ranking import Candidate
from tests.support import refusal

A, B = "a" * 32, "b" * 32


def order(*candidates):
    return [one.candidate.id for one in ranking.rank(candidates)]


def test_similarity_reorders_close_matches_and_cannot_beat_a_much_better_one():
    best = Candidate("best", "evidence", bm25=10)
    assert order(best, Candidate("near", "evidence", bm25=9, similarity=0.5)) == ["near", "best"]
    assert order(best, Candidate("far", "evidence", bm25=1, similarity=1)) == ["best", "far"]


def test_with_no_word_in_common_only_a_close_meaning_is_a_result():
    weak, close = (Candidate(str(s), "locked", similarity=s) for s in (0.1, 0.4))
    assert order(weak, close) == ["0.4"]


def test_of_equal_matches_the_better_governed_comes_first():
    standings = ["locked", "active", "draft", "evidence"]
    assert order(*(Candidate(name, name, bm25=1) for name in reversed(standings))) == standings


def test_a_memory_takes_the_slot_of_its_evidence():
    turn, other = Candidate("turn", "evidence", bm25=9), Candidate("other", "evidence", bm25=5)
    assert order(turn, other, Candidate("m", "draft", bm25=1, evidence=["turn"])) == ["m", "other"]


def test_the_best_possible_score_is_one():
    best = Candidate("m", "locked", bm25=3, similarity=1, names_speaker=True, uses=10**6)
    assert ranking.rank([best])[0].score == pytest.approx(1)


def test_a_result_that_does_not_fit_shuts_out_no_other():
    assert ranking.within_budget([40, 70, 50, 20], 100) == [0, 2]


@given(st.lists(st.sampled_from(["word ", "x" * 300, ". ", "\n", "。"]), max_size=300).map("".join))
def test_passages_are_short_and_lose_nothing(text):
    cut = passages.split(text)
    assert "".join(cut) == text
    assert max(map(len, cut)) <= passages.LENGTH


def test_a_chinese_character_costs_a_token():
    assert (passages.tokens("eight ch"), passages.tokens("迁移脚本")) == (2, 4)


def test_a_receipt_takes_short_ids_and_skipping_skips_all():
    assert receipts.read([A, B], "used", ["aaaa"], [("bbbb", "skipped")]) == receipts.Receipt(
        (A,), (B,)
    )
    assert receipts.read([A, B], "skipped", [], []) == receipts.Receipt((), (A, B))


@pytest.mark.parametrize(
    ("usage", "used", "statuses"),
    [
        ("used", [B], []),
        ("skipped", [A], []),
        ("not_applicable", [], [(A, "used")]),
        ("used", [A], [(A, "skipped")]),
        ("used", [], [(A, "skipped")]),
    ],
)
def test_a_receipt_that_contradicts_itself_or_its_delivery_is_refused(usage, used, statuses):
    assert refusal(receipts.read, [A], usage, used, statuses).code == "VALIDATION"
