"""Reading what a host sends, whichever host it is."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

Kind = Literal["start", "prompt", "subagent", "before", "after", "reply", "compact", "end"]

_KINDS: dict[Kind, str] = {
    "start": "SessionStart sessionStart TaskStart TaskResume",
    "prompt": "UserPromptSubmit BeforeAgent beforeSubmitPrompt pre_user_prompt",
    "subagent": "SubagentStart",
    "before": "PreToolUse BeforeTool preToolUse",
    "after": "PostToolUse PostToolUseFailure AfterTool postToolUse",
    "reply": "Stop AfterAgent afterAgentResponse post_cascade_response",
    "compact": "PreCompact PreCompress preCompact",
    "end": "SessionEnd sessionEnd",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}
# A field that only one host sends. Cursor and VS Code also run the hooks of Claude Code.
_TELLS = {"workspace_roots": "cursor", "hookEventName": "vscode"}
SHARING = set(_TELLS.values())
_DETAILS = ("tool_info", "userPromptSubmit", "postToolUse")  # Where Windsurf and Cline nest theirs.
_NO_ANSWER = "[no response text]"  # Gemini CLI's.
_NAMESPACES = ("collaboration", "multi_agent_v1")  # Codex runs these into its tools' names.
_PATH, _NAME = 3800, 255  # Bytes. The first leaves room for what is joined to it.
_TAIL = 1_000_000  # Bytes of a transcript, in which its last message is looked for.


class Event(NamedTuple):
    host: str
    name: str
    kind: Kind
    session: str = ""
    subagent: str = ""
    subagent_type: str = ""
    folder: str = ""
    transcript: str = ""
    cause: str = ""  # Of a start, or of a compaction.
    text: str = ""  # The prompt, or the agent's answer.
    tool: str = ""
    call: str = ""  # The host's id for this use of the tool.
    arguments: dict[str, Any] = {}
    result: Any = None


def read(host: str, data: bytes) -> Event | None:
    """None for what is not an event that Alaya acts on."""
    try:
        given = json.loads(data.decode(json.detect_encoding(data), "replace"))
    except (ValueError, RecursionError):
        return None
    if not isinstance(given, dict):
        return None
    for key in _DETAILS:
        if isinstance(given.get(key), dict):
            given |= given[key]
    name = first(given, "hook_event_name", "hookEventName", "agent_action_name", "hookName")
    if name not in _KIND_OF:
        return None
    kind, roots = _KIND_OF[name], given.get("workspace_roots") or given.get("workspaceRoots")
    root = path_in({"root": roots[0]}, "root") if isinstance(roots, list) and roots else ""
    answer = first(given, "last_assistant_message", "prompt_response", "text", "response")
    if name == "AfterAgent":
        answer = _last_message(answer, Path(path_in(given, "transcript_path")))
    arguments = _decoded(given.get("tool_input") or given.get("parameters"))
    session = first(given, "conversation_id", "session_id", "sessionId", "trajectory_id", "taskId")
    return Event(
        host=_sender(given, host),
        name=name,
        kind=kind,
        session=session[:200].replace("\0", ""),
        subagent=first(given, "agent_id")[:200],
        subagent_type=first(given, "agent_type"),
        folder=root or path_in(given, "cwd"),
        transcript=path_in(given, "transcript_path"),
        cause=first(given, "source", "trigger"),
        text=answer.removeprefix(_NO_ANSWER)
        if kind == "reply"
        else first(given, "prompt", "user_prompt"),
        tool=_bare(first(given, "tool_name", "toolName")),
        call=first(given, "tool_use_id", "toolUseId")[:200],
        arguments=arguments if isinstance(arguments, dict) else {},
        result=_result(name, given),
    )


def _sender(given: dict[str, Any], host: str) -> str:
    """VS Code may also use Claude Code's own names. It adds a time, and has no permission mode."""
    if host == "claude-code" and "timestamp" in given and "permission_mode" not in given:
        host = "vscode"
    return next((other for key, other in _TELLS.items() if key in given), host)


def _bare(tool: str) -> str:
    space = next(filter(tool.startswith, _NAMESPACES), "")
    return tool[len(space) :] if tool[len(space) :][:1].isalpha() else tool


def _result(name: str, given: dict[str, Any]) -> Any:
    if name == "PostToolUseFailure":  # Its `error` has the output, which may show a commit.
        return {"output": given.get("error"), "success": False}
    if "tool_response" in given:
        return given["tool_response"]
    otherwise = {"output": given.get("result"), "success": given.get("success")}
    return _decoded(given.get("tool_output")) or otherwise


def _last_message(answer: str, transcript: Path) -> str:
    """Gemini CLI joins all that the model said in a turn, and repeats the later pieces of each
    streamed message: `It is done. done.` Its transcript has the last message as it was said."""
    with suppress(OSError, ValueError):
        if transcript.is_file():  # Never a pipe, which would hold the hook up.
            with transcript.open("rb") as file:
                file.seek(max(transcript.stat().st_size - _TAIL, 0))
                lines = file.read(_TAIL).splitlines()
            for line in reversed(lines):
                record = _decoded(line.decode("utf-8-sig", "replace"))
                is_said = isinstance(record, dict) and record.get("type") == "gemini"
                if is_said and (last := first(record, "content")).strip():
                    is_this_turns = "".join(last.split()) in "".join(answer.split())
                    return last if is_this_turns else answer
    return answer


def first(given: dict[str, Any], *keys: str) -> str:
    """The first of these that holds text. Half a surrogate pair, which JSON allows, is not text."""
    found = next((given[key] for key in keys if isinstance(given.get(key), str) and given[key]), "")
    return found.encode(errors="replace").decode()


def path_in(given: dict[str, Any], *keys: str) -> str:
    """Empty for a name that no file can have, which every use of it would raise for."""
    path = first(given, *keys)
    if "\0" in path or len(data := path.encode()) > _PATH:
        return ""
    return path if max(map(len, data.replace(b"\\", b"/").split(b"/"))) <= _NAME else ""


def _decoded(value: Any) -> Any:
    """Cursor sends JSON inside a string."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value
