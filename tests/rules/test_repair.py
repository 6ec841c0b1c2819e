"""What a quarantine holds, what a revert puts back, and when a memory holds."""

from datetime import UTC, datetime

import pytest

from alaya.events import governance as gov
from alaya.events.repair import MemoryRestored
from alaya.validity import ALWAYS, Validity
from alaya_governance.rules import reverting
from alaya_governance.rules.holding import Footing, resting_on
from alaya_governance.rules.reverting import Move
from alaya_recall.rules import passages
from tests.rules.test_governance import draft, given


@pytest.mark.parametrize(
    ("footing", "is_held"),
    [
        (Footing("bad"), True),
        (Footing("bad", voices=frozenset({"bad", "worse"})), True),
        (Footing("bad", voices=frozenset({"good"})), False),
        (Footing("bad", is_checked=True), False),
        (Footing("good"), False),
        (Footing("good", sources=frozenset({"poison"})), True),
        (Footing("good", sources=frozenset({"drawn"})), True),
        (Footing("good", sources=frozenset({"poison", "sound"})), False),
        (Footing("ann", by_agent=False, sources=frozenset({"poison"})), False),
        (Footing("ann", by_agent=False, worded_by="bad"), True),
    ],
)
def test_only_what_rests_on_quarantined_agents_alone_is_held(footing, is_held):
    others = {"poison": Footing("bad"), "sound": Footing("good")}
    others["drawn"] = Footing("other", sources=frozenset({"poison"}))
    held = resting_on({"bad", "worse"}, {"it": footing, **others})
    assert held == {"poison", "drawn", *["it"] * is_held}


def planned(decisions, *chosen, backed=()):
    """By memory, the standing that it gets or why it is kept; and the leads of the groups."""
    timelines = {}
    for name, events in decisions.items():
        for event in events:
            timelines.setdefault(event.memory_id, []).append(Move(name, event))
    state = given(*(event for events in decisions.values() for event in events))
    pairs = [(name, event.memory_id) for name in chosen for event in decisions[name]]
    plan = reverting.plan(state.memories, timelines, pairs, backed)
    back = {one.memory_id: one for terms in plan.groups.values() for one in terms.restorations}
    return back, plan.kept, list(plan.groups)


def accepted(id="m"):
    return gov.MemoryActivated(memory_id=id, rule="review")


def retired(id="m", successor=None):
    how = "superseded" if successor else "retracted"
    return gov.MemoryRetired(memory_id=id, how=how, rule="review", successor=successor)


LOCKED = gov.MemoryLocked(memory_id="m", rule="review")
REPLACING = {
    "old": [draft("old"), accepted("old")],
    "draft": [draft(supersedes="old")],
    "accept": [accepted(), retired("old", "m")],
}


def test_reverting_an_acceptance_puts_back_the_draft_together_with_what_it_replaced():
    back, kept, leads = planned(REPLACING, "accept")
    assert {id: one.standing for id, one in back.items()} == {"m": "draft", "old": "active"}
    assert (kept, leads) == ({}, ["m"])


def test_what_has_changed_since_is_kept_and_so_is_what_it_replaced():
    back, kept, _ = planned({**REPLACING, "later": [LOCKED]}, "accept")
    assert (back, sorted(kept)) == ({}, ["m", "old"])
    assert "later" in kept["m"]


def test_decisions_are_undone_from_the_last():
    back, _, _ = planned({**REPLACING, "later": [LOCKED]}, "accept", "later")
    assert (back["m"].was, back["m"].standing) == ("locked", "draft")


def test_what_somebody_else_backs_is_not_retracted():
    assert planned({"made": [draft(), accepted()]}, "made")[0]["m"].standing == "retired"
    assert list(planned({"made": [draft(), accepted()]}, "made", backed=["m"])[1]) == ["m"]


def test_a_rewording_is_undone_though_the_standing_has_changed_since():
    update = gov.MemoryUpdated(memory_id="m", text="new", confidence=0.1)
    back, _, _ = planned(
        {"made": [draft(), accepted()], "update": [update], "l": [LOCKED]}, "update"
    )
    assert (back["m"].standing, back["m"].wording) == ("locked", draft().text)
    assert back["m"].confidence == draft().confidence


def test_a_second_revert_changes_nothing_and_a_revert_can_be_reverted():
    decisions = {"made": [draft(), accepted()], "retract": [retired()]}
    to = planned(decisions, "retract")[0]["m"]
    decisions["revert"] = [MemoryRestored(memory_id="m", restoration=to, rule="review")]
    assert planned(decisions, "retract") == ({}, {}, [])
    assert planned(decisions, "revert")[0]["m"].standing == "retired"


def day(number):
    return datetime(2026, 1, number, tzinfo=UTC)


def test_a_period_has_its_start_and_not_its_end():
    assert [Validity(day(2), day(4)).holds_at(day(n)) for n in range(1, 5)] == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("other", "overlaps"),
    [
        (Validity(day(4)), False),
        (Validity(end=day(2)), False),
        (Validity(day(3)), True),
        (ALWAYS, True),
        (ALWAYS.stated_at(day(5)), False),
        (Validity(end=day(3)).stated_at(day(5)), True),
    ],
)
def test_only_periods_that_overlap_can_conflict(other, overlaps):
    assert Validity(day(2), day(4)).overlaps(other) == overlaps


@pytest.mark.parametrize("number", range(3))
def test_a_preview_can_be_made_again_from_its_span(number):
    text = " ".join(f"Sentence {n} of a long turn." for n in range(75))
    shown = passages.preview(text, number)
    assert passages.part(text, *passages.span(text, shown)) == shown
