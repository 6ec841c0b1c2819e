"""What OAuth's routes and the consent page refuse, and how they say so."""

import json

import pytest

from tests.oauth_support import CALLBACK, App, Browser, Form, query
from tests.support import unique


@pytest.fixture
def app(owner):
    return App(owner.url)


def test_a_401_leads_to_both_documents(app, owner):
    challenge = app.http.post("/mcp").headers["www-authenticate"]
    resource = app.http.get(challenge.split('"')[1]).json()
    assert resource["resource"] == f"{owner.url}/mcp"
    server = app.http.get("/.well-known/oauth-authorization-server").json()
    assert resource["authorization_servers"] == [server["issuer"]] == [owner.url]
    assert server["code_challenge_methods_supported"] == ["S256"]
    assert server["revocation_endpoint"] == f"{owner.url}/revoke"


@pytest.mark.parametrize(
    ("metadata", "error"),
    [
        ({"redirect_uris": ["http://app.example/cb"]}, "invalid_redirect_uri"),
        ({"redirect_uris": ["http://localhost.app.example/cb"]}, "invalid_redirect_uri"),
        ({"redirect_uris": ["JavaScript:void(0)"]}, "invalid_redirect_uri"),
        ({"redirect_uris": ["https://app.example/cb#part"]}, "invalid_redirect_uri"),
        ({"redirect_uris": ["https://known.example@app.example/"]}, "invalid_redirect_uri"),
        ({"redirect_uris": [CALLBACK] * 500}, "invalid_redirect_uri"),
        ({"redirect_uris": None}, "invalid_redirect_uri"),
        ({"redirect_uris": []}, "invalid_client_metadata"),
        ({"grant_types": ["client_credentials"]}, "invalid_client_metadata"),
        ({"client_name": "x" * 100_000}, "invalid_client_metadata"),
        ({"redirect_uris": ["app.example.editor:/cb"], "scope": "openid read"}, None),
    ],
)
def test_registration(owner, metadata, error):
    assert App(owner.url, **metadata).info.get("error") == error


@pytest.mark.parametrize(
    ("changed", "error"),
    [
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge": "short"}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"scope": "read admin"}, "invalid_scope"),
        ({"resource": "https://elsewhere.example/mcp"}, "invalid_target"),
    ],
)
def test_a_bad_request_goes_back_to_the_client(app, owner, changed, error):
    sent = query(app.browser.get(app.link(**changed)))
    assert (sent["error"], sent["state"], sent["iss"]) == (error, "s 1&", owner.url)


def test_nobody_is_sent_to_an_unchecked_place(app, owner):
    remote = App(owner.url, redirect_uris=["https://app.example/cb"])
    for link in (
        app.link(client_id="unknown"),
        app.link(client_id=app.info["client_id"][:-4] + "AAAA"),
        app.link(redirect_uri="https://elsewhere.example/"),
        app.link(redirect_uri=f"{CALLBACK}/more"),
        app.link() + "&redirect_uri=https://elsewhere.example/",
        remote.link(redirect_uri="https://app.example:8443/cb"),
        remote.link(scope="admin"),
        f"/consent?request={app.info['client_id']}",
    ):
        page = app.browser.get(link)
        assert (page.status_code, "location" in page.headers) == (400, False)
        assert "cannot go on" in page.text
    assert app.browser.open(app.link(redirect_uri="http://127.0.0.1:10/callback"))


def test_the_page_escapes_the_clients_words_and_cannot_be_framed(owner):
    name = '<script src="/x">\u202e{csrf}</script>'
    app = App(owner.url, client_name=name, redirect_uris=["https://bücher.example/cb?a=<b>&c='"])
    page = app.browser.open(app.link())
    assert "&lt;script src=&#34;/x&#34;&gt;{csrf}" in page.text
    assert "<strong>xn--bcher-kva.example</strong>" in page.text
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    again = app.browser.answer(page, workspace='"><img>', code="a-wrong-code")
    assert Form(again.text).fields["workspace"] == '"><img>'
    assert "a-wrong-code" not in again.text
    assert not {"script", "img", "link", "b"} & (Form(page.text).tags | Form(again.text).tags)


def test_an_answer_must_come_from_the_page_in_this_browser(app, owner):
    page, other = app.browser.open(app.link()), Browser(owner.url)
    other.open(app.link())
    typed = {"code": owner.token, "workspace": "w"}
    for sent in (
        other.answer(page, **typed),
        app.browser.answer(page, {"Cookie": ""}, **typed),
        app.browser.answer(page, {"Origin": "http://127.0.0.1:3000"}, **typed),
        app.browser.answer(page, csrf="é", **typed),
    ):
        assert sent.status_code == 403
    assert app.browser.answer(page, {"Origin": owner.url}, **typed).status_code == 303


def test_only_a_person_who_proves_it_can_consent(app, owner, agent):
    reader, gone = owner.invite("reviewer", read_only=True), owner.invite("reviewer")
    spent, orphaned = owner("consent.code")["code"], gone("consent.code")["code"]
    owner("token.revoke", name=gone.name)
    assert app.consent(owner, code=spent.lower().replace("-", " ")).status_code == 303
    invitation = owner("invite", person=unique("p"))["secret"]
    page = app.browser.open(app.link())
    for code, says in {
        "": "code is missing",
        agent.token: "cannot give consent",
        reader.token: "cannot give consent",
        **dict.fromkeys((spent, orphaned, gone.token, invitation, "\0é"), "no longer works"),
    }.items():
        again = app.browser.answer(page, {"X-Forwarded-User": "owner"}, code=code, workspace="w")
        assert (again.status_code in (400, 403), says in again.text) == (True, True)
    for workspace in (" ", "w" * 257):
        assert app.browser.answer(page, code=owner.token, workspace=workspace).status_code == 400


def test_a_code_needs_its_own_client_verifier_uri_and_resource(owner):
    app = App(owner.url, token_endpoint_auth_method="client_secret_post")
    code, other = query(app.consent(owner))["code"], App(owner.url)
    other.verifier = app.verifier
    for reply, error in (
        (other.redeem(code), "invalid_grant"),
        (app.redeem(code, client_secret="wrong"), "invalid_client"),
        (app.redeem(code, code_verifier="v" * 43), "invalid_grant"),
        (app.redeem(code, redirect_uri=f"{CALLBACK}2"), "invalid_request"),
        (app.redeem(code, resource="https://elsewhere.example/mcp"), "invalid_target"),
        (app.refresh({"refresh_token": code}), "invalid_grant"),
        (app.post("/token", grant_type="password"), "unsupported_grant_type"),
    ):
        assert reply.json()["error"] == error
    assert app.redeem(code).status_code == 200


def test_a_client_that_cannot_refresh_gets_no_refresh_token(owner):
    app = App(owner.url, grant_types=["authorization_code"])
    tokens = app.sign_in(owner)
    assert (app.knock(tokens), "refresh_token" in tokens) == (200, False)


@pytest.mark.parametrize("path", ["/register", "/authorize", "/consent", "/token", "/revoke"])
def test_bad_input_is_never_a_fault(app, path):
    own = f"client_id={app.info['client_id']}&grant_type=refresh_token&"
    bodies = [
        b"",
        b"\xff\0",
        b"[" * 30_000,
        b"a&" * 5000,
        b"client_id=%ff&request=%00",
        b"x" * 10**6,
    ]
    bodies += [b"client_id=a.b.c&request=e30.e30.", (own + "refresh_token=%F0%9F%90%A6").encode()]
    bodies.append(json.dumps({"redirect_uris": [CALLBACK], "client_name": "\ud800"}).encode())
    for kind in ("application/x-www-form-urlencoded", "application/json", "multipart/form-data"):
        for body in bodies:
            headers = {"Content-Type": kind, "Authorization": b"Basic \xe9"}
            reply = app.http.post(path, content=body, headers=headers)
            assert reply.status_code in (400, 401, 413) or "error" in query(reply)
            if path not in ("/authorize", "/consent"):
                assert isinstance(reply.json()["error"], str)
