"""What every verb is given."""

import json
from argparse import Namespace
from collections.abc import Callable
from functools import cached_property
from typing import Any

from alaya import ids
from alaya.settings import Settings
from alaya_cli.client import Client, Json
from alaya_cli.home import Home, read_json

# Calls about who may call belong to no workspace, and facts about code are nobody's word. The
# others are the reads that must stay quick; any other read finds that out after the slow imports.
_UNSIGNED = (
    *("token.", "people.", "key.", "consent.", "invite", "whoami", "audit.", "inspect"),
    "code.",
    *("soul.recall", "context", "show", "status", "review.pending", "hook.locks"),
)


class Invocation:
    def __init__(self, args: Namespace, settings: Settings) -> None:
        self.args = args
        self.settings = settings
        self.home = Home(settings.home)
        self.as_json: bool = getattr(args, "json", False)

    @cached_property
    def workspace(self) -> str:
        named: str | None = getattr(self.args, "workspace", self.settings.workspace)
        if named is not None:
            return named
        from alaya_cli import workspaces

        return workspaces.of_this_folder(self.home)

    @cached_property
    def client(self) -> Client:
        return self.connect(self.settings.token)

    def connect(self, token: str | None, workspace: str | None = None) -> Client:
        """With no token, as the owner, whose token goes to this home's gateway and nowhere else."""
        url, workspace = self.settings.url, workspace or self.workspace
        if url or token:
            client = Client(url or self.home.gateway_url(), token, workspace)
        else:
            client = Client(self.home.gateway_url(), self.home.owner_token(), workspace)
            client.token_hint = self.home.new_owner_hint
        if token == self.settings.token and self.signs:
            client.signer = self._sign
        return client.for_a_command()

    @property
    def signs(self) -> bool:
        """A token from the environment may be an agent's, and a server could then pass off what
        the agent asks as the person's. So it signs only if the key was made or imported with it."""
        if not self.home.signing_key.exists():
            return False
        if not self.settings.token_is_given:
            return True
        return ids.of_token(self.settings.token or "") in read_json(self.home.signing_tokens)

    @property
    def server(self) -> str:
        """What signatures and pinned keys call it. The embedded one has no lasting address."""
        return (self.settings.url or "local").rstrip("/")

    def _sign(self, workspace: str, operation: str, body: Any, retry: str | None) -> str | None:
        if not workspace or operation.replace("_", ".", 1).startswith(_UNSIGNED):
            return None
        from alaya_cli import keys  # Too slow for a read.

        key = keys.load(self.home)
        return keys.header(key, self.server, workspace, operation, body or {}, retry)

    def reply(self, value: Json, for_people: Callable[[Any], None]) -> None:
        if self.as_json:
            print(json.dumps(value))
        else:
            for_people(value)
