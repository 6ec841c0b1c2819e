"""Being an OAuth client, step by step, and the person at its consent page."""

import base64
import hashlib
import secrets
from html.parser import HTMLParser
from urllib.parse import parse_qsl, urlsplit

import httpx2

from tests.mcp_support import HELLO

CALLBACK = "http://127.0.0.1:9/callback"  # Nothing goes there: a redirect is only read.


def query(response):
    return dict(parse_qsl(urlsplit(response.headers["location"]).query))


class Form(HTMLParser):
    """What a browser would send, if nothing were touched."""

    def __init__(self, page):
        super().__init__()
        self.fields, self.tags = {}, set()
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        given = dict(attributes)
        is_sent = given.get("type") != "checkbox" or "checked" in given
        if tag == "input" and "name" in given and is_sent:
            self.fields[given["name"]] = given.get("value", "on" if "checked" in given else "")


class Browser:
    """Sends everything to `url`, whichever name it is told, as a proxy would."""

    def __init__(self, url, headers=None, address="127.0.0.1"):
        transport = httpx2.HTTPTransport(local_address=address, verify=False)
        self.http = httpx2.Client(
            base_url=url, headers=headers, transport=transport, timeout=30, trust_env=False
        )
        self.cookie = ""

    def get(self, link):
        parts = urlsplit(link)
        return self.http.get(f"{parts.path}?{parts.query}", headers={"Cookie": self.cookie})

    def open(self, link):
        sent = self.get(link)
        assert sent.status_code == 302, sent.text
        page = self.get(sent.headers["location"])
        assert page.status_code == 200, page.text
        self.cookie = page.headers["set-cookie"].partition(";")[0]
        return page

    def answer(self, page, headers=None, **typed):
        fields = Form(page.text).fields | {"answer": "allow"} | typed
        sent = {name: value for name, value in fields.items() if value is not None}
        headers = {"Cookie": self.cookie} | (headers or {})
        return self.http.post("/consent", data=sent, headers=headers)


class App:
    """An MCP client that registers itself."""

    def __init__(self, url, headers=None, **metadata):
        self.browser = Browser(url, headers)
        self.http = self.browser.http
        usual = {
            "client_name": "Test client",
            "redirect_uris": [CALLBACK],
            "token_endpoint_auth_method": "none",
        }
        self.registered = self.http.post("/register", json=usual | metadata)
        self.info = self.registered.json()
        self.verifier = secrets.token_urlsafe(48)

    def link(self, **changed):
        digest = hashlib.sha256(self.verifier.encode()).digest()
        parameters = {
            "response_type": "code",
            "client_id": self.info["client_id"],
            "redirect_uri": self.info["redirect_uris"][0],
            "state": "s 1&",
            "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
            "code_challenge_method": "S256",
        } | changed
        given = {name: value for name, value in parameters.items() if value is not None}
        return str(httpx2.URL("/authorize", params=given))

    def consent(self, person, **typed):
        typed = {"workspace": person.workspace} | typed
        typed["code"] = typed.get("code") or person("consent.code")["code"]
        return self.browser.answer(self.browser.open(self.link()), **typed)

    def post(self, path, **fields):
        own = {
            name: self.info[name] for name in ("client_id", "client_secret") if name in self.info
        }
        return self.http.post(path, data=own | fields)

    def redeem(self, code, **changed):
        usual = {"code_verifier": self.verifier, "redirect_uri": self.info["redirect_uris"][0]}
        return self.post("/token", grant_type="authorization_code", code=code, **usual | changed)

    def sign_in(self, person, **typed):
        tokens = self.redeem(query(self.consent(person, **typed))["code"])
        assert tokens.status_code == 200, tokens.text
        return tokens.json()

    def refresh(self, tokens, **more):
        secret = tokens["refresh_token"]
        return self.post("/token", grant_type="refresh_token", refresh_token=secret, **more)

    def knock(self, tokens, **headers):
        """The status with which `/mcp` answers."""
        headers["Authorization"] = f"Bearer {tokens['access_token']}"
        headers["Accept"] = "application/json, text/event-stream"
        return self.http.post("/mcp", json=HELLO, headers=headers).status_code
