"""What each host lets a hook say, and how it must be put. A host is a row."""

import json
from contextlib import suppress
from typing import Any, NamedTuple

from alaya_cli.hooks import actions
from alaya_cli.hooks.events import Event, Kind


class Dialect(NamedTuple):
    reads: tuple[Kind, ...] = ()  # The events whose answer the model reads.
    shows: tuple[Kind, ...] = ()  # Those whose answer the person sees.
    field: str = ""  # For the model's text, if that is not under `hookSpecificOutput`.
    always: dict[str, Any] = {}  # What an answer must hold, by event, or under `*` for all.
    escapes: bool = False  # It turns `<` into `&lt;`.
    snapshot: bytes = b""  # What a compaction leaves in its transcript, if it tells no other way.
    hands_down: bool = False  # A subagent has no event, so it is told by way of its task.
    room: int | None = None  # Characters, past which it shows the start and names a file.


# Never at the end of a turn: text for the model would start another.
_CLAUDE = Dialect(
    ("start", "prompt", "subagent", "before", "after"), ("before", "reply"), room=10_000
)
_READ_ON = "This is long. If you are shown only its start, read the whole file: its rules bind."
DIALECTS = {
    "claude-code": _CLAUDE,
    "codex": _CLAUDE,
    # It sends PreCompress before every request to the model, whether or not it then compresses.
    "gemini-cli": Dialect(
        ("start", "prompt", "after"),
        ("before", "reply"),
        escapes=True,
        snapshot=b"<state_snapshot>",
        hands_down=True,
    ),
    "cursor": Dialect(
        ("start", "after"), field="additional_context", always={"prompt": {"continue": True}}
    ),
    "vscode": Dialect(("start", "subagent", "before", "after"), ("before", "reply")),
    "windsurf": Dialect(),
    "cline": Dialect(
        ("start", "prompt", "after"), field="contextModification", always={"*": {"cancel": False}}
    ),
}


def task_to_add_to(event: Event) -> str:
    return actions.delegated(event) * DIALECTS[event.host].hands_down


def answer(event: Event, for_model: str = "", for_person: str = "") -> bytes:
    dialect = DIALECTS[event.host]
    fields = dict(dialect.always.get(event.kind) or dialect.always.get("*", {}))
    if for_model and event.kind in dialect.reads:
        if dialect.room and len(for_model) > dialect.room:
            for_model = for_model.replace("\n", f"\n{_READ_ON}\n", 1)
        if dialect.escapes:  # A tag that the block has disarmed would then read as a real one.
            for_model = for_model.replace("&lt;", "‹")
        nested = {"hookEventName": event.name, "additionalContext": for_model}
        fields |= {dialect.field: for_model} if dialect.field else {"hookSpecificOutput": nested}
    if for_model and event.kind == "before" and (task := task_to_add_to(event)):
        # Gemini CLI replaces the arguments with these, though its docs say that it merges them.
        changed = event.arguments | {"prompt": f"{for_model}\n\n{task}"}
        with suppress(ValueError, RecursionError):  # What JSON cannot carry back is left alone.
            json.dumps(changed, allow_nan=False)
            fields["hookSpecificOutput"] = {"hookEventName": event.name, "tool_input": changed}
    if for_person and event.kind in dialect.shows:
        fields["systemMessage"] = for_person
    return f"{json.dumps(fields)}\n".encode() if fields else b""
