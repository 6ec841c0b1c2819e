"""MCP and its tools."""

from alaya_cli.grammar import Verb

VERBS = (
    Verb(
        ("mcp", "stdio"),
        "Serve MCP on standard input and output, as your agent.",
        "mcp:stdio",
        (
            ("--host", {"metavar": "NAME", "help": "The host, which is the agent's name."}),
            ("--folder", {"metavar": "PATH", "help": "The project, if it is not this folder."}),
        ),
        "--host claude-code",
    ),
    Verb(
        ("tools", "list"),
        "List the MCP tools. One with a group is listed to a host once that group is loaded.",
        "calling:list_tools",
        (
            (
                "--role",
                {"choices": ("agent", "reviewer", "admin"), "help": "In place of your token's."},
            ),
        ),
        "--role agent",
    ),
    Verb(
        ("tools", "call"),
        "Call an operation with JSON, and print its reply. It acts as you; to act as an agent, set "
        "ALAYA_TOKEN to one from `alaya token create NAME --role agent`.",
        "calling:call_tool",
        (
            ("name", {"metavar": "NAME", "help": "With dots or with underscores."}),
            (
                "input",
                {"metavar": "JSON", "nargs": "?", "default": "{}", "help": "`-` reads stdin."},
            ),
        ),
        """soul_recall '{"query": "how do we deploy?"}'""",
    ),
)
