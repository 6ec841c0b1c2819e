"""What a reviewer is shown of an item: its words, its evidence, and the memories beside it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Row, func, or_, select
from sqlalchemy.dialects.postgresql import aggregate_order_by

from alaya import ids
from alaya.events.governance import ItemOpened
from alaya.operations import review as ops
from alaya.runtime import words
from alaya.runtime.decision import Reading
from alaya.runtime.tables import among, condemned, mentions
from alaya.runtime.texts import Words
from alaya_governance.lookup import Lookup, is_pair
from alaya_governance.review import expiry
from alaya_governance.rules import waiting, wording
from alaya_governance.tables import exceptions, items, objects, supports

ROOM = 2_000_000  # Bytes. A reply is one NATS message.
_AT_ONCE = 100
_QUOTED = 100  # Items whose evidence is quoted, which takes a read of the text store for each.
_CITED = 5


class Entry(NamedTuple):
    """An item in its place in the queue."""

    row: Row[Any]
    points: float
    why: list[str]
    is_yours: bool
    trust: float | None


@dataclass(frozen=True, slots=True)
class _Around:
    """All that the caller may see around some items."""

    changes: dict[str, ItemOpened]
    objects: dict[str, Row[Any]]
    said: dict[str | None, Words]
    pairs: Sequence[Row[Any]]
    exceptions: Sequence[Row[Any]]
    further: dict[str, list[str]]  # For each memory, what its duplicates cited.

    def replaced_by(self, draft: Row[Any]) -> list[ops.Beside]:
        """A draft of a draft replaces what that one would, which may be a lock."""
        found: list[ops.Beside] = []
        while draft.standing == "draft" and draft.supersedes in self.objects:
            draft = self.objects[draft.supersedes]
            found = self.beside(draft.id) or found
        return found

    def beside(self, id: str | None, review_id: str | None = None) -> list[ops.Beside]:
        row = self.objects.get(id or "")
        if not row or row.standing == "retired" or row.text not in self.said:
            return []
        text = wording.start(self.said[row.text]["text"])
        about = {"standing": row.standing, "author": row.author, "review_id": review_id}
        return [ops.Beside(object_id=row.id, text=text, **about)]

    def paired(self, id: str, kind: str) -> list[ops.Beside]:
        ends = ((row, {row.object_id, row.other_id}) for row in self.pairs if row.kind == kind)
        return [
            one for row, two in ends if id in two for one in self.beside(min(two - {id}), row.id)
        ]

    def cited(self, row: Row[Any], *, turns: bool) -> list[ops.Cited]:
        """Another person's turns are theirs alone, and so are their ids."""
        body = self.said.get(row.text, {})
        further = self.further.get(row.id, [])
        given = dict.fromkeys([*body.get("evidence", ()), *further])
        labels = [one for one in given if not ids.is_prefix(one)]
        named = dict.fromkeys([*(row.evidence or ()), *further])
        here = [self.objects[id] for id in named if id in self.objects]
        found = []
        for one in here if row.dimension else [row]:
            said = self.said.get(one.text or one.said, {})
            text, turn = said.get("text"), None
            if text and turns and not one.dimension:
                before, passage, after = wording.around(text, body.get("text", ""))
                turn = ops.Turn(
                    speaker=said.get("speaker"), before=before, passage=passage, after=after
                )
            text = text and wording.passage(text, body.get("text"))
            found.append(ops.Cited(ref=one.id, text=text, turn=turn))
        return [*found, *(ops.Cited(ref=label) for label in labels)][:_CITED]


async def of(
    at: Reading, lookup: Lookup, entries: Sequence[Entry], room: int = ROOM, *, turns: bool = False
) -> list[ops.Item]:
    """As many of them as fit in a reply."""
    page: list[ops.Item] = []
    size = 0
    for start in range(0, len(entries), _AT_ONCE):
        some = entries[start : start + _AT_ONCE]
        around = await _around(at, lookup, [one.row for one in some], quotes=start < _QUOTED)
        for entry in some:
            card = _card(at, lookup, entry, around, turns)
            size += len(card.model_dump_json().encode())
            if page and size > room:
                return page
            page.append(card)
    return page


async def _around(at: Reading, lookup: Lookup, rows: list[Row[Any]], *, quotes: bool) -> _Around:
    async def visible(named: Iterable[str | None]) -> dict[str, Row[Any]]:
        query = lookup.objects.where(among(objects.c.id, {id for id in named if id}))
        return {row.id: row for row in await at.db.execute(query)}

    stored = select(items.c.id, items.c.change).where(among(items.c.id, (row.id for row in rows)))
    changes = {id: ItemOpened.model_validate(one) for id, one in await at.db.execute(stored)}
    own = await visible(row.object_id for row in rows)
    about = or_(among(items.c.object_id, own), among(items.c.other_id, own))
    pairs = (await at.db.execute(lookup.waiting.where(is_pair, about))).all()
    narrowed = select(exceptions).where(among(exceptions.c.narrower, own))
    broader = (await at.db.execute(narrowed)).all()
    named = [id for row in (*rows, *pairs) for id in (row.object_id, row.other_id)]
    named += [row.broader for row in broader]
    for row in own.values():
        named += [row.supersedes, *(row.neighbours or ()), *(row.evidence or ())[:_CITED]]
    further = await _further(at, own) if quotes else {}
    found = await visible([*named, *(one for some in further.values() for one in some)])
    more = found
    while older := {row.supersedes for row in more.values() if row.standing == "draft"} - {
        None,
        *found,
    }:
        found |= (more := await visible(older))
    texts = [*(row.text for row in found.values()), *(one.text for one in changes.values())]
    texts += map(_returning, changes.values())
    said = await words.read(at.db, texts)
    if quotes:
        said.update((await _stored(at, {row.said for row in found.values() if row.said})).items())
    return _Around(changes, found, said, pairs, broader, further)


def _returning(change: ItemOpened) -> str | None:
    """The text that a revert would give back to its memory."""
    restorations = change.revert.restorations if change.revert else ()
    return next((one.wording for one in restorations if one.memory_id == change.object_id), None)


async def _further(at: Reading, memories: Iterable[str]) -> dict[str, list[str]]:
    said = func.array_agg(aggregate_order_by(supports.c.text, supports.c.source))
    query = select(supports.c.memory_id, said).group_by(supports.c.memory_id)
    query = query.where(among(supports.c.memory_id, memories), supports.c.text.is_not(None))
    texts = {id: some[:_CITED] for id, some in await at.db.execute(query)}
    bodies = await _stored(at, {text for some in texts.values() for text in some})
    return {
        id: [one for text in some for one in bodies.get(text, {}).get("evidence", ())[:_CITED]]
        for id, some in texts.items()
    }


async def _stored(at: Reading, texts: set[str]) -> Mapping[str, Words]:
    """Words that governance keeps no copy of."""
    if not texts:
        return {}
    erased = await at.db.scalars(condemned.where(among(mentions.c.text_id, texts)))
    return await at.store.read(list(texts.difference(erased)))


def _card(at: Reading, lookup: Lookup, entry: Entry, around: _Around, turns: bool) -> ops.Item:
    row = entry.row
    change, memory = around.changes[row.id], around.objects[row.object_id]
    body, proposal = around.said.get(memory.text, {}), around.said.get(change.text, {})
    second = around.objects.get(change.other_id or "")
    replaced = around.replaced_by(memory)
    replaces = replaced[0].object_id if replaced else None
    if "content" in proposal.get("changes", {}):
        replaced = around.beside(memory.id)
    if earlier := around.said.get(_returning(change)):
        body, replaced = earlier, around.beside(memory.id)
    broader = [one.broader for one in around.exceptions if one.narrower == memory.id]
    return ops.Item(
        id=row.id,
        kind=change.kind,
        object_id=memory.id,
        text=wording.text(change, body, around.said.get(second and second.text, {}), proposal),
        summary=wording.summary(change, replaces, proposal),
        dimension=memory.dimension,
        other_id=change.other_id or replaces,
        reason=proposal.get("reason"),
        author=row.author,
        created_at=row.created_at,
        person=row.person,
        stated_by=memory.author,
        standing=memory.standing,
        origin=memory.origin,
        scope=memory.scope,
        path=body.get("path"),
        domain=body.get("domain"),
        valid_from=memory.valid_from,
        valid_until=memory.valid_until,
        trust=entry.trust,
        sources=row.sources,
        evidence=around.cited(memory, turns=turns),
        replaces=replaced[0] if replaced else None,
        # The first is "the other" of a draft, which should be the one that weighs most.
        conflicts=sorted(
            around.paired(memory.id, "dispute"), key=lambda one: one.standing != "locked"
        ),
        duplicates=around.paired(memory.id, "merge"),
        overrides=[one for id in broader for one in around.beside(id)],
        neighbours=[one for id in memory.neighbours or () for one in around.beside(id)],
        edge_type=change.edge.type if change.edge else None,
        ends=[*around.beside(memory.id), *around.beside(change.other_id)] if change.edge else [],
        suggested_as=change.garden.kind if change.garden else None,
        why=entry.why,
        is_yours=entry.is_yours,
        approvers=row.approvers,
        assignee=row.assignee,
        deadline=row.deadline,
        is_overdue=bool(row.deadline and row.deadline <= at.now),
        deferred_until=None if row.is_due else row.due,
        expires_at=waiting.expires_at(expiry.wait_of(row), lookup.terms),
    )
