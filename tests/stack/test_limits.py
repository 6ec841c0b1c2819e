"""Tokens that expire, only read, or stop at a sensitivity."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime

import httpx2

from alaya.errors import Unauthenticated
from alaya.operations import OPERATIONS
from tests.support import refusal, unique, until


def test_an_expired_token_says_so_and_what_it_made_ends_with_it(owner):
    person = owner.invite("reviewer", expires="3s")
    agent = person.invite("agent")
    error = until(lambda: _refused(agent))
    assert (error.status, error.code) == (401, "TOKEN_EXPIRED")
    assert "expired" in refusal(person, "status").message


def _refused(caller):
    try:
        return refusal(caller, "review.pending")
    except AssertionError:
        return None


def test_an_expiry_is_a_duration_or_a_time_to_come(owner):
    made = owner("token.create", name=owner.workspace, role="agent", expires="2999-01-31")
    assert datetime.fromisoformat(made["expires"]).year == 2999
    for bad in ("soon", "30", "-1d", "0s", "2001-01-01", "", "99999999999d"):
        assert refusal(owner.invite, "agent", expires=bad).status == 400
    assert refusal(owner.invite("admin", expires="1h").invite, "agent", expires="2h").status == 403


def test_a_read_only_token_leaves_nothing_but_receipts(owner, stores):
    owner.remember("Invoices are numbered by quarter")
    reader, agent = owner.invite("admin", read_only=True), owner.invite("agent", read_only=True)
    before = stores.head()

    for operation in OPERATIONS:
        if operation.effect != "reads" and operation.name != "invite.redeem":  # It is no token's.
            assert refusal(reader, operation.name).code == "READ_ONLY"
    turn = "From now on always number the invoices by quarter, and never by month, in every report"
    assert agent.texts("invoices", recent_turn=turn) == ["Invoices are numbered by quarter"]
    agent.recall(turn)

    entries = [one for one in stores.entries(before) if one.actor.name in (reader.name, agent.name)]
    assert [event.TYPE for one in entries for event in one.events] == ["delivery.made"] * 2
    assert not any(one.texts for one in entries)


def test_a_sensitivity_limit_holds_for_reading_and_writing(owner):
    hidden = owner.remember("The audit starts in March", sensitivity="sensitive")
    owner.remember("The audit is in room four", sensitivity="private")
    limited = owner.invite("admin", sensitivity="private")

    assert limited.texts("audit") == ["The audit is in room four"]
    assert refusal(limited, "show", object_id=hidden).status == 404
    assert refusal(limited, "forget", object_id=hidden).status == 404
    for text in ("The audit starts in March", "Something else"):
        assert refusal(limited.remember, text, sensitivity="sensitive").status == 403
    again = limited("remember", text="The audit starts in March", sensitivity="private")
    assert (again["duplicate_of"], again["conflicts_with"]) == (None, [])
    assert limited.invite("admin", sensitivity="public").texts("audit") == []
    assert refusal(limited.invite("admin"), "show", object_id=hidden).status == 404


def test_revoking_a_token_ends_its_open_stream(owner, agent):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    headers = {
        "Authorization": f"Bearer {agent.token}",
        "Accept": "application/json, text/event-stream",
    }
    with httpx2.Client(base_url=owner.url, headers=headers, timeout=30, trust_env=False) as http:
        first = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        http.headers["Mcp-Session-Id"] = http.post("/mcp", json=first).headers["Mcp-Session-Id"]
        with http.stream("GET", "/mcp") as stream:
            assert stream.status_code == 200
            owner("token.revoke", name=agent.name)
            # It ends before its first keep-alive, which would come after 15 s.
            assert next(stream.iter_bytes(), None) is None
        listing = {"jsonrpc": "2.0", "id": 2, "method": "tools/list"}
        assert http.post("/mcp", json=listing).status_code == 401


def test_a_token_makes_no_other_once_its_revocation_is_in_the_log(owner, stores):
    maker, before = owner.invite("reviewer", unique("p")), stores.head()

    def make_until_refused():
        with suppress(Unauthenticated):
            for _ in range(50):
                maker.invite("agent")

    with ThreadPoolExecutor(6) as pool:
        making = [pool.submit(make_until_refused) for _ in range(6)]
        until(lambda: stores.head() > before + 6)
        owner("token.revoke", name=maker.name)
    assert [one.result() for one in making] == [None] * 6
    entries = [one for one in stores.entries(before) if one.kind == "token"]
    assert entries[-1].events[0].TYPE == "token.revoked"


def test_a_token_for_one_workspace_only_proposes_what_holds_in_others(owner):
    limited, place = owner.invite("reviewer", unique("p"), only=owner.workspace), unique("d")
    said = {"text": "Zebras sign every release", "domain": place}
    for operation in ("remember", "lock"):
        assert refusal(limited, operation, **said).status == 403
    local = limited.remember("Herons nest in the yard")
    assert refusal(limited, "promote", object_id=local, domain=place).status == 403
    id = limited("remember", **said, propose=True)["object_id"]
    assert refusal(limited, "review.accept", id=id).status == 403
    owner("review.accept", id=id)
    for operation in ("lock", "retract", "forget"):
        assert refusal(limited, operation, object_id=id).status == 403
    limited("review.reject", id=limited.invite("agent").remember("Owls hoot", domain=place))
