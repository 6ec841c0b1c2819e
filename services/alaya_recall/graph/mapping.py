"""Serving `map`. It makes a small graph of the memories that it chose, and never the whole one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Select, null, select
from sqlalchemy.dialects.postgresql import distinct_on

from alaya.operations import mapping as ops
from alaya.paths import Path
from alaya.runtime import words
from alaya.runtime.calls import Call
from alaya.runtime.decision import Reading
from alaya.runtime.tables import among
from alaya.runtime.visibility import visible
from alaya_recall.graph import showing
from alaya_recall.graph.choosing import Chooser
from alaya_recall.graph.tables import PATH_ENDS
from alaya_recall.history import past
from alaya_recall.history.tables import revisions
from alaya_recall.objects import anchor_columns, stale_anchors
from alaya_recall.relations import is_heard
from alaya_recall.rules import gist
from alaya_recall.rules.corpus import Corpus, Item
from alaya_recall.rules.disputes import Disputes, Side
from alaya_recall.rules.filters import Filter, Kind
from alaya_recall.rules.graph import mapping
from alaya_recall.rules.graph.claims import Claim, Claims
from alaya_recall.rules.graph.view import Graph
from alaya_recall.rules.ranking import Tuning
from alaya_recall.searching.search import Search, Wanted
from alaya_recall.tables import disputes, edges, objects, paths

_SPARE = 50  # Candidates past the limit, for those that turn out not to have stood at the time.
_UNREAD = gist.of("")  # Nothing is searched for in this graph.
_NO_SEARCH = Wanted("", Filter, 1, tuning=Tuning(without=frozenset({"graph"})), browsing=True)
_COLUMNS = (
    *objects.c["id", "text", "seq", "audience", "person", "author", "vouched", "searchable"],
    *objects.c["standing", "presence", "dimension", "quarantined", "valid_from", "valid_until"],
    *objects.c["confidence", "uses", "harms", "created_at", "last_used_at"],
    *objects.c["origin", "persons_word"],
)


class _Memory(NamedTuple):
    item: Item
    row: Mapping[str, Any]  # As it was at the time.
    body: Mapping[str, Any]


async def draw_map(search: Search, call: Call, request: ops.Map) -> ops.Mapped:
    async with search(call, _NO_SEARCH) as done:
        at, as_of = done.at, request.as_of
        time = min(as_of or at.now, at.now)
        only = replace(done.found.only, moment=time)
        chooser = Chooser(at, only.viewer, as_of)
        most = request.limit + (_SPARE if request.limit else 1)
        named = [*request.around, *request.including, *await chooser.tied_to(request.around)]
        telling = (await chooser.telling(most))[:most]
        stood = await _memories(at, only, [*named, *telling], as_of)
        telling = [id for id in telling if id in stood]
        chosen = {id: stood[id] for id in (*named, *telling[: request.limit]) if id in stood}
        corpus, claims = _indexed(chosen)
        # With no workspace, it puts back only the ties, and not every memory that has changed.
        async with past.as_of(at.db, as_of, []) if as_of else nullcontext():
            disputed, learned = await _ties(at, only, corpus, chosen)
        async with search.graphs(at.db, at.workspace, claims=False) as index:
            await index.show(at.actor.person, only.held)
            anchors = index.anchors_for(at.actor.person)
            graph = Graph(index.code, claims, anchors, corpus, only, disputed)
            ties = (
                *mapping.said(graph, [*chosen]),
                *mapping.learned(graph, learned, only.held, time),
            )
            nodes, shown = mapping.bounded([*chosen], ties)
            groups = mapping.groups(nodes, shown)
            spots = [_spot(graph, id, chosen.get(id), groups.get(id)) for id in nodes]
        is_cut = any(id not in chosen for id in telling)
        since = await chooser.since()
    search.graphs.expect(call.workspace)  # Whoever looks at a map goes on to ask about it.
    return ops.Mapped(nodes=spots, edges=shown, time=time, since=since, truncated=is_cut)


async def _memories(
    at: Reading, only: Filter, some: Sequence[str], as_of: datetime | None
) -> dict[str, _Memory]:
    """Those that recall could have given the caller at the time, and that still have words."""
    then = past.state(objects.c.id, revisions.c.time <= as_of) if as_of else null()
    query: Select[Any] = select(*_COLUMNS, then.label("then"), *anchor_columns(at.actor.person))
    query = query.where(among(objects.c.id, some), objects.c.dimension.is_not(None))
    rows = []
    for one in await at.db.execute(query.where(visible(objects, at.workspace, only.viewer))):
        if one.then or not as_of:
            row = one._asdict() | (one.then or {})
            rows.append(row | {"stale": not as_of and bool(stale_anchors(one))})
    items = ((_item(row), row) for row in rows if row["searchable"])
    passing = [(item, row) for item, row in items if not only.objection(item.kind)]
    said = await words.read(at.db, (item.text for item, _ in passing))
    return {
        item.id: _Memory(item, row, said[item.text]) for item, row in passing if item.text in said
    }


def _item(row: Mapping[str, Any]) -> Item:
    names = ("standing", "presence", "dimension", "quarantined", "valid_from", "valid_until")
    drafted_by = None if row["vouched"] else row["person"]
    kind = Kind(row["audience"], drafted_by, **{name: row[name] for name in names})
    belief = {name: row[name] for name in ("confidence", "uses", "harms")}
    return Item(row["id"], row["text"], kind, **belief)


def _indexed(chosen: Mapping[str, _Memory]) -> tuple[Corpus, Claims]:
    corpus, claims = Corpus(), Claims()
    for item, row, body in sorted(chosen.values(), key=lambda one: one.row["seq"]):
        corpus.add(item, _UNREAD)
        claims.put(item.id, Claim.of(item.text, row["person"], body))
    return corpus, claims


async def _ties(
    at: Reading, only: Filter, corpus: Corpus, chosen: Mapping[str, _Memory]
) -> tuple[Disputes, list[Path]]:
    """The disputes and the learned paths among them. Their links are put into the corpus."""
    linked = select(*edges.c["source", "target", "type", "id", "unreviewed", "confidence"])
    linked = linked.where(among(edges.c.source, chosen), edges.c.removed_at.is_(None))
    for edge in await at.db.execute(linked.order_by(edges.c.seq)):
        corpus.link(*edge)
    disputed = defaultdict[str, list[Side]](list)
    opened = select(*disputes.c["later", "earlier"]).where(
        among(disputes.c.later, chosen), is_heard(only)
    )
    for ends in await at.db.execute(opened):
        for id, other in (ends, ends[::-1]) if ends[1] in chosen else ():
            disputed[id].append(Side(*(chosen[other].row[name] for name in Side._fields)))
    if not at.actor.holds("reviewer"):
        return disputed, []
    latest = (
        select(paths.c.body).ext(distinct_on(paths.c.id)).order_by(paths.c.id, paths.c.seq.desc())
    )
    latest = latest.where(paths.c.workspace == at.workspace, among(PATH_ENDS[0], chosen))
    bodies = await at.db.scalars(latest)
    return disputed, [Path.model_validate(one) for one in bodies if one["target"] in chosen]


def _spot(graph: Graph, id: str, memory: _Memory | None, group: int | None) -> ops.Spot:
    if not memory:
        return ops.Spot(**dict(showing.named(graph, id)), group=group)
    row = memory.row
    node = showing.stated(id, memory.body["text"], row["dimension"], row["standing"], row["stale"])
    more = {name: row[name] for name in ("author", "created_at", "last_used_at", "uses")}
    return ops.Spot(**dict(node), group=group, **more)
