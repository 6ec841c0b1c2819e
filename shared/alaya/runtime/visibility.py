"""The rule of `alaya.access`, for the services that keep objects in a table."""

from sqlalchemy import ColumnElement, FromClause, and_, bindparam, or_, select

from alaya.access import Viewer
from alaya.runtime.decision import Reading
from alaya.runtime.tables import among, policies

_POLICY = select(policies.c.preset).where(policies.c.id == bindparam("workspace"))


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
