"""Serving the rules that a repository keeps as files."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, and_, func, or_, select

from alaya import ids
from alaya.access import EVERYONE
from alaya.operations import rulefiles as ops
from alaya.rulefiles import A_TURN, FROM_FILE, RULE_DIMENSIONS
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Routes
from alaya.runtime.tables import among, words
from alaya.runtime.visibility import holds_at
from alaya.vocabulary import ACCEPTED
from alaya_governance.lookup import Lookup, is_guess, memory_of
from alaya_governance.review import cards
from alaya_governance.tables import items, objects

routes = Routes()

_PAGE = 500
_is_rule = or_(
    objects.c.standing == "locked",
    and_(objects.c.standing == "active", objects.c.dimension.in_(RULE_DIMENSIONS), ~is_guess),
)


def _shared(lookup: Lookup) -> Select[Any]:
    return lookup.objects.where(objects.c.audience == EVERYONE)


def _in_force(at: Reading) -> ColumnElement[bool]:
    return ~objects.c.quarantined & holds_at(objects, at.now)


def _worded(lookup: Lookup) -> Select[Any]:
    return _shared(lookup).add_columns(words.c.body).join(words, words.c.id == objects.c.text)


@routes.query(ops.LIST_RULES)
async def list_rules(at: Reading, request: ops.ListRules) -> ops.Rules:
    """But for `asked`, every caller gets the same, so that every clone writes the same files."""
    lookup = await Lookup.open(at)
    query = _worded(lookup).where(_is_rule, _in_force(at), objects.c.id > (request.after or ""))
    rows = (await at.db.execute(query.order_by(objects.c.id).limit(_PAGE + 1))).all()
    cited = _shared(lookup).where(
        objects.c.vouched, among(objects.c.id, {id for row in rows for id in row.evidence or ()})
    )
    public = {row.id for row in await at.db.execute(cited)}
    asked = await _asked(at, lookup, [row.id for row in rows])
    page: list[ops.Rule] = []
    size = 0
    for row in rows[:_PAGE]:
        rule = _rule(row, public, asked.get(row.id, []))
        size += len(rule.model_dump_json().encode())
        if page and size > cards.ROOM:
            break
        page.append(rule)
    others = _shared(lookup).where(objects.c.standing == "active", ~_is_rule)
    return ops.Rules(
        rules=page,
        next=page[-1].object_id if len(page) < len(rows) else None,
        others=await at.db.scalar(select(func.count()).select_from(others.subquery())) or 0,
    )


def _rule(row: Row[Any], public: set[str], asked: list[ops.Asked]) -> ops.Rule:
    # Where a policy accepted it, the log's actor is whoever spoke, and they approved nothing.
    is_named = row.judged == "accepted" or row.approved_by.startswith("(")
    return ops.Rule(
        object_id=row.id,
        text=row.body["text"],
        dimension=row.dimension,
        scope=row.scope,
        path=row.body.get("path") or "",
        domain=row.body.get("domain") or "",
        locked=row.standing == "locked",
        author=row.author,
        approver=row.approved_by if is_named else "(the policy)",
        origin=row.origin,
        evidence=_evidence(row.body.get("evidence") or (), row.evidence or (), public),
        asked=asked,
    )


def _evidence(labels: Iterable[str], cited: Sequence[str], public: set[str]) -> list[str]:
    """A short id that names nothing here is kept: it may be a commit's."""

    def is_an_id(label: str) -> bool:
        is_cited = any(id.startswith(label) for id in cited)
        return ids.is_prefix(label) and (is_cited or len(label) == ids.LENGTH)

    kept = [one for one in labels if not one.startswith(FROM_FILE) and not is_an_id(one)]
    return list(dict.fromkeys([*kept, *(id if id in public else A_TURN for id in cited)]))


async def _asked(at: Reading, lookup: Lookup, named: list[str]) -> dict[str, list[ops.Asked]]:
    query = lookup.items.where(
        among(items.c.object_id, named), items.c.kind.in_(("lock", "unlock", "retraction"))
    )
    rows = await at.db.execute(query.order_by(items.c.created_at, items.c.id))
    found: dict[str, list[ops.Asked]] = {}
    for row in {(row.object_id, row.kind): row for row in rows}.values():
        if row.verdict in (None, "rejected"):
            asked = ops.Asked(kind=row.kind, review_id=row.id, is_rejected=bool(row.verdict))
            found.setdefault(row.object_id, []).append(asked)
    return found


@routes.query(ops.TRACE_RULES)
async def trace_rules(at: Reading, request: ops.TraceRules) -> ops.Fates:
    lookup = await Lookup.open(at)
    query = _shared(lookup).where(objects.c.vouched, among(objects.c.id, request.ids))
    named = (await at.db.execute(query)).all()
    # An import puts its mark first, and the file's name after a space.
    mark = func.split_part(words.c.body["evidence"][0].astext, " ", 1)
    query = _worded(lookup).add_columns(mark.label("mark"))
    query = query.where(among(mark, [FROM_FILE + one for one in request.marks]))
    marked = (await at.db.execute(query.order_by(objects.c.created_at, objects.c.id))).all()
    known = await _with_successors(at, lookup, [*named, *marked])
    by_mark = ((row.mark.removeprefix(FROM_FILE), _fate(row, known, at)) for row in marked)
    return ops.Fates(
        ids={row.id: fate for row in named if (fate := _fate(row, known, at))},
        marks={mark: fate for mark, fate in by_mark if fate},
    )


async def _with_successors(
    at: Reading, lookup: Lookup, rows: Sequence[Row[Any]]
) -> dict[str, Row[Any]]:
    known: dict[str, Row[Any]] = {}
    while rows:
        known |= {row.id: row for row in rows}
        later = {row.superseded_by for row in rows if row.superseded_by} - known.keys()
        rows = (await at.db.execute(_shared(lookup).where(among(objects.c.id, later)))).all()
    return known


def _fate(row: Row[Any], known: dict[str, Row[Any]], at: Reading) -> ops.Fate | None:
    last = row
    while last.superseded_by in known:
        last = known[last.superseded_by]
    if last.standing == "draft":
        return ops.Fate(object_id=last.id, verdict="waiting")
    if row.vouched or last.vouched:
        is_held = last.quarantined or not memory_of(last._mapping).validity.holds_at(at.now)
        current = last.id if last.standing in ACCEPTED and not is_held else None
        return ops.Fate(object_id=row.id, verdict="accepted", current=current)
    return ops.Fate(object_id=row.id, verdict="rejected") if last.judged else None
