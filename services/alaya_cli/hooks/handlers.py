"""What happens at each event. A handler returns text for the model, and text for the person."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from alaya import block, speech
from alaya.errors import AlayaError
from alaya_cli.hooks import dialects, keeping, spool, telling
from alaya_cli.hooks.events import Kind
from alaya_cli.hooks.hearing import Hearing

Answer = tuple[str, str]


def _start(heard: Hearing) -> Answer:
    keeping.start(heard)
    heard.marks.take("compacted")
    compacted = heard.event.cause == "compact"
    if compacted:
        _store_what_waits(heard)
    afresh = compacted or heard.event.cause == "clear"
    return telling.briefing(heard, compacted=compacted, afresh=afresh), ""


def _prompt(heard: Hearing) -> Answer:
    keeping.prompt(heard)
    asked = telling.ends(speech.without_injected(heard.event.text))
    if not heard.is_read:
        if "after" in heard.dialect.reads and heard.is_on("context"):
            # Its answer goes with the first tool's result. With capture off, only the locks do.
            heard.marks.put("asked", asked * heard.is_on("prompts") or " ")
        return "", ""
    return _overdue(heard, asked), ""


def _overdue(heard: Hearing, asked: str | None) -> str:
    """The answer to a prompt, after the briefing that a host with no event for it is owed."""
    is_owed = not heard.event.subagent and heard.marks.take("compacted")
    briefing = telling.briefing(heard, compacted=True, afresh=True) if is_owed else ""
    if asked is None or not heard.is_on("context") or (briefing and heard.failure):
        return briefing
    return block.joined(briefing, telling.context(heard, asked))


def _subagent(heard: Hearing) -> Answer:
    return telling.inheritance(heard) if heard.is_on("subagents") else "", ""


def _before(heard: Hearing) -> Answer:
    if heard.is_on("subagents"):
        telling.note_task(heard)
        if dialects.task_to_add_to(heard.event):
            return telling.inheritance(heard), ""
    duplicates = telling.on_issue(heard)
    asides = [telling.on_search(heard), telling.on_edit(heard)] if heard.is_read else []
    return block.joined(duplicates, *asides), telling.warning(duplicates)


def _after(heard: Hearing) -> Answer:
    blocks = [_overdue(heard, heard.marks.take("asked") or None)] if heard.is_read else []
    if heard.is_read and "before" not in heard.dialect.reads:
        blocks += [telling.on_issue(heard), telling.on_search(heard), telling.on_edit(heard)]
    keeping.action(heard)  # Last, or an issue would be its own duplicate.
    return block.joined(*blocks), ""


def _reply(heard: Hearing) -> Answer:
    offers = ""
    heard.marks.take("asked")
    is_offered = heard.is_on("offers") and heard.is_on("prompts")
    if is_offered and "reply" in heard.dialect.shows:
        _store_what_waits(heard)
        offers = telling.offers(heard)
    keeping.reply(heard)
    keeping.catch_up(heard, from_transcript=not heard.event.text)
    return "", offers


def _compact(heard: Hearing) -> Answer:
    if _compacts(heard):
        heard.marks.put("compacted")
        keeping.catch_up(heard, from_transcript=True)
    return "", ""


def _compacts(heard: Hearing) -> bool:
    """Where the event only means that it might, the transcript shows it at the next such event."""
    # Never a pipe, which would hold up one of the stack's few threads for good.
    if heard.dialect.snapshot and os.path.isfile(heard.event.transcript):  # noqa: PTH113
        with suppress(OSError):
            made = Path(heard.event.transcript).read_bytes().count(heard.dialect.snapshot)
            known = int(heard.marks.read("snapshots") or 0)
            is_manual = heard.event.cause == "manual"
            heard.marks.put("snapshots", str(max(made, known) + is_manual))
            return is_manual or made > known
    return True


def _end(heard: Hearing) -> Answer:
    heard.marks.take("asked")
    keeping.catch_up(heard, from_transcript=True)
    return "", ""


def _store_what_waits(heard: Hearing) -> None:
    """With half of the time that is left, since the question comes after."""
    if spool.waiting(heard.settings) and (half := (heard.until - time.time()) / 2) > 0:
        from alaya_cli.hooks import chores

        with suppress(AlayaError, OSError):
            chores.drain(heard.settings, half, time.time() + half)


HANDLERS: dict[Kind, Callable[[Hearing], Answer]] = {
    "start": _start,
    "prompt": _prompt,
    "subagent": _subagent,
    "before": _before,
    "after": _after,
    "reply": _reply,
    "compact": _compact,
    "end": _end,
}
