"""Signing in, and every way in which a consent ends."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import httpx2
import pytest
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from alaya.runtime.jetstream import bus
from tests.mcp_support import HELLO, answer, names
from tests.oauth_support import CALLBACK, App, Browser, query
from tests.support import Caller, refusal, unique


@pytest.fixture
def person(owner):
    return owner.invite("reviewer", unique("p"))


@pytest.fixture
def app(owner):
    return App(owner.url)


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


def official(person, method="none", **typed):
    """The SDK's client, and the answers that it got from the consent page."""
    answers = []

    async def visit(link):
        browser, code = Browser(person.url), person("consent.code")["code"]
        sent = browser.answer(browser.open(link), code=code, workspace=person.workspace, **typed)
        answers.append(AuthorizationCodeResult(**query(sent)))

    async def called_back():
        return answers[-1]

    metadata = OAuthClientMetadata(
        client_name="Official", redirect_uris=[CALLBACK], token_endpoint_auth_method=method
    )
    url = f"{person.url}/mcp"
    return OAuthClientProvider(url, metadata, Storage(), visit, called_back), answers


@asynccontextmanager
async def connected(auth):
    async with (
        httpx2.AsyncClient(auth=auth, timeout=30, trust_env=False) as http,
        Client(streamable_http_client(auth.context.server_url, http_client=http)) as client,
    ):
        yield client


def call(app, tokens, name, **arguments):
    async def work():
        headers = {"Authorization": f"Bearer {tokens['access_token']}"}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=30, trust_env=False) as http,
            Client(
                streamable_http_client(str(app.http.base_url.join("/mcp")), http_client=http)
            ) as c,
        ):
            return await answer(c, name, **arguments)

    return asyncio.run(work())


def is_dead(app, tokens):
    return (app.knock(tokens), app.refresh(tokens).json().get("error")) == (401, "invalid_grant")


@pytest.mark.parametrize("method", ["none", "client_secret_post", "client_secret_basic"])
def test_the_official_client_signs_in_and_refreshes_as_one_agent(person, method):
    auth, answers = official(person, method)

    async def work():
        async with connected(auth) as client:
            assert "review_accept" not in await names(client)
            before = await answer(client, "remember", text="Tag each release")
            first = auth.context.current_tokens
            auth.context.token_expiry_time = 1
            after = await answer(client, "remember", text="Staging runs in Frankfurt")
            assert auth.context.current_tokens.refresh_token != first.refresh_token
            return before, after

    written = [person("show", object_id=one["object_id"]) for one in asyncio.run(work())]
    (consent,) = person("consent.list")["consents"]
    assert [(one["author"], one["standing"]) for one in written] == [
        (consent["agent"], "draft")
    ] * 2
    assert (consent["client"], consent["workspace"]) == ("Official", person.workspace)
    assert (consent["scopes"], len(answers)) == (["read", "write"], 1)
    assert [one["name"] for one in person("token.list")["tokens"]] == [consent["agent"]]


def test_the_official_client_asks_again_once_consent_is_revoked(alaya, person):
    auth, answers = official(person)

    async def work():
        async with connected(auth) as client:
            as_person = {"ALAYA_URL": person.url, "ALAYA_TOKEN": person.token}
            listed = alaya.shell("consent", "list", **as_person).stdout.splitlines()[1]
            assert listed.endswith("Official")
            alaya.run("consent", "revoke", listed.split()[0], **as_person)
            assert "results" in await answer(client, "soul_recall", query="anything")

    asyncio.run(work())
    assert len(answers) == 2


def test_without_the_write_scope_a_client_only_reads(app, person):
    person.remember("Herons nest in the car park")
    tokens = app.sign_in(person, write=None)
    assert tokens["scope"] == "read"
    assert call(app, tokens, "soul_recall", query="herons")["results"]
    assert call(app, tokens, "remember", text="Geese too")["code"] == "READ_ONLY"
    assert app.refresh(tokens, scope="read write").json()["error"] == "invalid_scope"
    page = app.browser.open(app.link(scope="read"))
    sent = app.browser.answer(page, code=person.token, workspace="w", write="on")
    assert app.redeem(query(sent)["code"]).json()["scope"] == "read"


def test_a_refresh_may_narrow_one_token_and_retires_the_last(app, person):
    first = app.sign_in(person)
    narrow = app.refresh(first, scope="read").json()
    assert call(app, narrow, "remember", text="No")["code"] == "READ_ONLY"
    assert app.knock(first) == 401
    assert app.refresh(narrow).json()["scope"] == "read write"


def test_a_token_works_only_where_it_was_issued_for(app, person):
    tokens = app.sign_in(person)
    assert app.knock(tokens) == 200
    assert app.knock(tokens, Host="localhost:7411") == 401
    holder = Caller(person.url, tokens["access_token"], person.workspace)
    assert refusal(holder, "status").code == "WRONG_AUDIENCE"
    bearer = {"Authorization": f"Bearer {tokens['access_token']}"}
    assert app.http.get("/whoami", headers=bearer).status_code == 401
    assert app.knock({"access_token": tokens["refresh_token"]}) == 401
    elsewhere = app.refresh(tokens, resource="https://elsewhere.example/mcp")
    assert elsewhere.json()["error"] == "invalid_target"
    assert app.refresh(tokens, resource=f"{person.url}/mcp").status_code == 200


def test_a_refresh_token_that_comes_back_ends_the_whole_grant(app, person):
    first, other = app.sign_in(person), app.sign_in(person)
    third = app.refresh(app.refresh(first).json()).json()
    assert app.knock(third) == 200
    assert app.refresh(first).json()["error"] == "invalid_grant"
    assert is_dead(app, third)
    assert (app.knock(other), len(person("consent.list")["consents"])) == (200, 1)


def test_of_racing_refreshes_at_most_one_wins_and_none_survives(app, person):
    tokens = app.sign_in(person)
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: app.refresh(tokens), range(6)))
    assert sorted(reply.status_code for reply in replies) == [200, *[400] * 5]
    assert all(is_dead(app, reply.json()) for reply in replies if reply.status_code == 200)


def test_a_code_that_comes_back_ends_what_it_bought(app, person):
    code = query(app.consent(person))["code"]
    tokens = app.redeem(code).json()
    assert app.redeem(code).json()["error"] == "invalid_grant"
    assert is_dead(app, tokens)


@pytest.mark.parametrize(
    "way", ["consent", "agent", "giver", "person", "access_token", "refresh_token"]
)
def test_each_revocation_stops_access_and_refresh_at_once(app, owner, person, way):
    tokens = app.sign_in(person)
    (consent,) = person("consent.list")["consents"]
    assert app.knock(tokens) == 200
    match way:
        case "consent":
            person("consent.revoke", id=consent["agent"])
        case "agent":
            person("token.revoke", name=consent["agent"])
        case "giver":
            owner("token.revoke", name=person.name)
        case "person":
            owner("people.remove", person=consent["person"])
        case _:
            assert app.post("/revoke", token=tokens[way]).status_code == 200
    assert is_dead(app, tokens)
    assert consent["id"] not in [one["id"] for one in owner("consent.list")["consents"]]
    assert consent["agent"] not in [one["name"] for one in owner("token.list")["tokens"]]


@pytest.mark.parametrize("way", ["refresh_token", "giver"])
def test_an_open_stream_ends_with_its_consent(app, owner, person, way):
    tokens = app.sign_in(person)
    headers = {
        "Authorization": f"Bearer {tokens['access_token']}",
        "Accept": "application/json, text/event-stream",
    }
    opened = app.http.post("/mcp", json=HELLO, headers=headers)
    headers["Mcp-Session-Id"] = opened.headers["mcp-session-id"]
    with app.http.stream("GET", "/mcp", headers=headers) as stream:
        assert stream.status_code == 200
        if way == "giver":
            owner("token.revoke", name=person.name)
        else:
            app.post("/revoke", token=tokens[way])
        assert next(stream.iter_bytes(), None) is None  # Left open, it sends a ping after 15 s.


def test_a_session_outlasts_a_refresh_and_is_no_other_tokens(app, person, agent):
    def ask(method, token, **more):
        headers["Authorization"] = f"Bearer {token}"
        return app.http.request(method, "/mcp", headers=headers, **more)

    tokens, headers = app.sign_in(person), {"Accept": "application/json, text/event-stream"}
    opened = ask("POST", tokens["access_token"], json=HELLO)
    headers["Mcp-Session-Id"] = opened.headers["mcp-session-id"]
    assert ask("DELETE", agent.token).status_code == 404
    ping = {"jsonrpc": "2.0", "id": 2, "method": "ping"}
    assert ask("POST", app.refresh(tokens).json()["access_token"], json=ping).status_code == 200


def test_nobody_else_can_spend_see_or_revoke_a_consent(app, owner, person):
    tokens, other = app.sign_in(person), App(owner.url)
    assert other.refresh(tokens).json()["error"] == "invalid_grant"
    for secret in (tokens["access_token"], tokens["refresh_token"], person.token, "unknown"):
        assert other.post("/revoke", token=secret).status_code == 200
    (consent,) = person("consent.list")["consents"]
    for stranger in (owner.invite("reviewer", unique("p")), owner.invite("admin", only="far")):
        stranger.workspace = "far"
        assert stranger("consent.list")["consents"] == []
        assert refusal(stranger, "consent.revoke", id=consent["id"]).status == 404
    assert app.knock(tokens) == 200


def test_a_grant_reaches_no_further_than_the_token_that_gave_it(app, owner):
    expires = datetime.now(UTC) + timedelta(minutes=20)
    limits = {"only": owner.workspace, "expires": expires.isoformat(), "sensitivity": "public"}
    person = owner.invite("admin", unique("p"), **limits)
    assert "limited to another workspace" in app.consent(person, workspace="other").text
    tokens = app.sign_in(person)
    assert 0 < tokens["expires_in"] <= 20 * 60
    assert call(app, tokens, "remember", text="Mine", sensitivity="private")["code"] == "FORBIDDEN"
    assert call(app, tokens, "consent.code")["code"] == "FORBIDDEN"


def test_no_token_can_take_the_gateways_steps(app, owner):
    assert refusal(owner, "consent.step", step={"kind": "key"}).status == 404


def test_strangers_record_nothing_and_no_store_holds_a_secret(owner, person, stores):
    head, texts = owner.settle()["head"], stores.head(bus.TEXT_STREAM)
    name = unique("Client")
    app = App(owner.url, client_name=name, token_endpoint_auth_method="client_secret_post")
    page = app.browser.open(app.link())
    assert app.browser.answer(page, code="AAAA-AAAA-AAAA", workspace="w").status_code == 403
    assert query(app.browser.answer(page, answer="deny"))["error"] == "access_denied"
    assert (stores.head(), stores.head(bus.TEXT_STREAM)) == (head, texts)

    typed = person("consent.code")["code"]
    code = query(app.consent(person, code=typed))["code"]
    tokens = app.redeem(code).json()
    owner.settle()
    log = b"".join(one.data for one in stores.stream(bus.LOG_STREAM, head)).decode()
    words = b"".join(one.data for one in stores.stream(bus.TEXT_STREAM, texts)).decode()
    for text in (name, CALLBACK, person.workspace):
        assert (text in log, text in words) == (False, True)
    everything = log + words + str(stores.rows())
    given = (tokens["access_token"], tokens["refresh_token"], app.info["client_secret"])
    for secret in (*given, typed, typed.replace("-", ""), code, app.info["client_id"]):
        assert secret not in everything
