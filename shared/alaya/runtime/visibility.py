"""The rule of `alaya.access`, for the services that keep objects in a table."""

from datetime import datetime
from typing import Any

from sqlalchemy import (
    Boolean,
    ColumnElement,
    FromClause,
    Text,
    and_,
    any_,
    bindparam,
    func,
    literal,
    or_,
    select,
)
from sqlalchemy.dialects.postgresql import ARRAY

from alaya.access import Viewer
from alaya.runtime.decision import Reading
from alaya.runtime.postgres.planned import Planned
from alaya.runtime.tables import Id, policies, quarantines

WORKSPACE = bindparam("workspace", type_=Id)
PERSON = bindparam("person", type_=Text)
_POLICY = Planned(select(policies.c.preset).where(policies.c.id == WORKSPACE))


# Of the workspace, as an array; or NULL.
HELD = (
    select(func.array_agg(quarantines.c.agent))
    .where(quarantines.c.workspace == WORKSPACE)
    .scalar_subquery()
)


async def held_in(at: Reading, workspace: str) -> frozenset[str]:
    """The agents in quarantine."""
    return frozenset(await at.db.scalar(select(HELD), {"workspace": workspace}) or ())


async def in_quarantine(at: Reading, workspace: str, agent: str) -> bool:
    return agent in await held_in(at, workspace)


async def viewer_of(at: Reading) -> Viewer:
    chosen = await _POLICY(at.db, workspace=at.workspace)
    return Viewer(at.actor, chosen[0].preset if chosen else at.settings.policy)


def visible(objects: FromClause, workspace: str, viewer: Viewer) -> ColumnElement[bool]:
    """`objects` has the columns `workspace`, `audience`, `person` and `vouched`.

    `vouched` is whether it was ever active, so a rejected draft stays as hidden as a draft.
    """
    audiences = literal(list(viewer.audiences), ARRAY(Text))
    return _visible(objects, workspace, audiences, viewer.actor.person, viewer.sees_all_drafts)


def visible_to_any(objects: FromClause) -> ColumnElement[bool]:
    """`visible`, for a statement that is built once. It is run with the values from `viewing`."""
    audiences = bindparam("audiences", type_=ARRAY(Text))
    return _visible(objects, WORKSPACE, audiences, PERSON, bindparam("all_drafts", type_=Boolean))


def viewing(workspace: str, viewer: Viewer) -> dict[str, Any]:
    return {
        "workspace": workspace,
        "audiences": list(viewer.audiences),
        "person": viewer.actor.person,
        "all_drafts": viewer.sees_all_drafts,
    }


def _visible(
    objects: FromClause, workspace: Any, audiences: Any, person: Any, all_drafts: Any
) -> ColumnElement[bool]:
    allowed = and_(objects.c.workspace == workspace, objects.c.audience == any_(audiences))
    if all_drafts is True:
        return allowed
    return and_(allowed, or_(all_drafts, objects.c.vouched, objects.c.person == person))


def holds_at(objects: FromClause, time: datetime | ColumnElement[datetime]) -> ColumnElement[bool]:
    """`Validity.holds_at`, in SQL."""
    return (objects.c.valid_from > time).is_not(True) & (objects.c.valid_until <= time).is_not(True)
