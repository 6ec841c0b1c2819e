from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from alaya.access import Actor
from alaya.errors import Refused
from alaya.events.governance import ItemOpened, PolicyTerms
from alaya.places import Place
from alaya.trust import Record
from alaya_governance.rules import priority, second_thoughts, waiting, wording
from alaya_governance.rules.state import Act, Item

NOW = datetime(2026, 1, 1, tzinfo=UTC)
DAY = timedelta(days=1)
DRAFT = priority.Facts("draft", NOW, trust=0.5)


@pytest.mark.parametrize(
    ("change", "rises"),
    [
        ({"sources": 2}, True),
        ({"trust": 0.9}, True),
        ({"challenges": True}, True),
        ({"is_about_a_lock": True}, True),
        ({"created_at": NOW - 9 * DAY}, True),
        ({"assignee": "me"}, True),
        ({"deadline": NOW + DAY / 2}, True),
        ({"confidence": 0.3}, False),
        ({"assignee": "other"}, False),
        ({"is_yours": True, "deadline": NOW - DAY}, False),
    ],
)
def test_what_moves_an_item(change, rises):
    before, after = (priority.weigh(one, "me", NOW)[0] for one in (DRAFT, replace(DRAFT, **change)))
    assert (after > before, after < before) == (rises, not rises)


def test_an_overdue_draft_comes_before_an_erasure_and_says_why():
    points, why = priority.weigh(replace(DRAFT, deadline=NOW), "me", NOW)
    assert points > priority.weigh(replace(DRAFT, kind="erasure"), "me", NOW)[0]
    assert why == ["overdue"]


@pytest.mark.parametrize(
    ("record", "trust"),
    [
        (Record(), 0.5),
        (Record(accepted=8), 0.9),
        (Record(accepted=7, rejected=1), 0.8),
        (Record(accepted=5, retracted=1), 0.6),
        (Record(accepted=8, fixed=0), 0),
    ],
)
def test_trust_is_earned_unless_it_is_set(record, trust):
    assert record.trust == trust


@pytest.mark.parametrize(
    ("wait", "days", "end"),
    [
        (waiting.Wait(NOW, origin="agent_inferred"), 30, NOW + 30 * DAY),
        (waiting.Wait(NOW, origin="agent_inferred"), 0, None),
        (waiting.Wait(NOW, origin="transcript", is_supported=True), 30, None),
        (waiting.Wait(NOW, origin="stated"), 30, None),
        (waiting.Wait(NOW, expires=NOW + DAY), 0, NOW + DAY),
    ],
)
def test_when_an_item_lapses(wait, days, end):
    assert waiting.expires_at(wait, PolicyTerms(draft_days=days)) == end


def test_a_long_turn_is_quoted_where_the_statement_is():
    turn = f"{'Before. ' * 200}We deploy from the release branch. {'After. ' * 200}"
    passage = wording.passage(turn, "Deploy from the release branch")
    assert "We deploy from the release branch." in passage and len(passage) <= 301


@pytest.mark.parametrize(
    ("one", "other", "narrows"),
    [
        (Place(path="web/admin"), Place(path="web"), True),
        (Place(path="website"), Place(path="web"), False),
        (Place("personal"), Place(path="web"), True),
        (Place(), Place("global_domain", domain="python"), True),
        (Place("global_domain"), Place("global_core"), True),
        (Place(), Place(), False),
    ],
)
def test_which_place_is_narrower(one, other, narrows):
    assert (one.narrows(other), other.narrows(one)) == (narrows, False)


@pytest.mark.parametrize(
    ("turn", "statement", "passage"),
    [
        (
            "Hi. Use pnpm 9.1, never npm! Thanks.",
            "Use pnpm 9.1 and never npm",
            "Use pnpm 9.1, never npm!",
        ),
        ("- tabs in Go\n- spaces in YAML\n", "Use spaces in YAML", "- spaces in YAML"),
        ("你好。以后都用 pnpm 安装依赖。谢谢。", "用 pnpm 安装依赖", "以后都用 pnpm 安装依赖。"),
        ("No, the other one.", "The retry limit of the payment client is 5", ""),
    ],
)
def test_the_sentence_that_a_statement_came_from_is_found(turn, statement, passage):
    parts = wording.around(turn, statement)
    assert (parts[1], "".join(parts)) == (passage, turn)


def test_a_decision_can_be_undone_for_ten_minutes():
    ann = Actor("ann", "ann", "reviewer")
    item = Item(ItemOpened(item_id="i", kind="draft", object_id="i"), "bob", "accepted", "ann")
    second_thoughts.check(Act(ann, NOW + timedelta(minutes=10), "c"), item, NOW)
    with pytest.raises(Refused, match="over ten minutes ago"):
        second_thoughts.check(Act(ann, NOW + timedelta(minutes=11), "c"), item, NOW)
