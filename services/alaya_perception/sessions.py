"""Reading one captured session: its turns in order, and the observations that cite them."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Select, exists, select

from alaya import ids
from alaya.errors import NotFound
from alaya.operations.continuity import Observation
from alaya.runtime.decision import Reading
from alaya.runtime.tables import forgotten, mentions, quarantines, words
from alaya_perception.rules import continuity
from alaya_perception.rules.continuity import Turn
from alaya_perception.tables import observations, sessions, set_aside, turns

IS_WORDED = ~exists().where(
    mentions.c.text_id == turns.c.text, mentions.c.object_id == forgotten.c.id
)


@dataclass(frozen=True, slots=True)
class Session:
    conversation: str
    turns: list[Turn]
    observations: list[Observation]

    @property
    def covered(self) -> set[str]:
        return {id for one in self.observations for id in one.turns}

    @property
    def gaps(self) -> list[list[Turn]]:
        return continuity.gaps(self.turns, self.covered)


def counts(at: Reading, id: ColumnElement[str], agent: ColumnElement[str]) -> ColumnElement[bool]:
    """Of a piece of evidence: neither a quarantine nor a revert keeps it from agents."""
    is_held = exists().where(quarantines.c.workspace == at.workspace, quarantines.c.agent == agent)
    return ~is_held & ~exists().where(set_aside.c.id == id)


def mine(at: Reading) -> Select[Any]:
    own = (sessions.c.workspace == at.workspace, sessions.c.person == at.actor.person)
    return select(sessions).where(*own).order_by(sessions.c.last_at.desc())


async def named(at: Reading, name: str | None) -> str | None:
    if name:
        return ids.of_conversation(at.actor.person, name, await at.store.key(at.workspace))
    latest: str | None = await at.db.scalar(mine(at).with_only_columns(sessions.c.id).limit(1))
    return latest


async def load(at: Reading, name: str | None) -> Session:
    """A forgotten or held turn is no part of it, nor is an observation that cites one."""
    conversation = await named(at, name)
    said = select(turns).where(turns.c.conversation == conversation, IS_WORDED)
    said = said.where(counts(at, turns.c.id, turns.c.agent))
    rows = (await at.db.execute(said.order_by(turns.c.said_at, turns.c.place))).all()
    if not conversation or not rows:
        raise NotFound(
            f"You have no captured session {'with that id ' * bool(name)}in this workspace.",
            hint="`alaya continuity list` shows them. `alaya attach` starts capturing.",
        )
    found = [Turn(row.id, n, row.role, row.text, row.routine) for n, row in enumerate(rows, 1)]
    numbers = {turn.id: turn.number for turn in found}
    noted = (
        select(observations.c.id, observations.c.turns, words.c.body)
        .join(words, words.c.id == observations.c.text)
        .where(observations.c.conversation == conversation)
        .where(counts(at, observations.c.id, observations.c.agent))
        .order_by(observations.c.id)
    )
    made = [
        Observation(observation_id=row.id, text=row.body["text"], turns=row.turns)
        for row in await at.db.execute(noted)
        if numbers.keys() >= set(row.turns)
    ]
    made.sort(key=lambda one: max(numbers.get(id, 0) for id in one.turns))
    return Session(conversation, found, made)
