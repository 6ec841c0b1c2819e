"""Hosts, origins and proxies, on loopback and under a public name with two gateways."""

import asyncio
import json
from contextlib import ExitStack, contextmanager

import httpx2
import pytest

from tests.mcp_support import names, over_http
from tests.oauth_support import App, Browser, query
from tests.support import Caller, free_port, unique, until

NAME = "alaya.example"  # Only ever a header: each request goes to loopback.
PUBLIC = {"Host": NAME}
PROXY = "127.0.0.2"
ROUTES = (
    *("/v1/status", "/mcp", "/whoami", "/openapi.json", "/nowhere", "/register", "/authorize"),
    *(
        "/inspector/sign-in",
        "/consent",
        "/token",
        "/revoke",
        "/.well-known/oauth-authorization-server",
    ),
)


@contextmanager
def gateway(alaya, **settings):
    port = free_port()
    with alaya.start("serve", "gateway", "--port", str(port), **settings) as process:
        try:
            process.url = f"http://127.0.0.1:{port}"
            until(lambda: Caller(process.url, None, "-").request("GET", "/readyz")[0] == 200)
            yield process
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def public(alaya):
    settings = {
        "ALAYA_PUBLIC_URL": f"https://{NAME}/",
        "ALAYA_ALLOWED_HOSTS": "gateway",
        "ALAYA_ALLOWED_ORIGINS": "https://app.example",
        "ALAYA_PROXY_HEADER": "X-Forwarded-User",
        "ALAYA_PROXY_ADDRESSES": PROXY,
    }
    with ExitStack() as stack:
        yield [stack.enter_context(gateway(alaya, **settings)).url for _ in range(2)]


def test_every_route_checks_host_and_origin_and_names_the_setting(owner):
    http = Browser(owner.url, {"Authorization": f"Bearer {owner.token}"}).http
    for path in ROUTES:
        reply = http.post(path, headers=PUBLIC)
        assert (reply.status_code, "ALAYA_PUBLIC_URL" in reply.text) == (421, True)
        reply = http.post(path, headers={"Origin": "https://app.example"})
        assert (reply.status_code, "ALAYA_ALLOWED_ORIGINS" in reply.text) == (403, True)
    for path in ("/healthz", "/readyz"):
        assert http.get(path, headers=PUBLIC).status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": NAME, "Origin": f"https://{NAME}"}, 200),
        ({"Host": NAME, "Origin": "https://app.example"}, 200),
        ({"Host": "gateway:7411"}, 200),
        ({}, 200),
        ({"Host": f"x.{NAME}", "X-Forwarded-Host": NAME}, 421),
        ({"Host": NAME, "Origin": f"http://{NAME}"}, 403),
        ({"Host": NAME, "Origin": "http://localhost:3000"}, 403),
    ],
)
def test_a_public_server_answers_to_its_own_names(public, owner, headers, status):
    assert App(public[0]).knock({"access_token": owner.token}, **headers) == status


def test_a_browser_that_one_gateway_signs_in_is_known_to_another(public, owner):
    path = owner("inspect")["path"]
    cookie = httpx2.get(public[0] + path, headers=PUBLIC).headers.get_list("set-cookie")[0]
    assert "; Secure" in cookie
    headers = PUBLIC | {"Cookie": cookie.partition(";")[0]}
    assert httpx2.get(f"{public[1]}/inspector/w/default/lab", headers=headers).status_code == 200


def test_an_allowed_origin_may_call_from_a_browser(public):
    headers = {"Origin": "https://app.example", "Access-Control-Request-Method": "POST"}
    reply = Browser(public[0], PUBLIC).http.options("/token", headers=headers)
    assert reply.headers["access-control-allow-origin"] == "https://app.example"


def test_one_sign_in_may_cross_gateways_but_not_to_another_address(public, owner):
    app, browser = App(public[0], PUBLIC), Browser(public[1], PUBLIC)
    page = browser.open(app.link(resource=f"https://{NAME}/mcp"))
    assert "Secure" in page.headers["set-cookie"]
    sent = query(browser.answer(page, code=owner("consent.code")["code"], workspace="w"))
    assert sent["iss"] == f"https://{NAME}"
    first = app.redeem(sent["code"]).json()
    app.http = Browser(owner.url).http
    assert (app.knock(first), app.refresh(first).json()["error"]) == (401, "invalid_target")
    app.http = browser.http
    second = app.refresh(first).json()
    assert app.knock(second) == 200
    app.http = app.browser.http
    assert (app.refresh(first).status_code, app.knock(second)) == (400, 401)


def test_only_the_proxy_can_name_a_person_and_only_one_who_belongs(public, owner):
    name, bot = unique("é@"), unique("bot")
    person, app = owner.invite("reviewer", name), App(public[0], PUBLIC)
    owner.invite("agent", bot)

    def visit(address, *people, **more):
        named = [("X-Forwarded-User", one.encode()) for one in people]
        browser = Browser(public[0], [*PUBLIC.items(), *named, *more.items()], address)
        return browser.answer(browser.open(app.link()), workspace=owner.workspace)

    assert visit("127.0.0.1", name, **{"X-Forwarded-For": PROXY}).status_code == 400
    assert visit(PROXY).status_code == visit(PROXY, "owner", name).status_code == 400
    assert visit(PROXY, "nobody").status_code == visit(PROXY, bot).status_code == 403
    tokens = app.redeem(query(visit(PROXY, name))["code"]).json()
    assert app.knock(tokens) == 200
    assert [one["person"] for one in person("consent.list")["consents"]] == [name]
    proxy = Browser(public[0], {"X-Forwarded-User": "owner"}, PROXY)
    assert proxy.http.post("/v1/status").status_code == 401
    owner("token.revoke", name=person.name)
    assert (app.knock(tokens), visit(PROXY, name).status_code) == (401, 403)


def test_a_gateway_stops_quietly_while_streams_are_open(alaya, owner):
    async def listen(process):
        caller = Caller(process.url, owner.token, owner.workspace)
        async with over_http(caller, mode="legacy") as old, over_http(caller) as new:
            await names(old)
            async with new.listen(tools_list_changed=True):
                process.terminate()
                return await asyncio.to_thread(process.communicate, timeout=30)

    with gateway(alaya) as process:
        logged = asyncio.run(listen(process))[1].splitlines()
        assert {json.loads(line)["level"] for line in logged} == {"info"}
