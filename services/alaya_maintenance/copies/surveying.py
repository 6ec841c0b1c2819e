"""Reading a whole backup, and any newer audit, before a restore changes anything."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from io import BufferedReader

from pydantic_core import from_json

from alaya.errors import Invalid
from alaya.events import Entry, UnknownFormat
from alaya.events.governance import Forgotten
from alaya.events.privacy import PrivacySet, TextMasked
from alaya.privacy import PrivacyTerms
from alaya.runtime import masks, texts
from alaya.runtime.tables import WORKSPACE_ITSELF
from alaya_maintenance.audit import exports
from alaya_maintenance.copies import lines
from alaya_maintenance.copies.inventory import Inventory
from alaya_maintenance.copies.lines import File
from alaya_maintenance.rules import aftermath
from alaya_maintenance.rules.entries import LogCheck

_PLAIN = re.compile(r"[\w.-]+", re.ASCII).fullmatch  # It becomes a subject in NATS.
_NEVER = datetime.fromtimestamp(0, UTC)


@dataclass
class Survey:
    wanted: Inventory
    entries: int = 0
    lines: int = 0
    head: str = ""
    last_id: str = ""
    time: datetime = _NEVER  # Of its last entry.
    keys: dict[str, str] = field(default_factory=dict)
    queue: aftermath.OpenItems = field(default_factory=aftermath.OpenItems)
    # By workspace, as they stand at the end of the newer audit.
    terms: defaultdict[str, masks.Terms] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(PrivacyTerms))
    )
    # From the newer audit.
    erasures: list[Entry] = field(default_factory=list)
    revocations: list[Entry] = field(default_factory=list)
    masked: dict[str, tuple[TextMasked, datetime]] = field(default_factory=dict)
    lost: int = 0  # Its other entries.

    def note_terms(self, entry: Entry) -> None:
        for event in entry.events:
            if type(event) is PrivacySet:
                self.terms[entry.workspace][event.person or WORKSPACE_ITSELF] = event.terms


def contents(file: File) -> Iterator[tuple[int, str, int | str, str, bytes]]:
    """After the heading: a line's number, its kind, its sequence or id, any subject, its bytes."""
    every = lines.read(file, lines.BACKUP)
    next(every)
    for number, line in every:
        match line:
            case {"seq": int(seq), "subject": str(subject), "data": str(data)} if (
                0 < seq < 2** 63 and _PLAIN(subject)
            ):
                yield number, "entry", seq, subject, data.encode()
            case {"text": str(id), "data": str(data)} if _PLAIN(id):
                yield number, "text", id, "", data.encode()
            case {"key": str(id), "data": str(data)} if _PLAIN(id):
                yield number, "key", id, "", data.encode()
            case _:
                raise lines.damaged(file, f"line {number:,} is no entry, text or key")


def of_backup(file: File, wanted: Inventory) -> Survey:
    found = Survey(wanted)
    with tempfile.TemporaryFile() as trail:
        check = LogCheck(trail)
        for found.lines, kind, id, subject, data in contents(file):
            if isinstance(id, int):
                if entry := _entry(file, check, id, subject, data):
                    wanted.note(entry)
                    found.queue.note(entry)
                    found.note_terms(entry)
                    found.entries, found.last_id, found.time = id, entry.id, entry.time
            elif kind == "text":
                _check_format(file, data)
                wanted.copied([(id, sha256(data).hexdigest())])
            else:
                found.keys[id] = data.decode()
        found.head = check.head.hex()
    if not found.entries:
        raise lines.damaged(file, "it holds no entries")
    if some := next(wanted.uncopied(1000), None):
        raise lines.damaged(file, f"the text {some[0].id} is missing, or was changed")
    return found


def _entry(file: File, check: LogCheck, seq: int, subject: str, data: bytes) -> Entry | None:
    entry, _ = check.add(seq, subject, data)
    if not check.findings:
        return entry
    try:
        Entry.decode(data, seq)
    except UnknownFormat:
        raise _too_new(file) from None
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    first = check.findings.first()[0]
    raise lines.damaged(file, f"its log fails the audit at entry {first.seq or 0:,} ({first.kind})")


def _check_format(file: File, data: bytes) -> None:
    try:
        is_newer = from_json(data)["format"] > texts.FORMAT
    except (ValueError, LookupError, TypeError):
        raise lines.damaged(file, "one of its texts cannot be read") from None
    if is_newer:
        raise _too_new(file)


def _too_new(file: File) -> Invalid:
    why = f"{file.name} holds what only a newer Alaya can read."
    return Invalid(why, hint="Upgrade Alaya, and restore it then.", code="FILE_TOO_NEW")


def add_audit(found: Survey, audit: BufferedReader, name: str) -> None:
    erased: list[tuple[str, datetime, list[Forgotten]]] = []

    def note(entry: Entry) -> None:
        if entry.seq <= found.entries:
            return
        found.wanted.note_later(entry)
        found.note_terms(entry)
        masked = [one for one in entry.events if type(one) is TextMasked]
        found.masked |= {one.text_id: (one, entry.time) for one in masked}
        if gone := aftermath.erasures_in(entry):
            erased.append((entry.workspace, entry.time, gone))
        elif aftermath.ends_access(entry):
            found.revocations.append(entry)
        elif not masked and entry.service != "maintenance":
            found.lost += 1

    verdict = exports.check(audit, name, found.head, note)
    if [one.kind for one in verdict.findings] == ["unknown_head"]:
        raise Invalid(
            f"{name} does not go on from this backup: it is older, or of another installation.",
            hint="Give an `alaya audit export` that was made after the backup.",
        )
    if verdict.findings:
        first = verdict.findings[0]
        raise Invalid(
            f"{name} fails its check at entry {first.seq or 0:,}. {first.why}",
            hint="Give an earlier or another export, that `alaya audit verify --file` passes.",
            code="FILE_DAMAGED",
        )
    for workspace, time, gone in erased:
        forget(found, workspace, gone, time)


def forget(found: Survey, workspace: str, gone: list[Forgotten], time: datetime) -> None:
    objects = {one.object_id for one in gone}
    ties = [ref for id in sorted(objects) for ref in found.wanted.tied_later(id)]
    for entry in aftermath.own_entries(workspace, [*gone, *found.queue.close(objects)], time, ties):
        found.wanted.note(entry)
        found.erasures.append(entry)
