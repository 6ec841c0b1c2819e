"""Calling the gateway. It is the standard library's client because httpx takes 190 ms to import."""

import http.client
import json
from collections.abc import Callable
from copy import copy
from typing import Any
from urllib.parse import quote, urlsplit

from alaya import errors
from alaya.errors import Invalid, Unauthenticated, Unavailable

Json = dict[str, Any]
TIMEOUT = 60.0


class Client:
    def __init__(self, url: str, token: str | None, workspace: str, session: str = "") -> None:
        self.url, self.token, self.workspace, self.session = url, token, workspace, session
        self.timeout = TIMEOUT
        self.signer: Callable[[str, str, Any, str | None], str | None] | None = None
        self.as_agent = False  # Whatever role the token has.
        self.token_hint = (
            "Ask an admin for an invitation and run `alaya login URL`, "
            "or for a token from `alaya token create` and set ALAYA_TOKEN to it."
        )
        try:
            self._parts = urlsplit(url)
            valid = self._parts.scheme in ("http", "https") and self._parts.port != 0
        except ValueError:
            valid = False
        if not valid or not self._parts.hostname or not url.isprintable() or " " in url:
            raise Invalid("ALAYA_URL is not a URL.", hint="Write it as https://HOST:PORT.")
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

    def call(self, operation: str, body: Any = None, *, key: str | None = None) -> Json:
        if not self.token or not self.token.isascii() or not self.token.isprintable():
            raise Unauthenticated(
                "ALAYA_TOKEN is missing, or is not a token.", hint=self.token_hint
            )
        headers: dict[str, str | None] = {
            "Authorization": f"Bearer {self.token}",
            "Alaya-Workspace": self.workspace,
            "Alaya-Session": self.session,
            "Alaya-Role": "agent" if self.as_agent else None,
            "Alaya-Signature": self.signer(self.workspace, operation, body, key)
            if self.signer
            else None,
            "Idempotency-Key": key,
            "Content-Type": "application/json",
        }
        data = json.dumps({} if body is None else body, ensure_ascii=False)
        status, reply = self.request(
            "POST",
            f"/v1/{quote(operation, safe='', errors='replace')}",
            data.encode(errors="backslashreplace"),  # A lone surrogate becomes its JSON escape.
            {name: value.encode() for name, value in headers.items() if value},
        )
        if status == Unauthenticated.status:
            error = reply["error"]
            raise Unauthenticated(error["message"], hint=self.token_hint, code=error.get("code"))
        if status != 200:
            raise errors.from_json(status, reply)
        return reply

    def request(
        self,
        method: str,
        path: str,
        data: bytes | None = None,
        headers: dict[str, bytes] | None = None,
        timeout: float | None = None,
    ) -> tuple[int, Json]:
        secure = self._parts.scheme == "https"
        kind = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        connection = kind(
            self._parts.hostname or "", self._parts.port, timeout=timeout or self.timeout
        )
        place = f"{connection.host}:{connection.port}"
        try:
            connection.request(method, self._parts.path.rstrip("/") + path, data, headers or {})
            response = connection.getresponse()
            status, body = response.status, response.read()
        except (OSError, http.client.HTTPException) as error:
            why = getattr(error, "strerror", None) or type(error).__name__
            is_hung = isinstance(error, TimeoutError)
            fix = (
                "if it is hung here, run `alaya down` and `alaya up`"
                if is_hung
                else "run `alaya up`"
            )
            raise Unavailable(
                f"The gateway at {place} did not answer ({why}).",
                hint=f"Check any ALAYA_URL, or {fix}.",
            ) from None
        finally:
            connection.close()
        try:
            reply = json.loads(body)
        except ValueError:
            reply = None
        is_ours = isinstance(reply, dict) and (
            status == 200 or "ok" in reply or "hint" in str(reply.get("error"))
        )
        if not is_ours:
            raise Unavailable(
                f"{place} answered with status {status}, and not as Alaya's gateway does.",
                hint="Check ALAYA_URL, and any proxy in front of the gateway.",
            )
        return status, reply
