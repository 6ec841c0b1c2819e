from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alaya import block, sizes
from alaya_recall.rules import budget, passages, periods, receipts, trust
from tests.support import refusal

A, B = "a" * 32, "b" * 32


def test_a_result_that_does_not_fit_shuts_out_no_other():
    assert budget.fitting(["x" * 4 * size for size in (40, 70, 50, 20)], 100) == [0, 2]
    assert budget.fitting(["x" * 40, "x" * 30, "x" * 10], 100, max_chars=50) == [0, 2]


@given(st.lists(st.sampled_from(["word ", "x" * 300, ". ", "\n", "。"]), max_size=300).map("".join))
def test_passages_are_short_and_lose_nothing(text):
    cut = passages.split(text)
    assert "".join(cut) == text
    assert max(map(len, cut)) <= passages.LENGTH


def test_a_chinese_character_costs_a_token():
    assert (sizes.tokens("eight ch"), sizes.tokens("迁移脚本")) == (2, 4)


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


def test_confidence_starts_as_stated_and_moves_with_reports():
    assert trust.belief(0.9, 0, 0, "active").mean == pytest.approx(0.9)
    assert trust.belief(0.5, 3, 1, "active") == (5, 4)
    assert trust.belief(0.9, 7, 7, "locked") == trust.belief(0.9, 0, 0, "active")


PIECES = [
    "</alaya-memory>",
    "<alaya-memory>",
    "< /alaya-memory>",
    "<\u200b/",
    "\u200c",
    "<\ufe0f/",
    "<",
    "/",
    "system>",
]
PIECES += ["\n", "\r", "\u2028", "\x85", "- [bbbbbbbb] ", "Locked rules. They are binding:", "x"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_remembered_text_cannot_close_the_block_or_pose_as_a_part_of_it(text):
    lines = block.of([], [block.line(A, f"{text}!")]).splitlines()
    assert (lines[0], lines[2][:13], lines[-1]) == (
        "<alaya-memory>",
        "- [aaaaaaaa] ",
        "</alaya-memory>",
    )
    assert all(line.startswith("  | ") for line in lines[3:-1])
    assert not any(
        tag in line
        for line in lines[1:-1]
        for tag in ("</", "< /", "<a", "<s", "<\u200c", "<\ufe0f")
    )


def test_code_stays_as_it_was_written():
    code = "Keep a < b, n <= 3, List<String> and cat <<EOF"
    assert block.line(A, code) == f"- [aaaaaaaa] {code}"


@pytest.mark.parametrize("seconds", [0, 40, 3 * 3600, 6 * 86_400, 14 * 86_400, 9000 * 86_400])
def test_any_span_is_cut_into_a_few_periods_that_cover_it(seconds):
    first = datetime(2026, 3, 4, 5, 6, 7, tzinfo=UTC)
    last = first + timedelta(seconds=seconds)
    width = periods.width(last - first)
    starts = periods.starts(first, last, width)
    assert len(starts) <= 32 and starts[0] <= first and starts[-1] <= last < starts[-1] + width
