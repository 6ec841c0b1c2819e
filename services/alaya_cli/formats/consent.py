"""How consents read in a terminal."""

from collections.abc import Callable

from alaya import ids
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.terminal import age, safe


def _code(reply: Json) -> None:
    print(reply["code"])
    terminal.note(
        f"Type it on the consent page to sign in as {reply['person']}. It works once, for ten "
        "minutes. Give it to nobody."
    )


def _consents(reply: Json) -> None:
    rows = [
        (
            ids.short(one["id"]),
            one["agent"],
            one["person"],
            ", ".join(one["scopes"]),
            age(one["given_at"]),
            one["workspace"],
            one["client"] or "",
        )
        for one in reply["consents"]
    ]
    if rows:
        terminal.table(("Id", "Agent", "For", "May", "Given", "Workspace", "Client"), rows)
    else:
        print("No client has been allowed.")


FORMATS: dict[str, Callable[[Json], None]] = {
    "consent.code": _code,
    "consent.list": _consents,
    "consent.revoke": lambda reply: print(f"{safe(reply['agent'])} no longer has access."),
}
