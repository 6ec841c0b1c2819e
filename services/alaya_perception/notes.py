"""Taking in what another tool remembers. It is a draft here, whatever its standing was there."""

from collections.abc import Sequence

from sqlalchemy import select

from alaya import ids
from alaya.events.perception import SignalEmitted
from alaya.operations.perception import Note
from alaya.redaction import redact
from alaya.runtime.decision import Decision
from alaya.runtime.tables import among
from alaya_perception.identities import unstored
from alaya_perception.tables import notes

_CONFIDENCE = 0.6  # That of anything which an agent states, and the most that a note is given.


async def store(at: Decision, given: Sequence[Note], import_id: str) -> None:
    if not given:
        return
    key, found = await at.store.key(at.workspace), dict[str, tuple[str, Note]]()
    for one in given:
        name = ids.derive(at.actor.person, one.source, one.id, key=key)
        found.setdefault(ids.derive(name, redact(one.text), key=key), (name, one))
    fresh = await unstored(at, notes, found)
    known = select(notes.c.note, notes.c.id).order_by(notes.c.seq)
    known = known.where(among(notes.c.note, (name for name, _ in fresh.values())))
    earlier = {row.note: row.id for row in await at.db.execute(known)}
    for signal_id, (name, one) in fresh.items():
        words = {
            "text": one.text.strip(),
            "tags": one.tags or [],
            "evidence": one.evidence or [f"{one.source}:{one.id}"],
            "path": one.path or None,
            "ref": one.id,
            "session": one.source,
            "speaker": one.source,
            "time": one.time and one.time.isoformat(),
        }
        at.events.append(
            SignalEmitted(
                signal_id=signal_id,
                text=at.write(words, about=[signal_id]).id,
                kind="potential_claim",
                triage="draft",
                dimension=one.dimension or "fact",
                scope="project",
                confidence=_CONFIDENCE
                if one.confidence is None
                else min(one.confidence, _CONFIDENCE),
                origin="document",
                import_id=import_id,
                note=name,
                replaces=earlier.get(name),
            )
        )
