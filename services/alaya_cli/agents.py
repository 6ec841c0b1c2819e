"""Who a host is to Alaya: an agent of its own, which never has its person's rights."""

import os
from contextlib import suppress
from pathlib import Path

from alaya import errors, ids
from alaya.settings import Settings
from alaya_cli.client import TIMEOUT, Client
from alaya_cli.home import Home, secret

_UNNAMED = "local-agent"


def _token_file(settings: Settings, host: str | None) -> Path:
    """Another server, or another person's token, means another agent."""
    return settings.home / ".".join(filter(None, ("agent", host, _maker(settings), "token")))


def _maker(settings: Settings) -> str | None:
    return settings.token and ids.short(ids.derive(settings.url or "", settings.token))


def token_files(settings: Settings) -> list[Path]:
    """Of the agents that were made from the token in these settings."""
    return sorted(settings.home.glob(f"agent*.{_maker(settings)}.token"))


def client(
    settings: Settings, host: str | None, workspace: str, timeout: float = TIMEOUT
) -> Client:
    """The host's token is made when it is first needed, and kept in the home."""
    home = Home(settings.home)
    url = settings.url or home.gateway_url()

    def holding(token: str | None) -> Client:
        made = Client(url, token, workspace)
        made.timeout, made.patience = timeout, min(timeout, made.patience)
        return made

    if settings.token_is_given or (settings.url and not settings.token):
        return holding(settings.token)
    path = _token_file(settings, host)
    if not path.exists():
        home.create()
        person = holding(settings.token or home.owner_token())
        person.token_hint = person.token_hint if settings.token else home.new_owner_hint
        try:
            secret(path, lambda: _issue(person, host or _UNNAMED, shared=bool(settings.token)))
        except errors.Forbidden:  # The token is an agent's already, or may only read.
            person.as_agent = True
            return person
    agent = holding(path.read_text(errors="replace").strip() or "-")
    agent.token_hint = f"To let this agent in again, a person can remove {path}."
    return agent


def _issue(person: Client, name: str, *, shared: bool) -> str:
    if shared:
        name += f"-{os.urandom(3).hex()}"  # Teammates run the same hosts.
    else:
        with suppress(errors.NotFound):
            person.call("token.revoke", {"name": name})  # One whose file is gone.
    return str(person.call("token.create", {"name": name, "role": "agent"})["token"])
