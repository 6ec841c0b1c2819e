"""Every operation against every kind of token. What each may see is in `test_leaks.py`."""

import json
import secrets
from collections import defaultdict

import pytest

from alaya.operations import OPERATIONS
from tests.calls import ROLES, TABLE, answer, filled
from tests.support import Caller, unique

WHOLE_LOG = [name for name in TABLE if name.startswith(("audit.", "backup.", "transfer."))]


def request(row, index=0):
    """Well formed, and about nothing that exists."""
    values = defaultdict(lambda: secrets.token_hex(16), text="The retry limit is 3")
    return filled(row.bodies[index], values | {"key": f"ed25519:{secrets.token_hex(32)}"})


def gates(caller, names=TABLE):
    """By operation, the code with which the caller is turned away, or None if it is let in."""
    found = {}
    for name in names:
        error = answer(caller, name, request(TABLE[name])).get("error", {"status": 200})
        assert error["status"] < 500, (name, error)
        found[name] = error["code"] if error["status"] in (401, 403) else None
    return found


def but_rebuild():
    """An admin's would stop every other test's workspace. `test_rebuild.py` makes that call."""
    return [name for name in TABLE if name != "rebuild"]


def test_the_table_has_every_operation():
    assert sorted(TABLE) == sorted(one.name for one in OPERATIONS), "Add it to tests/calls.py."


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda one: one.name)
def test_the_tables_requests_are_well_formed(operation):
    """Or a refusal for bad input would pass for one that hides something."""
    row = TABLE[operation.name]
    for index in range(len(row.bodies)):
        assert operation.request.model_validate(request(row, index)) is not None


def test_nothing_is_served_without_a_token(owner):
    headers = {"Content-Type": b"application/json", "Alaya-Workspace": owner.workspace.encode()}
    statuses = {
        name: owner.request("POST", f"/v1/{name}", json.dumps(request(row)).encode(), headers)[0]
        for name, row in TABLE.items()
    }
    assert statuses == dict.fromkeys(TABLE, 401)


def test_nothing_is_served_to_a_token_that_does_not_work(owner):
    revoked, removed = owner.invite("admin"), owner.invite("admin", person := unique("gone"))
    owner("token.revoke", name=revoked.name)
    owner("people.remove", person=person)
    made_up = Caller(owner.url, secrets.token_urlsafe(32), owner.workspace)
    invitation = Caller(owner.url, owner("invite", person=unique("new"))["secret"], owner.workspace)
    others = [name for name in TABLE if name != "invite.redeem"]
    for caller in (revoked, removed, made_up, invitation):
        statuses = {
            name: answer(caller, name, request(TABLE[name])).get("error", {}).get("status")
            for name in (others if caller is invitation else TABLE)
        }
        assert statuses == dict.fromkeys(statuses, 401)


@pytest.mark.parametrize("limits", [{}, {"sensitivity": "public"}], ids=["plain", "public only"])
@pytest.mark.parametrize("role", ROLES)
def test_a_role_reaches_its_operations_and_no_others(owner, role, limits):
    caller = owner.invite(role, unique("ann"), **limits)
    names = but_rebuild() if role == "admin" else TABLE
    expected = {name: None if TABLE[name].allows(role) else "FORBIDDEN" for name in names}
    if limits:
        expected |= dict.fromkeys(WHOLE_LOG, "FORBIDDEN")
    assert gates(caller, names) == expected


def test_a_persons_token_that_is_used_as_an_agent_reaches_only_what_an_agent_does(owner):
    caller = owner.invite("admin", unique("ann"))
    caller.as_agent = True
    expected = {name: None if row.allows("agent") else "FORBIDDEN" for name, row in TABLE.items()}
    assert gates(caller) == expected


@pytest.mark.parametrize("role", ROLES)
def test_a_read_only_token_reads_and_changes_nothing(owner, stores, role):
    owner.remember("The retry limit is 3")
    caller = owner.invite(role, unique("ann"), read_only=True)
    head = owner.settle()["head"]

    def expected(row):
        return ("READ_ONLY" if row.writes else None) if row.allows(role) else "FORBIDDEN"

    assert gates(caller) == {name: expected(row) for name, row in TABLE.items()}
    for name, row in TABLE.items():
        for index in range(1, len(row.bodies)):
            answer(caller, name, request(row, index))
    owner.settle()
    own = [entry for entry in stores.entries(head) if entry.actor.name == caller.name]
    # What was handed to whom is recorded for every token, and so is a way to sign in as it.
    recorded = {"Delivered", *["SignInLinkIssued"] * (role != "agent")}
    assert {type(event).__name__ for entry in own for event in entry.events} == recorded


@pytest.mark.parametrize("role", ROLES)
def test_a_token_for_another_workspace_reaches_nothing_here(owner, role):
    caller = owner.invite(role, unique("ann"), only=unique("w"))
    assert gates(caller) == dict.fromkeys(TABLE, "FORBIDDEN")


def test_an_admin_of_one_workspace_learns_nothing_of_another(alaya, owner):
    there, person = alaya.owner(), unique("bob")
    bob = there.invite("admin", person, only=there.workspace)
    bob.remember("The retry limit is 3")
    admin = owner.invite("admin", unique("ann"), only=owner.workspace)
    reaching_further = dict.fromkeys(("rebuild", "people.remove", *WHOLE_LOG), "FORBIDDEN")
    assert gates(admin) == dict.fromkeys(TABLE) | reaching_further

    listed = [answer(admin, name, request(row)) for name, row in TABLE.items() if not row.writes]
    assert [word for word in (person, bob.name, there.workspace) if word in str(listed)] == []
    for name, body, real in (
        ("soul.recall", {"query": "retry limit", "from_workspaces": ["$it"]}, there.workspace),
        ("token.create", {"name": unique("t"), "role": "agent", "only": "$it"}, there.workspace),
        ("token.revoke", {"name": "$it"}, bob.name),
        ("agent.trust", {"agent": "$it", "score": 1}, there.invite("agent", only="far").name),
        ("key.revoke", {"person": "$it"}, person),
        ("people.remove", {"person": "$it"}, person),
    ):
        hidden, absent = (
            str(answer(admin, name, filled(body, {"it": it}))).replace(it, "it")
            for it in (real, unique("x"))
        )
        assert hidden == absent, name
    assert bob.texts("retry limit") == ["The retry limit is 3"]


@pytest.mark.parametrize("ceiling", ["public", "private"])
def test_a_token_writes_nothing_above_its_sensitivity_and_makes_no_token_that_could(owner, ceiling):
    limited = owner.invite("admin", unique("ann"), sensitivity=ceiling)
    for caller in (limited, limited.invite("admin")):
        refused = [
            level
            for level in ("public", "private", "sensitive")
            if "error" in answer(caller, "remember", {"text": unique("A "), "sensitivity": level})
        ]
        assert refused == (["private", "sensitive"] if ceiling == "public" else ["sensitive"])
