"""What each part may do in NATS.

Permissions alone would not hold. NATS does not check a request's reply subject, so a user who may
ask anything at all could have the server itself publish to another's subjects, or to the one that
deletes a stream. So the streams are in one account, and each part is alone in another, which
imports only the subjects that the part needs. A reply is published in the asker's account.
"""

import hmac
import json
from pathlib import Path
from typing import Any

from alaya.vocabulary import SERVICES

OPERATOR = "alaya"  # May do anything. No part is given its password.
PARTS = ("gateway", *SERVICES)

_STORE = "ALAYA"  # An account's name is also its folder in the store.
_VOID = "void"  # Nobody is in it.
_SYSTEM = "SYS"  # Nobody is in it either, but for the servers themselves.
_JETSTREAM_STATE = "$SYS.REQ.SERVER.PING.JSZ"  # How `doctor` sees whether each server syncs.
_ANSWER = "2h"  # Longer than any operation's patience.
_REPLIES = "_R_.>"  # Where NATS has an answer to another account sent.
_API = "$JS.API"
_LOG, _TEXT = "ALAYA_LOG", "ALAYA_TEXT"
_PULL = f"{_API}.CONSUMER.MSG.NEXT.*.*"
_LOOKING = (f"{_API}.STREAM.INFO.*", f"{_API}.STREAM.MSG.GET.{_LOG}")
_SERVING = (
    f"{_API}.STREAM.CREATE.{_LOG}",  # NATS refuses it for a stream that exists with other settings.
    f"{_API}.STREAM.CREATE.{_TEXT}",
    f"{_API}.CONSUMER.CREATE.>",
    f"{_API}.CONSUMER.INFO.*.*",
    _PULL,
    f"{_API}.STREAM.MSG.GET.{_TEXT}",
    f"{_API}.DIRECT.GET.{_TEXT}.>",
    # A decision that loses a race erases its texts at once, since no erasure would find them.
    f"{_API}.STREAM.MSG.DELETE.{_TEXT}",
    "alaya.text.>",
)


def adopt(store: Path) -> None:
    """A server with no accounts keeps its streams under `$G`, which no other account can read.
    NATS must be stopped. `compose.yaml` does the same."""
    old, new = (store / "jetstream" / name for name in ("$G", _STORE))
    if old.is_dir() and not new.exists():
        old.rename(new)


def password_of(part: str, operators: str) -> str:
    return hmac.digest(operators.encode(), part.encode(), "sha256")[:24].hex()


def _of_store(part: str) -> tuple[str, ...]:
    return _LOOKING if part == "gateway" else (*_LOOKING, *_SERVING, f"alaya.log.*.{part}.>")


def _export(subject: str, to: list[str]) -> dict[str, Any]:
    is_many = subject in (_PULL, _JETSTREAM_STATE)
    many = {"response_type": "stream", "response_threshold": "30s"} if is_many else {}
    return {"service": subject, "accounts": to, **many}


def _account(part: str, operators: str) -> dict[str, Any]:
    sources = dict.fromkeys(_of_store(part), _STORE)
    exports = []
    if part == "gateway":
        sources |= {f"alaya.ask.{service}": service for service in SERVICES}
        sources[_JETSTREAM_STATE] = _SYSTEM
    else:
        exports.append(_export(f"alaya.ask.{part}", ["gateway"]) | {"response_threshold": _ANSWER})
    imports: list[dict[str, Any]] = [
        {"service": {"account": account, "subject": subject}}
        for subject, account in sources.items()
    ]
    # Unless an account imports the whole API, NATS also answers "JetStream not enabled" to it.
    imports.append({"service": {"account": _VOID, "subject": "void.>"}, "to": f"{_API}.>"})
    # The imports are what holds. Permissions make a refusal loud, also in the server's log.
    permissions = {"publish": [*sources, _REPLIES]}
    user = {"user": part, "password": password_of(part, operators), "permissions": permissions}
    return {"users": [user], "imports": imports, "exports": exports}


def configuration(operators: str) -> str:
    subjects = dict.fromkeys(subject for part in PARTS for subject in _of_store(part))
    store = {
        "jetstream": "enabled",
        "users": [{"user": OPERATOR, "password": operators}],
        "exports": [
            _export(subject, [part for part in PARTS if subject in _of_store(part)])
            for subject in subjects
        ],
    }
    accounts: dict[str, Any] = {_STORE: store, _VOID: {"exports": [{"service": "void.>"}]}}
    accounts |= {part: _account(part, operators) for part in PARTS}
    accounts[_SYSTEM] = {"exports": [_export(_JETSTREAM_STATE, ["gateway"])]}
    return f"accounts: {json.dumps(accounts, indent=1)}\nsystem_account: {_SYSTEM}\n"
