"""The settings of the last `alaya up`, for whatever starts the stack next."""

import json
import os
import re

from alaya import otel
from alaya.settings import TABLE, Settings
from alaya_cli import terminal
from alaya_cli.home import Home, read_json, write

_SHAPING = (
    *(one.variable for one in TABLE.values() if one.of != "clients" and one.key != "owner_token"),
    "ALAYA_CLOCK",
)
_GUARDS = ("policy", "privacy")


def environ(home: Home) -> dict[str, str]:
    """This environment, with the stack's settings as the last `alaya up` had them.

    An agent's host has an environment of its own, which must not change the policy or the servers.
    """
    last = read_json(home.last_up).get("environ", {})
    # A host's OTEL_ variables are about its own telemetry.
    own = {name: value for name, value in os.environ.items() if not name.startswith("OTEL_")}
    return {name: value for name, value in {**own, **last}.items() if value is not None}


def keep_guards(home: Home, settings: Settings) -> None:
    """A team's server must not fall back to `solo` because a shell lacks a variable."""
    last = read_json(home.last_up).get("environ", {})
    for setting in map(TABLE.__getitem__, _GUARDS):
        before = last.get(setting.variable)
        if before and before != setting.default and not settings.given(setting.key):
            os.environ[setting.variable] = before
            terminal.note(f"{setting.variable} stays `{before}`, until it is set to another.")


def record(home: Home, settings: Settings) -> None:
    now = {
        "default policy": settings.policy,
        "default privacy preset": settings.privacy,
        "embeddings setting": re.sub("//[^/]*@", "//", settings.embeddings),
    }
    now["log of misses"] = "on" if settings.log_misses else "off"
    for name, before in read_json(home.last_up).get("chosen", {}).items():
        if now.get(name, before) != before:
            terminal.note(f"The {name} has changed from {before} to {now[name]}.", "yellow")
    given = {name: os.environ.get(name) for name in _SHAPING}
    given |= {"ALAYA_CACHE": str(settings.cache), **otel.variables(os.environ)}
    for name, model in (("EMBEDDINGS", settings.embeddings), ("INFERENCE", settings.inference)):
        if given[f"ALAYA_{name}"]:
            given[f"ALAYA_{name}"] = model  # Absolute, if it is a folder.
    write(home.last_up, json.dumps({"environ": given, "chosen": now}))
