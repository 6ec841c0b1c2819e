"""Whether the text store holds what the log says that it should."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from alaya.events import Entry
from alaya.events.governance import Forgotten
from alaya.events.maintenance import Erased
from alaya.events.privacy import TextMasked
from alaya.operations.audit import Damage

WRITTEN, STORED, MASKED, ERASED, LINKED, FORGOTTEN = range(6)
UNRECORDED = (
    "Its text has a revision that no entry records. Unless a `privacy scan` is running or was cut "
    "short, that is forged."
)

_CONCERNED = {Forgotten, Erased, TextMasked}

# A `Fact`, as a plain tuple: a long log has millions.
Row = tuple[str, int, int, str, str, int]


class Fact(NamedTuple):
    id: str  # A text's, or for FORGOTTEN an object's.
    kind: int
    seq: int  # In the log, or for STORED in the text store.
    digest: str = ""
    about: str = ""  # Ids, between spaces.
    revision: int = 0


class Heads(NamedTuple):
    """The check is of both streams up to here. They go on while it runs, and what comes later can
    only excuse: an erasure explains a missing text, and a scan's event its revision."""

    log: int
    texts: int | None  # None without the text store.


class Wrong(NamedTuple):
    seq: int
    kind: Damage
    why: str


Outcome = Wrong | Literal["sound", "erased", "orphan", "unchecked"]


def facts_of(entry: Entry) -> Iterator[Row]:
    seq = entry.seq
    for ref in entry.texts:
        kind = WRITTEN if ref.digest else LINKED
        yield ref.id, kind, seq, ref.digest or "", " ".join(ref.about), 0
    for event in entry.events:
        if type(event) not in _CONCERNED or entry.service != event.WRITER:
            continue
        match event:
            case Forgotten():
                yield Fact(event.object_id, FORGOTTEN, seq)
            case TextMasked():
                revision = event.revision % 2**32  # A forged one may not fit in the ledger.
                yield Fact(event.text_id, MASKED, seq, event.digest, revision=revision)
            case Erased():
                yield from (Fact(id, ERASED, seq, about=event.object_id) for id in event.texts)


def judge(facts: Sequence[Fact], is_forgotten: Callable[[str], bool], heads: Heads) -> Outcome:
    """All that is known of one text, with each kind of fact in its order."""
    refs = [one for one in facts if one.kind in (WRITTEN, LINKED)]
    gone = set(filter(is_forgotten, {id for one in refs for id in one.about.split()}))
    erasures = [one for one in facts if one.kind == ERASED and one.seq <= heads.log]
    for one in erasures:
        if one.about not in gone:
            return Wrong(one.seq, "false_erasure", "It erased a text that nobody had forgotten.")
    written = next((one for one in facts if one.kind == WRITTEN), None)
    stored = [one for one in facts if one.kind == STORED]
    if not written and stored and heads.texts and stored[0].seq <= heads.texts:
        return "orphan"
    if not written or written.seq > heads.log or heads.texts is None:
        return "unchecked"
    if not stored:
        why = "Its text is missing, or is corrupt on disk, and was never forgotten."
        return "erased" if gone else Wrong(written.seq, "text_missing", why)
    if erasures:
        return Wrong(erasures[0].seq, "text_returned", "A text that it erased is stored again.")
    masked = [one for one in facts if one.kind == MASKED]
    return _revisions(written, masked, stored, heads.log, heads.texts, is_going=bool(gone))


def _revisions(
    written: Fact,
    masked: Sequence[Fact],
    stored: Sequence[Fact],
    log: int,
    texts: int,
    *,
    is_going: bool,
) -> Outcome:
    """Readers get the latest. A scan stores it, then records it, and then the earlier ones go."""
    recorded = {one.digest: one.revision for one in (written, *masked)}
    due = max((written, *(one for one in masked if one.seq <= log)), key=lambda one: one.revision)
    if not (held := [one for one in stored if one.seq <= texts or one.digest in recorded]):
        return "unchecked"
    known = [one.digest in recorded for one in held]
    if not known[-1] and any(known):
        return Wrong(due.seq, "text_altered", UNRECORDED)
    if not known[-1] or not (masked or all(known)):
        return Wrong(due.seq, "text_altered", "Its text does not match its digest.")
    if recorded[held[-1].digest] < due.revision and not is_going:
        return Wrong(due.seq, "text_altered", "Its text is back as it was before it was masked.")
    return "sound"
