"""Two MCP clients sign in. One refreshes and stays, and the other is revoked."""

from tests.oauth_support import App


def live(owner):
    app = App(owner.url)
    assert app.refresh(app.sign_in(owner)).status_code == 200
    leaving = app.sign_in(owner)
    assert app.post("/revoke", token=leaving["access_token"]).status_code == 200
