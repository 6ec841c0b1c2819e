from datetime import UTC, datetime, timedelta

import pytest

from alaya.access import Actor, Limits, Viewer
from alaya.events.identity import TokenIssued, TokenRevoked
from alaya_governance.rules import tokens
from alaya_governance.rules.tokens import Token
from tests.support import refusal

ADMIN, REVIEWER = Actor("owner", "owner", "admin"), Actor("r", "r", "reviewer")
OWNER = Token("1", "owner", "owner", "admin")
FREE, NOW, DAY = Limits(), datetime(2030, 1, 1, tzinfo=UTC), timedelta(days=1)


def new(person="r", role="agent", **limits):
    return TokenIssued(token_id="2", name="bot", person=person, role=role, **limits)


def test_a_reviewer_makes_agents_for_themselves():
    assert tokens.issue([OWNER], REVIEWER, FREE, new(), NOW) == [new()]


@pytest.mark.parametrize(
    ("actor", "limit", "token"),
    [
        (REVIEWER, FREE, new(role="reviewer")),
        (REVIEWER, FREE, new(person="owner")),
        (ADMIN, Limits("here"), new(only="there")),
        (ADMIN, Limits("here"), new()),
        (ADMIN, Limits(expires=NOW + DAY), new()),
        (ADMIN, Limits(expires=NOW + DAY), new(expires=NOW + 2 * DAY)),
        (ADMIN, Limits(read_only=True), new()),
        (ADMIN, Limits(sensitivity="private"), new()),
        (ADMIN, Limits(sensitivity="public"), new(sensitivity="private")),
    ],
)
def test_nobody_hands_out_more_than_they_have(actor, limit, token):
    assert refusal(tokens.issue, [OWNER], actor, limit, token, NOW).status == 403


def test_a_revoked_name_is_free_only_to_the_same_person():
    revoked = [Token("3", "bot", "r", "agent", revoked=True)]
    assert tokens.issue(revoked, ADMIN, FREE, new(), NOW) == [new()]
    assert refusal(tokens.issue, revoked, ADMIN, FREE, new(person="x"), NOW).code == "NAME_TAKEN"


def test_the_last_admin_cannot_be_revoked():
    assert refusal(tokens.revoke, [OWNER], ADMIN, FREE, "owner").code == "LAST_ADMIN"
    both = [OWNER, Token("2", "second", "s", "admin")]
    assert tokens.revoke(both, ADMIN, FREE, "owner") == [TokenRevoked(token_id="1")]


def test_a_new_owner_secret_replaces_the_old_and_a_revoked_one_stays_revoked():
    assert [type(e) for e in tokens.owner_steps([OWNER], "9")] == [TokenRevoked, TokenIssued]
    assert tokens.owner_steps([Token("1", "owner", "owner", "admin", revoked=True)], "1") == []


LIMITS = [
    Limits(only="here"),
    Limits(expires=NOW + DAY),
    Limits(read_only=True),
    Limits(sensitivity="private"),
]


@pytest.mark.parametrize("limits", LIMITS)
def test_a_limit_that_is_left_out_is_the_makers(limits):
    assert tokens.inherited(FREE, limits) == limits == tokens.inherited(limits, FREE)


@pytest.mark.parametrize("limits", LIMITS)
def test_a_limited_admin_cannot_stand_in_for_the_last(limits):
    both = [OWNER, Token("2", "second", "s", "admin", limits)]
    assert refusal(tokens.revoke, both, ADMIN, FREE, "owner").code == "LAST_ADMIN"


def test_an_expired_name_can_be_used_again_and_its_new_holder_is_revoked_first():
    old = Token("3", "bot", "r", "agent", Limits(expires=NOW))
    assert tokens.issue([old], ADMIN, FREE, new(), NOW) == [new()]
    assert refusal(tokens.issue, [old], ADMIN, FREE, new(), NOW - DAY).code == "NAME_TAKEN"
    both = [old, Token("4", "bot", "r", "agent")]
    assert tokens.revoke(both, ADMIN, FREE, "bot")[0] == TokenRevoked(token_id="4")


@pytest.mark.parametrize(
    ("role", "ceiling", "hidden"),
    [
        ("admin", None, []),
        ("admin", "private", ["sensitive:p"]),
        ("admin", "public", ["private:p", "sensitive:p"]),
        ("agent", "sensitive", ["private:p", "sensitive:p"]),
    ],
)
def test_a_sensitivity_limit_only_ever_narrows(role, ceiling, hidden):
    seen = Viewer(Actor("t", "p", role, ceiling), "solo").audiences
    assert [*seen, *hidden] == ["everyone", "person:p", "private:p", "sensitive:p"]
