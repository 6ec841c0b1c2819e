"""Drawing statements from turns. Each becomes a signal that cites its turn, and at most a draft."""

from collections.abc import Sequence

from sqlalchemy import select

from alaya import ids, speech
from alaya.events.perception import SignalEmitted, TaskOpened, TurnCaptured
from alaya.operations import perception as ops
from alaya.redaction import redact
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.routes import Routes
from alaya.runtime.tables import mentions
from alaya.vocabulary import Extractor, TurnRole
from alaya_perception.rules import tasks
from alaya_perception.rules.extraction import Candidate, extract

routes = Routes()


def candidates(role: TurnRole, masked: str, before: str = "") -> list[Candidate]:
    own = speech.users_words(masked) if role == "user" else speech.without_injected(masked)
    return extract(role, own, before)


@routes.query(ops.PREVIEW)
async def preview(_: Reading, request: ops.Preview) -> ops.Previewed:
    found = candidates(request.role, redact(request.text), redact(request.before))
    return ops.Previewed(
        candidates=[
            ops.Candidate(text=one.text, dimension=one.dimension, confidence=one.confidence)
            for one in found
        ]
    )


async def tie(at: Decision, evidence_id: str, signal_ids: Sequence[str]) -> None:
    """A stored turn, and each observation of it, goes when what was drawn from it is forgotten."""
    repeating = select(mentions.c.text_id).where(mentions.c.object_id == evidence_id)
    for text_id in await at.db.scalars(repeating) if signal_ids else ():
        at.link(text_id, about=signal_ids)


def record(
    at: Decision,
    turn: TurnCaptured | TaskOpened,
    found: Sequence[Candidate],
    extractor: Extractor,
) -> list[str]:
    is_users = turn.role == "user"
    import_id = None if isinstance(turn, TurnCaptured) and turn.live else turn.import_id
    found = found[: tasks.MOST_SIGNALS[tasks.DOCUMENT] if turn.role == "document" else None]
    signal_ids = [ids.derive(turn.evidence_id, extractor, number) for number in range(len(found))]
    for signal_id, one in zip(signal_ids, found, strict=True):
        words = {"text": one.text, "evidence": [turn.evidence_id]}
        at.events.append(
            SignalEmitted(
                signal_id=signal_id,
                text=at.write(words, about=[signal_id]).id,
                kind="potential_preference" if one.dimension == "preference" else "potential_claim",
                triage="draft",
                dimension=one.dimension,
                scope="project",
                confidence=one.confidence,
                origin=tasks.ORIGINS.get(turn.role, "agent_inferred"),
                extractor=extractor,
                source=turn.evidence_id,
                corrects=one.corrects and is_users,
                import_id=import_id,
            )
        )
    return signal_ids
