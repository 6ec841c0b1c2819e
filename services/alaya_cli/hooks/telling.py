"""What hooks put in front of the model, and of the person."""

import shlex

from alaya import block, ids
from alaya_cli import whereabouts
from alaya_cli.home import CORE
from alaya_cli.hooks import actions, lockcopy
from alaya_cli.hooks.hearing import Hearing

_ENDS = 24_000  # Characters. Recall reads no more of each end of a prompt.
_SUBAGENTS = 16  # That can be launched at once, each with its task.
_ASIDE = {"locks_once": True, "max_memories": 3, "max_chars": 900}
_FROM_COPY = "Alaya is not answering, so these are from a local copy."
_TASKS = (
    "Turns to read for lasting facts, or memories to compare, wait in garden_list_pending_tasks."
)
_OFFERED = 3
_FILES = 20  # Of one patch.


def briefing(heard: Hearing, *, compacted: bool, afresh: bool) -> str:
    if not heard.is_on("briefing"):
        if afresh:
            heard.marks.put("missed")
        return ""
    told = heard.ask("hook.briefing", session=heard.listener, afresh=afresh)
    if not told:
        return _unanswered(heard)
    summary, remark = "", ""
    if compacted and "continuity" not in heard.settings.hooks_off:
        summary = heard.ask("continuity.summary", session=heard.session).get("summary", "")
    elif heard.ask("garden.list_pending_tasks", limit=1).get("tasks"):
        remark = block.of((), (), _TASKS)
    return block.joined(told["block"], summary, remark)


def ends(text: str) -> str:
    """Cut at spaces where there are any, since part of a secret would not be masked."""
    if len(text) <= 2 * _ENDS:
        return text
    return (
        f"{text[:_ENDS].rpartition(' ')[0]}\n{text[-_ENDS:].partition(' ')[2]}".strip()
        or text[:_ENDS]
    )


def context(heard: Hearing, prompt: str) -> str:
    # An answer that came too late was recorded as given, and the model never saw it.
    afresh = not heard.event.subagent and bool(heard.marks.take("missed"))
    told = heard.ask("context", prompt=prompt, session=heard.listener, afresh=afresh)
    return told["block"] if told else _unanswered(heard)


def _unanswered(heard: Hearing) -> str:
    """Not for an agent that was refused: the copy must not outlast its token."""
    if not (heard.is_down or heard.is_put_off):
        return ""
    if heard.settings.url or heard.home.is_running(CORE):
        heard.marks.put("missed")
    locks = lockcopy.in_force(heard.settings, heard.workspace)
    rules = [block.line(lock["object_id"], lock["text"], lock.get("caveat", "")) for lock in locks]
    return block.of(rules, (), _FROM_COPY) if rules else ""


def note_task(heard: Hearing) -> None:
    """A subagent's own first event does not say what it was asked."""
    if (task := actions.delegated(heard.event)) and heard.settings.capture:
        given = heard.event.arguments
        kind = given.get("subagent_type") or given.get("agent_type")
        names = (f"task {kind or ''} {number}" for number in range(_SUBAGENTS))
        if name := next((name for name in names if not heard.marks.read(name)), None):
            heard.marks.put(name, ends(task))


def inheritance(heard: Hearing) -> str:
    kinds = (heard.event.subagent_type, "")
    tasks = (heard.marks.take(f"task {kind} {n}") for kind in kinds for n in range(_SUBAGENTS))
    if not heard.event.subagent:
        heard.listener += f"/{heard.until}"
    return context(heard, next(filter(None, tasks), "") or ends(heard.event.text))


def on_search(heard: Hearing) -> str:
    if not heard.is_on("search") or not (words := actions.searched_for(heard.event)):
        return ""
    return str(
        heard.ask("context", prompt=words, session=heard.listener, **_ASIDE).get("block", "")
    )


def on_edit(heard: Hearing) -> str:
    """Once for each file in a session. A host that cannot be told before an edit is told when it
    has read the file."""
    named = actions.edited(heard.event, or_read="before" not in heard.dialect.reads)
    if not (named and heard.is_on("edits")):
        return ""
    marks = {
        path: f"edited {heard.listener} {path}"
        for one in named[:_FILES]
        if (path := whereabouts.of_file(heard.folder, one))
    }
    paths = [path for path, mark in marks.items() if not heard.marks.read(mark)]
    told = heard.ask("hook.editing", paths=paths, session=heard.listener) if paths else {}
    for path in paths if told.get("block") else ():
        heard.marks.put(marks[path])
    return str(told.get("block", ""))


def on_issue(heard: Hearing) -> str:
    if not heard.is_on("issues") or not (title := actions.issue_title(heard.event)):
        return ""
    return str(heard.ask("hook.duplicates", title=title).get("block", ""))


def warning(duplicates: str) -> str:
    """The same, for the person."""
    like = [line for line in duplicates.splitlines() if line.startswith("- ")]
    return "\n".join(["Alaya: this issue may repeat", *like]) if like else ""


def offers(heard: Hearing) -> str:
    """Commands for the person to run. Only a person's lock takes effect at once."""
    from alaya_cli.terminal import safe

    rules = heard.ask("hook.offers", session=heard.session).get("rules", ())
    locks = lockcopy.in_force(heard.settings, heard.workspace) if rules else ()
    locked = {_plain(lock["text"]) for lock in locks}
    # Where no answer is captured, the server cannot tell that a turn has ended before.
    is_answered = heard.event.text and heard.is_on("replies")
    if rules and not is_answered:
        offered = heard.marks.read("offered").split()
        digests = {one["text"]: ids.short(ids.derive(heard.session, one["text"])) for one in rules}
        heard.marks.put("offered", " ".join(digests.values()))
        rules = [one for one in rules if digests[one["text"]] not in offered]
    place = ["--workspace", heard.workspace] if heard.settings.workspace else []
    commands = [
        shlex.join(["alaya", "lock", *place, *["--"] * text.startswith("-"), text])
        for text in (" ".join(one["text"].split()) for one in rules)
        if _plain(text) not in locked
    ]
    heading = "Alaya: to make what you just said a binding rule in every session, run"
    return safe("\n  ".join([heading, *commands[:_OFFERED]])) if commands else ""


def _plain(text: str) -> str:
    return " ".join(text.split()).rstrip(".。").casefold()
