"""What hooks capture. All of it goes by way of the spool."""

import json
from contextlib import suppress
from pathlib import Path

from alaya import ids, speech
from alaya.errors import AlayaError
from alaya.vocabulary import COMMITTER, FILER
from alaya_cli.hooks import actions, commits, following
from alaya_cli.hooks.hearing import Hearing
from alaya_cli.hooks.marks import UNCAPTURED


def prompt(heard: Hearing) -> None:
    if not heard.is_on("prompts"):
        heard.marks.put(UNCAPTURED)
    elif _has_moved(heard):
        heard.marks.put("moved")
    if heard.is_on("prompts") and not heard.event.subagent:  # That would be its parent's words.
        words = speech.users_words(heard.event.text)
        heard.keep("user", "" if speech.is_go_signal(words) else words)


def _has_moved(heard: Hearing) -> bool:
    """The transcript of a session that has been in two projects belongs to neither."""
    here = ids.of_workspace(heard.workspace)
    if not (first := heard.marks.read("workspace")):
        heard.marks.put("workspace", here)
    return first not in ("", here)


def start(heard: Hearing) -> None:
    """A fork's transcript repeats turns that were stored, or forgotten, under another session."""
    if heard.event.cause in ("fork", "resume") and not heard.marks.read("workspace"):
        heard.marks.put("since", heard.time)
    if heard.is_on("code") and following.has_begun(heard.home, heard.workspace):
        heard.later("code", folder=str(heard.folder))


def reply(heard: Hearing) -> None:
    if heard.is_on("replies") and not heard.event.subagent:
        heard.keep("assistant", speech.without_injected(heard.event.text).strip())


def action(heard: Hearing) -> None:
    event = heard.event
    printed = actions.commit(event) if heard.is_on("commits") else None
    if printed and (commit := commits.describe(heard.folder, *printed)):
        heard.keep("tool", commit[1], COMMITTER, id=commit[0])
    elif heard.is_on("actions"):
        if (title := actions.issue_title(event)) and not actions.failed(event):
            heard.keep("tool", f"Filed issue: {title}", FILER, id=event.call)
        else:
            heard.keep("tool", actions.line(event), id=event.call)
    if heard.is_on("code") and actions.moves_head(event):
        heard.later("code", folder=str(heard.folder))
    if heard.settings.capture and heard.settings.mirror_memory and actions.written(event):
        _mirror(heard, (heard.folder / actions.written(event)).resolve())


def _mirror(heard: Hearing, path: Path) -> None:
    if heard.event.host == "claude-code" and path.suffix == ".md" and _is_memory(heard, path):
        from alaya_cli import readers

        with suppress(AlayaError, OSError):
            if memory := readers.memory_file(path):
                heard.later("capture", memory=memory)


def _is_memory(heard: Hearing, path: Path) -> bool:
    user = Path(heard.environ.get("HOME") or Path.home())
    claude = Path(heard.environ.get("CLAUDE_CONFIG_DIR") or user / ".claude").resolve()
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        moved = json.loads((claude / "settings.json").read_bytes())["autoMemoryDirectory"]
        if path.is_relative_to((user / moved.removeprefix("~/")).resolve()):
            return True
    inside = path.is_relative_to(claude / "projects")
    return inside and path.relative_to(claude / "projects").parts[1:2] == ("memory",)


def catch_up(heard: Hearing, *, from_transcript: bool) -> None:
    """Observe what was captured, after taking from the transcript what no hook brought."""
    if heard.is_on("continuity") and heard.event.session:
        may_read = from_transcript and heard.event.transcript and not heard.marks.read(UNCAPTURED)
        may_read = may_read and not (heard.marks.read("moved") or _has_moved(heard))
        roles = ["user"] * heard.is_on("prompts") + ["assistant"] * heard.is_on("replies")
        transcript = str(heard.folder / heard.event.transcript) if may_read else ""
        heard.later(
            "catch_up",
            session=heard.session,
            transcript=transcript,
            roles=roles,
            since=heard.marks.read("since"),
            until=heard.time,  # It is read later, and later turns have hooks of their own.
        )
