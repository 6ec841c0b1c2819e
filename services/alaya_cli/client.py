"""The command line's way to the gateway: a connection that can sign, and act as an agent."""

from collections.abc import Callable
from copy import copy
from typing import Any

from alaya.connection import TIMEOUT as TIMEOUT
from alaya.connection import Connection
from alaya.connection import Json as Json
from alaya.errors import AlayaError, Invalid

_AT_A_TERMINAL = 600.0  # Seconds. An import must outlast a backlog, and a person can interrupt it.


class Client(Connection):
    def __init__(self, url: str, token: str | None, workspace: str, session: str = "") -> None:
        super().__init__(url, token, workspace, session)
        self.signer: Callable[[str, str, Any, str | None], str | None] | None = None
        self.as_agent = False  # Whatever role the token has.
        self.token_hint = (
            "Ask an admin for an invitation and run `alaya login URL`, "
            "or for a token from `alaya token create` and set ALAYA_TOKEN to it."
        )
        self._says_it_waits = False
        if not workspace.strip() or not workspace.isprintable():
            raise Invalid(
                "A workspace's name cannot be blank, or hold control characters.",
                hint="Change `--workspace` or ALAYA_WORKSPACE_ID.",
            )

    def anywhere(self) -> "Client":
        """For calls that concern no workspace, which a limited token may make in any folder."""
        other = copy(self)
        other.workspace = ""
        return other

    def for_a_command(self) -> "Client":
        """It waits out a limit for much longer than a hook or a tool can, and says so once."""
        self.patience, self._says_it_waits = _AT_A_TERMINAL, True
        return self

    def _wait(self, seconds: float, error: AlayaError) -> None:
        if self._says_it_waits:
            from alaya_cli import terminal

            self._says_it_waits = False
            terminal.note(f"{error.message} Waiting to try again.", "yellow")
        super()._wait(seconds, error)

    def _headers(self, operation: str, body: Any, key: str | None) -> dict[str, str | None]:
        signature = self.signer(self.workspace, operation, body, key) if self.signer else None
        return {
            **super()._headers(operation, body, key),
            "Alaya-Role": "agent" if self.as_agent else None,
            "Alaya-Signature": signature,
        }
