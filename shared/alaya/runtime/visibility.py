"""The rule of `alaya.access`, for the services that keep objects in a table."""

from datetime import datetime

from sqlalchemy import ColumnElement, FromClause, and_, bindparam, func, or_, select

from alaya.access import Viewer
from alaya.runtime.decision import Reading
from alaya.runtime.tables import Id, among, policies, quarantines

_POLICY = select(policies.c.preset).where(policies.c.id == bindparam("workspace"))


# Of the workspace, as an array; or NULL.
HELD = (
    select(func.array_agg(quarantines.c.agent))
    .where(quarantines.c.workspace == bindparam("workspace", type_=Id))
    .scalar_subquery()
)


async def held_in(at: Reading, workspace: str) -> frozenset[str]:
    """The agents in quarantine."""
    return frozenset(await at.db.scalar(select(HELD), {"workspace": workspace}) or ())


async def in_quarantine(at: Reading, workspace: str, agent: str) -> bool:
    return agent in await held_in(at, workspace)


async def viewer_of(at: Reading) -> Viewer:
    policy = await at.db.scalar(_POLICY, {"workspace": at.workspace})
    return Viewer(at.actor, policy or at.settings.policy)


def visible(objects: FromClause, workspace: str, viewer: Viewer) -> ColumnElement[bool]:
    """`objects` has the columns `workspace`, `audience`, `person` and `vouched`.

    `vouched` is whether it was ever active, so a rejected draft stays as hidden as a draft.
    """
    allowed = and_(objects.c.workspace == workspace, among(objects.c.audience, viewer.audiences))
    if viewer.sees_all_drafts:
        return allowed
    return and_(allowed, or_(objects.c.vouched, objects.c.person == viewer.actor.person))


def holds_at(objects: FromClause, time: datetime) -> ColumnElement[bool]:
    """`Validity.holds_at`, in SQL."""
    return (objects.c.valid_from > time).is_not(True) & (objects.c.valid_until <= time).is_not(True)
