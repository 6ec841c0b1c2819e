"""Whatever people and agents do under `team`, in any order, the promises of the queue hold."""

from collections import Counter
from contextlib import suppress

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from alaya.errors import AlayaError
from alaya.events import governance as gov
from alaya.events.repair import MemoryRestored
from alaya_governance.rules import queue
from tests.rules.test_governance import AUTHOR, COLLEAGUE, active, asked, draft, given
from tests.rules.workspace import MOVES, Workspace

_BINDING = ("active", "locked")


def each_item_is_decided_once(step):
    decided = Counter(one.item_id for one in step.events if isinstance(one, gov.ItemDecided))
    assert [id for id, times in decided.items() if times > 1] == []
    earlier = [step.before.items[id] for id in decided if id in step.before.items]
    assert [item.id for item in earlier if item.verdict] == []


def an_agent_changes_nothing_that_binds(step):
    if not step.act.actor.is_person:
        for old, new in step.changes():
            assert not {old and old.standing, new.standing} & set(_BINDING)
        assert not [one for one in step.events if isinstance(one, gov.PresenceRequested)]


def nothing_shared_changes_by_one_persons_hand(step):
    """A hand is deciding, approving, asking for the change, or writing the words that win."""
    for old, new in step.changes():
        was = old.standing if old else "draft"
        if not new.is_shared or not {was, new.standing} & set(_BINDING):
            continue
        if was == "draft":
            assert step.deciders() - {new.person}, f"{new.id} was accepted by its author"
        else:
            winners = [one for _, one in step.changes() if one.standing in _BINDING and one != new]
            hands = step.deciders() | step.askers() | {one.person for one in winners}
            if successor := step.after.memories.get(new.superseded_by or step.kept):
                hands.add(successor.person)
            assert len(hands) > 1, f"{new.id} was changed by {hands} alone"


def a_shared_lock_changes_only_with_the_quorum(step):
    for old, new in step.changes():
        if new.is_shared and "locked" in (old and old.standing, new.standing):
            assert len(step.deciders()) >= step.after.terms.quorum


def two_locks_are_never_left_in_a_dispute_that_comparing_found(step):
    for item in step.waiting():
        if item.change.kind == "dispute" and item.change.pair.basis == "comparison":
            assert {step.after.memories[id].standing for id in item.ends} != {"locked"}


def only_an_erasure_or_a_revert_waits_about_what_is_retired(step):
    for item in step.waiting():
        if item.change.kind not in ("erasure", "revert"):
            assert all(step.after.memories[id].is_live for id in item.ends), item


def every_draft_waits_for_a_decision(step):
    asked = {one.change.object_id for one in step.waiting() if one.change.kind in ("draft", "lock")}
    assert {id for id, one in step.after.memories.items() if one.standing == "draft"} <= asked


def no_draft_item_waits_about_what_is_accepted(step):
    for item in step.waiting():
        if item.change.kind == "draft":
            assert step.after.memories[item.change.object_id].standing == "draft"


def what_is_retired_stays_retired(step):
    back = {new.id for old, new in step.changes() if old and not old.is_live and new.is_live}
    assert back <= {one.memory_id for one in step.events if isinstance(one, MemoryRestored)}
    ended = Counter(one.memory_id for one in step.events if isinstance(one, gov.MemoryRetired))
    assert [id for id, times in ended.items() if times > 1] == []


def the_rules_foresee_what_the_projection_does(step):
    assert step.before.after(step.act, step.events) == step.after


PROMISES = (
    each_item_is_decided_once,
    an_agent_changes_nothing_that_binds,
    nothing_shared_changes_by_one_persons_hand,
    a_shared_lock_changes_only_with_the_quorum,
    two_locks_are_never_left_in_a_dispute_that_comparing_found,
    only_an_erasure_or_a_revert_waits_about_what_is_retired,
    every_draft_waits_for_a_decision,
    no_draft_item_waits_about_what_is_accepted,
    what_is_retired_stays_retired,
)


def play(*promises, games):
    happened = Counter()

    class Lifecycle(RuleBasedStateMachine):
        @initialize(quorum=st.sampled_from((1, 2)))
        def open(self, quorum):
            self.workspace = Workspace(quorum)

        # A seed for each move: Hypothesis's own choices favour the first of everything, and would
        # seldom bring three people to the same item.
        @rule(dice=st.randoms(use_true_random=True))
        def somebody_acts(self, dice):
            for move in dice.choices(list(MOVES), MOVES.values(), k=4):
                with suppress(AlayaError):
                    step = self.workspace.play(move, dice)
                    happened.update(type(event) for event in step.events)
                    for promise in promises:
                        promise(step)

    budget = settings(max_examples=games, stateful_step_count=30, phases=[Phase.generate])
    run_state_machine_as_test(Lifecycle, settings=budget)
    return happened


def test_the_promises_hold_after_every_decision():
    happened = play(*PROMISES, games=100)
    changes = (gov.MemoryActivated, gov.MemoryLocked, gov.MemoryUnlocked, gov.MemoryUpdated)
    changes += (gov.MemoryRetired, gov.Forgotten, gov.ItemApproved, gov.EdgeAdded, MemoryRestored)
    assert [kind for kind in changes if not happened[kind]] == []


def test_each_step_of_a_decision_sees_what_will_be_stored():
    assert play(the_rules_foresee_what_the_projection_does, games=30)[gov.MemoryPromoted]


# What follows takes about a thousand games to find, so it is written out.


def dispute(later, earlier):
    ends = {"object_id": later, "other_id": earlier}
    return gov.ItemOpened(item_id="i", kind="dispute", pair=gov.PairTerms(basis="report"), **ends)


def test_beating_ones_own_personal_lock_makes_no_shared_lock():
    own = [draft("own", scope="personal"), gov.MemoryActivated(memory_id="own", rule="review")]
    own += [gov.MemoryLocked(memory_id="own", rule="review")]
    state, events = given(*own, *active(), dispute("m", "own"), policy="team"), []
    with suppress(AlayaError):
        events = queue.settle(state, AUTHOR, "i", state.memories["m"], None).events
    assert state.after(AUTHOR, events).memories["m"].standing == "active"


def test_a_draft_that_loses_to_its_successor_retires_once():
    drafts = [draft("old"), asked("old"), draft(supersedes="old"), asked()]
    state = given(*drafts, dispute("m", "old"), policy="team")
    events = queue.settle(state, COLLEAGUE, "i", state.memories["m"], None).events
    assert [one.memory_id for one in events if isinstance(one, gov.MemoryRetired)] == ["old"]
