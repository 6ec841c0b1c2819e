"""Storing turns as evidence."""

from collections import Counter

from sqlalchemy import select

from alaya import ids, limits
from alaya.errors import AlayaError, TooLarge
from alaya.events.perception import TurnCaptured
from alaya.operations.perception import IMPORT, BadTurn, Import, Imported, Turn
from alaya.operations.shapes import validated
from alaya.redaction import redact
from alaya.runtime.decision import Decision
from alaya.runtime.routes import Routes
from alaya.runtime.tables import among
from alaya.vocabulary import TurnRole
from alaya_perception.projection import turns

routes = Routes()


@routes.command(IMPORT)
async def import_turns(at: Decision, request: Import) -> Imported:
    key, person = await at.store.key(at.workspace), at.actor.person
    fresh: dict[str, Turn] = {}
    problems = []
    for index, given in enumerate(request.turns):
        try:
            turn = _checked(given)
        except AlayaError as error:
            problems.append(BadTurn(index=index, message=error.message))
        else:
            # The text is part of the identity, because two files may both have a turn "1".
            # It is masked first, or the id could confirm a guess at a password.
            id = ids.derive(person, turn.session, turn.id, redact(turn.text), key=key)
            fresh.setdefault(id, turn)
    for stored in await at.db.scalars(select(turns.c.id).where(among(turns.c.id, fresh))):
        del fresh[stored]

    import_id = request.import_id or at.new_id("import")
    masked: set[str] = set()
    for evidence_id, turn in fresh.items():
        words = {
            "text": turn.text,
            "speaker": turn.speaker,
            "ref": turn.id,
            "session": turn.session,
        }
        text = at.write(words, about=[evidence_id])
        masked |= text.masked
        at.events.append(
            TurnCaptured(
                evidence_id=evidence_id,
                text=text.id,
                import_id=import_id,
                conversation=ids.derive(person, turn.session, key=key),
                role=_role(turn),
                said_at=turn.time or at.now,
            )
        )
    return Imported(
        import_id=import_id,
        imported=len(fresh),
        skipped=len(request.turns) - len(fresh),
        by_role={"user": 0, "assistant": 0, **Counter(map(_role, fresh.values()))},
        problems=problems,
        masked=sorted(masked),
    )


def _checked(given: object) -> Turn:
    turn = validated(Turn, given, hint="")
    if (size := len(turn.text.encode())) > limits.TURN_BYTES:
        raise TooLarge(
            f"`text` is {size:,} bytes, and the limit is {limits.TURN_BYTES:,}. Split the turn.",
            hint="",
        )
    return turn


def _role(turn: Turn) -> TurnRole:
    return turn.role or ("assistant" if turn.speaker.lower() == "assistant" else "user")
