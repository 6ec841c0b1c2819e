"""What `attach` and `install` are asked for: by flags, by JSON, or at the terminal.

An error here never repeats a value, which could be a secret in the wrong place.
"""

import json
import os
import re
import sys
from argparse import Namespace
from collections.abc import Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, ValidationError

from alaya.errors import Invalid
from alaya.settings import KEYS, SECRET_KEYS, Settings
from alaya.vocabulary import Extraction, Policy
from alaya_cli.hosts import files, toml

_REFERENCE = re.compile(r"env:[A-Za-z_]\w*|(?:file|keychain):\S.*")
_SWITCHES = ("log_misses", "nats_fallback", "capture", "mirror_memory")
_TRUTH = dict.fromkeys(("1", "true", "yes", "on"), True)
_TRUTH |= dict.fromkeys(("0", "false", "no", "off"), False)
_ONE_OF = {"policy": get_args(Policy), "extraction": get_args(Extraction)}


class Answers(BaseModel, strict=True, extra="forbid"):
    hosts: list[str] | Literal["all"] | None = None
    scope: Literal["user", "project"] = "user"
    hooks: bool = True
    instructions: bool = False
    portable: bool = False
    start: bool = True
    settings: dict[str, Any] = {}


def given(args: Namespace) -> Answers:
    """Flags win over the file."""
    flags = vars(args)
    answers = _read(args.answers) if flags.get("answers") else Answers()
    if args.user and args.project:
        raise Invalid("--user and --project exclude each other.", hint="Give one of them.")
    if args.all and args.hosts:
        raise Invalid("--all takes no host's name.", hint="Name hosts, or give --all.")
    if args.all or args.hosts:
        answers.hosts = args.hosts or "all"
    if args.user or args.project:
        answers.scope = "user" if args.user else "project"
    answers.hooks &= not flags.get("no_hooks")
    answers.start &= not flags.get("no_start")
    answers.instructions |= bool(flags.get("instructions"))
    answers.portable |= bool(flags.get("portable"))
    for pair in flags.get("set") or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise Invalid("--set takes KEY=VALUE.", hint="For example: --set policy=team")
        answers.settings[key.strip().lower().removeprefix("alaya_")] = value
    for key in ("url", "token", "policy", "embeddings", "mirror_memory"):
        if flags.get(key) not in (None, False):
            answers.settings[key] = flags[key]
    answers.settings = {key: setting(key, value) for key, value in answers.settings.items()}
    return answers


def _read(name: str) -> Answers:
    where = "standard input" if name == "-" else name
    example = 'For example: {"hosts": ["codex"], "policy": "team", "token": "env:TEAM_TOKEN"}'
    try:
        data = sys.stdin.buffer.read() if name == "-" else Path(name).expanduser().read_bytes()
        values = json.loads(data)  # Given bytes, it finds the encoding itself.
    except OSError as error:
        raise Invalid(
            f"{where} cannot be read: {error.strerror}.", hint="Check the path."
        ) from None
    except (ValueError, RecursionError) as error:
        raise Invalid(
            f"The answers in {where} are not valid JSON: {error}.", hint=example
        ) from None
    if not isinstance(values, dict):
        raise Invalid(f"The answers in {where} are not a JSON object.", hint=example)
    own = Answers.model_fields.keys() - {"settings"}
    values = {key: value for key, value in values.items() if value is not None}
    settings = {key: value for key, value in values.items() if key not in own}
    try:
        return Answers(**{key: values[key] for key in values.keys() & own}, settings=settings)
    except ValidationError as error:
        first = error.errors()[0]
        raise Invalid(f"In {where}, {first['loc'][0]}: {first['msg']}.", hint=example) from None


def setting(key: str, value: Any) -> Any:
    """As it should be written to `config.toml`."""
    if key not in KEYS:
        close = get_close_matches(key, [*KEYS, *Answers.model_fields], n=1)
        raise Invalid(
            f"There is no setting called {key!r}." if len(key) < 30 else "A setting is unknown.",
            hint=f"Did you mean {close[0]}?" if close else f"The settings are: {', '.join(KEYS)}.",
        )
    if key in SECRET_KEYS:
        return reference(key, value)
    if key in _SWITCHES:
        if (truth := _TRUTH.get(str(value).strip().lower())) is None:
            raise Invalid(f"{key} is a switch.", hint="Set it to true or false.")
        return truth
    if key in ("hooks_off", "extractors") and isinstance(value, list):
        return [setting(key, str(one)) for one in value]
    if not isinstance(value, str) or not value.isprintable() or not (value := value.strip()):
        raise Invalid(f"{key} takes one line of text.", hint="Give it a value, or leave it out.")
    if value not in _ONE_OF.get(key, (value,)):
        raise Invalid(f"{key} cannot be that.", hint=f"Choose from: {', '.join(_ONE_OF[key])}.")
    if re.search("://[^/]*@", value):
        raise Invalid(
            f"{key} has a credential in its URL, and config.toml is no place for one.",
            hint="Take it out, and give the token or key as env:NAME, file:PATH or keychain:NAME.",
        )
    if key.endswith("url") and not re.fullmatch(r"https?://[^/\s]+\S*", value):
        raise Invalid(f"{key} is not an HTTP URL.", hint="It begins with https:// or http://.")
    is_model = key == "embeddings" and "://" not in value and value not in ("local", *_TRUTH)
    if is_model and not Path(value).expanduser().is_dir():
        raise Invalid("embeddings names no folder.", hint="Give local, off, a folder or a URL.")
    # The stack runs in another folder than this command.
    is_path = is_model or key == "cache" or (key == "nats_server" and "/" in value)
    return str(Path(value).expanduser().absolute()) if is_path else value


def reference(name: str, value: Any) -> str:
    text = str(value).strip()
    if not (_REFERENCE.fullmatch(text) and text.isprintable()) or re.search(r"alaya_\w{64}", text):
        raise Invalid(
            f"{name} is a secret, so it is taken only by reference.",
            hint="Give env:NAME, file:PATH or keychain:NAME.",
        )
    scheme, _, place = text.partition(":")
    return f"file:{Path(place).expanduser().absolute()}" if scheme == "file" else text


def secret(name: str, reference: str) -> str:
    """Followed as a setting's reference is."""
    try:
        return Settings({**os.environ, "ALAYA_TOKEN": reference}).token or ""
    except Invalid:
        raise Invalid(
            f"{name} points to a secret that is missing, empty or unreadable.",
            hint="Put it there. `keychain:` needs the keyring package.",
        ) from None


def saved(home: Path) -> dict[str, Any]:
    """`config.toml` as it is written, references and all. Nothing, if it is broken."""
    with suppress(ValueError):
        return toml.load(files.decode(files.read(home / "config.toml")))
    return {}


def secret_variables(settings: Mapping[str, Any], environ: Mapping[str, str]) -> tuple[str, ...]:
    values = (str(environ.get(f"ALAYA_{key.upper()}") or settings.get(key)) for key in SECRET_KEYS)
    return tuple(value[4:] for value in values if re.fullmatch(r"env:\w+", value))
