"""How a workspace's policy, and its agents' records, read in a terminal."""

from collections.abc import Callable

from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.terminal import count, safe

_MEANS = {
    "solo": "What a person says holds at once. What an agent says waits as a draft.",
    "team": "What is shared waits for a second person: nobody accepts their own or their agents'.",
}


def _policy(reply: Json) -> None:
    print(f"This workspace's policy is {reply['preset']}.")
    terminal.say(_MEANS[reply["preset"]], "dim")
    quorum, days, floor = reply["quorum"], reply["draft_days"], reply["triage_floor"]
    is_team = reply["preset"] == "team"
    terminal.facts(
        {
            "Locks": (is_team or quorum > 1)
            and f"a change needs {count(quorum, 'reviewer')}{'' if is_team else ' under team'}",
            "Drafts": f"unsupported ones lapse after {days:g} day{'s' * (days != 1)}"
            if days
            else "wait until they are decided",
            "Triage": floor and f"the model decides routine drafts when it is {floor:.0%} sure",
        }
    )
    if reply["rules"]:
        print()
        terminal.table(
            ("Rule", "Accepts"), [(one["name"], _accepts(one)) for one in reply["rules"]]
        )


def _accepts(rule: Json) -> str:
    terms = (
        ", ".join(rule["kinds"]),
        rule["origins"] and f"of origin {' or '.join(rule['origins'])}",
        rule["agents"] and f"from {' or '.join(rule['agents'])}",
        rule["min_trust"] and f"at trust {rule['min_trust']:.2f} or more",
    )
    return "; ".join(filter(None, terms))


def _agents(reply: Json) -> None:
    if not reply["agents"]:
        print("No agent has proposed anything here.")
        return
    record = ("accepted", "rejected", "retracted", "waiting")
    rows = [
        (
            *(one["agent"], one["person"], f"{one['trust']:.2f}{' (set)' * one['is_set']}"),
            *(f"{one[key]:,}" for key in record),
        )
        for one in reply["agents"]
    ]
    terminal.table(("Agent", "For", "Trust", *map(str.capitalize, record)), rows)


def _trusted(agent: Json) -> None:
    how = f"as set; its record gives {agent['earned']:.2f}" if agent["is_set"] else "by its record"
    print(f"{safe(agent['agent'])} is trusted at {agent['trust']:.2f}, {how}.")


FORMATS: dict[str, Callable[[Json], None]] = {
    **dict.fromkeys(("policy.set", "policy.show", "policy.allow", "policy.disallow"), _policy),
    "agent.list": _agents,
    "agent.trust": _trusted,
}
