"""Given what has happened, when one command arrives, then exactly these events follow."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from alaya.access import Actor
from alaya.events import Entry
from alaya.events.governance import (
    AcceptRule,
    EdgeTerms,
    Forgotten,
    ItemDecided,
    ItemOpened,
    MemoryActivated,
    MemoryDrafted,
    MemoryLocked,
    MemoryRetired,
    PolicyTerms,
    PresenceRequested,
)
from alaya.runtime.postgres.changes import merge
from alaya_governance import projection, tables
from alaya_governance.lookup import item_of, memory_of
from alaya_governance.rules import policy, queue, resolutions, statements
from alaya_governance.rules.state import Act, State
from tests.support import refusal

NOW = datetime(2026, 1, 1, tzinfo=UTC)
AUTHOR = Act(Actor("author", "author", "admin"), NOW, "command")
AGENT = Act(Actor("bot", "author", "agent"), NOW, "command")
COLLEAGUE = Act(Actor("colleague", "colleague", "reviewer"), NOW, "command")


def draft(id="m", **fields):
    return MemoryDrafted(memory_id=id, text="t", confidence=0.5, **fields)


def asked(id="m", kind="draft", item=None):
    return ItemOpened(item_id=item or id, kind=kind, object_id=id)


def active(id="m"):
    return [draft(id), MemoryActivated(memory_id=id, rule="review")]


def locked(id="m"):
    return [*active(id), MemoryLocked(memory_id=id, rule="review")]


def given(*events, policy="solo", by=AGENT, then=(), then_by=COLLEAGUE):
    """The state that the real projection makes of these events."""
    place = {"id": "e", "workspace": "w", "service": "governance", "kind": "k", "key": "k"}
    changes = merge(
        change
        for act, some in ((by, events), (then_by, then))
        for event in some
        for change in projection.project(
            Entry(**place, time=NOW, actor=act.actor, events=(event,)), event
        )
    )
    memories = {c.row["id"]: memory_of(c.row) for c in changes if c.table is tables.objects}
    items = {c.row["id"]: item_of(c.row) for c in changes if c.table is tables.items}
    return State(policy, memories, items)


def decide(*arguments):
    return queue.decide(*arguments).events


@pytest.mark.parametrize(
    ("policy", "act", "scope", "rule"),
    [
        ("solo", AUTHOR, "project", "solo.person"),
        ("solo", AGENT, "project", None),
        ("team", AUTHOR, "project", None),
        ("team", AUTHOR, "personal", "team.personal"),
        ("team", AGENT, "personal", None),
    ],
)
def test_the_policy_says_whose_statement_is_active_at_once(policy, act, scope, rule):
    stated = draft(scope=scope)
    events = statements.state_memory(State(policy), act, stated).events
    assert events == [stated, MemoryActivated(memory_id="m", rule=rule) if rule else asked()]


def test_an_agent_cannot_write_a_sensitive_memory():
    secret = draft(sensitivity="sensitive")
    assert refusal(statements.state_memory, State("solo"), AGENT, secret).status == 403


def test_a_reviewer_can_accept_a_draft():
    assert decide(given(draft(), asked()), AUTHOR, "m", "accepted") == [
        ItemDecided(item_id="m", verdict="accepted"),
        MemoryActivated(memory_id="m", rule="review"),
    ]


def test_a_decision_may_be_repeated_by_its_maker_and_by_nobody_else():
    state = given(draft(), asked(), then=[ItemDecided(item_id="m", verdict="accepted")])
    assert decide(state, COLLEAGUE, "m", "accepted") == []
    for act, verdict in ((AUTHOR, "accepted"), (COLLEAGUE, "rejected")):
        assert "accepted by colleague" in refusal(queue.decide, state, act, "m", verdict).message


def test_under_team_a_person_may_withdraw_their_agents_draft_and_not_accept_it():
    state = given(draft(), asked(), policy="team")
    assert refusal(queue.decide, state, AUTHOR, "m", "accepted").code == "OWN_WORK"
    assert refusal(queue.decide, state, AGENT, "m", "rejected").status == 403
    assert decide(state, AUTHOR, "m", "rejected")[-1].how == "rejected"


def test_under_team_deferring_is_no_way_to_retract_alone():
    state = given(*active(), asked(kind="evidence_refresh", item="i"), policy="team")
    assert refusal(queue.decide, state, AUTHOR, "i", "rejected").code == "OWN_WORK"


@pytest.mark.parametrize("kind", ["retraction", "erasure", "unlock"])
@pytest.mark.parametrize(("policy", "act"), [("solo", AGENT), ("team", AGENT), ("team", AUTHOR)])
def test_taking_away_a_shared_rule_waits_for_review(policy, act, kind):
    state = given(*locked(), policy=policy)
    (event,) = statements.change_standing(state, act, state.memories["m"], kind).events
    assert (type(event), event.kind) == (ItemOpened, kind)


def test_rejecting_a_request_to_lock_leaves_the_memory_as_it_was():
    state = given(*active(), asked(kind="lock", item="i"))
    assert decide(state, AUTHOR, "i", "rejected") == [ItemDecided(item_id="i", verdict="rejected")]


def test_accepting_a_successor_retires_the_old_memory_in_the_same_decision():
    state = given(*locked("old"), asked("old", "unlock", "i"), draft(supersedes="old"), asked())
    assert decide(state, AUTHOR, "m", "accepted")[1:] == [
        MemoryActivated(memory_id="m", rule="review"),
        MemoryRetired(memory_id="old", how="superseded", rule="review", successor="m"),
        ItemDecided(item_id="i", verdict="superseded"),
        MemoryLocked(memory_id="m", rule="review"),
    ]


def test_forgetting_closes_what_waits_and_may_be_repeated():
    state = given(draft(), asked())
    events = statements.change_standing(state, AUTHOR, state.memories["m"], "erasure").events
    assert events == [
        Forgotten(object_id="m", rule="solo.person"),
        ItemDecided(item_id="m", verdict="superseded"),
    ]
    state = given(draft(), asked(), *events)
    assert statements.change_standing(state, AUTHOR, state.memories["m"], "erasure").events == []
    assert (
        refusal(statements.change_standing, state, AUTHOR, state.memories["m"], "lock").code
        == "RETIRED"
    )


@pytest.mark.parametrize(
    ("history", "policy"),
    [
        ([draft(), asked()], "team"),
        ([*locked("old"), draft(supersedes="old"), asked()], "solo"),
    ],
    ids=["under team", "against a lock"],
)
def test_an_agents_confirmation_activates_nothing(history, policy):
    state = given(*history, policy=policy)
    assert resolutions.confirm(state, AGENT, state.memories["m"]).outcome.events == []


def test_an_agents_confirmation_does_not_grant_the_lock_that_it_asked_for():
    state = given(draft(), asked(kind="lock"))
    events = resolutions.confirm(state, AGENT, state.memories["m"]).outcome.events
    assert events == [MemoryActivated(memory_id="m", rule="solo.delivery")]


def test_stale_puts_a_memory_to_sleep_but_never_a_lock():
    state = given(*active(), *locked("lock"))
    events = resolutions.stale(state, AGENT, state.memories["m"], None).outcome.events
    assert events == [PresenceRequested(memory_id="m", presence="dormant")]
    assert refusal(resolutions.stale, state, AGENT, state.memories["lock"], None).code == "LOCKED"


def test_an_edge_is_always_reviewed_and_expires():
    memories = given(*active("a"), *active("b")).memories
    terms = EdgeTerms(type="supports", confidence=1)
    state = State("solo", memories)
    (item,) = statements.propose_edge(
        state, AUTHOR, memories["a"], memories["b"], terms, None
    ).events
    late = Act(AUTHOR.actor, NOW + timedelta(days=30), "command")
    state = given(*active("a"), *active("b"), item)
    assert refusal(queue.decide, state, late, item.item_id, "accepted").code == "EXPIRED"


def test_of_two_drafts_that_replace_one_memory_only_the_first_can_be_accepted():
    replaced = MemoryRetired(memory_id="old", how="superseded", rule="review", successor="first")
    state = given(*locked("old"), replaced, draft(supersedes="old"), asked())
    assert refusal(queue.decide, state, AUTHOR, "m", "accepted").code == "ALREADY_SUPERSEDED"
    assert refusal(resolutions.confirm, state, AGENT, state.memories["m"]).status == 409


def test_amending_a_draft_still_replaces_what_that_draft_would_have():
    state = given(*locked("old"), draft("d", supersedes="old"), draft(supersedes="d"), asked())
    assert resolutions.confirm(state, AGENT, state.memories["m"]).outcome.events == []
    assert decide(state, AUTHOR, "m", "accepted")[2:] == [
        MemoryRetired(memory_id="d", how="superseded", rule="review", successor="m"),
        MemoryRetired(memory_id="old", how="superseded", rule="review", successor="m"),
        MemoryLocked(memory_id="m", rule="review"),
    ]


@pytest.mark.parametrize(
    ("facts", "rule"),
    [
        ({"trust": 0.8}, "rule:terms"),
        ({"trust": 0.79}, None),
        ({"trust": 1, "is_held": True}, None),
    ],
)
def test_a_rule_accepts_only_from_an_agent_that_is_trusted_and_not_in_quarantine(facts, rule):
    terms = PolicyTerms(rules=(AcceptRule(name="terms", kinds=("glossary",), min_trust=0.8),))
    state = replace(given(draft(dimension="glossary")), terms=terms, **facts)
    assert policy.by_rule(state, AGENT.actor, asked()) == rule
