"""How a setting's text is read. Each reader takes the variable's name, for its error."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from alaya.errors import Invalid

Choice = TypeVar("Choice", bound=str)
_OFF = ("0", "false", "no", "off")
_ON = ("1", "true", "yes", "on")


def text(_: str, given: str) -> str | None:
    return given or None


def folder(_: str, given: str) -> Path:
    return Path(given).expanduser().resolve()


def switch(_: str, given: str) -> bool:
    """Each gives a consent, so only a clear yes counts."""
    return given.strip().lower() in _ON


def limit(name: str, given: str) -> int:
    given = given.strip()
    if not (given.isascii() and given.isdigit() and len(given) < 10):
        raise Invalid(
            f"{name} is {given!r}.", hint="Set it to a whole number, or to 0 for no limit."
        )
    return int(given)


def seconds(name: str, given: str) -> float:
    if not (given.isascii() and given.replace(".", "", 1).isdigit()):
        raise Invalid(f"{name} is {given!r}.", hint="Set it to a number, or to 0.")
    return float(given)


def lines(_: str, given: str) -> list[str]:
    items = [line.strip() for line in given.split("\n") if line.strip()]
    return [] if items in (["False"], ["0"]) else items  # As TOML says "none".


def names(name: str, given: str) -> list[str]:
    return lines(name, given.replace(",", "\n"))


def one_of(choices: tuple[Choice, ...]) -> Callable[[str, str], Choice]:
    def read(name: str, given: str) -> Choice:
        for choice in choices:
            if choice == given:
                return choice
        raise Invalid(f"{name} is {given!r}.", hint=f"Set it to one of: {', '.join(choices)}.")

    return read


def replicas(name: str, given: str) -> int | None:
    return int(one_of(("1", "3", "5"))(name, given)) if given else None


def model(name: str, given: str) -> str:
    """`local`, `off`, a URL, or an absolute path."""
    if given.lower() in _OFF:
        return "off"
    return given if given in ("", "local") or "://" in given else str(folder(name, given))


def written(value: object) -> str:
    """As its reader takes it."""
    match value:
        case None:
            return ""
        case bool():
            return str(int(value))
        case float():
            return f"{value:f}"
        case list():
            return "\n".join(value)
    return str(value)
