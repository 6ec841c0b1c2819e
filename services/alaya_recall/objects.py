"""Reading one object by its id. Browsing appends nothing."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from sqlalchemy import Row, Select, any_, bindparam, case, func, or_, select

from alaya.access import Viewer
from alaya.operations import objects as ops
from alaya.operations.recall import Source
from alaya.runtime.database import one, starts_with
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Routes
from alaya.runtime.tables import among, words
from alaya.runtime.visibility import viewer_of, visible
from alaya.runtime.words import read
from alaya_recall.rules import trust
from alaya_recall.tables import edges, objects

routes = Routes()


async def find(at: Reading, viewer: Viewer, given: str) -> Row[Any]:
    """Its `body` is None once it is forgotten."""
    query = (
        select(objects, words.c.body)
        .outerjoin(words, words.c.id == objects.c.text)
        .where(visible(objects, at.workspace, viewer), starts_with(objects.c.id, given))
    )
    return await one(at.db, query, "memory", given)


def evidence_of(row: Row[Any]) -> list[str]:
    """What it cites, as it was cited: ids here, or references to things elsewhere."""
    return list((row.body or {}).get("evidence") or row.evidence)


@lru_cache(maxsize=256)
def _worded(workspace: str, viewer: Viewer) -> Select[Any]:
    is_whole = objects.c.id == any_(bindparam("whole"))
    body = case((is_whole, words.c.body), else_=words.c.body.op("-")("text")).label("body")
    draft = objects.alias("draft")
    challenger = (
        select(func.min(draft.c.id))
        .where(draft.c.supersedes == objects.c.id, draft.c.standing == "draft")
        .where(draft.c.origin != "agent_inferred", visible(draft, workspace, viewer))
    )
    return (
        select(*objects.c["id", "standing", "dimension", "scope", "author", "created_at"])
        .add_columns(objects.c.evidence, objects.c.supersedes, body)
        .add_columns(challenger.scalar_subquery().label("challenger"))
        .join(words, words.c.id == objects.c.text)
        .where(visible(objects, workspace, viewer), objects.c.id == any_(bindparam("ids")))
    )


async def worded(
    at: Reading, viewer: Viewer, ids: Iterable[str], cited: Iterable[str] = ()
) -> dict[str, Row[Any]]:
    """Those that the viewer may see and that still have their words. Postgres has the last word
    on both, whatever the index in memory says. What is only `cited` comes without its text.
    A row's `challenger` is a draft that would replace it."""
    whole = list(ids)
    if not (wanted := [*whole, *cited]):
        return {}
    rows = await at.db.execute(_worded(at.workspace, viewer), {"ids": wanted, "whole": whole})
    return {row.id: row for row in rows}


def source_of(row: Row[Any], cited: Mapping[str, Row[Any]]) -> Source:
    """The turn that it is, or the first that it cites and the viewer may see."""
    bodies = (row.body or {}, *(cited[id].body for id in row.evidence if id in cited))
    turn: dict[str, Any] = next((body for body in bodies if "ref" in body), {})
    return Source(ref=turn.get("ref"), session=turn.get("session"), speaker=turn.get("speaker"))


@routes.query(ops.SHOW)
async def show(at: Reading, request: ops.Show) -> ops.Shown:
    viewer = await viewer_of(at)
    row = await find(at, viewer, request.object_id)
    body, belief = row.body or {}, trust.belief(row.confidence, row.uses, row.harms, row.standing)
    return ops.Shown.model_validate(
        {
            **row._asdict(),
            "object_id": row.id,
            "text": body.get("text"),
            "presence": row.presence if row.body else "erased",
            "tags": body.get("tags", []),
            "evidence": evidence_of(row),
            "source": source_of(row, await worded(at, viewer, (), row.evidence)),
            "confidence": belief.mean if row.uses or row.harms else row.confidence,
            "belief": belief._asdict(),
            "reason": (await read(at.db, [row.reason])).get(row.reason, {}).get("reason"),
        }
    )


@routes.query(ops.OPEN_POINTER)
async def open_pointer(at: Reading, request: ops.OpenPointer) -> ops.Pointer:
    row = await find(at, await viewer_of(at), request.object_id)
    body = row.body or {}
    content = ops.PointerContent(
        object_id=row.id,
        object_kind="memory_entry",
        content=body.get("text"),
        domain_tags=body.get("tags", []),
        evidence_refs=evidence_of(row),
    )
    return ops.Pointer(
        object_id=row.id, object_kind=content.object_kind, standing=row.standing, content=content
    )


@routes.query(ops.EXPLORE_GRAPH)
async def explore_graph(at: Reading, request: ops.ExploreGraph) -> ops.Neighbors:
    viewer = await viewer_of(at)
    start = (await find(at, viewer, request.memory_id)).id
    ways = {
        "outbound": (edges.c.source == start) & (edges.c.target == objects.c.id),
        "inbound": (edges.c.target == start) & (edges.c.source == objects.c.id),
    }
    joined = or_(*(way for name, way in ways.items() if request.direction in (name, "both")))
    query = (
        select(edges)
        .join(objects, joined)
        .where(visible(objects, at.workspace, viewer), objects.c.standing != "retired")
        .order_by(objects.c.seq, edges.c.id)
    )
    if request.edge_types:
        query = query.where(among(edges.c.type, request.edge_types))
    neighbors = [
        ops.Neighbor(
            memory_id=edge.target if edge.source == start else edge.source,
            edge_type=edge.type,
            direction="outbound" if edge.source == start else "inbound",
            edge_id=edge.id,
        )
        for edge in await at.db.execute(query)
    ]
    return ops.Neighbors(source_memory_id=start, neighbors=neighbors, count=len(neighbors))
