"""How tokens, people and keys read in a terminal."""

from collections.abc import Callable

from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.terminal import age, ahead, count, safe

_KEY_SHOWN = len("ed25519:") + 16


def _limits(token: Json) -> str:
    ends, invited = token.get("expires"), token.get("invitation_until")
    named = (
        invited and f"an invitation, which lapses {ahead(invited)}",
        ends and f"expires {ahead(ends)}",
        token.get("read_only") and "read-only",
        token.get("sensitivity") and f"up to {token['sensitivity']}",
    )
    return ", ".join(filter(None, named))


def _token(reply: Json) -> None:
    print(reply["token"])
    limits = _limits(reply) and f" ({_limits(reply)})"
    terminal.note(
        f"{reply['name']} acts for {reply['person']}{limits}. Keep it now: it is not stored."
    )
    if reply["role"] == "agent":
        terminal.note("Set ALAYA_TOKEN to it in the agent's environment.")


def _tokens(reply: Json) -> None:
    rows = [
        (
            *(one["name"], one["role"], one["person"], age(one["created_at"])),
            *(one["only"] or "all", _limits(one)),
        )
        for one in reply["tokens"]
    ]
    terminal.table(("Name", "Role", "For", "Made", "Workspace", "Limits"), rows)


def _people(reply: Json) -> None:
    def role(one: Json) -> str:
        return (
            "removed" if one["removed"] else one["role"] or ("invited" * one["invited"] or "none")
        )

    rows = [
        (one["person"], role(one), one["tokens"], one["agents"], (one["key"] or "")[:_KEY_SHOWN])
        for one in reply["people"]
    ]
    terminal.table(("Person", "Role", "Tokens", "Agents", "Key"), rows)


def identity(reply: Json) -> None:
    terminal.facts(
        {
            "Person": reply["person"],
            "Role": reply["role"],
            "Token": reply["name"],
            "Server": reply["url"],
            "Workspace": reply["only"] and f"only {reply['only']}",
            "Limits": _limits(reply),
            "Key": reply["key"],
        }
    )


def keys(reply: Json) -> None:
    print(reply["key"] or "This home holds no key.")
    for person, pinned in reply["pinned"].items():
        for key in pinned:
            terminal.note(f"Pinned for {person}: {key}")


def authorship(report: Json) -> None:
    if findings := report["findings"]:
        rows = [
            (one["seq"], one["level"], age(one["time"]), one["token"], one["why"])
            for one in findings
        ]
        terminal.table(("Entry", "Finding", "When", "Token", "Why"), rows)
        print()

    def tally(counts: Json) -> str:
        return ", ".join(f"{number:,} by {name}" for name, number in counts.items())

    elsewhere = ", ".join(url for url in report["servers"] if url != report["server"])
    terminal.facts(
        {
            "Verified": tally(report["verified"]) or "nothing",
            "Forgotten": report["forgotten"] and f"{report['forgotten']:,}, checked but for words",
            "Unpinned": report["unpinned"] and f"{tally(report['unpinned'])}; see `alaya key pin`",
            "Agents": report["by_agents"] and f"{report['by_agents']:,}, which nobody signs",
            "No key": report["keyless"]
            and f"{report['keyless']:,}, by people who had none, so not checked",
            "Made for": elsewhere and f"{elsewhere}. Is that this server too?",
        }
    )


FORMATS: dict[str, Callable[[Json], None]] = {
    "token.create": _token,
    "token.revoke": lambda reply: print(f"{safe(reply['name'])} no longer works."),
    "token.list": _tokens,
    "people.list": _people,
    "people.remove": lambda reply: print(
        f"{safe(reply['person'])} is removed, and {count(reply['tokens'], 'token')} stopped."
    ),
}
