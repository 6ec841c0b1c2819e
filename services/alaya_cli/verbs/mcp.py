"""`alaya mcp stdio`: lists tools at once, and finds or starts Alaya when one is called."""

import json
import os
import re
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

from alaya import errors
from alaya.errors import Invalid, Unavailable
from alaya.vocabulary import Role
from alaya_cli import agents, roles, workspaces
from alaya_cli.client import Client, Json
from alaya_cli.embedded import stack
from alaya_cli.invocation import Invocation
from alaya_gateway.app import serve_stdio

_STARTING = 45  # Hosts give up on a tool after 60 s.
_HOST = re.compile(r"[a-z0-9][a-z0-9-]{0,39}")  # It names a token and a file.


class _Bridge:
    def __init__(self, run: Invocation) -> None:
        self._run = run
        self._host = _host(run.args.host)
        self._folder = _folder(run.args.folder)
        self._session = os.urandom(16).hex()
        self._starting = threading.Lock()
        self._ready = False

    def role(self) -> Role | None:
        settings = self._run.settings
        return roles.of_token(settings) if settings.token_is_given else "agent"

    def knows_project(self) -> bool:
        """A host that starts its servers in a repository means that one, unless it is the home."""
        with suppress(OSError):  # The call that follows reports it.
            here = Path.cwd()
            above = (folder for folder in (here, *here.parents) if folder != Path.home())
            return bool(self._folder) or any((folder / ".git").exists() for folder in above)
        return False

    def use_roots(self, roots: list[Path]) -> None:
        with suppress(OSError, ValueError):
            folders = [root.resolve() for root in roots if root.is_dir()]
            if folders and not any(map(Path.cwd().is_relative_to, folders)):
                self._folder = folders[0]

    def call(self, operation: str, arguments: Json) -> Json:
        try:
            if operation == "extract":
                from alaya_cli.extracting import confined

                folder = self._folder or Path.cwd()
                return confined.extract(self._client(), self._run.home, folder, arguments)
            return self._client().call(operation, arguments)
        except OSError as error:
            raise Unavailable(str(error), hint="Run `alaya doctor`.") from None

    def _client(self) -> Client:
        run = self._run
        if not run.settings.url:
            with self._starting:
                self._start()
        client = agents.client(run.settings, self._host, self._workspace())
        client.session = self._session
        return client

    def _workspace(self) -> str:
        run = self._run
        if self._folder and getattr(run.args, "workspace", run.settings.workspace) is None:
            return workspaces.of_folder(self._folder, run.home)
        return run.workspace

    def _start(self) -> None:
        run = self._run
        if stack.is_whole(run.home):
            self._ready = self._ready or stack.is_ready(run.home)
            if self._ready:
                return
        up = stack.up_in_background(run.home)
        try:
            output, _ = up.communicate(timeout=_STARTING)
        except subprocess.TimeoutExpired:
            raise Unavailable(
                "Alaya is still starting; the first time, it downloads its servers.",
                hint="Carry on without it, and try again in a minute.",
            ) from None
        if up.returncode and output:
            raise errors.from_json(Unavailable.status, json.loads(output))
        self._ready = not up.returncode


def _host(name: str | None) -> str | None:
    if name is not None and not _HOST.fullmatch(name):
        raise Invalid(
            "A host's name has 1 to 40 lowercase letters, digits and hyphens.",
            hint="Write it as `--host claude-code`.",
        )
    return name


def _folder(given: str | None) -> Path | None:
    """A host with no project open passes its variable on as it is, or passes nothing."""
    if not given or re.search(r"\$\{.*\}", given):
        return None
    path = Path(os.path.expanduser(given))  # noqa: PTH111 (`Path` raises on an unknown user)
    if not path.is_dir():
        raise Invalid(
            f"There is no folder at {given!r}.",
            hint="Change `--folder` in the host's settings, or run `alaya attach` again.",
        )
    return path.resolve()


def stdio(run: Invocation) -> None:
    serve_stdio(_Bridge(run))
