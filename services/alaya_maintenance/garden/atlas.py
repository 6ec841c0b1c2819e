"""Serving the learned paths and the clusters, and a person's changes to a path."""

from collections import defaultdict
from typing import Any

from sqlalchemy import Select, exists, func, or_, select

from alaya.access import EVERYONE
from alaya.errors import Invalid, Refused
from alaya.events.garden import PathsChanged
from alaya.operations import garden as ops
from alaya.paths import Path, id_of
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.postgres.database import one, starts_with
from alaya.runtime.routes import Routes
from alaya.runtime.tables import Id, among
from alaya.vocabulary import ACCEPTED, AGREEING_EDGES
from alaya_maintenance.garden import loading
from alaya_maintenance.garden import tables as t
from alaya_maintenance.garden.viewing import View
from alaya_maintenance.rules import learning
from alaya_maintenance.rules.memories import DAY

routes = Routes()
_RECENT = 30 * DAY
_NAMED = 12
_OVERLAPS = 50
_SNAPSHOTS = 100


def _paths(view: View) -> Select[Any]:
    """Those between two memories. A path to or from a turn is followed, and is not listed."""
    query = select(t.paths).where(t.paths.c.workspace == view.at.workspace)
    for end in t.paths.c["source", "target"]:
        side = t.memories.alias()
        query = query.join(side, side.c.id == end).where(view.governed(side))
    return query


@routes.query(ops.PATHS)
async def list_paths(at: Reading, request: ops.ListPaths) -> ops.Paths:
    query = _paths(view := await View.open(at))
    if request.object_id:
        id = (await view.memory(request.object_id)).id
        query = query.where(or_(t.paths.c.source == id, t.paths.c.target == id))
    every = (Path.model_validate(row.body) for row in await at.db.execute(query))
    wanted = [path for path in every if path.is_retired(at.now) == request.retired]
    shown = sorted(wanted, key=lambda path: (-path.weight_at(at.now), path.id))[: request.limit]
    ends = {id for path in shown for id in (path.source, path.target)}
    edges, texts = await loading.ties_of(at, ends, *AGREEING_EDGES), await view.texts(ends)
    accepted = {id_of("together", tie.source, tie.target) for tie in edges}
    listed = [
        ops.LearnedPath(
            path_id=path.id,
            kind=path.kind,
            source=ops.Named(object_id=path.source, text=texts.get(path.source)),
            target=ops.Named(object_id=path.target, text=texts.get(path.target)),
            weight=round(path.weight_at(at.now), 4),
            supports=path.supports,
            stability=path.stability,
            governance_class=path.governance_class(
                is_accepted=id_of("together", path.source, path.target) in accepted
            ),
            retired=request.retired,
            used_at=path.used_at,
        )
        for path in shown
    ]
    return ops.Paths(paths=listed, total_count=len(wanted), overlaps=await _overlaps(at))


@routes.query(ops.OVERLAPS)
async def list_overlaps(at: Reading, _: ops.ListOverlaps) -> ops.Overlaps:
    return ops.Overlaps(overlaps=await _overlaps(at))


async def _overlaps(at: Reading) -> list[ops.Overlap]:
    each = select(t.receipts.c.agent, func.unnest(t.receipts.c.used, type_=Id).label("id"))
    each = each.where(t.receipts.c.workspace == at.workspace, t.receipts.c.time > at.now - _RECENT)
    used = each.subquery()
    shared = select(used).distinct().join(t.memories, t.memories.c.id == used.c.id.collate("C"))
    sets = defaultdict[str, set[str]](set)
    for agent, id in await at.db.execute(shared.where(t.memories.c.audience == EVERYONE)):
        sets[agent].add(id)
    return [
        ops.Overlap(agents=agents, shared=count, jaccard=index)
        for agents, count, index in learning.overlaps(sets)[:_OVERLAPS]
    ]


@routes.command(ops.SET_PATH)
async def set_path(at: Decision, request: ops.SetPath) -> ops.PathSet:
    view = await View.open(at)
    named = _paths(view).where(starts_with(t.paths.c.id, request.path_id))
    path = Path.model_validate((await one(at.db, named, "path", request.path_id)).body)
    changed = [
        learning.revived(path, at.now) if request.action == "revive" else learning.barred(path)
    ]
    if request.to:
        memory = await view.memory(request.to)
        if memory.standing not in ACCEPTED:
            raise Refused(
                "A path can lead only to an active or locked memory.",
                hint="Accept it first, or name another.",
                code="NOT_ACTIVE",
            )
        moved = learning.redirected(path, memory.id)
        if moved is None or moved.id == path.id:
            raise Invalid("That is one of the path's own ends.", hint="Name a third memory.")
        there = (await loading.paths_of(at, [memory.id])).get(moved.id)
        changed.append(learning.revived(learning.joined(moved, there), at.now))
    at.record([PathsChanged(paths=tuple(changed))] * (changed != [path]))
    last = changed[-1]
    weight = round(last.weight_at(at.now), 4)
    return ops.PathSet(path_id=last.id, weight=weight, retired=last.is_retired(at.now))


@routes.query(ops.CLUSTERS)
async def list_clusters(at: Reading, request: ops.ListClusters) -> ops.Clusters:
    view, its = await View.open(at), t.clusters.c
    largest = select(t.clusters).where(its.workspace == at.workspace)
    largest = largest.order_by(func.cardinality(its.members).desc(), its.id)
    rows = (await at.db.execute(largest.limit(request.limit))).all()
    central = [id for row in rows for id in row.members[:_NAMED]]
    served = select(t.memories.c.id).where(t.memories.c.id.in_(central), view.governed())
    texts = await view.texts((await at.db.scalars(served)).all())
    taken = select(*t.snapshots.c["time", "changed", "dissolved"]).where(
        t.snapshots.c.workspace == at.workspace, t.snapshots.c.time > at.now - _RECENT
    )
    snapshots = await at.db.execute(taken.order_by(t.snapshots.c.time.desc()).limit(request.limit))
    total = await at.db.scalar(select(func.count()).where(its.workspace == at.workspace))
    return ops.Clusters(
        clusters=[
            ops.FoundCluster(
                cluster_id=row.id,
                size=len(row.members),
                members=[
                    ops.Named(object_id=id, text=texts.get(id)) for id in row.members[:_NAMED]
                ],
                bridges=row.bridges,
                weight=row.weight,
            )
            for row in rows
        ],
        total_count=total or 0,
        snapshots=[ops.Snapshot(**row._asdict()) for row in snapshots],
    )


@routes.query(ops.SNAPSHOT)
async def read_snapshot(at: Reading, request: ops.ReadSnapshot) -> ops.Grouped:
    view, form, later = await View.open(at), t.forms.c, t.forms.alias().c
    time, places = request.as_of or at.now, {id: n for n, id in enumerate(request.memories)}
    has_changed = exists().where(later.id == form.id, later.seq > form.seq, later.time <= time)
    stood = select(form.id, form.members).where(
        form.workspace == at.workspace, form.members.overlap([*places]), form.time <= time
    )
    rows = (await at.db.execute(stood.where(~has_changed))).all()
    is_seen = view.sees() & (t.memories.c.presence != "erased")
    seen = set(
        await at.db.scalars(select(t.memories.c.id).where(among(t.memories.c.id, places), is_seen))
    )
    found = [
        ops.Together(cluster_id=id, size=len(members), members=sorted(some, key=places.__getitem__))
        for id, members in rows
        if (some := seen.intersection(members))
    ]
    taken = select(t.snapshots.c.time).where(t.snapshots.c.workspace == at.workspace)
    times = await at.db.scalars(taken.order_by(t.snapshots.c.time.desc()).limit(_SNAPSHOTS))
    found.sort(key=lambda one: (-one.size, places[one.members[0]]))
    return ops.Grouped(clusters=found, times=list(times))
