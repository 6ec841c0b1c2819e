"""Storing turns as evidence."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from alaya import ids
from alaya.events.perception import TaskOpened, TurnCaptured
from alaya.models import extractors
from alaya.operations.perception import Turn
from alaya.redaction import redact
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.tables import among, condemned, mentions
from alaya.runtime.texts import Words
from alaya.vocabulary import COMMITTER, FILER, TurnRole
from alaya_perception.identities import unstored
from alaya_perception.rules import intake, tasks
from alaya_perception.rules.intake import Hearing
from alaya_perception.tables import turns


@dataclass(frozen=True, slots=True)
class _Heard:
    turn: Turn
    role: TurnRole
    text: str
    conversation: str
    said: str
    when: Hearing
    unplaced: str  # Of a document: the conversation that it would be with no folder.


async def words_of(at: Reading, text_ids: Sequence[str]) -> dict[str, Words]:
    """From the text store: a copy of every turn in perception's tables would slow each import."""
    gone = set(await at.db.scalars(condemned.where(among(mentions.c.text_id, text_ids))))
    return await at.store.read([id for id in text_ids if id not in gone])


async def store(
    at: Decision, given: Sequence[Turn], import_id: str, *, live: bool, classify: Sequence[str]
) -> list[tuple[TurnCaptured, str]]:
    """Returns those that are new, each with its masked words."""
    key, heard = await at.store.key(at.workspace), dict[str, _Heard]()
    for turn in given:
        role = turn.spoken_as
        if text := intake.words(role, turn.text, live=live):
            # The text is part of the identity, because two files may both have a turn "1".
            # It is masked first, or the id could confirm a guess at a password.
            masked, when = redact(text), Hearing(turn.time or at.now, live)
            name = "" if role == "document" else turn.id  # An edit renumbers a document's chunks.
            id = ids.derive(at.actor.person, turn.session, name, masked, key=key)
            conversation = ids.of_conversation(at.actor.person, turn.session, key)
            digest = ids.derive(conversation, role, " ".join(masked.split()), key=key)
            unplaced = ""
            if role == "document":
                file = turn.session.rpartition("/")[2]
                unplaced = ids.of_conversation(at.actor.person, file, key)
                digest = ids.derive(unplaced, role, masked, key=key)
            heard.setdefault(id, _Heard(turn, role, text, conversation, digest, when, unplaced))
    fresh = await _unheard(at, await _unfiled(at, await unstored(at, turns, heard)), live=live)

    said: list[tuple[TurnCaptured, str]] = []
    for evidence_id, one in fresh.items():
        turn = one.turn
        words = {"text": one.text, "speaker": turn.speaker, "ref": turn.id, "session": turn.session}
        stored = at.write(words, about=[evidence_id])
        captured = TurnCaptured(
            evidence_id=evidence_id,
            text=stored.id,
            import_id=import_id,
            conversation=one.conversation,
            role=one.role,
            said_at=one.when.at,
            said=one.said,
            live=live,
            routine=live and one.role == "tool" and turn.speaker not in (COMMITTER, FILER),
        )
        at.events.append(captured)
        said.append((captured, stored.words["text"]))
        if turn.id in classify or (live and tasks.is_worth_reading(one.role, one.text)):
            _open_tasks(at, captured)
    return said


async def _unfiled(at: Decision, heard: dict[str, _Heard]) -> dict[str, _Heard]:
    """A browser gives a file's name without its folder, so such a name stands for it in any."""
    passages = [one for one in heard.values() if one.unplaced]
    if not passages:
        return heard
    known = select(turns.c.said, turns.c.conversation).where(
        among(turns.c.said, {one.said for one in passages}), ~turns.c.undone
    )
    if all(one.conversation != one.unplaced for one in passages):  # Then an index serves.
        known = known.where(among(turns.c.conversation, {one.unplaced for one in passages}))
    places = defaultdict(set)
    for row in await at.db.execute(known):
        places[row.said].add(row.conversation)
    return {
        id: one
        for id, one in heard.items()
        if not (places[one.said] and one.unplaced in {one.conversation, *places[one.said]})
    }


async def _unheard(at: Decision, heard: dict[str, _Heard], *, live: bool) -> dict[str, _Heard]:
    known = select(turns.c.said, turns.c.said_at, turns.c.live).where(
        among(turns.c.conversation, {one.conversation for one in heard.values()}), ~turns.c.undone
    )
    said = among(turns.c.said, (one.said for one in heard.values()))
    earlier = defaultdict(list)
    for row in await at.db.execute(known.where(said if live else turns.c.live)):
        earlier[row.said].append(Hearing(row.said_at, row.live))
    fresh = {}
    for id, one in heard.items():
        # Edits to one file read alike and come fast, so actions are told apart by their ids.
        if one.role == "tool" or not intake.is_repeat(one.when, earlier[one.said]):
            earlier[one.said].append(one.when)
            fresh[id] = one
    return fresh


def _open_tasks(at: Decision, turn: TurnCaptured) -> None:
    at.record(
        TaskOpened(
            task_id=ids.derive(turn.evidence_id, extractor),
            evidence_id=turn.evidence_id,
            text=turn.text,
            extractor=extractor,
            role=turn.role,
            expires=at.now + tasks.LIFE,
            import_id=None if turn.live else turn.import_id,
        )
        for extractor in extractors.wanted(at.settings)
    )
