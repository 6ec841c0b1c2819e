"""Drawing statements from turns. Each becomes a signal that cites its turn, and at most a draft."""

from collections.abc import Sequence

from alaya import ids, speech
from alaya.events.perception import SignalEmitted, TaskOpened, TurnCaptured
from alaya.operations import perception as ops
from alaya.redaction import redact
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.routes import Routes
from alaya.vocabulary import Extractor, TurnRole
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


def record(
    at: Decision,
    turn: TurnCaptured | TaskOpened,
    found: Sequence[Candidate],
    extractor: Extractor,
) -> None:
    is_users = turn.role == "user"
    for number, one in enumerate(found):
        signal_id = ids.derive(turn.evidence_id, extractor, number)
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
                origin="transcript" if is_users else "agent_inferred",
                extractor=extractor,
                corrects=one.corrects and is_users,
                import_id=turn.import_id if isinstance(turn, TurnCaptured) else None,
            )
        )
        # The turn repeats what was drawn from it, so it goes when that is forgotten.
        at.link(turn.text or "", about=[signal_id])
