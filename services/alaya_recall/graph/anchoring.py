"""Comparing the memories with a change to the code, and recording what has moved."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

from sqlalchemy import exists, func, select

from alaya import anchors, ids
from alaya.events.code import AnchorsChanged, AnchorsChecked
from alaya.runtime.decision import Decision
from alaya.runtime.service import Done, Service
from alaya.runtime.tables import WORKSPACE_ITSELF, among
from alaya.runtime.todos import Todo
from alaya.runtime.visibility import held_in
from alaya_recall.graph.loading import Graphs, Index
from alaya_recall.rules.graph import anchoring as rules
from alaya_recall.rules.graph import names
from alaya_recall.rules.graph.definitions import File
from alaya_recall.rules.graph.departures import Change, Departure, Versions
from alaya_recall.tables import anchoring, objects

_AT_ONCE = 1000  # Memories in one entry, which must fit in one message.


class _Moved(NamedTuple):
    memory_id: str
    old: rules.Anchors
    new: rules.Anchors
    checked_at: datetime


class _Checked(Done):
    more: bool = False


async def react(graphs: Graphs, service: Service, todo: Todo) -> None:
    call, more = todo.call(), True
    while more:
        done = await service.decide(call, partial(_check, graphs, todo), _Checked, cause=todo.cause)
        call, more = call.model_copy(update={"command": ids.derive(call.command)}), done.more


async def _check(graphs: Graphs, todo: Todo, at: Decision) -> _Checked:
    person, changed = todo.data["person"], list[_Moved]()
    its = anchoring.anchors.c
    has_moved = exists().where(its.workspace == at.workspace, its.text.is_not(None))
    replaces = any(old for old, _ in todo.data["versions"])
    if person or replaces or await at.db.scalar(select(has_moved)):
        async with graphs(at.db, at.workspace) as index:
            held = await held_in(at, at.workspace)
            await index.show(person or WORKSPACE_ITSELF, held)
            versions = (
                _own(index, person) if person else await _teams(at, index, todo) if replaces else []
            )
            changed = await _follow(at, index, person, versions)
    for id, old, new, checked_at in changed[:_AT_ONCE]:
        news, commit = rules.news(old, new, checked_at)
        stale = (one.noticed_at for one in new.values() if one.is_stale(None))
        text = at.write(anchors.stored(new.values()), about=[id]).id if new else None
        at.events.append(
            AnchorsChanged(
                memory_id=id,
                person=person,
                text=text,
                stale_at=max(stale, default=None),
                news=news,
                commit=commit,
            )
        )
    more = len(changed) > _AT_ONCE
    at.record([AnchorsChecked(cause_id=todo.id)] * (not more))
    return _Checked(more=more)


def _own(index: Index, person: str) -> list[Versions]:
    """All that their checkout changes, since any of it may have been undone."""
    team, own = (
        {
            (row.project, (file := index.read[row.text]).path): file
            for row in index.rows
            if row.person == whose
        }
        for whose in (WORKSPACE_ITSELF, person)
    )
    return [(_alive(team.get(key)), own[key]) for key in sorted(own)]


async def _teams(at: Decision, index: Index, todo: Todo) -> list[Versions]:
    """The entry's own, which later ones may have replaced; and what the same change brought."""
    pairs = {new: old for old, new in todo.data["versions"]}
    pairs |= {row.text: None for row in index.rows if row.added_by == todo.data["change_id"]}
    gone = [text for pair in pairs.items() for text in pair if text and text not in index.read]
    read = index.read | {id: File.of(body) for id, body in (await at.store.read(gone)).items()}
    return [(_alive(read.get(old)), read[new]) for new, old in pairs.items() if new in read]


def _alive(file: File | None) -> File | None:
    return file if file and not file.is_gone else None


async def _follow(
    at: Decision, index: Index, person: str | None, versions: Sequence[Versions]
) -> list[_Moved]:
    team, before = index.recorded(WORKSPACE_ITSELF), index.recorded(person or WORKSPACE_ITSELF)
    departed = await _departures(index, versions)
    # Any other anchor may have been mended.
    told = (id for id, its in before.items() if any(o.fate != "edited" for o in its.values()))
    checked = func.greatest(objects.c.created_at, anchoring.checked_at(objects.c.id))
    some = among(objects.c.id, {*departed, *told} & index.claims.of.keys())
    changed = []
    for id, checked_at in await at.db.execute(
        select(objects.c.id, checked).where(some).order_by("id")
    ):
        claim, old, its = index.claims.of[id], before.get(id, {}), departed.get(id, [])
        foreseen = {
            n: o for n, o in index.recorded(claim.person).get(id, {}).items() if o.fate == "edited"
        }
        follower = rules.Follower(claim, index.code, at.now, checked_at, foreseen)
        new = follower.followed(team.get(id, {}), its)
        new = rules.own(old, new, its) if person else new
        if not rules.are_alike(old, new):
            changed.append(_Moved(id, old, new, checked_at))
    return changed


async def _departures(index: Index, versions: Sequence[Versions]) -> dict[str, list[Departure]]:
    """By the memories that they may concern."""
    moved: dict[str, list[str]] = defaultdict(list)
    for id, its in index.recorded(WORKSPACE_ITSELF).items():
        for key in (key for one in its.values() for key in names.keys_of(one.node)):
            moved[key].append(id)

    def naming(node: str) -> Iterator[str]:
        for key in names.keys_of(node):
            yield from (*index.claims.naming.get(key, ()), *moved.get(key, ()))

    change = Change(versions, lambda node: any(naming(node)))
    departed: dict[str, list[Departure]] = defaultdict(list)
    renamed: dict[str, str] = {}
    for one in await asyncio.to_thread(list, change.departures()):
        renamed |= {one.to: one.node} if one.to else {}
        for id in {*naming(one.node), *naming(renamed.get(one.node, one.node))}:
            departed[id].append(one)
    return departed
