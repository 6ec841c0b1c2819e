"""Importing an export of a workspace: a reading that checks and plans, then one that sends."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from alaya import ids, inbound, limits, transfers
from alaya.batching import batched
from alaya.errors import AlayaError, Invalid, Refused, TooLarge
from alaya.events import Entry
from alaya.events.governance import Forgotten
from alaya.events.perception import TurnCaptured
from alaya.operations import copies as ops
from alaya_maintenance.copies import exporting, lines
from alaya_maintenance.copies.fetching import Ask, Server
from alaya_maintenance.copies.lines import File, Json, Progress
from alaya_maintenance.copies.sending import LARGEST, Sender
from alaya_maintenance.rules import aftermath, arriving
from alaya_maintenance.rules.arriving import Cast, Here, Translation
from alaya_maintenance.rules.tallies import Tally

FORGOTTEN_HERE = "import"  # The rule under which a copy goes of what this server has forgotten.


class _Heading(BaseModel):
    workspace: str
    person: str
    source: ops.Hex
    key: ops.Digest | None = None


@dataclass(frozen=True)
class Import:
    file: File
    workspace: str
    renames: Mapping[str | None, str]  # Under None, the new name of whoever exported it.
    same_people: bool
    dry_run: bool
    at_home: bool = False  # Into the importer's own Alaya, and not a server that they call.


@dataclass
class _Contents:
    entries: list[str] = field(default_factory=list)
    new_ids: set[str] = field(default_factory=set)  # In the entries that are not here as they are.
    forgotten: set[str] = field(default_factory=set)
    sessions: dict[str, tuple[str, str]] = field(default_factory=dict)  # By conversation.
    cast: Cast = field(default_factory=Cast)


def run(ask: Ask, progress: Progress, job: Import) -> Json:
    heading = _heading(job.file)
    here = Here(heading.source)
    for seq, _, data in Server(ask, lambda *_: None, here=True).entries():
        here.note(exporting.entry_of(seq, data))
    contents = _survey(job.file, heading, here)
    renames = {old or heading.person: new for old, new in job.renames.items()}
    known = [one["person"] for one in ask("people.list", {})["people"]]
    importer = ask("whoami", {})["person"]
    if not renames and arriving.is_own(heading.person, importer, known, at_home=job.at_home):
        known = [one for one in known if one != heading.person]
    arriving.check_people(contents.cast, renames, known, same=job.same_people)
    held = {one["name"]: one["person"] for one in ask("token.list", {})["tokens"]}
    tokens = arriving.token_names(contents.cast, renames, here.tokens | held)
    salt, lapsed = _placing(ask, job, heading, here, contents)
    into = Translation(salt, {}, renames, tokens)
    lapsed = {id for id in lapsed - contents.forgotten if into.id(id) not in here.worded}
    is_news = any(into.id(id) not in here.entries for id in contents.entries)
    if is_news and not job.dry_run:
        into = replace(into, fixed=_begin(ask, heading, contents, into))
    sender = Sender(None if job.dry_run else ask, heading.source, here.after)
    try:
        counts, settings = _send(job, here, contents, into, lapsed, sender, progress)
    except AlayaError as error:
        if not isinstance(error, Invalid):
            error.hint += " Run the import again to finish it: each entry is stored once."
        raise
    return {
        "import_id": heading.source,
        **{name: counts[name] for name in ("imported", "skipped", "memories", "turns")},
        "by_role": {"user": counts["user"], "assistant": counts["assistant"]},
        "standing": {name: counts[name] for name in ("active", "locked", "global")},
        "from_workspace": heading.workspace,
        "people": {name: renames.get(name, name) for name in contents.cast.persons},
        "renamed_tokens": {old: new for old, new in tokens.items() if old != new},
        "new_ids": bool(salt),
        "overruled": counts["overruled"],
        "forgotten_here": counts["forgotten_here"],
        "settings": sorted(settings),
        "masked": sorted(sender.masked),
        "dry_run": job.dry_run,
    }


def _heading(file: File) -> _Heading:
    every = lines.read(file, lines.WORKSPACE)
    try:
        return _Heading.model_validate(next(every)[1])
    except ValidationError:
        raise lines.damaged(file, "its heading is incomplete") from None
    finally:
        every.close()


def _entries(file: File) -> Iterator[tuple[Entry, dict[str, Json]]]:
    """Each with the words that it wrote, by their text's id."""
    every, words = lines.read(file, lines.WORKSPACE), dict[str, Json]()
    next(every)
    for number, line in every:
        match line:
            case {"text": str(id), "words": dict(said)}:
                words[id] = said
            case {"entry": dict(fields)}:
                entry = transfers.read_entry(fields, ids.SYSTEM, f"Line {number:,} of {file.name}")
                if not {ref.id for ref in entry.texts}.issuperset(words):
                    raise lines.damaged(file, f"line {number:,} does not name the texts before it")
                yield entry, words
                words = {}
            case _:
                raise lines.damaged(file, f"line {number:,} is no entry or text")


def _survey(file: File, heading: _Heading, here: Here) -> _Contents:
    found = _Contents()
    for entry, words in _entries(file):
        fields = transfers.fields_of(entry)
        _check_fits(file, entry, [fields, *words.values()])
        found.entries.append(entry.id)
        found.cast.note(fields)
        if entry.id not in here.entries:
            found.new_ids.update(arriving.ids_in(fields))
        for event in entry.events:
            if type(event) is Forgotten:
                found.forgotten.add(event.object_id)
            elif type(event) is TurnCaptured and event.conversation not in found.sessions:
                whose = (entry.actor.person, str(words.get(event.text or "", {}).get("session")))
                # Its name may have been masked, and is then no longer the one that it goes by.
                if ids.of_conversation(*whose, (heading.key or "").encode()) == event.conversation:
                    found.sessions[event.conversation] = whose
    if len(set(found.entries)) < len(found.entries):
        raise lines.damaged(file, "it holds an entry twice")
    return found


def _check_fits(file: File, entry: Entry, values: Iterable[Json]) -> None:
    for value in values:
        inbound.clean([[[value]]])  # As deep as it will be in a request.
        if len(to_json(value)) > LARGEST:
            raise TooLarge(
                f"The entry {ids.short(entry.id)} in {file.name}, or a text of it, does not fit in "
                f"a request of {limits.REQUEST_BYTES:,} bytes. Nothing was imported.",
                hint="Forget it, and export again. A backup takes a text of any size.",
            )


def _placing(
    ask: Ask, job: Import, heading: _Heading, here: Here, contents: _Contents
) -> tuple[str | None, set[str]]:
    """The salt of new ids, if they are needed; and what this server has forgotten elsewhere.

    Ids are kept unless the file names one that is here for another reason. So it can change nothing
    that it did not bring itself.
    """
    named, known, lapsed = sorted(contents.new_ids - here.brought), False, set[str]()
    for some in batched(named, ops.IDS_AT_ONCE):
        reply = ask(ops.CHECK.name, {"ids": some})
        known = known or bool(reply["known"])
        lapsed.update(reply["forgotten"])
    anew = Translation(ids.derive("import", job.workspace, heading.source))
    if not known and not any(anew.id(id) in here.entries for id in contents.entries):
        return None, lapsed
    if not here.entries.isdisjoint(contents.entries):
        raise Refused(
            f"{job.workspace} shares a past with {job.file.name}, and the file's newer entries "
            "concern what was not imported from it. Nothing was imported.",
            hint="Import it into another workspace, with --workspace.",
            code="HISTORIES_DIVERGE",
        )
    return anew.salt, lapsed


def _begin(ask: Ask, heading: _Heading, contents: _Contents, into: Translation) -> dict[str, str]:
    """The id that each conversation has here, so that its session is found by its name."""
    # Two workspaces with one key would give one turn the same id in both.
    key = None if into.salt else heading.key
    named = [(into.people.get(person, person), name) for person, name in contents.sessions.values()]
    found = []
    for start in range(0, len(named) or 1, ops.AT_ONCE):
        request = {"key": key, "sessions": named[start : start + ops.AT_ONCE]}
        found += ask(ops.BEGIN.name, request)["conversations"]
    return dict(zip(contents.sessions, found, strict=True))


def _send(
    job: Import,
    here: Here,
    contents: _Contents,
    into: Translation,
    lapsed: set[str],
    sender: Sender,
    progress: Progress,
) -> tuple[Counter[str], set[str]]:
    counts, settings, tally = Counter[str](), set[str](), Tally()
    gone = {*map(into.id, contents.forgotten | lapsed), *here.forgotten}
    for number, (entry, words) in enumerate(_entries(job.file), 1):
        progress(number, len(contents.entries))
        settings.update(filter(None, (transfers.SETTINGS.get(type(one)) for one in entry.events)))
        if into.id(entry.id) in here.entries:
            counts["skipped"] += 1
            continue
        entry = transfers.read_entry(into.fields(transfers.fields_of(entry)), ids.SYSTEM, "It")
        history = [one for one in entry.events if type(one) in transfers.HISTORY]
        events = tuple(one for one in history if not here.overrules(one))
        counts["overruled"] += len(history) - len(events)
        if not events:
            continue
        entry = entry.model_copy(update={"events": events})
        said = {into.id(id): one for id, one in words.items()}
        dead = {ref.id for ref in entry.texts if not gone.isdisjoint((ref.id, *ref.about))}
        sender.add(entry, {id: one for id, one in said.items() if id not in dead})
        here.queue.note(entry)
        counts["imported"] += 1
        tally.note(entry)
    late = sorted({*map(into.id, lapsed)} - here.forgotten)
    counts["forgotten_here"] = len(late)
    closing = [Forgotten(object_id=id, rule=FORGOTTEN_HERE) for id in late]
    events = (*closing, *here.queue.close(gone))
    for entry in aftermath.own_entries(ids.of_workspace(job.workspace), events, datetime.now(UTC)):
        sender.add(entry, {})
    sender.flush()
    return counts + tally.without(gone), settings
