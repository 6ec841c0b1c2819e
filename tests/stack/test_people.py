"""Joining a team, and leaving it."""

import json
import stat
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

from alaya.errors import AlayaError
from alaya.settings import Settings
from alaya_cli import agents
from tests.hooking import Host
from tests.support import Alaya, Caller, refusal, unique, until


@pytest.fixture
def laptop(tmp_path, owner):
    return Alaya(tmp_path / "laptop", ALAYA_WORKSPACE_ID=owner.workspace)


def test_an_invitation_lets_in_one_of_many_and_is_good_for_nothing_else(owner):
    secret = owner("invite", person=unique("p"), read_only=True)["secret"]
    invited = Caller(owner.url, secret, owner.workspace)
    assert refusal(invited, "status").status == 401

    def attempt(key):
        try:
            return key, invited.call("invite.redeem", key=key)
        except AlayaError as error:
            assert error.code == "INVITATION_USED"

    with ThreadPoolExecutor(6) as pool:
        ((key, made),) = filter(None, pool.map(attempt, "abcdef"))
    assert attempt(key) == (key, made)  # A retry is given the same token.
    assert Caller(owner.url, made["token"], owner.workspace)("whoami")["read_only"]


def test_an_invitation_lapses_or_is_withdrawn_or_goes_with_its_maker(owner):
    def redeeming(made):
        return refusal(Caller(owner.url, made["secret"], owner.workspace), "invite.redeem")

    brief = owner("invite", person=unique("p"), within="1s")
    withdrawn = owner("invite", person=unique("p"))
    owner("token.revoke", name=withdrawn["name"])
    assert redeeming(withdrawn).status == 401
    orphaned = owner.admit(admin := unique("a"), role="admin")("invite", person=unique("p"))
    owner("people.remove", person=admin)
    assert redeeming(orphaned).status == 401
    assert orphaned["name"] not in [one["name"] for one in owner("token.list")["tokens"]]
    until(lambda: brief["name"] not in [one["name"] for one in owner("token.list")["tokens"]])
    assert "expired" in redeeming(brief).message


def test_a_name_that_is_here_is_not_given_away_by_mistake(owner):
    reviewer = owner.admit(name := unique("p"))
    assert refusal(owner, "invite", person=name).code == "PERSON_EXISTS"
    assert refusal(owner, "invite", person=name.upper(), again=True).code == "PERSON_EXISTS"
    assert owner.admit(name, again=True)("whoami")["person"] == name
    assert refusal(reviewer, "invite", person=unique("p")).status == 403


def test_two_invitations_do_not_give_one_name_to_two_people(owner):
    first = owner("invite", person=(name := unique("p")))
    for alike in (name, name.upper()):
        error = refusal(owner, "invite", person=alike)
        assert (error.code, first["name"] in error.hint) == ("PERSON_EXISTS", True)
    second = owner("invite", person=name, again=True)
    for made in (first, second):
        owner("token.revoke", name=made["name"])
    assert owner.admit(name)("whoami")["person"] == name


def test_a_person_whose_name_starts_like_an_oauth_clients_can_join(owner):
    assert owner.admit(name := unique("mcp-"))("whoami")["person"] == name


def test_a_token_for_one_workspace_leaves_alone_a_key_that_signs_in_others(owner):
    person, key = owner.admit(name := unique("p")), f"ed25519:{'a' * 64}"
    limited = owner.invite("admin", unique("a"), only=owner.workspace).invite("reviewer", name)
    assert refusal(limited, "key.add", key=key).status == 403
    person("key.add", key=key)
    assert limited("key.add", key=key)["key"] == key  # As `key import` does on another machine.
    assert refusal(limited, "key.revoke").status == 403

    local = owner.admit(other := unique("p"), only=owner.workspace)
    local("key.add", key=key)
    local("key.revoke")
    owner.invite("reviewer", other, only="elsewhere")
    local("key.add", key=f"ed25519:{'b' * 64}")  # None of their tokens could, otherwise.
    assert refusal(local, "key.revoke").status == 403


def test_removing_a_person_stops_all_that_acts_for_them_and_keeps_their_work(owner):
    person = owner.admit(name := unique("p"))
    agent, id = person.invite("agent"), person.remember("Tags are signed")
    limited = owner.invite("admin", only=owner.workspace)
    assert refusal(limited, "people.remove", person=name).status == 403
    assert refusal(owner, "people.remove", person="owner").status == 409

    assert owner("people.remove", person=name)["tokens"] == 2
    assert {refusal(one, "status").code for one in (person, agent)} == {"PERSON_REMOVED"}
    assert refusal(owner.invite, "agent", name).code == "PERSON_REMOVED"
    assert owner.standing(id) == "active"
    (listed,) = (one for one in owner("people.list")["people"] if one["person"] == name)
    assert (listed["removed"], listed["tokens"], listed["agents"]) == (True, 0, 0)


def test_a_limited_token_lists_only_the_people_of_its_workspace(owner):
    here = owner.admit(near := unique("p"), only=owner.workspace)
    owner.invite("reviewer", far := unique("p"), only="elsewhere")
    listed = {one["person"] for one in here("people.list")["people"]}
    assert near in listed
    assert far not in listed


def test_one_command_joins_and_one_leaves(alaya, owner, laptop):
    laptop.home.create()
    laptop.home.config.write_text(mine := "# Mine\ncapture = false\n")
    link = alaya.run("invite", name := unique("p"), "--only", owner.workspace)["url"]
    assert "cut short" in laptop.fails("login", link[:-1])["message"]

    me = laptop.run("login", link, ALAYA_WORKSPACE_ID="another folder")
    assert (me["person"], me["role"], me["only"]) == (name, "reviewer", owner.workspace)
    assert laptop.fails("login", link)["code"] == "LOGGED_IN"
    id = laptop.run("remember", "Staging is reset on Sundays")["object_id"]
    assert owner.standing(id) == "active"
    assert "reset on Sundays" in Host(laptop, "codex", ALAYA_CAPTURE="0").reads("SessionStart")
    agent = agents.client(Settings(laptop.env), "codex", owner.workspace)
    assert [agent.call("whoami")[key] for key in ("person", "role")] == [name, "agent"]
    secrets = list(laptop.home.path.glob("*.token"))
    assert [stat.S_IMODE(path.stat().st_mode) for path in secrets] == [0o600] * 2
    person = Caller(owner.url, laptop.home.login_token.read_text().strip(), owner.workspace)

    assert len(laptop.run("logout")["revoked"]) == 2
    assert [refusal(one.call, "status").status for one in (person, agent)] == [401, 401]
    assert not list(laptop.home.path.glob("*.token"))
    assert laptop.home.config.read_text() == mine


@pytest.mark.parametrize("terms", [("--read-only",), ("--role", "agent")], ids=" ".join)
def test_leaving_names_a_token_that_could_not_revoke_itself(alaya, laptop, terms):
    me = laptop.run("login", alaya.run("invite", unique("p"), *terms)["url"])
    left = laptop.shell("logout", "--json")
    assert json.loads(left.stdout)["still_working"] == [me["name"]]
    assert f"alaya token revoke {me['name']}" in left.stderr


def test_a_token_can_be_piped_in_and_its_agents_never_have_its_rights(owner, laptop):
    hidden = owner.remember("My review is due", sensitivity="private")
    reader = owner.invite("admin", read_only=True)
    assert laptop.fails("login", owner.url, typed="")["code"] == "VALIDATION"
    assert laptop.fails("login", owner.url, typed="wrong")["code"] == "UNAUTHENTICATED"
    assert not laptop.home.config.exists()

    laptop.run("login", f"{owner.url}/", typed=f"\N{BYTE ORDER MARK}{reader.token}\r\n")
    assert tomllib.loads(laptop.home.config.read_text())["url"] == owner.url
    agent = agents.client(Settings(laptop.env), "codex", owner.workspace)
    assert refusal(agent.call, "show", {"object_id": hidden}).status == 404
    assert laptop.run("logout")["revoked"] == []
    assert reader.standing(hidden) == "active"


def test_plain_http_is_warned_of_away_from_loopback(alaya):
    def told(*flags):
        return alaya.shell("invite", unique("p"), *flags).stderr

    assert "plain HTTP" in told("--url", "http://alaya.invalid")  # Only printed, never called.
    assert "plain HTTP" not in told()
