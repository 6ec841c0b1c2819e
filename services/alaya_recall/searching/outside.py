"""What reaches a workspace from the others: global memories, and recall by their names."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, FromClause, Select, func, or_, select

from alaya import ids
from alaya.access import EVERYONE, Viewer
from alaya.errors import Forbidden
from alaya.events.governance import BY_DELIVERY
from alaya.runtime.calls import Call
from alaya.runtime.decision import Reading
from alaya.runtime.postgres.planned import one_of
from alaya.runtime.tables import among, policies, words
from alaya.runtime.visibility import viewing, visible, visible_to_any
from alaya_recall.rules.filters import Filter
from alaya_recall.tables import domains, is_global, is_governed, objects

At = TypeVar("At", bound=Reading)

DOMAIN = words.c.body["domain"].astext


def seen(table: FromClause, workspace: str, only: Filter) -> ColumnElement[bool]:
    """`Filter.hides`, in SQL."""
    own = visible(table, workspace, only.viewer)
    return or_(own, among(table.c.id, only.outside)) if only.outside else own


def seen_by_any(table: FromClause) -> ColumnElement[bool]:
    """`seen`, for a statement that is built once. It is run with the values from `seeing`."""
    return or_(visible_to_any(table), table.c.id == one_of("outside"))


def seeing(workspace: str, only: Filter) -> dict[str, Any]:
    return {**viewing(workspace, only.viewer), "outside": " ".join(only.outside)}


def joined(workspace: str) -> Select[*tuple[str]]:
    named = select(DOMAIN).join_from(domains, words, words.c.id == domains.c.text)
    return named.where(domains.c.workspace == workspace).correlate(None)


def offered(at: Reading, viewer: Viewer) -> Select[*tuple[str]]:
    """The other workspaces' global memories that this caller may be given here, of any domain."""
    query = (
        select(objects.c.id)
        .join(words, words.c.id == objects.c.text)
        .where(is_global, is_governed, objects.c.workspace != at.workspace)
        .where(objects.c.audience == EVERYONE, among(objects.c.audience, viewer.audiences))
    )
    if at.call.only:
        return query.where(objects.c.id.in_(()))
    if viewer.policy == "solo":
        return query
    # Under `solo`, one person can accept their own agent's draft, and reword or lock it later.
    preset = select(policies.c.preset).where(policies.c.id == objects.c.workspace)
    is_team = func.coalesce(preset.scalar_subquery(), at.settings.policy) == "team"
    is_reviewed = (objects.c.reviewer != objects.c.person) & (
        is_team | (objects.c.restated <= objects.c.reviewed)
    )
    # And an agent can confirm its own draft there, with no person at all.
    is_own = (objects.c.person == viewer.actor.person) & (objects.c.approved_under != BY_DELIVERY)
    return query.where(is_reviewed | is_own)


async def reaching(at: Reading, viewer: Viewer, named: Iterable[str] = ()) -> frozenset[str]:
    """`named` is domains beyond those that the workspace has joined."""
    is_wanted = or_(
        objects.c.scope == "global_core", DOMAIN.in_(joined(at.workspace)), among(DOMAIN, named)
    )
    return frozenset(await at.db.scalars(offered(at, viewer).where(is_wanted)))


def lenders(call: Call, names: Sequence[str]) -> dict[str, str]:
    """The id of each workspace that a recall names, but for the caller's own."""
    named = {name: id for name in names if (id := ids.of_workspace(name)) != call.workspace}
    if named and call.only:
        raise Forbidden(
            f"The token {call.actor.name} is limited to one workspace, so it cannot read another.",
            hint="Leave out `from_workspaces` (`--from`), or use a token that is not limited.",
        )
    return named


def within(at: At, workspace: str) -> At:
    """For reading only: whatever is recorded belongs to the caller's own workspace."""
    return replace(at, call=at.call.model_copy(update={"workspace": workspace}))
