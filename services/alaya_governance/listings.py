"""The review queue, as each of its three listings shows it."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Float, Row, Select, false, func, or_, select

from alaya import ids
from alaya.events.governance import ItemOpened
from alaya.operations import review as ops
from alaya.runtime import words
from alaya.runtime.database import starts_with
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Routes
from alaya.runtime.texts import Words
from alaya.vocabulary import ItemKind
from alaya_governance.lookup import Lookup
from alaya_governance.tables import items

routes = Routes()

_PAGE_CHARACTERS = 400_000  # A reply is one NATS message, and a character can take six bytes.
_ASKS: dict[ItemKind, str] = {
    "draft": "Accept this draft",
    "lock": "Make this a binding rule",
    "unlock": "Stop this being a binding rule",
    "retraction": "Take this back as wrong",
    "erasure": "Destroy these words for good",
    "update": "Change this memory",
    "edge": "Link these memories",
    "stale": "Let this go dormant",
    "evidence_refresh": "Confirm that this still holds",
}


@dataclass(frozen=True, slots=True)
class _Listed:
    row: Row[Any]
    change: ItemOpened
    memory: Words
    other: Words
    proposal: Words

    @property
    def text(self) -> str:
        if self.change.edge:
            return f"{self.memory['text']} --{self.change.edge.type}--> {self.other['text']}"
        proposed = self.proposal.get("changes", {}).get("content")
        return str(proposed or self.memory.get("text") or f"(evidence {self.change.object_id})")

    @property
    def summary(self) -> str:
        ask = _ASKS[self.change.kind]
        if self.row.standing == "draft" and self.row.supersedes:
            return f"{ask}, replacing {ids.short(self.row.supersedes)}"
        if changes := self.proposal.get("changes"):
            parts = (name if name == "content" else f"{name}={changes[name]}" for name in changes)
            return f"{ask}: {', '.join(parts)}"
        return ask


async def _list(at: Reading, query: Select[Any]) -> list[_Listed]:
    rows = (await at.db.execute(query)).all()
    wanted = [id for row in rows for id in (row.text, row.other_text, row.change["text"])]
    said = await words.read(at.db, wanted)
    page: list[_Listed] = []
    size = 0
    for row in rows:
        change = ItemOpened.model_validate(row.change)
        bodies = [said.get(id, {}) for id in (row.text, row.other_text, change.text)]
        size += 2 * len(str(bodies))
        if page and size > _PAGE_CHARACTERS:
            break
        page.append(_Listed(row, change, *bodies))
    return page


async def _count(at: Reading, query: Select[Any]) -> int:
    return await at.db.scalar(select(func.count()).select_from(query.subquery())) or 0


@routes.query(ops.PENDING)
async def pending(at: Reading, request: ops.Pending) -> ops.Queue:
    queue = (await Lookup.open(at)).queue
    listed = await _list(at, queue.offset(request.offset).limit(request.limit))
    return ops.Queue(
        total_count=await _count(at, queue),
        items=[
            ops.Item(
                id=item.row.id,
                kind=item.change.kind,
                object_id=item.change.object_id,
                text=item.text,
                summary=item.summary,
                dimension=item.row.dimension,
                other_id=item.change.other_id or item.row.supersedes,
                reason=item.proposal.get("reason"),
                author=item.row.author,
                created_at=item.row.created_at,
            )
            for item in listed
        ],
    )


@routes.query(ops.LIST_PROPOSALS)
async def list_proposals(at: Reading, request: ops.ListProposals) -> ops.Proposals:
    queue = (await Lookup.open(at)).queue.where(items.c.kind != "edge")
    if request.since:
        queue = queue.where(items.c.created_at >= request.since)
    return ops.Proposals(
        total_count=await _count(at, queue),
        proposals=[
            ops.Proposal(
                proposal_id=item.row.id,
                kind=item.change.kind,
                target_object_id=item.change.object_id,
                target_object_kind="memory_entry",
                created_at=item.row.created_at,
                proposed_change_summary=f"{item.summary}: {item.text}",
                proposed_changes=item.proposal.get("changes"),
            )
            for item in await _list(at, queue.limit(request.limit))
        ],
    )


def matching_edges(lookup: Lookup, wanted: ops.ListEdges) -> Select[Any]:
    query, edge = lookup.queue.where(items.c.kind == "edge"), items.c.change["edge"]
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
    return query.limit(wanted.limit)


@routes.query(ops.LIST_EDGES)
async def list_edges(at: Reading, request: ops.ListEdges) -> ops.EdgeProposals:
    proposals = [
        ops.EdgeProposal(
            proposal_id=item.row.id,
            source_memory_id=item.row.object_id,
            target_memory_id=item.row.other_id,
            edge_type=edge.type,
            trigger_source=edge.trigger,
            confidence=edge.confidence,
            reason=item.proposal.get("reason"),
            source_signal_id=edge.signal_id,
            run_id=item.row.session,
            created_at=item.row.created_at,
            expires_at=item.change.expires,
        )
        for item in await _list(at, matching_edges(await Lookup.open(at), request))
        if (edge := item.change.edge)
    ]
    return ops.EdgeProposals(total_count=len(proposals), proposals=proposals)
