"""A secret that is given by reference: `env:NAME`, `file:PATH` or `keychain:NAME`."""

from collections.abc import Mapping
from pathlib import Path

from alaya.errors import Invalid


def dereference(setting: str, value: str, environ: Mapping[str, str]) -> str:
    scheme, _, name = value.partition(":")
    match scheme:
        case "env":
            secret = environ.get(name)
        case "file":
            try:
                secret = Path(name).expanduser().read_text(encoding="utf-8-sig")
            except (OSError, UnicodeError):
                secret = None
        case "keychain":
            secret = _from_keychain(setting, name)
        case _:
            return value.strip()
    if not secret or not secret.strip():
        raise Invalid(
            f"{setting} points to {value}, which is missing, empty or unreadable.",
            hint=f"Put the secret there, or change {setting}.",
        )
    return secret.strip()


def _from_keychain(setting: str, name: str) -> str | None:
    try:
        import keyring

        return keyring.get_password("alaya", name)
    except (ImportError, RuntimeError):
        raise Invalid(
            f"{setting} points to the keychain, and none can be reached.",
            hint="Run `pip install keyring`, or use `file:PATH` or `env:NAME`.",
        ) from None
