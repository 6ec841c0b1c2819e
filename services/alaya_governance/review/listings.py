"""The review queue, as the two `soul.*` listings show it."""

from typing import Any

from sqlalchemy import Float, Select, false, or_, select

from alaya.events.governance import ItemOpened
from alaya.operations import proposals as ops
from alaya.runtime import words
from alaya.runtime.decision import Reading
from alaya.runtime.postgres.database import starts_with
from alaya.runtime.routes import Routes
from alaya.runtime.tables import among
from alaya_governance.lookup import Lookup
from alaya_governance.review import cards, pending
from alaya_governance.tables import items

routes = Routes()


@routes.query(ops.LIST_PROPOSALS)
async def list_proposals(at: Reading, request: ops.ListProposals) -> ops.Proposals:
    lookup = await Lookup.open(at)
    entries = [
        one
        for one in await pending.ordered(at, lookup)
        if one.row.is_due and one.row.kind != "edge" and one.row.is_listed
        if not request.since or one.row.created_at >= request.since
    ]
    page = await cards.of(at, lookup, entries[: request.limit], room=cards.ROOM // 2)
    updates = (card.id for card in page if card.kind == "update")
    query = select(items.c.id, items.c.change["text"].astext).where(among(items.c.id, updates))
    texts = {row[0]: row[1] for row in await at.db.execute(query)}
    said = await words.read(at.db, texts.values())
    return ops.Proposals(
        total_count=len(entries),
        proposals=[
            ops.Proposal(
                proposal_id=card.id,
                kind=card.kind,
                target_object_id=card.object_id,
                target_object_kind="memory_entry",
                created_at=card.created_at,
                proposed_change_summary=f"{card.summary}: {card.text}",
                proposed_changes=said.get(texts.get(card.id), {}).get("changes"),
                assigned_reviewer_identity=card.assignee,
                assigned_at=entry.row.assigned_at,
                deadline_at=card.deadline,
                is_overdue=card.is_overdue,
            )
            for card, entry in zip(page, entries, strict=False)
        ],
    )


def matching_edges(lookup: Lookup, wanted: ops.ListEdges) -> Select[Any]:
    query, edge = (
        lookup.waiting.where(lookup.is_due, items.c.kind == "edge"),
        items.c.change["edge"],
    )
    if wanted.edge_type:
        query = query.where(edge["type"].astext == wanted.edge_type)
    if wanted.trigger_source:
        query = query.where(edge["trigger"].astext == wanted.trigger_source)
    if wanted.min_confidence:
        query = query.where(edge["confidence"].astext.cast(Float) >= wanted.min_confidence)
    if wanted.since:
        query = query.where(items.c.created_at >= wanted.since)
    if isinstance(wanted, ops.EdgeFilter) and wanted.proposal_ids:
        named = (starts_with(items.c.id, id) for id in wanted.proposal_ids)
        query = query.where(or_(false(), *named))
    return query.order_by(items.c.created_at, items.c.id).limit(wanted.limit)


@routes.query(ops.LIST_EDGES)
async def list_edges(at: Reading, request: ops.ListEdges) -> ops.EdgeProposals:
    rows = (await at.db.execute(matching_edges(await Lookup.open(at), request))).all()
    said = await words.read(at.db, (row.change["text"] for row in rows))
    proposals: list[ops.EdgeProposal] = []
    size = 0
    for row in rows:
        change = ItemOpened.model_validate(row.change)
        assert change.edge
        proposal = ops.EdgeProposal(
            proposal_id=row.id,
            source_memory_id=row.object_id,
            target_memory_id=row.other_id,
            edge_type=change.edge.type,
            trigger_source=change.edge.trigger,
            confidence=change.edge.confidence,
            reason=said.get(change.text, {}).get("reason"),
            source_signal_id=change.edge.signal_id,
            run_id=row.session,
            created_at=row.created_at,
            expires_at=change.expires,
        )
        size += len(proposal.model_dump_json().encode())
        if size > cards.ROOM:
            break
        proposals.append(proposal)
    return ops.EdgeProposals(total_count=len(proposals), proposals=proposals)
