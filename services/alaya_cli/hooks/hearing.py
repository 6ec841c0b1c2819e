"""One call of a hook, and what its handlers have to work with."""

import os
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

from alaya import ids
from alaya.errors import TOO_MANY_FAILURES, AlayaError, NotFound, TooFast, Unavailable
from alaya.settings import Settings
from alaya_cli import whereabouts, workspaces
from alaya_cli.home import Home
from alaya_cli.hooks import lockcopy, spool, trouble
from alaya_cli.hooks.dialects import DIALECTS
from alaya_cli.hooks.events import Event
from alaya_cli.hooks.marks import Marks

Switch = Literal[
    "context",
    "briefing",
    "subagents",
    "search",
    "edits",
    "issues",
    "offers",
    "prompts",
    "actions",
    "commits",
    "code",
    "replies",
    "continuity",
    "autostart",
]
SWITCHES: tuple[Switch, ...] = get_args(Switch)
_STORING = ("prompts", "actions", "commits", "code", "replies", "continuity")
_HEAVY = 50_000  # Characters.
_NO_LOCKS = ids.derive()
_PROJECT = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR")


class Hearing:
    def __init__(
        self, event: Event, environ: Mapping[str, str], folder: str, began: float, until: float
    ) -> None:
        self.event, self.environ, self.until = event, environ, until
        self.settings = Settings(environ)
        self.home = Home(self.settings.home)
        self.dialect = DIALECTS[event.host]
        self.folder = Path(os.path.realpath(Path(folder, event.folder)))
        # With no id from the host, nothing is taken as told already.
        self.session = event.session or f"{began:.6f}"
        self.listener = f"{self.session}/{event.subagent}" if event.subagent else self.session
        self.marks = Marks(self.home, self.session)
        self.failure: AlayaError | None = None
        self.chores: list[spool.Chore] = []
        self._began = began
        self.time = datetime.fromtimestamp(began, UTC).isoformat()

    def is_on(self, switch: Switch) -> bool:
        is_allowed = self.settings.capture or switch not in _STORING
        return is_allowed and switch not in self.settings.hooks_off

    @property
    def is_read(self) -> bool:
        """Whether the model reads this event's answer."""
        return self.event.kind in self.dialect.reads

    @property
    def is_down(self) -> bool:
        return isinstance(self.failure, Unavailable)

    @property
    def is_put_off(self) -> bool:
        """By a limit, and with a token that works."""
        return isinstance(self.failure, TooFast) and self.failure.code != TOO_MANY_FAILURES

    @cached_property
    def workspace(self) -> str:
        """An agent's `cd` into a subfolder does not change its project."""
        roots = (Path(self.environ[name]).resolve() for name in _PROJECT if self.environ.get(name))
        folder = next(filter(self.folder.is_relative_to, roots), self.folder)
        return self.settings.workspace or workspaces.of_folder(folder, self.home)

    def ask(self, operation: str, **body: Any) -> dict[str, Any]:
        """Empty if there is no answer in time. After one failure, nothing more is asked."""
        if self.failure:
            return {}
        try:
            reply = self._call(operation, whereabouts.placed(operation, body, self.folder))
        except NotFound:
            return {}
        except AlayaError as error:
            self.failure = error
            trouble.note(self.settings, error)
            return {}
        trouble.clear(self.settings)
        if (version := reply.get("locks_version")) and version != self._copied_version():
            self.later("locks")
        return reply

    def _copied_version(self) -> str:
        return str(lockcopy.read(self.settings, self.workspace).get("version", _NO_LOCKS))

    def _call(self, operation: str, body: dict[str, Any]) -> dict[str, Any]:
        if time.time() >= self.until:
            raise Unavailable(
                "Alaya did not answer in time.",
                hint="If it is hung, run `alaya down`, then `alaya up`. If it is far away, "
                "raise ALAYA_HOOK_SECONDS.",
            )
        if not self.settings.url:
            self.home.gateway_url()  # Raises if it is down, which spares a slow import.
        from alaya_cli import agents

        left = max(self.until - time.time(), 0.01)
        client = agents.client(self.settings, self.event.host, self.workspace, timeout=left)
        client.timeout = max(self.until - time.time(), 0.01)
        client.patience = 0  # No limit lifts within a hook's time.
        return client.call(operation, body)

    def later(self, do: str, **details: Any) -> None:
        self.chores.append(
            {"host": self.event.host, "workspace": self.workspace, "do": do, **details}
        )

    def keep(self, role: str, text: str, speaker: str = "", id: str = "") -> None:
        if text.strip():
            who = {"session": self.session, "speaker": speaker or role, "role": role}
            id = id or f"{self.event.host}:{self._began:.6f}"
            self.later("capture", turn={"id": id, **who, "time": self.time, "text": text})

    @property
    def is_heavy(self) -> bool:
        """Masking its words would take a good part of the deadline."""
        return bool(self.chores) and len(self.event.text) > _HEAVY

    def save(self) -> None:
        """Named by the moment of the call, so that the stack and the hook cannot both add one."""
        for number, chore in enumerate(self.chores):
            try:
                spool.add(self.settings, f"{self._began:017.6f}-{number}-{chore['do']}", chore)
            except OSError as error:
                trouble.note(self.settings, error)
