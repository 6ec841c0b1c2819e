import pytest

from alaya.access import Actor
from alaya.events.identity import TokenIssued, TokenRevoked
from alaya_governance.rules import tokens
from alaya_governance.rules.tokens import Token
from tests.support import refusal

ADMIN, REVIEWER = Actor("owner", "owner", "admin"), Actor("r", "r", "reviewer")
OWNER = Token("1", "owner", "owner", "admin")


def new(person="r", role="agent", only=None):
    return TokenIssued(token_id="2", name="bot", person=person, role=role, only=only)


def test_a_reviewer_makes_agents_for_themselves():
    assert tokens.issue([OWNER], REVIEWER, None, new()) == [new()]


@pytest.mark.parametrize(
    ("actor", "limit", "token"),
    [
        (REVIEWER, None, new(role="reviewer")),
        (REVIEWER, None, new(person="owner")),
        (ADMIN, "here", new(only="there")),
        (ADMIN, "here", new()),
    ],
)
def test_nobody_hands_out_more_than_they_have(actor, limit, token):
    assert refusal(tokens.issue, [OWNER], actor, limit, token).status == 403


def test_a_revoked_name_is_free_only_to_the_same_person():
    revoked = [Token("3", "bot", "r", "agent", revoked=True)]
    assert tokens.issue(revoked, ADMIN, None, new()) == [new()]
    assert refusal(tokens.issue, revoked, ADMIN, None, new(person="x")).code == "NAME_TAKEN"


def test_the_last_admin_cannot_be_revoked():
    assert refusal(tokens.revoke, [OWNER], ADMIN, None, "owner").code == "LAST_ADMIN"
    both = [OWNER, Token("2", "second", "s", "admin")]
    assert tokens.revoke(both, ADMIN, None, "owner") == [TokenRevoked(token_id="1")]


def test_a_new_owner_secret_replaces_the_old_and_a_revoked_one_stays_revoked():
    assert [type(e) for e in tokens.owner_steps([OWNER], "9")] == [TokenRevoked, TokenIssued]
    assert tokens.owner_steps([Token("1", "owner", "owner", "admin", revoked=True)], "1") == []
