"""The hosts: where each keeps its settings, and in what shape. The grammar reads their names.

A path begins with one of the folders in `machine.py`, or else lies in the project.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Dialect = Literal["json", "json with comments", "jsonc"]  # The last also has trailing commas.


class Files(NamedTuple):
    server: str | None = None
    hooks: str | None = None
    skills: str | None = None
    rules: tuple[str, ...] = ()  # The host reads the first that exists. Failing all, the last.


class Hooks(NamedTuple):
    layout: Literal["grouped", "flat", "scripts"]
    events: tuple[str, ...]
    handler: Mapping[str, Any] = {}
    matchers: Mapping[str, str] = {}
    timeouts: Mapping[str, int] = {}  # Where an event allows less than the handler's.
    header: Mapping[str, Any] = {}
    windows_shell: Literal["sh", "powershell"] = "powershell"


class Host(NamedTuple):
    name: str
    title: str
    folder: str  # It is installed if this exists, or if its program is on PATH.
    program: str
    user: Files
    project: Files | None
    hooks: Hooks | None = None
    servers_key: str = "mcpServers"
    server: Mapping[str, Any] = {}
    dialect: Dialect = "json"
    reference: str | None = None  # How `env` names a variable of the host's own environment.
    forward_key: str | None = None  # Or else the key that lists such variables.
    folder_variable: str | None = None
    starts_in_project: bool = True
    commands: Literal["skills", "toml"] = "skills"
    invoked: str = "/alaya-recall"
    after_hooks: str = ""
    after_project: str = ""


_COMMAND = {"type": "command", "timeout": 5}
_EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "SubagentStart",
    "PreToolUse",
    "PostToolUse",
    "Stop",
    "PreCompact",
)
_ZED_RULES = (
    ".rules",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
    "AGENT.md",
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    "AGENTS.md",
)
_ROWS = (
    Host(
        "claude-code",
        "Claude Code",
        "{claude}",
        "claude",
        Files(
            "{claude_state}/.claude.json",
            "{claude}/settings.json",
            "{claude}/skills",
            ("{claude}/CLAUDE.md",),
        ),
        Files(
            ".mcp.json",
            ".claude/settings.json",
            ".claude/skills",
            ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.md"),
        ),
        Hooks(
            "grouped",
            (*_EVENTS, "PostToolUseFailure", "SessionEnd"),
            _COMMAND,
            {"PreToolUse": "Grep|Glob|Bash|Task|Agent|Edit|MultiEdit|Write|NotebookEdit"},
            windows_shell="sh",
        ),
        server={"type": "stdio"},
        reference="${%s:-}",
        after_project="Approve the server `alaya` when Claude Code asks.",
    ),
    Host(
        "codex",
        "Codex",
        "{codex}",
        "codex",
        Files(
            "{codex}/config.toml",
            "{codex}/hooks.json",
            "{home}/.agents/skills",
            ("{codex}/AGENTS.override.md", "{codex}/AGENTS.md"),
        ),
        Files(
            ".codex/config.toml",
            ".codex/hooks.json",
            ".agents/skills",
            ("AGENTS.override.md", "AGENTS.md"),
        ),
        Hooks(
            "grouped",
            (*_EVENTS, "SessionEnd"),
            _COMMAND,
            {"PreToolUse": "^Bash$|^apply_patch$|spawn_agent$"},  # A namespace may come before it.
            {"SessionEnd": 3},
        ),
        servers_key="mcp_servers",
        server={"startup_timeout_sec": 30},  # Its own 10 s is tight for a cold, busy machine.
        forward_key="env_vars",
        invoked="$alaya-recall",
        after_hooks="Trust the hooks with /hooks: it skips new and changed ones until you do.",
        after_project="It reads a project's settings only once you trust the project.",
    ),
    Host(
        "gemini-cli",
        "Gemini CLI",
        "{gemini}",
        "gemini",
        Files(
            "{gemini}/settings.json",
            "{gemini}/settings.json",
            "{gemini}/commands",
            ("{gemini}/GEMINI.md",),
        ),
        Files(".gemini/settings.json", ".gemini/settings.json", ".gemini/commands", ("GEMINI.md",)),
        Hooks(
            "grouped",
            (
                "SessionStart",
                "BeforeAgent",
                "BeforeTool",
                "AfterTool",
                "AfterAgent",
                "PreCompress",
                "SessionEnd",
            ),
            {"type": "command", "name": "alaya", "timeout": 5000},
            {"BeforeTool": "run_shell_command|invoke_agent"},
        ),
        dialect="json with comments",
        reference="${%s:-}",
        commands="toml",
        invoked="/alaya:recall",
        after_project="Gemini CLI reads a project's settings only once you trust the folder.",
    ),
    Host(
        "cursor",
        "Cursor",
        "{home}/.cursor",
        "cursor",
        Files("{home}/.cursor/mcp.json", "{home}/.cursor/hooks.json", "{home}/.cursor/skills"),
        Files(".cursor/mcp.json", ".cursor/hooks.json", ".cursor/skills", ("AGENTS.md",)),
        Hooks(
            "flat",
            (
                "sessionStart",
                "beforeSubmitPrompt",
                "postToolUse",
                "afterAgentResponse",
                "preCompact",
                "sessionEnd",
            ),
            {"timeout": 5},
            header={"version": 1},
        ),
        server={"type": "stdio"},
        dialect="jsonc",
        reference="${env:%s}",
        folder_variable="${workspaceFolder}",
        starts_in_project=False,
    ),
    Host(
        "vscode",
        "VS Code",
        "{app}/Code",
        "code",
        Files(
            "{app}/Code/User/mcp.json",
            "{home}/.copilot/hooks/alaya.json",
            "{home}/.copilot/skills",
            ("{home}/.copilot/copilot-instructions.md",),
        ),
        Files(
            ".vscode/mcp.json",
            ".github/hooks/alaya.json",
            ".github/skills",
            (".github/copilot-instructions.md",),
        ),
        Hooks("flat", _EVENTS, _COMMAND),
        servers_key="servers",
        server={"type": "stdio"},
        dialect="jsonc",
        reference="${env:%s}",
        folder_variable="${workspaceFolder}",
        starts_in_project=False,
    ),
    Host(
        "windsurf",
        "Windsurf",
        "{windsurf}",
        "windsurf",
        Files(
            "{windsurf}/mcp_config.json",
            "{windsurf}/hooks.json",
            "{windsurf}/skills",
            ("{windsurf}/memories/global_rules.md",),
        ),
        Files(None, ".windsurf/hooks.json", ".windsurf/skills", ("AGENTS.md",)),
        Hooks("flat", ("pre_user_prompt", "post_cascade_response")),
        reference="${env:%s}",
        starts_in_project=False,
        invoked="@alaya-recall",
    ),
    Host(
        "zed",
        "Zed",
        "{zed}",
        "zed",
        Files("{zed}/settings.json", None, "{home}/.agents/skills", ("{zed}/AGENTS.md",)),
        Files(".zed/settings.json", None, ".agents/skills", _ZED_RULES),
        servers_key="context_servers",
        dialect="jsonc",
    ),
    Host(
        "cline",
        "Cline",
        "{home}/.cline",
        "cline",
        Files(
            "{cline_settings}",
            "{home}/Documents/Cline/Hooks",
            "{home}/.cline/skills",
            ("{home}/Documents/Cline/Rules/alaya.md",),
        ),
        Files(None, ".clinerules/hooks", ".cline/skills", ("AGENTS.md",)),
        Hooks("scripts", ("TaskStart", "UserPromptSubmit", "PostToolUse")),
        reference="${env:%s}",
        starts_in_project=False,
        after_hooks="Check that hooks are switched on in Cline's settings.",
    ),
    Host(
        "claude-desktop",
        "Claude Desktop",
        "{claude_desktop}",
        "claude-desktop",
        Files("{claude_desktop}/claude_desktop_config.json"),
        None,
        starts_in_project=False,
    ),
)
HOSTS = {host.name: host for host in _ROWS}
