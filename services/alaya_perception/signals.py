"""Recording signals, with their triage."""

from collections.abc import Sequence

from alaya import ids
from alaya.errors import Invalid
from alaya.events.perception import SignalEmitted
from alaya.operations.perception import EMIT_SIGNAL, EmitSignal, Emitted, Signal
from alaya.redaction import redact_json
from alaya.runtime.decision import Decision
from alaya.runtime.routes import Routes
from alaya.vocabulary import EdgeType, TurnRole
from alaya_perception.rules import triage

routes = Routes()

_LINKS: dict[str, EdgeType] = {
    "source_memory_refs": "derives_from",
    "supersedes_refs": "supersedes",
    "exception_to_refs": "exception_to",
    "contradicts_refs": "contradicts",
    "incompatible_with_refs": "incompatible_with",
}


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
    task_id: str | None = None,
    evidence: str | None = None,
    role: TurnRole = "assistant",
) -> Emitted:
    # Masked before the statement is cut to length: half of a secret would no longer be recognised.
    statement = triage.statement(redact_json(signal.raw_payload, set(), masking=at.masking))
    labels = [evidence, *signal.evidence_refs] if evidence else signal.evidence_refs
    verdict = triage.triage(
        signal.signal_kind,
        signal.object_kind,
        signal.confidence,
        evidence=len(set(labels)),
        has_statement=statement is not None,
    )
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
            confidence=signal.confidence,
            links=tuple(
                (edge_type, id)
                for field, edge_type in _LINKS.items()
                for id in _only_ids(field, getattr(signal, field))
            ),
            deliveries=deliveries,
            task_id=task_id,
            origin="transcript" if role == "user" else "agent_inferred",
            extractor="host" if task_id else None,
            source=evidence,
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
