"""One search, for `soul.recall` and `context` alike: the stages in order, then its delivery."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Row, bindparam, exists, select

from alaya import ids
from alaya.access import Viewer
from alaya.events.recall import Delivered
from alaya.operations.recall import MOST_RULES
from alaya.operations.shapes import Reply
from alaya.redaction import redact
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision
from alaya.runtime.failures import explain
from alaya.runtime.postgres.planned import Planned
from alaya.runtime.service import Service
from alaya.runtime.tables import policies, words
from alaya.runtime.visibility import HELD, WORKSPACE
from alaya.vocabulary import Policy
from alaya_recall import relations
from alaya_recall.answers import corrections
from alaya_recall.graph import lane
from alaya_recall.graph.loading import HAS_CODE, Graphs
from alaya_recall.history import past
from alaya_recall.meaning import switching, vectors
from alaya_recall.meaning.embeddings import Embeddings, Loaded
from alaya_recall.objects import find
from alaya_recall.rules import currency, following, meaning, precedence, question, ranking, variety
from alaya_recall.rules.calibration import Calibration
from alaya_recall.rules.disputes import Disputes
from alaya_recall.rules.filters import Filter
from alaya_recall.rules.matches import Matches
from alaya_recall.rules.meaning import Embedded, Meaning
from alaya_recall.rules.ranking import Shortlist, Tuning
from alaya_recall.searching import index, outside
from alaya_recall.searching.searched import Searched
from alaya_recall.tables import disputes, is_global, is_governed, objects, overrides

_Embedding = tuple[Loaded, Embedded] | str | None  # Or why it failed, or None if it is not wanted.

_PATIENCE = 0.5  # A late answer costs an agent more than a slightly old one.
_RECORDING = 2.0
_IDLE, _BETWEEN, _CALM = 60.0, 0.1, 2.0  # Seconds, for following writes into the index.

_IN_FORCE = (overrides.c.session == bindparam("session"), overrides.c.expires > bindparam("now"))
_STATE = Planned(
    select(
        select(policies.c.preset).where(policies.c.id == WORKSPACE).label("policy"),
        index.LATEST.label("latest"),
        vectors.STORED.label("vectors"),
        WORKSPACE.in_(switching.OFF).label("is_off"),
        exists().where(*_IN_FORCE).label("has_overrides"),
        exists().where(disputes.c.workspace == WORKSPACE).label("has_disputes"),
        exists()
        .where(is_global, is_governed, objects.c.workspace != WORKSPACE)
        .label("has_globals"),
        HELD.label("held"),
        corrections.ANY_DUE.label("has_news"),
        HAS_CODE.label("code"),
    )
)
# For one memory the highest priority wins, and then the latest.
_OVERRIDES = (
    select(*overrides.c["id", "object_id", "text"], words.c.body["text"].astext.label("said"))
    .join(words, words.c.id == overrides.c.text)
    .where(*_IN_FORCE)
    .order_by(overrides.c.priority, overrides.c.expires)
)


class _State(NamedTuple):
    policy: Policy | None
    latest: int
    vectors: float
    is_off: bool
    has_overrides: bool
    has_disputes: bool
    has_globals: bool
    held: list[str] | None
    has_news: bool
    code: int | None


@dataclass(frozen=True, slots=True)
class Wanted:
    query: str
    only: Callable[[Viewer], Filter]
    count: int
    today: date | None = None
    tuning: Tuning = field(default_factory=Tuning)
    why_not: str | None = None
    browsing: bool = False  # There is no query, and the caller reads the corpus itself.
    domains: Sequence[str] = ()
    lenders: Sequence[str] = ()  # Other workspaces to search, by name.
    as_of: datetime | None = None
    valid_at: datetime | None = None
    walks: bool = False  # The caller walks the graph itself.
    patience: float = 5.0  # Seconds, for a graph that has yet to be built.


async def _state(at: Decision) -> _State:
    (row,) = await _STATE(at.db, workspace=at.workspace, session=at.call.session, now=at.now)
    return _State(**row._asdict())


async def _asked_about(at: Decision, given: str | None) -> tuple[Row[Any] | None, str | None]:
    if not given:
        return None, None
    row, there, only = await find(at, given)
    return row, next(iter(await relations.visible_among(there, only, [row.superseded_by])), None)


async def _conversation(at: Decision) -> str | None:
    """A subagent's session is its parent's, and then its own name after a slash."""
    if name := at.call.session_name.partition("/")[0]:
        return ids.of_conversation(at.actor.person, name, await at.store.key(at.workspace))
    return None


def _abroad(wanted: Wanted) -> Wanted:
    """A path means nothing in another repository."""
    return replace(wanted, only=lambda viewer: wanted.only(viewer).at("", "any"), why_not=None)


def _might_be_given(found: Matches, listed: Shortlist) -> set[str]:
    rules = enumerate(found.corpus.binding(found.only))
    given = (one for place, one in rules if place < MOST_RULES or one.kind.standing == "locked")
    return {one.id for one in (*given, *(found.corpus.items[slot] for slot in listed.slots))}


def _partners(found: Matches, listed: Shortlist, disputed: Disputes) -> list[int]:
    """The exceptions to what is listed, and the other sides of its disputes, where not listed."""
    corpus = found.corpus
    if not (corpus.links or disputed):
        return []
    slots = listed.slots.tolist()
    partners = [
        other.id
        for item in (corpus.items[slot] for slot in slots)
        for others in (
            precedence.exceptions_to(corpus, found.only, item),
            disputed.get(item.id, ()),
        )
        for other in others
    ]
    return found.passing(sorted(set(corpus.slots_of(partners)).difference(slots)))


class Search:
    def __init__(self, service: Service, embeddings: Embeddings) -> None:
        self._service = service
        self._embeddings = embeddings
        self._indexes = index.Indexes()
        self.graphs = Graphs()
        self._travelling = asyncio.Lock()  # Each search of the past builds an index of its own.

    @asynccontextmanager
    async def __call__(self, call: Call, wanted: Wanted) -> AsyncIterator[Searched]:
        """What the block delivers is recorded when it ends."""
        service, lenders = self._service, outside.lenders(call, wanted.lenders)
        masking = await service.masking(call)
        if masking.treatments:  # So that a value finds its token, and no model is shown it.
            wanted = replace(wanted, query=redact(wanted.query, None, masking))
        workspaces = [call.workspace, *lenders.values()]
        async with (
            self._travelling if wanted.as_of else nullcontext(),
            service.projector.at_head(_PATIENCE, changes_only=True) as (db, current),
            past.as_of(db, wanted.as_of, workspaces) if wanted.as_of else nullcontext(),
        ):
            at = Decision(db, call, service.settings.now(), service.settings, service.texts)
            at.masking = masking
            state = await _state(at)
            # The model runs in a thread, while the words are matched.
            embedding = asyncio.create_task(self._embed(wanted, state.is_off, current))
            try:
                # The caller's own comes last, so that its index is the one that follows writes.
                others = []
                for name, id in lenders.items():
                    its = await _state(there := outside.within(at, id))
                    lent = None if its.is_off else embedding
                    others.append(await self._search(there, its, _abroad(wanted), lent, name))
                searched = await self._search(at, state, wanted, embedding)
            finally:
                embedding.cancel()
            searched = replace(searched, others=others, conversation=await _conversation(at))
            yield searched
        if not current:
            searched.warnings.append(
                "Recall is behind the log, so the latest changes may be missing."
            )
        if at.events:
            searched.warnings.extend(await self._record(at))

    def now(self) -> datetime:
        return self._service.settings.now()

    async def warm(self) -> None:
        """A large index takes seconds to build, which a prompt should not have to wait for."""
        projector = self._service.projector
        await projector.until_following()
        try:
            async with projector.at_head(_PATIENCE) as (db, _):
                await self._indexes.warm(db)
        except Exception as error:  # The first search builds it, or says what is wrong.
            explain(error, "warming the index")
        # Each prompt is captured, so each search would begin by indexing the one before.
        while True:
            if await projector.added_to(objects, _IDLE):
                await asyncio.sleep(_BETWEEN)
                with suppress(Exception):  # The next search does it, or says what is wrong.
                    if asyncio.get_running_loop().time() > projector.flooded_at + _CALM:
                        async with projector.at_head(0) as (db, _):
                            await self._indexes.follow(db)

    async def _embed(self, wanted: Wanted, is_off: bool, is_current: bool) -> _Embedding:
        if "meaning" in wanted.tuning.without or wanted.browsing:
            return None
        if is_off:
            return "Embeddings are off in this workspace."
        if not is_current and self._service.projector.is_replaying:  # It may yet turn out to be.
            return "Embeddings wait until the log has been replayed."
        return await self._embeddings.of_query(wanted.query)

    async def _search(
        self,
        at: Decision,
        state: _State,
        wanted: Wanted,
        embedding: Awaitable[_Embedding] | None,
        lender: str | None = None,
    ) -> Searched:
        db, tuning, latest = at.db, wanted.tuning, state.latest
        viewer = Viewer(at.actor, state.policy or at.settings.policy)
        now = wanted.as_of or at.now
        only = replace(
            wanted.only(viewer), held=frozenset(state.held or ()), moment=wanted.valid_at or now
        )
        if state.has_globals and not lender:
            only = replace(only, outside=await outside.reaching(at, only.viewer, wanted.domains))
        asked_about, successor = await _asked_about(at, wanted.why_not)
        if wanted.as_of:
            corpus = await self._indexes.past(db, at.workspace, latest, wanted.as_of)
        else:
            corpus = await self._indexes.current(db, at.workspace, latest)

        found = Matches(corpus, question.read(wanted.query, wanted.today), only)
        meant, boost, calibration, near, led = None, None, Calibration(), {}, lane.Led()
        if not (lender or wanted.as_of or "graph" in tuning.without):
            led = await lane.follow(
                self.graphs,
                at,
                found,
                wanted.query,
                has_code=bool(state.code),
                patience=wanted.patience,
            )
        if led.words:
            found = Matches(corpus, question.read(led.words, wanted.today), only)
        embedded, warnings = await embedding if embedding else None, []
        if isinstance(embedded, str):
            warnings.append(f"Recall is lexical: it matched words only. {embedded}")
        if isinstance(embedded, tuple) and found.count:
            model, calibration = embedded[0].embedder.name, embedded[0].calibration
            meant = Meaning(embedded[1], found, calibration)
            near = await vectors.nearest(
                db, at.workspace, found, model, meant.vector, state.vectors
            )
        scaled = calibration(np.array([cosine for cosine, _ in near.values()]))
        cosines = dict(zip(near, scaled.tolist(), strict=True))
        also = corpus.slots_of([asked_about.id] if asked_about else [])
        shortlist = partial(ranking.shortlist, found, cosines, wanted.count, tuning, near=led.near)
        listed = shortlist(also)
        follows = bool(corpus.paths) and "paths" not in tuning.without
        reached = following.reach(found, listed.leading, now) if follows else []
        if not set(reached) <= set(listed.slots.tolist()):
            also += reached
            listed = shortlist(also)
        disputed: Disputes = {}
        if state.has_disputes or only.outside:
            some = None if wanted.browsing or wanted.walks else _might_be_given(found, listed)
            disputed = await relations.disputes_of(at, only, some)
        if partners := _partners(found, listed, disputed):
            listed = shortlist([*also, *partners])
        if meant:
            closest = {slot: passage for slot, (_, passage) in near.items()}
            rows = await vectors.around(db, found, listed.slots, closest, model, len(meant.vector))
            boost = meaning.boost(found, listed.slots, meant, rows, listed.signals["cover"])
        ranked = ranking.rank(found, listed, boost, now.timestamp(), tuning)
        lead = next((one.item for one in ranked[:1] if one.lanes), None)
        ranked = following.follow(found, ranked, now) if follows else ranked
        ranked = currency.settle(found, ranked, calibration, tuning, disputed)
        ranked = variety.spread(ranked, calibration, tuning)

        has_overrides = state.has_overrides and not (lender or wanted.as_of)
        session = {"session": at.call.session, "now": at.now}
        by_object: dict[str, Any] = (
            {row.object_id: row for row in await db.execute(_OVERRIDES, session)}
            if has_overrides
            else {}
        )
        return Searched(
            at,
            found,
            meant,
            ranked,
            listed.graph_weight,
            by_object,
            asked_about,
            successor,
            bool(warnings),
            [*warnings, *filter(None, [led.warning])],
            disputed,
            latest,
            state.has_news,
            wanted.as_of,
            lender,
            lead=lead.id if lead and not lead.kind.outside else None,
            graph=led.shown,
        )

    async def _record(self, at: Decision) -> list[str]:
        """The results are worth having even if this fails."""
        # A later search reads what a session was given, and which excerpts are waiting.
        is_inert = not at.texts and not any(
            one.afresh
            or one.corrections
            or (one.via != "recall" and (one.objects or one.constraints or one.borrowed))
            for one in at.events
            if isinstance(one, Delivered)
        )
        try:
            async with asyncio.timeout(_RECORDING):
                await self._service.texts.store(at.texts)
                entry = at.entry("recall", "delivery", None, None)
                await self._service.log.append_unguarded(entry, inert=is_inert)
            if not is_inert:
                self._service.projector.expect_reader()
        except Exception as error:
            why = (
                "NATS was slow." if isinstance(error, TimeoutError) else explain(error, "recording")
            )
            return [f"This delivery was not recorded, so it cannot be reported on. {why}"]
        return []


Searching = Callable[[Search, Call, Any], Awaitable[Reply]]
