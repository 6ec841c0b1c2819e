"""What every verb is given."""

import json
from argparse import Namespace
from collections.abc import Callable
from functools import cached_property
from typing import Any

from alaya.settings import Settings
from alaya_cli.client import Client, Json
from alaya_cli.home import Home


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
            return Client(url or self.home.gateway_url(), token, workspace)
        client = Client(self.home.gateway_url(), self.home.owner_token(), workspace)
        client.token_hint = self.home.new_owner_hint
        return client

    def reply(self, value: Json, for_people: Callable[[Any], None]) -> None:
        if self.as_json:
            print(json.dumps(value))
        else:
            for_people(value)
