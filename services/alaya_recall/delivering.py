"""How deliveries, and what came of them, change recall's tables."""

from collections.abc import Iterator

from alaya.events import Entry
from alaya.events.recall import Delivered, ReceiptGiven
from alaya.runtime.postgres.changes import Change, patch, put
from alaya_recall.history.tables import handed
from alaya_recall.tables import AFRESH, deliveries, given, lenders, listeners, received, uses


def delivered(entry: Entry, event: Delivered) -> Iterator[Change]:
    whose = {"workspace": entry.workspace, "agent": entry.actor.name, "person": entry.actor.person}
    all_given = list(dict.fromkeys((*event.objects, *event.constraints, *event.borrowed)))
    corrected = [id for one in event.corrections for id in (one[0], one[2]) if id]
    seen = entry.seq if event.seen is None else event.seen
    details = event.model_dump(
        include={"afresh", "order", "parts", "overridden", "corrections", "lead"}
    )
    yield put(
        deliveries,
        id=event.delivery_id,
        objects=[*event.objects, *event.constraints],
        borrowed=event.borrowed,
        corrected=corrected,
        via=event.via,
        session=entry.session,
        conversation=event.conversation,
        time=entry.time,
        seq=entry.seq,
        seen=seen,
        as_of=event.as_of,
        details={"results": len(event.objects), **details},
        **whose,
    )
    for id in event.lenders:
        yield put(lenders, workspace=entry.workspace, agent=entry.actor.name, lender=id)
    if entry.session and all_given:
        yield put(listeners, session=entry.session, seq=entry.seq, **whose)
    for id in all_given:
        yield put(handed, object_id=id, seq=entry.seq)
        if entry.session:
            yield put(received, session=entry.session, object_id=id, seq=entry.seq, seen=seen)
        if event.via != "recall":
            yield put(given, session=entry.session, object_id=id, seq=entry.seq)
    for id, kind, _ in event.corrections:
        told = {"told": None if kind in ("restored", "reworded") else kind, "told_in": entry.seq}
        yield patch(received, session=entry.session, object_id=id, seen=seen, **told)
    if event.afresh:
        yield put(given, session=entry.session, object_id=AFRESH, seq=entry.seq)


def reported(entry: Entry, event: ReceiptGiven) -> Iterator[Change]:
    yield patch(deliveries, id=event.delivery_id, usage=event.usage, skipped=event.skipped)
    for id in event.used:
        yield put(uses, delivery_id=event.delivery_id, object_id=id, agent=entry.actor.name)
