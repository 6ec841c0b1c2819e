"""How tokens read in a terminal."""

from collections.abc import Callable

from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.terminal import age, safe


def _token(reply: Json) -> None:
    print(reply["token"])
    terminal.note(f"{reply['name']} acts for {reply['person']}. Keep it now: it is not stored.")


def _tokens(reply: Json) -> None:
    rows = [
        (one["name"], one["role"], one["person"], age(one["created_at"]), one["only"] or "all")
        for one in reply["tokens"]
    ]
    terminal.table(("Name", "Role", "For", "Made", "Workspace"), rows)


FORMATS: dict[str, Callable[[Json], None]] = {
    "token.create": _token,
    "token.revoke": lambda reply: print(f"{safe(reply['name'])} no longer works."),
    "token.list": _tokens,
}
