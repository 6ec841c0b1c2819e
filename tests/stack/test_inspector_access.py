"""Signing in to the Inspector, and what a cookie can and cannot do. No browser is needed."""

import re
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from alaya_cli.verbs.inspecting import link
from alaya_gateway.inspector import addresses
from tests.browsing import Visitor, address
from tests.support import refusal, unique


def test_a_link_signs_one_browser_in_once(alaya, owner):
    url = alaya.run("inspect", "--workspace", owner.workspace)["url"]
    assert httpx2.head(url).headers.get("set-cookie") is None
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(httpx2.get, [url] * 4))
    assert sorted(one.status_code for one in replies) == [303, 401, 401, 401]
    for reply in replies:
        cookies = reply.headers.get_list("set-cookie")
        if reply.status_code == 303:
            assert owner.url + reply.headers["location"] == address(owner)
            assert cookies and all("HttpOnly" in one and "SameSite=lax" in one for one in cookies)
        else:
            assert "has been used" in reply.text and not cookies


def test_a_secret_serves_only_its_own_purpose(owner, agent):
    code = re.search("code=(\\w+)", link(owner)["url"])[1]
    visitor = Visitor(owner)
    (cookie,) = (one for one in visitor.http.cookies.jar if "browser" in one.name)
    for secret in (code, cookie.value):
        assert (
            httpx2.get(
                f"{owner.url}/whoami", headers={"Authorization": f"Bearer {secret}"}
            ).status_code
            == 401
        )
    for secret in (code, owner.token):
        assert httpx2.get(address(owner), cookies={cookie.name: secret}).status_code == 401
    for secret in (owner.token, cookie.value, owner("consent.code")["code"]):
        assert (
            httpx2.get(f"{owner.url}/inspector/sign-in", params={"code": secret}).status_code == 401
        )
    assert visitor.http.post(f"{owner.url}/v1/whoami").status_code == 401
    assert visitor.http.get(owner.url).url == address(owner)
    for name, body in (("inspect", {}), ("token.create", {"name": "spare", "role": "admin"})):
        assert visitor.call(name, **body)["error"]["code"] == "FORBIDDEN"
    assert refusal(link, agent).status == 403


def test_a_stranger_is_told_how_to_sign_in(owner):
    for url in (owner.url, f"{owner.url}/inspector", address(owner, "review"), address(owner, "x")):
        reply = httpx2.get(url, follow_redirects=True)
        assert (reply.status_code, "alaya inspect --open" in reply.text) == (401, True)


def test_a_sign_in_ends_with_its_token_or_when_it_is_signed_out(owner):
    ann, bob = (owner.invite("reviewer", unique(name)) for name in ("ann", "bob"))
    unspent, anns, bobs, other = link(ann)["url"], Visitor(ann), Visitor(bob), Visitor(bob)
    owner("token.revoke", name=ann.name)
    assert (anns.get().status_code, httpx2.get(unspent).status_code) == (401, 401)
    copied = dict(bobs.http.cookies)
    assert bobs.post("sign-out").status_code == 200
    assert httpx2.get(address(bob), cookies=copied).status_code == 401
    assert other.get().status_code == 200


def test_only_its_own_pages_can_act_with_a_cookie(owner):
    visitor, another = Visitor(owner), Visitor(owner)
    for headers in (
        {"Alaya-CSRF": ""},
        {"Alaya-CSRF": another.csrf},
        {"Alaya-CSRF": "é".encode()},
        {"Origin": "http://127.0.0.1:9"},
        {"Origin": "https://app.example"},
    ):
        for parts in (("v1", "remember"), ("sign-out",), ("audit", "verify")):
            assert visitor.post(*parts, body={"text": "Forged"}, headers=headers).status_code == 403
    assert visitor.get("v1", "remember", text="Forged").status_code == 404
    assert owner("memories")["memories"] == []
    assert visitor.call("remember", text="Our own")["output"]["standing"] == "active"


def test_a_page_runs_only_its_own_scripts_and_is_never_kept(owner):
    headers = Visitor(owner).get().headers
    policy = dict(
        one.strip().split(" ", 1) for one in headers["content-security-policy"].split(";")
    )
    assert policy["default-src"] == policy["frame-ancestors"] == policy["trusted-types"] == "'none'"
    assert policy["script-src"] == policy["style-src"] == policy["connect-src"] == "'self'"
    assert headers["cache-control"] == "no-store"


def test_a_browser_can_do_only_what_its_token_can(alaya, owner):
    id = owner.remember("The retry limit is 3")
    owner.remember("My own note", scope="personal")
    reviewer = Visitor(owner.invite("reviewer", unique("ann"), only=owner.workspace))
    assert reviewer.call("policy.set", preset="team")["error"]["code"] == "FORBIDDEN"
    assert reviewer.call("consent.step", step={"kind": "key"})["error"]["code"] == "UNKNOWN_TOOL"
    listed = reviewer.get("memories").text
    assert "The retry limit is 3" in listed and "My own note" not in listed
    assert reviewer.http.get(address(alaya.owner(), "review")).status_code == 403

    looker = Visitor(owner.invite("admin", unique("bob"), read_only=True))
    assert looker.call("retract", object_id=id)["error"]["code"] == "READ_ONLY"
    assert "data-op=" in reviewer.get("memories", id).text
    assert "data-op=" not in looker.get("memories", id).text


@pytest.mark.parametrize("name", ["a/b", "..", "~2F %2F", "<b>记忆</b>?#", "sign-in"])
def test_any_workspace_has_an_address(alaya, name):
    assert addresses.workspace_of(addresses.slug(name)) == name
    assert re.fullmatch(r"[\w.~-]*[\w~][\w.~-]*", addresses.slug(name), re.ASCII)
    owner = alaya.owner(name + unique(""))
    owner.remember("It is here")
    assert "It is here" in Visitor(owner).get("memories").text


def test_a_bad_address_is_explained(owner):
    visitor = Visitor(owner)
    for parts, query, words in (
        (("memories", "f" * 32), {}, "no memory"),
        (("memories",), {"standing": "odd"}, "<code>standing</code>"),
        (("memories",), {"since": "31/12"}, "ambiguous"),
        (("memories",), {"after": "x"}, "first page"),
        (("review",), {"kind": "\0", "offset": "²"}, "<code>kind</code>"),
        (("review", owner.remember("A draft", propose=True), "erase"), {}, "no erasure"),
        (("agents", "one"), {}, "<code>agent</code>"),
        (("audit",), {"before": "x"}, "names no event"),
        (("lab",), {"prompt": "x", "path": "../up"}, "<code>path</code>"),
        (("nowhere", "at", "all"), {}, "no such page"),
    ):
        reply = visitor.get(*parts, **query)
        assert reply.status_code < 500 and words in reply.text, (parts, reply.text[-900:])
