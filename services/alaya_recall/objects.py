"""Reading one object by its id. Browsing appends nothing."""

from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import asdict
from functools import cache
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Row, case, exists, func, or_, select
from sqlalchemy.dialects.postgresql import aggregate_order_by

from alaya import anchors
from alaya.anchors import Anchor
from alaya.errors import NotFound
from alaya.operations import objects as ops
from alaya.operations.recall import Source
from alaya.operations.scopes import read_only
from alaya.places import Place
from alaya.runtime.decision import Reading
from alaya.runtime.postgres.database import one, starts_with
from alaya.runtime.postgres.planned import Planned, one_of
from alaya.runtime.routes import Routes
from alaya.runtime.tables import among, words
from alaya.runtime.visibility import PERSON, in_quarantine, viewer_of, visible_to_any
from alaya.runtime.words import read
from alaya.validity import Validity
from alaya.vocabulary import OPPOSING_EDGES
from alaya_recall import relations
from alaya_recall.rules import precedence, trust
from alaya_recall.rules.filters import Filter
from alaya_recall.searching import outside
from alaya_recall.searching.outside import seeing, seen, seen_by_any
from alaya_recall.tables import anchoring, asked, edges, is_governed, lenders, objects

routes = Routes()


class Found(NamedTuple):
    """An object, and the view in which it was seen: all that it names is read in that one too."""

    row: Row[Any]  # Its `body` is None once it is forgotten.
    at: Reading
    only: Filter


async def _views(at: Reading) -> AsyncIterator[tuple[Reading, Filter]]:
    """This workspace; with the global memories; then each that the caller has recalled from."""
    viewer = await viewer_of(at)
    yield at, Filter(viewer)
    if at.call.only:
        return
    if offered := frozenset(await at.db.scalars(outside.offered(at, viewer))):
        yield at, Filter(viewer, outside=offered)
    its = (lenders.c.workspace == at.workspace, lenders.c.agent == at.actor.name)
    for lender in (await at.db.scalars(select(lenders.c.lender).where(*its))).all():
        there = outside.within(at, lender)
        yield there, Filter(await viewer_of(there))


def anchor_columns(person: str | ColumnElement[str]) -> tuple[ColumnElement[Any], ...]:
    its, said = anchoring.anchors.c, words.alias("said")
    bodies = select(func.jsonb_agg(aggregate_order_by(said.c.body, its.person)))
    bodies = bodies.where(
        its.object_id == objects.c.id, anchoring.seen_by(person), said.c.id == its.text
    )
    checked_at = anchoring.checked_at(objects.c.id)
    return bodies.scalar_subquery().label("moved"), checked_at.label("checked_at")


def anchors_of(row: Row[Any]) -> list[Anchor]:
    return list(anchors.read(*row.moved).values()) if row.moved else []


def stale_anchors(row: Row[Any]) -> list[Anchor]:
    return [one for one in anchors_of(row) if one.is_stale(row.checked_at)]


def moves_of(row: Row[Any]) -> tuple[str, str]:
    """In words: what makes it stale, and what was renamed."""
    if not row.moved:
        return "", ""
    renamed = (one for one in anchors_of(row) if one.fate == "renamed")
    return anchors.in_words(stale_anchors(row)), anchors.in_words(renamed)


async def find(at: Reading, given: str) -> Found:
    named = select(objects, words.c.body, *anchor_columns(at.actor.person)).outerjoin(
        words, words.c.id == objects.c.text
    )
    named, misses = named.where(starts_with(objects.c.id, given)), []
    async for there, only in _views(at):
        query = named.where(seen(objects, there.workspace, only))
        try:
            return Found(await one(at.db, query, "memory", given), there, only)
        except NotFound as miss:
            misses.append(miss)
    raise misses[0]


async def is_quarantined(at: Reading, row: Row[Any]) -> bool:
    """Evidence is held by its agent's name, with no event of its own."""
    if row.dimension:
        return bool(row.quarantined)
    return await in_quarantine(at, row.workspace, row.author)


async def find_own(at: Reading, given: str) -> Row[Any]:
    """For a change."""
    row = (await find(at, given)).row
    if row.workspace != at.workspace:
        raise read_only(row.id)
    return row


@cache
def _worded() -> Planned:
    """No index serves `IS TRUE`, so the ids lead whatever the statistics say."""
    is_whole = objects.c.id == one_of("whole")
    body = case((is_whole, words.c.body), else_=words.c.body.op("-")("text")).label("body")
    draft = objects.alias("draft")
    challenger = (
        select(func.min(draft.c.id))
        .where(
            draft.c.supersedes == objects.c.id, draft.c.standing == "draft", ~draft.c.quarantined
        )
        .where(draft.c.persons_word | (draft.c.origin == "corrected"))
        .where(visible_to_any(draft).is_(True))
    )
    is_shaken = exists().where(
        asked.c.object_id == objects.c.id,
        asked.c.is_open & asked.c.is_found & (asked.c.kind == "evidence_refresh"),
    )
    return Planned(
        select(*objects.c["id", "standing", "dimension", "scope", "author", "created_at"])
        .add_columns(*objects.c["workspace", "origin", "person", "supported", "sensitivity"])
        .add_columns(objects.c.evidence, objects.c.supersedes, body, is_shaken.label("is_shaken"))
        .add_columns(*objects.c["valid_from", "valid_until", "correction", "members"])
        .add_columns(challenger.scalar_subquery().label("challenger"))
        .add_columns(*anchor_columns(PERSON))
        .join(words, words.c.id == objects.c.text)
        .where(seen_by_any(objects).is_(True), objects.c.id == one_of("ids"))
    )


async def worded(
    at: Reading, only: Filter, ids: Iterable[str], cited: Iterable[str] = ()
) -> dict[str, Row[Any]]:
    """Those that the viewer may see and that still have their words. Postgres has the last word
    on both, whatever the index in memory says. What is only `cited` comes without its text.
    A row's `challenger` is a draft that would replace it, and `is_shaken` says that its source was
    taken back."""
    whole = list(ids)
    if not (wanted := [*whole, *cited]):
        return {}
    named = {"ids": " ".join(wanted), "whole": " ".join(whole)}
    return {row.id: row for row in await _worded()(at.db, **named, **seeing(at.workspace, only))}


def placed(row: Row[Any], workspace: str) -> dict[str, Any]:
    """The fields of `Placed`, for a caller in that workspace."""
    body, is_outside = row.body or {}, row.workspace != workspace
    place = Place(row.scope, body.get("path") or "", body.get("domain") or "")
    # A turn is always its person's own, and holds nowhere.
    validity = Validity(row.valid_from, row.valid_until)
    holds = precedence.where(place if row.dimension else Place(), validity, is_outside=is_outside)
    if row.sensitivity != "public":
        holds = ", ".join(filter(None, (f"{row.sensitivity}, so no agent is given it", holds)))
    where = {"path": place.path, "domain": place.domain, "holds": holds, "read_only": is_outside}
    where |= {"anchors": anchors_of(row), "stale": bool(row.moved and stale_anchors(row))}
    return {**where, "valid_from": row.valid_from, "valid_until": row.valid_until}


def kind_of(row: Row[Any]) -> Literal["memory_entry", "synthesis_capsule"]:
    return "synthesis_capsule" if row.members else "memory_entry"


def source_of(row: Row[Any], cited: Mapping[str, Row[Any]]) -> Source:
    """The turn that it is, or the first that it cites and the viewer may see."""
    bodies = (row.body or {}, *(cited[id].body for id in row.evidence if id in cited))
    turn: dict[str, Any] = next((body for body in bodies if "ref" in body), {})
    return Source(ref=turn.get("ref"), session=turn.get("session"), speaker=turn.get("speaker"))


@routes.query(ops.SHOW)
async def show(at: Reading, request: ops.Show) -> ops.Shown:
    row, there, only = await find(at, request.object_id)
    backing = (await relations.backing_of(there, only, [row]))[row.id]
    successors = await relations.visible_among(there, only, [row.superseded_by])
    sides = (await relations.disputes_of(there, only, [row.id])).get(row.id, ())
    excepting = ops.ExploreGraph(memory_id=row.id, edge_types=["exception_to"])
    is_to_a_lock = (
        case((edges.c.target == row.id, row.standing), else_=objects.c.standing) == "locked"
    )
    holds = is_governed & ~objects.c.quarantined & ~(edges.c.unreviewed & is_to_a_lock)
    exceptions = await _neighbors(Found(row, there, only), excepting, holds)
    opposing = ops.ExploreGraph(memory_id=row.id, edge_types=list(OPPOSING_EDGES))
    opposed = await _neighbors(
        Found(row, there, only), opposing, is_governed & ~objects.c.quarantined
    )
    rivals = len(
        {*(one.memory_id for one in opposed), *(one.id for one in sides if one.is_accepted)}
    )
    belief = trust.belief(row.confidence, row.uses, row.harms, row.standing, rivals)
    body, has_moved = row.body or {}, row.uses or row.harms or (rivals and row.standing != "locked")
    return ops.Shown.model_validate(
        {
            **row._asdict(),
            "object_id": row.id,
            "quarantined": await is_quarantined(there, row),
            "text": body.get("text"),
            "presence": row.presence if row.body else "erased",
            "members": row.members or [],
            "tags": body.get("tags", []),
            "structure": body.get("structure"),
            **asdict(backing),
            **placed(row, at.workspace),
            "superseded_by": next(iter(successors), None),
            "conflicts_with": [side.id for side in sides],
            "exceptions": [one.memory_id for one in exceptions if one.direction == "inbound"],
            "exception_to": [one.memory_id for one in exceptions if one.direction == "outbound"],
            "source": source_of(row, await worded(there, only, (), row.evidence)),
            "confidence": belief.mean if has_moved else row.confidence,
            "belief": belief._asdict(),
            "reason": (await read(at.db, [row.reason])).get(row.reason, {}).get("reason"),
        }
    )


@routes.query(ops.OPEN_POINTER)
async def open_pointer(at: Reading, request: ops.OpenPointer) -> ops.Pointer:
    row, there, only = await find(at, request.object_id)
    body, backing = row.body or {}, await relations.backing_of(there, only, [row])
    content = ops.PointerContent(
        object_id=row.id,
        object_kind=kind_of(row),
        content=body.get("text"),
        domain_tags=body.get("tags", []),
        evidence_refs=backing[row.id].evidence,
    )
    return ops.Pointer(
        object_id=row.id,
        object_kind=content.object_kind,
        standing=row.standing,
        content=content,
        quarantined=await is_quarantined(there, row),
    )


@routes.query(ops.EXPLORE_GRAPH)
async def explore_graph(at: Reading, request: ops.ExploreGraph) -> ops.Neighbors:
    found = await find(at, request.memory_id)
    neighbors = await _neighbors(
        found, request, (objects.c.standing != "retired") & ~objects.c.quarantined
    )
    return ops.Neighbors(source_memory_id=found.row.id, neighbors=neighbors, count=len(neighbors))


async def _neighbors(
    found: Found, request: ops.ExploreGraph, is_wanted: ColumnElement[bool]
) -> list[ops.Neighbor]:
    at, start = found.at, found.row.id
    ways = {
        "outbound": (edges.c.source == start) & (edges.c.target == objects.c.id),
        "inbound": (edges.c.target == start) & (edges.c.source == objects.c.id),
    }
    joined = or_(*(way for name, way in ways.items() if request.direction in (name, "both")))
    query = (
        select(edges)
        .join(objects, joined)
        .where(seen(objects, at.workspace, found.only), is_wanted, edges.c.removed_at.is_(None))
        .order_by(objects.c.seq, edges.c.id)
    )
    if request.edge_types:
        query = query.where(among(edges.c.type, request.edge_types))
    return [
        ops.Neighbor(
            memory_id=edge.target if edge.source == start else edge.source,
            edge_type=edge.type,
            direction="outbound" if edge.source == start else "inbound",
            edge_id=edge.id,
        )
        for edge in await at.db.execute(query)
    ]
