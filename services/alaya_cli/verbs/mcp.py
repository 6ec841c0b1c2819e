"""`alaya mcp stdio`: lists tools at once, and finds or starts Alaya when one is called."""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress

from alaya import errors
from alaya.errors import Unavailable
from alaya.vocabulary import Role
from alaya_cli import agents
from alaya_cli.client import Client, Json
from alaya_cli.embedded import processes, stack
from alaya_cli.invocation import Invocation
from alaya_gateway.app import serve_stdio

_STARTING = 45  # Hosts give up on a tool after 60 s.


class _Bridge:
    def __init__(self, run: Invocation) -> None:
        self._run = run
        self._session = os.urandom(16).hex()
        self._starting = threading.Lock()
        self._ready = False

    def call(self, operation: str, arguments: Json) -> Json:
        try:
            return self._client().call(operation, arguments)
        except OSError as error:
            raise Unavailable(str(error), hint="Run `alaya doctor`.") from None

    def _client(self) -> Client:
        run = self._run
        if not run.settings.url:
            with self._starting:
                self._start()
        client = agents.client(run.settings, None, run.workspace)
        client.session = self._session
        return client

    def _start(self) -> None:
        """In a process of its own, so that a long first download outlives this call."""
        run = self._run
        if set(stack.processes_of(run.home)) <= set(processes.running(run.home)):
            self._ready = self._ready or stack.is_ready(run.home)
            if self._ready:
                return
        run.home.create()
        with processes.log(run.home, "up").open("wb") as log:
            up = subprocess.Popen(
                [sys.executable, "-P", "-m", "alaya_cli", "up", "--json"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                env=stack.environ_of_last_up(run.home),
                start_new_session=True,
            )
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


def stdio(run: Invocation) -> None:
    role: Role = "agent"
    with suppress(errors.AlayaError):  # Broken settings are reported by the first call.
        if run.settings.token:
            role = "admin"  # Its role is not known until the gateway answers, so it is shown all.
    serve_stdio(role, _Bridge(run).call)
