"""How the replies of recall read in a terminal."""

from alaya.ids import short
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.formats import graph
from alaya_cli.formats.memory import backing
from alaya_cli.terminal import age, safe, styled, wrapped

_BAR = 60  # Columns for a factor of 1.


def recalled(reply: Json) -> None:
    if reply.get("as_of"):
        print(styled(f"As of {terminal.clock(reply['as_of'], zoned=True)}", "cyan"), end="\n\n")
    elif corrections := reply.get("corrections"):
        told = (styled(f"Correction: {one['notice']}", "yellow") for one in corrections)
        print(*told, "", sep="\n")
    if reading := reply.get("explanation"):
        _reading(reading)
    if reply.get("graph"):
        print(styled("In the graph", "magenta"))
        graph.subgraph(reply["graph"])
        print()
    for result in reply["results"]:
        source = result["source"]
        is_turn = result["standing"] == "evidence" and source["speaker"]
        about = [
            source["speaker"] if is_turn else result["author"],
            age(result["created_at"]),
            _cited(source["ref"]),
            "" if result["origin"] in (None, "stated") else result["origin"].replace("_", " "),
            backing(result),
        ]
        name, standing = styled(short(result["object_id"]), "bold"), result["standing"]
        origin = styled(" · ".join(filter(None, about)), "dim")
        print(f"{name}  {terminal.standing(standing)}  {origin}")
        print(wrapped(result["content_preview"], "  "))
        if result["workspace"]:
            print(styled(f"  From the workspace {result['workspace']}, read-only.", "cyan"))
        _caveats(result, "  ")
        if result["override"]:
            print(styled("  Overridden for this session.", "yellow"))
        print(styled(wrapped(result["selection_reason"], "  "), "dim"))
        if others := result.get("stands_for"):
            print(
                styled(
                    wrapped(f"Also stands for {', '.join(map(short, others[:5]))}.", "  "), "dim"
                )
            )
        if reading:
            _factors(result)
        print()
    if reply["empty_reason"] and not reply.get("graph"):
        print(f"No results. {reply['empty_reason']}")
    shown = {result["object_id"] for result in reply["results"]}
    locks = [
        rule
        for rule in reply["active_constraints"]
        if rule["standing"] == "locked" and rule["object_id"] not in shown
    ]
    if locks:
        is_everywhere = not any(rule["path"] or rule["overridden_by"] for rule in locks)
        print(styled("Locked rules" + " that always apply" * is_everywhere, "magenta"))
    for rule in locks:
        print(wrapped(f"{short(rule['object_id'])}  {' '.join(rule['content'].split())}", "  "))
        _caveats(rule, " " * 12)
    _ending(reply)


def _cited(ref: str | None) -> str | None:
    """A document's passage is named by its path and number, and is no turn."""
    return f"turn {ref}" if ref and "#" not in ref else ref


def _caveats(memory: Json, indent: str) -> None:
    # A lender's name has been given, and says more than "another workspace".
    holds = memory["holds"]
    if memory.get("workspace"):
        holds = holds.partition("from another workspace")[0].rstrip(", ")
    if holds:
        print(styled(wrapped(f"{holds[0].upper()}{holds[1:]}.", indent), "cyan"))
    for one in memory["overridden_by"]:
        print(styled(f"{indent}Overridden {one['where']} by {short(one['object_id'])}.", "yellow"))
    for warning in memory["staged_warnings"]:
        colour = "red" if warning["severity"] == "blocking" else "yellow"
        print(styled(f"{indent}{warning['summary']}", colour))


def _reading(reading: Json) -> None:
    facts = {
        "Terms": ", ".join(f"{term} {weight:.1f}" for term, weight in reading["terms"].items()),
        "Unknown": ", ".join(reading["unknown_words"]),
        "Speakers": ", ".join(reading["speakers"]),
        "Period": reading["period"],
        "Balance": f"{reading['graph_weight']:.1f} (0 is meaning, 1 is links)",
        "Scored": f"{reading['scored']:,} of the {reading['searched']:,} that pass the filter",
    }
    terminal.facts(facts)
    print()


def _factors(scored: Json) -> None:
    parts = {k[9:]: part for k, part in scored["score_factors"].items() if k[:9] == "weighted_"}
    for name, part in sorted(parts.items(), key=lambda pair: -pair[1]):
        if round(part, 3):
            bar = styled("█" * round(_BAR * abs(part)), "cyan" if part > 0 else "red")
            print(f"    {name:<12}{part:+.3f} {bar}".rstrip())
    print(styled(f"    {'score':<12} {scored['relevance_score']:.3f}", "bold"))


def _ending(reply: Json) -> None:
    if left := reply.get("left_out"):
        print(wrapped(f"{short(left['object_id'])}: {left['reason']}", ""))
        if left["score_factors"] and left["stage"] != "included":
            _factors(left)
    for warning in reply["warnings"]:
        terminal.note(warning, "yellow")


def injected(reply: Json) -> None:
    if reply["block"]:
        print(safe(reply["block"]))
    else:
        terminal.note(reply["empty_reason"])
    _ending(reply)


def noted(reply: Json) -> None:
    name, belief = short(reply["object_id"]), reply["belief"]
    confidence = f"{reply['confidence']:.2f}, Beta({belief['alpha']:.1f}, {belief['beta']:.1f})"
    if reply["effect"] == "locked":
        print(f"Recorded. {name} is locked, so its confidence stays {confidence}.")
        if reply["verdict"] == "harmful":
            print(
                f"If the rule is wrong, run `alaya unlock {name}` or `alaya supersede {name} TEXT`."
            )
    elif reply["effect"] == "held":
        print(f"Recorded. This agent is in quarantine, so the confidence stays {confidence}.")
    elif reply["effect"] == "repeated":
        print(f"This agent has said so already. The confidence of {name} stays {confidence}.")
    else:
        print(f"Recorded. The confidence of {name} is now {confidence}.")


def trusted(reply: Json) -> None:
    if not reply["agents"]:
        print("Nothing has been delivered yet.")
        return
    counts = ("delivered", "used", "harmful")
    print(
        "{delivered:,} delivered, {used:,} used, {harmful:,} reported as harmful.\n".format(**reply)
    )
    keys = ("deliveries", "receipts", *counts)
    agents = [(one["agent"], *(f"{one[key]:,}" for key in keys)) for one in reply["agents"]]
    terminal.table(("Agent", "Recalls", "Receipts", "Delivered", "Used", "Harmful"), agents)
    memories = [
        (
            short(one["object_id"]),
            *(f"{one[key]:,}" for key in counts),
            f"{one['confidence']:.2f}",
            " ".join(one["text"].split()),
        )
        for one in reply["memories"]
    ]
    if memories:
        print()
        terminal.table(("ID", "Delivered", "Used", "Harmful", "Confidence", "Text"), memories)


def missed(reply: Json) -> None:
    if reply["enabled"] or reply["misses"]:
        recalls = terminal.count(reply["recalls"], "recall")
        print(f"{reply['misses']:,} of {recalls} found nothing, or little.")
    for group in reply["groups"]:
        agents = ", ".join(f"{name} ({count:,})" for name, count in group["agents"].items())
        print(f"\n{group['count']:,}  {group['via']}: {group['reason'].replace('_', ' ')}")
        details = [f"From {agents}.", group["advice"]]
        if group["reason"] in ("no_match", "weak"):
            details.insert(1, f"The workspace lacked {group['unknown_share']:.0%} of their terms.")
        if group["lexical"]:
            details.append(f"{group['lexical']:,} had no embeddings.")
        print(styled(wrapped(" ".join(details), "  "), "dim"))
    if not reply["enabled"]:
        print("Misses are not being logged. Set ALAYA_LOG_MISSES=1, then run `alaya up`.")
