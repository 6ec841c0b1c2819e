"""How one memory, and a workspace's domains, read in a terminal."""

from collections.abc import Callable

from alaya.ids import short
from alaya.vocabulary import who
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.terminal import age, safe, styled


def backing(memory: Json) -> str:
    """Empty for what was said once."""
    people = "1 person" if memory["people"] == 1 else f"{memory['people']:,} people"
    return f"{memory['sources']:,} sources, {people}" if memory["sources"] > 1 else ""


def _ids(lead: str, some: list[str]) -> str:
    return f"{lead} {', '.join(map(short, some))}" if some else ""


def _structure(structure: Json) -> str:
    named = (
        f"{role}: {f'{type} ' * (type != 'thing')}{name}"
        for role, type, name in structure["participants"]
    )
    return f"{structure['predicate']} ({'; '.join(named)})"


def shown(reply: Json) -> None:
    print(f"{styled(reply['object_id'], 'bold')}  {terminal.standing(reply['standing'])}")
    print(safe(reply["text"] or "(Its words were forgotten.)"), end="\n\n")
    source, hidden = reply["source"], reply["hidden_evidence"]
    retired = reply["retired_as"] if reply["text"] else "forgotten"
    facts = {
        "By": f"{who(reply['author'], reply['person'])}, {age(reply['created_at'])}",
        "Kind": ", ".join(
            filter(None, (reply[key] for key in ("dimension", "scope", "sensitivity")))
        ),
        "Holds": reply["holds"] != "personal" and reply["holds"],
        "Held": reply["quarantined"] and "out of recall, since its agent is in quarantine",
        "Origin": reply["origin"] and reply["origin"].replace("_", " "),
        "Said by": backing(reply),
        "Disputed": _ids("by", reply["conflicts_with"]),
        "Except": _ids("where these hold:", reply["exceptions"]),
        "Overrides": ", ".join(map(short, reply["exception_to"])),
        "Turn": source["ref"] and f"{source['ref']} of {source['session']}, by {source['speaker']}",
        "Evidence": ", ".join(
            [*reply["evidence"], *[f"{hidden} that you may not see"] * bool(hidden)]
        ),
        "Stale" if reply["stale"] else "Code": "; ".join(
            one["summary"] for one in reply["anchors"]
        ),
        "Structure": reply["structure"] and _structure(reply["structure"]),
        "Tags": ", ".join(reply["tags"]),
        "Approved": reply["approved_by"]
        and f"by {reply['approved_by']} ({reply['approved_under']})",
        "Replaces": reply["supersedes"] and short(reply["supersedes"]),
        "Retired": reply["retired_by"] and f"{retired} by {reply['retired_by']}",
        "Successor": reply["superseded_by"] and short(reply["superseded_by"]),
        "Reason": reply["reason"],
        "Used": reply["uses"] and terminal.count(reply["uses"], "time"),
        "Harmful": reply["harms"] and terminal.count(reply["harms"], "time"),
        "Believed": (reply["uses"] or reply["harms"] or reply["conflicts_with"])
        and f"{reply['confidence']:.2f}",
        "Sums up": ", ".join(map(short, reply["members"])),
        "Retention": reply["retention"] != "working" and reply["retention"],
        "Presence": reply["presence"] != "hot" and reply["presence"],
    }
    terminal.facts(facts)


def _joined(reply: Json) -> None:
    now = "now reach" if reply["changed"] else "already reach"
    print(f"That domain's memories {now} this workspace.")


def _left(reply: Json) -> None:
    if reply["changed"]:
        print("That domain's memories no longer reach this workspace.")
    else:
        print(
            "This workspace is not in that domain. `alaya domain list` shows those that it is in."
        )


def _domains(reply: Json) -> None:
    if not reply["domains"]:
        print("This workspace is in no domain. Join one with `alaya domain join NAME`.")
        return
    rows = [
        (one["domain"], f"{one['memories']:,}", f"{age(one['joined_at'])}, by {one['joined_by']}")
        for one in reply["domains"]
    ]
    terminal.table(("Domain", "Memories from elsewhere", "Joined"), rows)


FORMATS: dict[str, Callable[[Json], None]] = {
    "show": shown,
    "domain.join": _joined,
    "domain.leave": _left,
    "domain.list": _domains,
}
