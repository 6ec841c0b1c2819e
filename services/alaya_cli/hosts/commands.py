"""The one source of every host's slash commands, skills and instructions.

A command's words go to an MCP tool as text. None is ever put into a shell command.
"""

import json
from typing import NamedTuple


class Command(NamedTuple):
    name: str
    summary: str
    takes: str
    tool: str
    steps: str
    group: str | None = None  # If the tool is not among those listed from the start.


_PROPOSAL = (
    "From you this is only a proposal. Say so, and give the user the id from the reply: they "
    "decide with `alaya review` in their own terminal. Do not accept it for them."
)
_FIND = (
    "If the input describes the memory and gives no id, find it with `soul_recall`, and ask the "
    "user when more than one fits."
)
COMMANDS = (
    Command(
        "recall",
        "Search the team's memory in Alaya",
        "QUESTION",
        "soul_recall",
        "Pass the input as `query`. Show each result with its id, its standing and who said it, "
        "binding rules first. If nothing is found, say so.",
    ),
    Command(
        "remember",
        "Propose a statement for Alaya to keep",
        "STATEMENT",
        "remember",
        f"Pass the input, word for word, as `text`. Mention any duplicate or conflict. {_PROPOSAL}",
    ),
    Command(
        "lock",
        "Propose a binding rule in Alaya",
        "RULE or ID",
        "lock",
        "If the input is a memory's id, pass it as `object_id`. Otherwise pass it, word for word, "
        f"as `text`. {_PROPOSAL}",
    ),
    Command(
        "unlock",
        "Propose that a binding rule in Alaya become an ordinary memory",
        "ID",
        "unlock",
        f"Pass the rule's id as `object_id`. {_FIND} {_PROPOSAL}",
    ),
    Command(
        "supersede",
        "Propose a newer statement in place of a memory in Alaya",
        "ID STATEMENT",
        "supersede",
        "Pass the old memory's id as `object_id`, and the new statement, word for word, as "
        f"`text`. {_FIND} {_PROPOSAL}",
    ),
    Command(
        "retract",
        "Propose taking back a memory in Alaya that was wrong",
        "ID REASON",
        "retract",
        f"Pass the memory's id as `object_id`, and any reason as `reason`. {_FIND} {_PROPOSAL}",
    ),
    Command(
        "forget",
        "Propose destroying the words of a memory in Alaya, for good",
        "ID",
        "forget",
        f"Pass the memory's id as `object_id`. {_FIND} Do not repeat its words. {_PROPOSAL}",
    ),
    Command(
        "show",
        "Read one memory in Alaya, with its author and evidence",
        "ID",
        "show",
        f"Pass the memory's id as `object_id`. {_FIND} Show its words, standing, author and "
        "evidence.",
    ),
    Command(
        "reason",
        "Ask how far Alaya's memory and the code answer a question",
        "QUESTION",
        "reason",
        "Pass the input as `query`. Give the verdict, then the memories and hops that it rests on, "
        "then each impasse with who can settle it. Send a suggested update to `feedback` only if "
        "you have found it true.",
        "graph",
    ),
    Command(
        "wonder",
        "Research what Alaya's memory lacks on a topic",
        "TOPIC",
        "wonder",
        "Pass the input as `topic`. For each axis, in a subagent if you have them: claim its task "
        "with `garden_claim_task`, look into its question, and finish it as its instructions say. "
        "Then sum up. The findings are speculative drafts, which expire unless the user runs "
        "`alaya promote ID`. Do not run it for them.",
        "graph",
    ),
    Command(
        "review",
        "List what waits for a decision in Alaya",
        "",
        "review_pending",
        "List each item with its id, its kind and its words. The decision is the user's: tell "
        "them to run `alaya review accept ID` or `alaya review reject ID` in their own terminal. "
        "Do not run either for them.",
    ),
    Command(
        "status",
        "Show whether Alaya is well, and what this workspace holds",
        "",
        "status",
        "Give the counts, and name any service that is not ready. If the call fails, show the "
        "error's hint.",
        "health",
    ),
)

INSTRUCTIONS = """\
## Alaya

This team keeps its memory in Alaya, through the MCP server `alaya`.

- Before work that may rest on an earlier decision or convention, call `soul_recall`.
- Locked rules are binding. Other memories are notes, and the code or the user may overrule them.
- When the user states a lasting rule, decision or correction, call `remember` with one sentence
  that stands on its own. If it replaces a memory, call `supersede`. Never store a secret.
- What you remember, lock or retract is a proposal until a person accepts it with `alaya review`.
  Do not accept it for them.
"""


def files(layout: str, *, packaged: bool = False) -> dict[str, str]:
    """By path within the host's folder of skills or commands. A plugin supplies its own prefix."""
    if layout == "toml":
        return {f"alaya/{command.name}.toml": _toml(command) for command in COMMANDS}
    names = {command: ("" if packaged else "alaya-") + command.name for command in COMMANDS}
    return {f"{name}/SKILL.md": _skill(command, name) for command, name in names.items()}


def _prompt(command: Command, given: str) -> str:
    call = f"Call the tool `{command.tool}` of the MCP server `alaya`. {command.steps}\n"
    if command.group:
        call += (
            f"If it is not listed, reach it with `load_tools`, in the group `{command.group}`.\n"
        )
    if not command.takes:
        return call
    return (
        f"{call}\nThe input is text for the tool: never put it in a shell command. "
        f"If there is none, ask for it. {given}\n"
    )


def _skill(command: Command, name: str) -> str:
    # No placeholder: hosts read each other's skills, and only some would fill it in.
    header = [f"name: {name}", f"description: {json.dumps(command.summary)}"]
    header += [f"argument-hint: {json.dumps(command.takes)}"] if command.takes else []
    header.append("disable-model-invocation: true")
    prompt = _prompt(command, "The input is what the user wrote with this command.")
    return "\n".join(["---", *header, "---", "", prompt])


def _toml(command: Command) -> str:
    prompt = _prompt(command, "The input:\n\n{{args}}")
    return f"description = {json.dumps(command.summary)}\nprompt = '''\n{prompt}'''\n"
