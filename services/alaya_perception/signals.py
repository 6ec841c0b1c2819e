"""Recording signals, with their triage."""

from collections.abc import Sequence
from typing import NamedTuple

from alaya import ids
from alaya.errors import Invalid
from alaya.events.perception import SignalEmitted
from alaya.operations.perception import EMIT_SIGNAL, EmitSignal, Emitted, Signal
from alaya.redaction import redact_json
from alaya.runtime.decision import Decision
from alaya.runtime.routes import Routes
from alaya.vocabulary import EdgeType, Origin
from alaya_perception.rules import triage

routes = Routes()

_LINKS: dict[str, EdgeType] = {
    "source_memory_refs": "derives_from",
    "supersedes_refs": "supersedes",
    "exception_to_refs": "exception_to",
    "contradicts_refs": "contradicts",
    "incompatible_with_refs": "incompatible_with",
}


class Source(NamedTuple):
    """The task that a signal comes from, and what that read."""

    id: str | None = None
    origin: Origin = "agent_inferred"
    evidence: str | None = None
    import_id: str | None = None


_UNASKED = Source()


@routes.command(EMIT_SIGNAL)
async def emit(at: Decision, request: EmitSignal) -> Emitted:
    deliveries = _only_ids("source_delivery_ids", request.source_delivery_ids or [])
    return record_signal(at, at.new_id("signal"), request, deliveries=deliveries)


def record_signal(
    at: Decision,
    signal_id: str,
    signal: Signal,
    *,
    deliveries: tuple[str, ...] = (),
    task: Source = _UNASKED,
) -> Emitted:
    # Masked before the statement is cut to length: half of a secret would no longer be recognised.
    statement = triage.statement(redact_json(signal.raw_payload, set(), masking=at.masking))
    labels = [task.evidence, *signal.evidence_refs] if task.evidence else signal.evidence_refs
    is_guess = task.origin == "speculative"
    verdict = triage.triage(
        signal.signal_kind,
        signal.object_kind,
        signal.confidence,
        evidence=len(set(labels)),
        has_statement=statement is not None,
    )
    if is_guess and statement:
        verdict = triage.finding(signal.object_kind)
    words = {
        "text": statement,
        "tags": signal.domain_tags,
        "evidence": labels,
        "object_kind": signal.object_kind,
        "payload": signal.raw_payload,
    }
    at.events.append(
        SignalEmitted(
            signal_id=signal_id,
            text=at.write(words, about=[signal_id]).id,
            kind=signal.signal_kind,
            triage=verdict.triage,
            dimension=verdict.dimension,
            scope=triage.scope(signal.scope_hint),
            confidence=min(signal.confidence, triage.GUESS if is_guess else 1),
            links=tuple(
                (edge_type, id)
                for field, edge_type in _LINKS.items()
                for id in _only_ids(field, getattr(signal, field))
            ),
            deliveries=deliveries,
            task_id=task.id,
            origin=task.origin,
            extractor="host" if task.evidence else None,
            source=task.evidence,
            import_id=task.import_id,
        )
    )
    return Emitted(signal_id=signal_id, triage=verdict.triage, triage_reason=verdict.reason)


def _only_ids(field: str, given: Sequence[str]) -> tuple[str, ...]:
    """These go into the log, which cannot be erased, so they must not be words."""
    if not all(map(ids.is_prefix, given)):
        raise Invalid(
            f"`{field}` holds something that is not an id.",
            hint="Use ids from soul_recall. Other references belong in `evidence_refs`.",
        )
    return tuple(dict.fromkeys(given))
