"""Serving `export.notes`. Each page chooses the memories again, and gives the next by id."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, func, select

from alaya import limits
from alaya.operations import exporting as ops
from alaya.runtime.calls import Call
from alaya.runtime.decision import Reading
from alaya.runtime.service import Service
from alaya.runtime.tables import among, words
from alaya.runtime.visibility import held_in, viewer_of, visible
from alaya_recall import relations
from alaya_recall.objects import anchor_columns, moves_of
from alaya_recall.rules.filters import Filter
from alaya_recall.rules.ranking import Tuning
from alaya_recall.searching.search import Search, Wanted
from alaya_recall.tables import edges, is_governed, objects

_PAGE = 500
_ROOM = limits.MESSAGE_BYTES // 4  # Masks may lengthen a reply on its way out.
_MATCHES = 20
_SEARCHED = 100  # Some of them may be private, or another workspace's.
# These would fold one match into another, or bring neighbours in as matches.
_PLAIN = Tuning(without=frozenset({"currency", "graph", "paths"}))

Links = dict[str, set[tuple[ops.LinkType, str]]]


async def notes(
    search: Search, service: Service, call: Call, request: ops.ExportNotes
) -> ops.Notes:
    if request.around:
        wanted = Wanted(
            request.around, lambda who: Filter(who, memories_only=True), _SEARCHED, tuning=_PLAIN
        )
        async with search(call, wanted) as done:
            matches = [one.item.id for one in done.ranked if one.lanes]
            page = await _page(done.at, done.found.only, request, matches)
        return page.model_copy(update={"warnings": done.warnings})
    async with service.reading(call) as at:
        held = await held_in(at, at.workspace)
        only = Filter(await viewer_of(at), held=held)
        return await _page(at, only, request, None)


async def _page(
    at: Reading, only: Filter, request: ops.ExportNotes, matches: list[str] | None
) -> ops.Notes:
    is_live = _is_live(at, only, request)
    live = await _in_order(at, is_live)
    links = await _links(at, only, live)
    wanted = list(live) if matches is None else _around(matches, list(live), links)
    chosen = set(wanted[: request.limit])
    rest = sorted(id for id in chosen if id > (request.after or ""))
    query = select(objects, words.c.body, *anchor_columns(at.actor.person))
    query = query.join(words, words.c.id == objects.c.text)
    query = query.where(is_live, among(objects.c.id, rest[:_PAGE]))
    page, size = list[ops.Note](), 0
    for row in sorted(await at.db.execute(query), key=lambda row: row.id):
        note = _note(row, sorted(link for link in links[row.id] if link[1] in chosen))
        size += len(note.model_dump_json().encode())
        if page and size > _ROOM:
            break
        page.append(note)
    last = page[-1].object_id if page else None
    return ops.Notes(
        notes=page,
        next=last if last and last != rest[-1] else None,
        left_out=len(wanted) - len(chosen),
    )


def _is_live(at: Reading, only: Filter, request: ops.ExportNotes) -> ColumnElement[bool]:
    is_live = visible(objects, at.workspace, only.viewer) & ~objects.c.quarantined
    is_live &= is_governed | (objects.c.standing == "draft")
    if not request.private:
        is_live &= objects.c.sensitivity == "public"
    if request.since:
        is_live &= func.greatest(objects.c.recorded_at, objects.c.decided_at) >= request.since
    return is_live


async def _in_order(at: Reading, is_live: ColumnElement[bool]) -> dict[str, Row[Any]]:
    """As a limit keeps them: locks first and drafts last, and otherwise the newest first."""
    query = select(*objects.c["id", "standing", "supersedes"]).where(is_live)
    query = query.join(words, words.c.id == objects.c.text).order_by(
        objects.c.standing != "locked", ~is_governed, objects.c.seq.desc(), objects.c.id
    )
    return {row.id: row for row in await at.db.execute(query)}


async def _links(at: Reading, only: Filter, live: dict[str, Row[Any]]) -> Links:
    links: Links = defaultdict(set)
    query = select(edges).where(edges.c.workspace == at.workspace, edges.c.removed_at.is_(None))
    for edge in await at.db.execute(query):
        source, target = live.get(edge.source), live.get(edge.target)
        if source is None or target is None:
            continue
        # What comparing found counts only for an accepted memory, and never against a lock.
        if not (edge.unreviewed and (source.standing == "draft" or target.standing == "locked")):
            links[edge.source].add((edge.type, edge.target))
    for id, row in live.items():
        if row.supersedes in live:
            is_draft = row.standing == "draft"
            links[id].add(("would_supersede" if is_draft else "supersedes", row.supersedes))
    for id, sides in (await relations.disputes_of(at, only, None)).items():
        if id in live:
            links[id].update(("disputes", side.id) for side in sides if side.id in live)
    return links


def _around(matches: Sequence[str], live: Sequence[str], links: Links) -> list[str]:
    known = set(live)
    best = [id for id in matches if id in known][:_MATCHES]
    near = {target for id in best for _, target in links[id]}
    near |= {id for id, its in links.items() if any(target in best for _, target in its)}
    return [*best, *(id for id in live if id in near and id not in best)]


def _note(row: Row[Any], links: Sequence[tuple[ops.LinkType, str]]) -> ops.Note:
    said = ("text", "path", "domain", "tags", "structure")
    return ops.Note.model_validate(
        {
            **row._asdict(),
            **{key: row.body[key] for key in said if row.body.get(key)},
            **dict(zip(("stale", "renamed"), moves_of(row), strict=True)),
            "object_id": row.id,
            "dormant": row.presence == "dormant" and row.standing != "locked",
            "links": [ops.Link(type=type, target_id=target) for type, target in links],
        }
    )
