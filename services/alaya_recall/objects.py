"""Reading one object by its id. Browsing appends nothing."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, or_, select

from alaya.access import Viewer
from alaya.operations import recall as ops
from alaya.runtime.database import one, starts_with
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Routes
from alaya.runtime.tables import among, words
from alaya.runtime.visibility import viewer_of, visible
from alaya.runtime.words import read
from alaya_recall.projection import edges, objects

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


async def sources(at: Reading, viewer: Viewer, rows: Sequence[Row[Any]]) -> dict[str, ops.Source]:
    """The turn that each object is, or the first that it cites and the viewer may see."""
    turns = {row.id: row.body or {} for row in rows}
    if cited := {id for row in rows for id in row.evidence}:
        query = (
            select(objects.c.id, words.c.body.op("-")("text").label("body"))
            .join(words, words.c.id == objects.c.text)
            .where(visible(objects, at.workspace, viewer), among(objects.c.id, cited))
        )
        turns |= {row.id: row.body for row in await at.db.execute(query)}
    found = {}
    for row in rows:
        own_or_cited = (turns.get(id, {}) for id in (row.id, *row.evidence))
        turn: dict[str, Any] = next((turn for turn in own_or_cited if "ref" in turn), {})
        found[row.id] = ops.Source(
            ref=turn.get("ref"), session=turn.get("session"), speaker=turn.get("speaker")
        )
    return found


@routes.query(ops.SHOW)
async def show(at: Reading, request: ops.Show) -> ops.Shown:
    viewer = await viewer_of(at)
    row = await find(at, viewer, request.object_id)
    body = row.body or {}
    return ops.Shown.model_validate(
        {
            **row._asdict(),
            "object_id": row.id,
            "text": body.get("text"),
            "presence": row.presence if row.body else "erased",
            "tags": body.get("tags", []),
            "evidence": evidence_of(row),
            "source": (await sources(at, viewer, [row]))[row.id],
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
