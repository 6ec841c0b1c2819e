"""Comparing the memories with a change to the code, and recording what has moved."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from sqlalchemy import exists, func, select

from alaya import anchors, ids
from alaya.anchors import Anchor
from alaya.events.code import AnchorsChanged, AnchorsChecked
from alaya.runtime.decision import Decision
from alaya.runtime.service import Done, Service
from alaya.runtime.tables import WORKSPACE_ITSELF, among
from alaya.runtime.todos import Todo
from alaya.runtime.visibility import HELD
from alaya_recall.graph.loading import Graphs, Index
from alaya_recall.rules.graph import anchoring as rules
from alaya_recall.rules.graph import names
from alaya_recall.rules.graph.definitions import File
from alaya_recall.rules.graph.departures import Change, Departure, Versions
from alaya_recall.tables import anchoring, objects

_AT_ONCE = 1000  # Memories in one entry, which must fit in one message.


class _Checked(Done):
    more: bool = False


async def react(graphs: Graphs, service: Service, todo: Todo) -> None:
    call, more = todo.call(), True
    while more:
        done = await service.decide(
            call, partial(_check, graphs, todo), _Checked, cause=todo.data["cause"]
        )
        call, more = call.model_copy(update={"command": ids.derive(call.command)}), done.more


async def _check(graphs: Graphs, todo: Todo, at: Decision) -> _Checked:
    person, changed = todo.data["person"], {}
    has_moved = exists().where(
        anchoring.anchors.c.workspace == at.workspace, anchoring.anchors.c.text.is_not(None)
    )
    if person or todo.data["versions"] or await at.db.scalar(select(has_moved)):
        async with graphs(at.db, at.workspace) as index:
            held = await at.db.scalar(select(HELD), {"workspace": at.workspace}) or ()
            await index.show(person or WORKSPACE_ITSELF, held)
            versions = _own(index, person) if person else await _teams(at, index, todo)
            changed = await _follow(at, index, person, versions)
    for id, its in list(changed.items())[:_AT_ONCE]:
        latest = max(its.values(), key=lambda one: one.noticed_at, default=None)
        stale = (one.noticed_at for one in its.values() if one.is_stale(None))
        at.events.append(
            AnchorsChanged(
                memory_id=id,
                person=person,
                text=at.write(anchors.stored(its.values()), about=[id]).id if its else None,
                stale_at=max(stale, default=None),
                commit=latest.commit if latest else None,
            )
        )
    more = len(changed) > _AT_ONCE
    at.record([AnchorsChecked(cause_id=todo.id)] * (not more))
    return _Checked(more=more)


def _own(index: Index, person: str) -> list[Versions]:
    """All that their checkout changes, since any of it may have been undone."""
    team, own = (
        {(file := index.read[row.text]).path: file for row in index.rows if row.person == whose}
        for whose in (WORKSPACE_ITSELF, person)
    )
    return [(_alive(team.get(path)), file) for path, file in sorted(own.items())]


async def _teams(at: Decision, index: Index, todo: Todo) -> list[Versions]:
    """The entry's own, from the text store, and the files that the same change brought."""
    pairs = todo.data["versions"]
    bodies = await at.store.read([text for pair in pairs for text in pair])
    read = {text: File.of(body) for text, body in bodies.items()}
    versions = [(_alive(read.get(old)), read[new]) for old, new in pairs if new in read]
    added = (row.text for row in index.rows if row.added_by == todo.data["change_id"])
    return [*versions, *((None, index.read[text]) for text in added)]


def _alive(file: File | None) -> File | None:
    return file if file and not file.is_gone else None


async def _follow(
    at: Decision, index: Index, person: str | None, versions: Sequence[Versions]
) -> dict[str, dict[str, Anchor]]:
    """The new anchors of each memory whose anchors differ."""
    team = index.anchors_of(WORKSPACE_ITSELF)
    before = index.anchors_of(person) if person else team
    moved: dict[str, list[str]] = {}
    for id, its in team.items():
        for key in (key for one in its.values() for key in names.keys_of(one.node)):
            moved.setdefault(key, []).append(id)

    def naming(node: str) -> Iterator[str]:
        for key in names.keys_of(node):
            yield from (*index.claims.naming.get(key, ()), *moved.get(key, ()))

    departed: dict[str, list[Departure]] = {id: [] for id in before}
    renamed: dict[str, str] = {}
    for one in Change(versions, lambda node: any(naming(node))).departures():
        renamed |= {one.to: one.node} if one.to else {}
        for id in {*naming(one.node), *naming(renamed.get(one.node, one.node))}:
            departed.setdefault(id, []).append(one)
    when = select(objects.c.id, func.date_part("epoch", objects.c.created_at))
    when = when.where(among(objects.c.id, departed.keys() & index.claims.of.keys()))
    changed = {}
    for id, stated_at in sorted(map(tuple, await at.db.execute(when))):
        shared: Mapping[str, Anchor] = team.get(id, {})
        new = rules.followed(
            index.claims.of[id], stated_at, shared, departed[id], index.code, at.now
        )
        if person:
            new = {name: one for name, one in new.items() if one.branch is not None}
        if not rules.are_alike(old := before.get(id, {}), new):
            changed[id] = rules.dated(old, new)
    return changed
