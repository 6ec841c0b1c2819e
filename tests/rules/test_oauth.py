"""The rules of consents that depend on the time, or on a choice between tokens."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from alaya import ids
from alaya.access import Limits
from alaya.events.identity import TokenRevoked
from alaya.events.oauth import AccessRetired, ConsentEnded
from alaya.operations.oauth import Give, Renew
from alaya_governance.rules import oauth as rules
from alaya_governance.rules.tokens import Token
from tests.support import refusal

NOW = datetime(2026, 1, 1, tzinfo=UTC)
GIVER = Token("giver", "laptop", "p", "reviewer")
TOKENS = {GIVER.id: GIVER}
CONSENT = rules.Consent(
    "c0ffee", "mcp-c0ffee", "p", "giver", "client", "resource", "w", False, "one", NOW + rules.IDLE
)
RENEW = Renew(consent_id="c0ffee", spent_id="one", secret_id="two", token_id="new", read_only=False)


def give(proof, shown):
    same = dict.fromkeys(("consent_id", "client", "client_name", "redirect_uri", "resource"), "x")
    return Give(proof=proof, shown=shown, workspace="w", read_only=False, secret_id="one", **same)


def test_a_sign_in_code_expires():
    code = rules.SignInCode("code", "giver", NOW + rules.SIGN_IN_CODE)
    assert rules.giver(TOKENS, give("code", "typed"), code, NOW) == GIVER
    assert refusal(rules.giver, TOKENS, give("code", "typed"), code, code.expires).status == 401


def test_a_code_may_be_misread_in_the_usual_ways():
    assert rules.code_id("o1il abcd-EFGH", b"key") == rules.code_id("0111-ABCD-EFGH", b"key")


def test_an_authorization_code_lasts_minutes_and_a_refresh_token_a_month():
    assert rules.give(GIVER, give("token", "giver"), None, NOW).expires == NOW + timedelta(
        minutes=5
    )
    renewed, access = rules.renew(CONSENT, TOKENS, RENEW, NOW)
    assert (renewed.expires - NOW, access.expires - NOW) == (timedelta(30), timedelta(hours=1))
    assert refusal(rules.renew, CONSENT, TOKENS, RENEW, CONSENT.expires).status == 401


def test_nothing_outlives_the_token_that_gave_it():
    end = NOW + timedelta(minutes=1)
    tokens = {"giver": replace(GIVER, limits=Limits(expires=end, sensitivity="public"))}
    renewed, access = rules.renew(CONSENT, tokens, RENEW, NOW)
    assert (renewed.expires, access.limits) == (end, Limits("w", end, False, "public"))
    assert not rules.stands(CONSENT, tokens, end)


def test_an_expired_access_token_is_retired_before_the_secret_is_spent():
    old = Token("old", CONSENT.name, "p", "agent", Limits("w", NOW))
    consent, tokens = replace(CONSENT, token_id="old"), TOKENS | {"old": old}
    assert rules.renew(consent, tokens, RENEW, NOW) == [
        AccessRetired(consent_id="c0ffee", token_id="old"),
        TokenRevoked(token_id="old"),
    ]
    assert rules.renew(replace(consent, secret_id="later"), tokens, RENEW, NOW) == [
        ConsentEnded(consent_id="c0ffee", by="reuse"),
        TokenRevoked(token_id="old"),
    ]


def test_a_proxys_visitor_signs_in_with_their_longest_lived_token_that_fits():
    tokens = {
        name: Token(name, name, "p", "reviewer", limits)
        for name, limits in {
            "elsewhere": Limits(only="other"),
            "reader": Limits(read_only=True),
            "brief": Limits(expires=NOW + timedelta(1)),
            "long": Limits(ids.of_workspace("w"), NOW + timedelta(9)),
        }.items()
    }
    tokens["invited"] = replace(GIVER, invitation_until=NOW + timedelta(1))
    assert rules.giver(tokens, give("proxy", "p"), None, NOW).name == "long"
