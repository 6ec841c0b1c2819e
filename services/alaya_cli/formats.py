"""How replies read in a terminal. An operation with no format here is shown as JSON."""

import json
from collections.abc import Callable

from alaya.ids import short
from alaya_cli import capture_formats, consent_formats, identity_formats, recall_formats, terminal
from alaya_cli.client import Json
from alaya_cli.terminal import age, safe, styled


def changed(reply: Json, done: str = "") -> None:
    name, waits = short(reply["object_id"]), reply["review_id"]
    if done and not waits:
        print(f"{name} is {done}.")
    else:
        now = ("a " if reply["standing"] == "draft" else "") + terminal.standing(reply["standing"])
        print(
            f"{name} {'already had these words, and ' * bool(reply.get('duplicate_of'))}is {now}."
        )
    if waits:
        print(f"It waits in the review queue, as {short(waits)}.")
    for other in reply.get("conflicts_with", ()):
        print(styled(f"It conflicts with {short(other)}.", "yellow"))
    masked(reply)


def masked(reply: Json) -> None:
    if kinds := reply.get("masked"):
        terminal.note(f"Masked before it was stored: {', '.join(kinds)}.", "yellow")


def shown(reply: Json) -> None:
    print(f"{styled(reply['object_id'], 'bold')}  {terminal.standing(reply['standing'])}")
    print(safe(reply["text"] or "(Its words were forgotten.)"), end="\n\n")
    source = reply["source"]
    retired = reply["retired_as"] if reply["text"] else "forgotten"
    facts = {
        "By": f"{reply['author']} (for {reply['person']}), {age(reply['created_at'])}",
        "Kind": ", ".join(
            filter(None, (reply[key] for key in ("dimension", "scope", "sensitivity")))
        ),
        "Turn": source["ref"] and f"{source['ref']} of {source['session']}, by {source['speaker']}",
        "Evidence": ", ".join(reply["evidence"]),
        "Tags": ", ".join(reply["tags"]),
        "Approved": reply["approved_by"]
        and f"by {reply['approved_by']} ({reply['approved_under']})",
        "Replaces": reply["supersedes"] and short(reply["supersedes"]),
        "Retired": reply["retired_by"] and f"{retired} by {reply['retired_by']}",
        "Successor": reply["superseded_by"] and short(reply["superseded_by"]),
        "Reason": reply["reason"],
        "Used": reply["uses"] and terminal.count(reply["uses"], "time"),
        "Harmful": reply["harms"] and terminal.count(reply["harms"], "time"),
        "Believed": (reply["uses"] or reply["harms"]) and f"{reply['confidence']:.2f}",
        "Presence": reply["presence"] != "hot" and reply["presence"],
    }
    terminal.facts(facts)


def queue(reply: Json) -> None:
    if not reply["items"]:
        print("Nothing waits for review.")
        return
    rows = []
    for item in reply["items"]:
        is_plain = item["kind"] == "draft" and not item["other_id"]
        lines = [item["text"] if is_plain else f"{item['summary']}:\n{item['text']}"]
        lines += [f"Reason: {item['reason']}"] if item["reason"] else []
        when = age(item["created_at"])
        rows.append((short(item["id"]), item["kind"], item["author"], when, "\n".join(lines)))
    terminal.table(("ID", "Kind", "From", "Asked", "Text"), rows)
    if reply["total_count"] > len(rows):
        print(f"These are {len(rows):,} of {reply['total_count']:,}. `--offset` shows more.")
    print(styled("Decide with `alaya review accept ID` or `alaya review reject ID`.", "dim"))


def decided(reply: Json) -> None:
    standing = terminal.standing(reply["standing"])
    print(f"{reply['verdict'].capitalize()}. {short(reply['object_id'])} is {standing}.")


def behind(report: Json, service: Json) -> int:
    """How many of the log's entries a service in a status report has still to project."""
    return max(int(report["head"] - service["position"]), 0)


def as_json(reply: Json) -> None:
    print(safe(json.dumps(reply, indent=2, ensure_ascii=False)))


FORMATS: dict[str, Callable[[Json], None]] = {
    "soul.recall": recall_formats.recalled,
    "context": recall_formats.injected,
    "hook.briefing": recall_formats.injected,
    "hook.duplicates": recall_formats.injected,
    "undo": capture_formats.undone,
    "extract.preview": capture_formats.previewed,
    "continuity.list": capture_formats.sessions,
    "continuity.coverage": capture_formats.coverage,
    "continuity.observe": capture_formats.noted,
    "continuity.catch_up": capture_formats.noted,
    "continuity.summary": lambda reply: print(safe(reply["summary"])),
    "continuity.prune": capture_formats.pruned,
    "feedback": recall_formats.noted,
    "trust": recall_formats.trusted,
    "recall.misses": recall_formats.missed,
    "remember": changed,
    "lock": changed,
    "unlock": changed,
    "supersede": changed,
    "retract": changed,
    "forget": lambda reply: changed(reply, "forgotten"),
    "show": shown,
    "review.pending": queue,
    "review.accept": decided,
    "review.reject": decided,
    "policy.set": lambda reply: print(f"This workspace's policy is {reply['preset']}."),
    **identity_formats.FORMATS,
    **consent_formats.FORMATS,
}
