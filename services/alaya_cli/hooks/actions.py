"""What a tool call amounts to: one line, a search, a commit, an issue. Its output is only read."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from alaya.redaction import redact
from alaya_cli.hooks.events import Event, first, path_in

_LINE = 240
_READ = 4000  # Characters of a command. A long one is mostly a file's content.
_PATHS = ("file_path", "filePath", "absolute_path", "notebook_path", "path", "dir_path")
_TASKS = ("description", "task_name", "agent_name")  # Never the task itself, which is long.
_SUBJECTS = ("command", "cmd", "pattern", "regex", "query", *_PATHS, "url", *_TASKS)
_SEARCHES = {
    "grep",
    "glob",
    "grep_search",
    "search_file_content",
    "semantic_search",
    "search_files",
}
_WRITES = {"Write", "Edit", "MultiEdit"}
_EDITS = {
    *_WRITES,
    *("NotebookEdit", "StrReplace", "Delete", "replace", "write_file", "write_to_file"),
    *("replace_in_file", "create_file", "replace_string_in_file", "insert_edit_into_file"),
}
_READS = {"Read", "read_file"}
_DELEGATES = {"Task", "Agent", "spawn_agent", "invoke_agent", "runSubagent"}
_GREPS = {"grep", "egrep", "rg", "ag", "ack"}
_TAKES_A_VALUE = {"-A", "-B", "-C", "-g", "-m", "-t", "-T", "-f", "--glob", "--type", "--include"}
_PATCHED = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
_GIT = r"(?:^|[\s;&|(])git(?:\s+-[Cc]\s+\S+|\s+--[\w=-]+)*\s+"
_COMMITS = re.compile(rf"{_GIT}commit(?![\w-])")
_MOVES = re.compile(
    rf"{_GIT}(?:commit|merge|pull|push|rebase|revert|cherry-pick|switch|checkout|reset)(?![\w-])"
)
_COMMITTED = re.compile(r"^(?:Output: )?\[([^\]\n]{1,200}) ([0-9a-f]{7,64})\] (.+)$", re.MULTILINE)
_EXITED = re.compile(r"^(?:Exit [Cc]ode:?|Process exited with code) -?[1-9]", re.MULTILINE)
_REFUSED = re.compile(
    r"^(?:fatal|error):|(?:nothing|no changes)(?: added)? to commit", re.MULTILINE
)
_FILES = re.compile(r"(?:^|[\s;&|(])gh\s+issue\s+(?:create|new)\b")
_TITLE = re.compile(r"""\s(?:--title[=\s]|-t)\s*(?:"((?:[^"\\]|\\.)+)"|'([^']+)'|(\S+))""")
_OWN_COMMAND = re.compile(r"(?:^|[\s;&|(/])alaya [a-z]+")
_OWN_TOOL = re.compile(r"(?:^|_)alaya_|^(?:MCP:)?(?:soul|garden)_")


def _command(event: Event) -> str:
    given = event.arguments.get("command")
    if isinstance(given, list):  # As ["bash", "-lc", "..."].
        words = list(map(str, given))
        given = words[2] if words[1:2] in (["-lc"], ["-c"]) and words[2:] else shlex.join(words)
    return first({**event.arguments, "command": given}, "command", "cmd")


def line(event: Event) -> str:
    """Empty for Alaya's own tools, which the log has already."""
    if not event.tool or _OWN_TOOL.search(event.tool):
        return ""
    command = _command(event)
    subject = ", ".join(_PATCHED.findall(command)) or command or first(event.arguments, *_SUBJECTS)
    # What is given to these is stored in its own right, or not at all.
    if cut := _OWN_COMMAND.search(command[:_READ]) or _COMMITS.search(command[:_READ]):
        subject = command[: cut.end()]
    # Masked before it is cut: half of a secret would no longer be recognised.
    subject, *more = redact(subject[: 4 * _READ]).strip().splitlines() or [""]
    if event.folder.strip("/"):
        subject = subject.replace(f"{event.folder.rstrip('/')}/", "")
    subject = subject[:_LINE] + " …" * bool(more or subject[_LINE:])
    return f"{event.tool[:80]}: {subject}".removesuffix(": ") + " (failed)" * failed(event)


def _output(result: Any) -> str:
    if isinstance(result, dict):
        keys = ("stdout", "stderr", "output", "llmContent")
        return "\n".join(first(result, key) for key in keys)
    return first({"text": result}, "text")


def failed(event: Event) -> bool:
    result = event.result if isinstance(event.result, dict) else {}
    signs = ("error", "is_error", "interrupted", "exit_code", "exitCode")
    exited = _command(event) and _EXITED.search(_output(event.result))
    return bool(any(map(result.get, signs)) or result.get("success") is False or exited)


def commit(event: Event) -> tuple[str, str, str] | None:
    """The branch, hash and subject that git printed; empty ones if it seems to have succeeded
    quietly; None if no commit was made."""
    command, output = _command(event), _output(event.result)
    if not _COMMITS.search(command[:_READ]) or "--dry-run" in command:
        return None
    if made := _COMMITTED.search(output):
        return made[1].removesuffix(" (root-commit)"), made[2], made[3]
    return None if failed(event) or _REFUSED.search(output) else ("", "", "")


def moves_head(event: Event) -> bool:
    return bool(_MOVES.search(_command(event)[:_READ]))


def issue_title(event: Event) -> str:
    command = _command(event)[: 16 * _READ]
    title = (filing := _FILES.search(command)) and _TITLE.search(command, filing.end())
    return redact(title[title.lastindex or 0]).strip()[:_LINE] if title else ""


def searched_for(event: Event) -> str:
    """The words of a code search, without its regular expression."""
    if event.tool.lower() in _SEARCHES:
        pattern = first(event.arguments, "pattern", "query", "regex")
    else:
        pattern = next(_patterns(_command(event)[:_READ]), "")
    words = re.findall(
        r"\w[\w./-]*\w", re.sub(r"\\[A-Za-z]|\[[^\]]*\]|\*\.\w+", " ", pattern[:_LINE])
    )
    return " ".join(words) if any(len(word.encode()) > 3 for word in words) else ""


def _patterns(command: str) -> Iterator[str]:
    """Not of a `grep` after a pipe, which searches some output."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:
        return
    for place, (before, word) in enumerate(zip(["&&", *words], words, strict=False)):
        if word in _GREPS and before in ("&&", ";", "git") and "--files" not in words:
            pairs = zip(words[place:], words[place + 1 :], strict=False)
            yield from (one for flag, one in pairs if one[:1] != "-" and flag not in _TAKES_A_VALUE)


def delegated(event: Event) -> str:
    """The task that a subagent is about to be given."""
    return first(event.arguments, "prompt", "message", "description") * (event.tool in _DELEGATES)


def edited(event: Event, *, or_read: bool) -> list[str]:
    """The files that it changes, as the host names them."""
    if event.tool in _EDITS or (or_read and event.tool in _READS):
        return [path] if (path := path_in(event.arguments, *_PATHS)) else []
    return _PATCHED.findall(_command(event) or first(event.arguments, "input", "patch"))


def written(event: Event) -> str:
    return path_in(event.arguments, *_PATHS) * (event.tool in _WRITES and not failed(event))
