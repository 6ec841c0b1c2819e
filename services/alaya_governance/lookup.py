"""Finding what a caller names, among what they may see, and loading the state around it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Select,
    and_,
    bindparam,
    exists,
    func,
    or_,
    select,
    true,
)

from alaya.access import EVERYONE, Viewer
from alaya.errors import NotFound
from alaya.events import Event
from alaya.events.governance import ItemOpened, PolicyTerms
from alaya.likeness import fingerprint
from alaya.places import Place
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.postgres.database import one, starts_with
from alaya.runtime.postgres.planned import Planned, one_of
from alaya.runtime.tables import among, policies, words
from alaya.runtime.texts import Words
from alaya.runtime.visibility import HELD, PERSON, WORKSPACE, viewing, visible, visible_to_any
from alaya.vocabulary import LIVE
from alaya_governance import tables
from alaya_governance.rules.pairs import Placed
from alaya_governance.rules.state import Act, Item, Memory, State
from alaya_governance.tables import items, objects, records, supports

_MEMORY_FIELDS = [field.name for field in fields(Memory)]

other = objects.alias("other")  # The second memory of an item that has two.
is_live = objects.c.standing.in_(LIVE)
is_guess = and_(objects.c.origin == "speculative", objects.c.standing != "locked")
is_pair = items.c.kind.in_(("dispute", "merge"))
is_a_request = and_(  # As `Item.is_a_request`.
    items.c.id != items.c.object_id,
    items.c.change["pair"]["basis"].astext.is_distinct_from("comparison"),
    items.c.change["shaken_by"].astext.is_(None),
)


def _said(name: str) -> ColumnElement[str]:
    return func.coalesce(words.c.body[name].astext, "").label(name)


# Every decision runs these while the workspace waits.
_IDS = one_of("ids")
_POLICY = Planned(
    select(
        select(policies.c.preset).where(policies.c.id == WORKSPACE).label("preset"),
        select(tables.terms.c.body).where(tables.terms.c.id == WORKSPACE).label("terms"),
        HELD.label("held"),
    )
)
_SOURCES = select(func.jsonb_object_agg(supports.c.source, supports.c.person)).where(
    supports.c.memory_id == objects.c.id
)
_MEMORY = select(*objects.c[tuple(_MEMORY_FIELDS)])
_SUPPORTED = Planned(_MEMORY.add_columns(_SOURCES.label("sources")).where(objects.c.id == _IDS))
_PLACED = Planned(
    _MEMORY.add_columns(_said("path"), _said("domain"))
    .outerjoin(words, words.c.id == objects.c.text)
    .where(objects.c.id == _IDS)
)
_OPEN = Planned(
    select(items)
    .where(or_(items.c.object_id == _IDS, items.c.other_id == _IDS))
    .where(items.c.verdict.is_(None).is_(True))  # Or the index of the whole queue may be chosen.
    .order_by(items.c.id)
)
_IS_SAID = Planned(select(exists().where(words.c.fingerprint == bindparam("fingerprint"))))
_SEEN = and_(visible_to_any(objects), is_live)
_UNSEEN = and_(
    objects.c.workspace == WORKSPACE,
    objects.c.audience == EVERYONE,
    objects.c.standing == "draft",
    objects.c.person != PERSON,
)


class Those(NamedTuple):
    """Some memories: one of a few conditions on `objects`, and the values that it is run with."""

    condition: ColumnElement[bool]
    values: dict[str, Any]


def memory_of(row: Mapping[Any, Any]) -> Memory:
    return Memory(**{name: row[name] for name in _MEMORY_FIELDS})


def item_of(row: Mapping[Any, Any]) -> Item:
    change = ItemOpened.model_validate(row["change"])
    decision = row["verdict"], row["decided_by"], tuple(row["approvers"]), row["keep"]
    return Item(change, row["person"], *decision, row["author"])


class Lookup:
    def __init__(
        self, at: Reading, viewer: Viewer, terms: PolicyTerms, held: frozenset[str]
    ) -> None:
        self._at = at
        self.viewer = viewer
        self.terms = terms
        self.held = held  # The agents in quarantine.
        self.is_held = at.actor.name in held
        self.act = Act(at.actor, at.now, at.call.command, at.call.session)

    @classmethod
    async def open(cls, at: Reading) -> "Lookup":
        ((preset, terms, held),) = await _POLICY(at.db, workspace=at.workspace)
        viewer = Viewer(at.actor, preset or at.settings.policy)
        return cls(at, viewer, PolicyTerms(**terms or {}), frozenset(held or ()))

    @property
    def objects(self) -> Select[Any]:
        return select(objects).where(visible(objects, self._at.workspace, self.viewer))

    async def memory(self, given: str) -> Memory:
        query = self.objects.where(starts_with(objects.c.id, given))
        return memory_of((await one(self._at.db, query, "memory", given))._mapping)

    async def maybe(self, given: str) -> Memory | None:
        query = self.objects.where(starts_with(objects.c.id, given)).limit(2)
        rows = (await self._at.db.execute(query)).mappings().all()
        return memory_of(rows[0]) if len(rows) == 1 else None

    async def placed(self, named: Iterable[str]) -> dict[str, Placed]:
        """Whether or not the caller may see them."""
        rows = await self._rows(_PLACED, named)
        return {
            row["id"]: Placed(memory_of(row), Place(row["scope"], row["path"], row["domain"]))
            for row in rows
        }

    @property
    def comparable(self) -> list[Those]:
        """What a statement is compared with: what the caller may see; and apart, so that they
        crowd nothing out, the shared drafts that it may not."""
        conditions = [_SEEN] if self.viewer.sees_all_drafts else [_SEEN, _UNSEEN]
        return [Those(one, viewing(self._at.workspace, self.viewer)) for one in conditions]

    async def saying(self, statement: Words, like: Placed | None = None) -> Memory | None:
        """The live memory with these very words; a lock first, if there are several."""
        if not (await _IS_SAID(self._at.db, fingerprint=(said := fingerprint(statement))))[0][0]:
            return None  # As for most, which spares building the rest.
        query = self.objects.join(words, words.c.id == objects.c.text)
        query = query.where(is_live, words.c.fingerprint == said)
        if like:
            query = query.where(
                objects.c.audience == like.memory.audience,
                objects.c.scope == like.place.scope,
                objects.c.valid_from == like.memory.valid_from,
                objects.c.valid_until == like.memory.valid_until,
                true() if self.is_held else ~objects.c.quarantined,
                _said("path") == like.place.path,
                _said("domain") == like.place.domain,
            )
        query = query.order_by(
            objects.c.standing != "locked", is_guess, objects.c.standing, objects.c.id
        )
        row = (await self._at.db.execute(query.limit(1))).mappings().first()
        return memory_of(row) if row else None

    async def state(self, named: Iterable[str | None] = (), decided: Iterable[Item] = ()) -> State:
        """With what this decision has recorded so far. `decided` adds items that may be closed
        already, for a command that names them."""
        at = self._at
        recorded: list[Event] = at.events if isinstance(at, Decision) else []
        decided = list(decided)
        reverted = (id for item in decided if item.change.revert for id in item.change.revert.named)
        rows = await self._memories([*named, *reverted])
        known = await self._open_items(rows)
        # Accepting a draft folds its twins into it, which closes their items too.
        twins = {id for one in known.values() if one.change.kind == "merge" for id in one.ends}
        known |= await self._open_items(twins - rows.keys())
        opened = (event for event in recorded if isinstance(event, ItemOpened))
        changes = (*(item.change for item in known.values()), *opened)
        ends = {id for one in changes if one.pair for id in (one.object_id, one.other_id)}
        rows |= await self._memories(ends - rows.keys())
        known |= {item.id: item for item in decided}
        trust = 0.0
        if any(rule.min_trust for rule in self.terms.rules):
            trust = 1 if at.actor.is_person else (await records.of(at, at.actor.name)).trust
        sources = {id: row["sources"] for id, row in rows.items() if row["sources"]}
        memories = {id: memory_of(row) for id, row in rows.items()}
        state = State(
            self.viewer.policy, memories, known, self.terms, sources, trust, self.held, self.is_held
        )
        return state.after(self.act, recorded)

    async def _memories(self, named: Iterable[str | None]) -> dict[str, dict[str, Any]]:
        """With all that they would replace."""
        found: dict[str, dict[str, Any]] = {}
        wanted = [id for id in named if id]
        while wanted:
            rows = await self._rows(_SUPPORTED, wanted)
            found |= {row["id"]: row for row in rows}
            drafts = (row for row in rows if row["standing"] == "draft")
            wanted = [row["supersedes"] for row in drafts if row["supersedes"]]
        return found

    async def _open_items(self, named: Collection[str]) -> dict[str, Item]:
        if not named:
            return {}
        return {row["id"]: item_of(row) for row in await self._rows(_OPEN, named)}

    async def _rows(self, query: Planned, named: Iterable[str]) -> list[dict[str, Any]]:
        return [row._asdict() for row in await query(self._at.db, ids=" ".join(named))]

    @property
    def pairs(self) -> Select[Any]:
        """An item is visible with its memories."""
        workspace = self._at.workspace
        return (
            select(items)
            .select_from(items)
            .join(objects, objects.c.id == items.c.object_id)
            .outerjoin(other, other.c.id == items.c.other_id)
            .where(items.c.workspace == workspace, visible(objects, workspace, self.viewer))
            .where(or_(items.c.other_id.is_(None), visible(other, workspace, self.viewer)))
        )

    @property
    def items(self) -> Select[Any]:
        """Like a draft, not every agent sees another's request. A dispute is nobody's secret."""
        if self.viewer.sees_all_drafts:
            return self.pairs
        return self.pairs.where(or_(items.c.person == self._at.actor.person, is_pair))

    @property
    def waiting(self) -> Select[Any]:
        is_current = or_(items.c.expires.is_(None), items.c.expires > self._at.now)
        waiting = self.items.where(items.c.verdict.is_(None), is_current)
        if not self.held:
            return waiting
        is_free = ~objects.c.quarantined & other.c.quarantined.is_not(True)
        return waiting.where(
            is_free | items.c.kind.in_(("retraction", "erasure", "revert")),
            ~(among(items.c.author, self.held) & is_a_request),
        )

    @property
    def is_due(self) -> ColumnElement[bool]:
        """A deadline cuts a deferral short."""
        return or_(items.c.due.is_(None), func.least(items.c.due, items.c.deadline) <= self._at.now)

    async def item(self, given: str, kind: str | None = None) -> Item:
        """By its own id, or by the id of the memory that it is the open item for; with a `kind`,
        by either memory's."""
        by_id = self.items.where(starts_with(items.c.id, given))
        about = starts_with(items.c.object_id, given)
        if kind:
            about = and_(or_(about, starts_with(items.c.other_id, given)), items.c.kind == kind)
        by_memory = self.waiting.where(about)
        first, second = (by_memory, by_id) if kind else (by_id, by_memory)
        try:
            row = await one(self._at.db, first, "review item", given)
        except NotFound:
            row = await one(self._at.db, second, "review item", given)
        return item_of(row._mapping)
