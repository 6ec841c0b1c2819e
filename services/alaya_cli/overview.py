"""`alaya --help`: the verbs of every day, and the rest by what they are for."""

from collections.abc import Sequence

from alaya_cli.grammar import Verb

EVERY_DAY = {
    "remember TEXT": "Keep a statement for later sessions",
    "recall QUERY": "Search what is remembered",
    "lock TEXT": "Make a rule that every session is given",
    "review": "Decide what agents have proposed, with one key each",
    "supersede ID TEXT": "Replace a memory that is out of date",
    "retract ID": "Take back a memory that was wrong",
    "forget ID": "Destroy a memory's words, for good",
    "why ID": "Tell who said it, who accepted it, and who was given it",
    "inspect --open": "See it all in the browser",
    "status": "Show what is running, and what this workspace holds",
}
SECTIONS = {
    "Setting up": "install demo onboard import undo attach detach hosts package update uninstall",
    "Running": "up down doctor logs backup restore rebuild export",
    "Memories": "show memories unlock promote merge connect contradict feedback upload chat",
    "The codebase": "extract search nodes expand path graph map communities predicates reason "
    "wonder",
    "Looking back": "feed diff impact delivery deliveries session sessions audit",
    "Repairing": "quarantine revert erasure",
    "Upkeep": "checkpoint health stale keep garden",
    "Policy": "policy agent rules domain privacy embeddings extraction",
    "Teams": "admin invite login logout whoami people token key consent",
    "Tuning recall": "context trust recall-preview recall-misses bench",
    "For programs": "mcp tools soul hook continuity code serve secrets replicate completion",
}
GROUPS = {
    "review": "Decide what waits, with one key each. Piped, it lists the queue.",
    "extract": "Read source files into the graph, as in `alaya extract .`.",
    "code": "What `alaya extract` calls.",
    "continuity": "See, cover and sum up a captured session.",
    "hook": "What the hooks call.",
    "mcp": "Serve MCP to an agent.",
    "token": "Create, list and revoke tokens.",
    "policy": "See or choose who decides.",
    "privacy": "See or choose what is masked, and apply that to what is stored.",
    "embeddings": "See or choose whether this workspace is recalled by meaning.",
    "extraction": "See or choose who reads this workspace's captured turns.",
    "erasure": "See who erased what, and each erasure's receipt.",
    "audit": "Check that the log and its texts are as they were written, or export the log.",
    "agent": "See each agent's record, and set its trust.",
    "quarantine": "Take all that rests on one agent out of recall, or put it back.",
    "rules": "Keep the accepted rules in the repository, as files.",
    "domain": "Choose the domains whose memories reach this workspace.",
    "admin": "Make a new server's first admin.",
    "people": "List or remove the team's people.",
    "key": "Hold a key that signs your writes, and check signatures.",
    "consent": "List or revoke what MCP clients were allowed.",
    "tools": "List the MCP tools, or call one with JSON.",
    "soul": "The soul.* tools, as verbs.",
    "garden": "See or run the upkeep of this workspace, and the paths that it has learned.",
    "checkpoint": "Keep, remove or lock this week's few, with one key each. Piped, it lists them.",
}
# What other tools call a verb, where no spelling would lead to it.
OTHER_NAMES = {
    **dict.fromkeys(("add", "save", "store", "note"), "remember"),
    **dict.fromkeys(("find", "query", "ask"), "recall"),
    **dict.fromkeys(("list", "ls"), "memories"),
    **dict.fromkeys(("delete", "remove", "rm"), "retract` or `alaya forget"),
    **dict.fromkeys(("edit", "correct", "replace"), "supersede"),
    **dict.fromkeys(("accept", "approve"), "review accept"),
    "reject": "review reject",
    **dict.fromkeys(("init", "setup"), "install"),
    **dict.fromkeys(("start", "restart"), "up"),
    "stop": "down",
    "version": "--version",
}
_TITLE = "Alaya: a governed memory shared by a team's coding agents."
_ENDING = """\
New here? `alaya install --all` starts Alaya and attaches your agents.
`alaya VERB --help` says more, and `alaya help --all` describes every verb.
Each takes --json and --workspace NAME."""


def overview() -> str:
    lines = [_TITLE, "", "Every day:"]
    lines += [f"  {usage:<19}{about}" for usage, about in EVERY_DAY.items()]
    rest = [_row(title, ", ".join(names.split()), 19) for title, names in SECTIONS.items()]
    return "\n".join([*lines, "", "The rest:", *rest, "", _ENDING])


def sections() -> dict[str, list[str]]:
    every_day = [usage.split()[0] for usage in EVERY_DAY]
    return {"Every day": every_day} | {title: names.split() for title, names in SECTIONS.items()}


def listing(all_verbs: Sequence[Verb]) -> str:
    summaries = {verb.words[0]: first_sentence(verb.summary) for verb in all_verbs} | GROUPS
    parts = (
        "\n".join([f"{title}:", *(_row(name, summaries[name], 15) for name in names)])
        for title, names in sections().items()
    )
    return "\n\n".join([_TITLE, *parts])


def _row(name: str, text: str, width: int) -> str:
    import textwrap

    indent = " " * (width + 2)
    start = f"  {name:<{width}}"
    return textwrap.fill(
        text, 79, initial_indent=start, subsequent_indent=indent, break_on_hyphens=False
    )


def first_sentence(text: str) -> str:
    return text.partition(". ")[0].rstrip(".") + "."
