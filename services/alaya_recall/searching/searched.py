"""What a search found, and recording what is delivered of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Row

from alaya import sizes
from alaya.events.recall import Delivered, RecallMissed
from alaya.operations.context import Injected
from alaya.operations.graph import Subgraph
from alaya.operations.recall import Correction
from alaya.runtime.decision import Decision
from alaya.vocabulary import Miss, Via
from alaya_recall.answers import corrections
from alaya_recall.rules import passages, ranking
from alaya_recall.rules.disputes import Disputes
from alaya_recall.rules.matches import Matches
from alaya_recall.rules.meaning import Meaning
from alaya_recall.rules.ranking import Ranked


@dataclass(frozen=True, slots=True)
class Searched:
    at: Decision
    found: Matches
    meant: Meaning | None
    ranked: list[Ranked]
    graph_weight: float
    overrides: dict[str, Row[Any]]  # This session's, by object.
    asked_about: Row[Any] | None
    successor: str | None  # Of what was asked about, if the caller may see it.
    fell_back: bool  # To words alone, for want of embeddings.
    warnings: list[str]
    disputes: Disputes
    seen: int  # The last entry that had changed what it read.
    has_news: bool  # Of something that this session was given earlier.
    as_of: datetime | None
    lender: str | None = None  # Its name, if this is the search of another workspace.
    others: Sequence["Searched"] = ()  # One for each lender.
    conversation: str | None = None
    lead: str | None = None  # What matched best, before any path was followed.
    graph: Subgraph | None = None  # The answer to a question about structure.
    parts: dict[str, tuple[int, int]] = field(default_factory=dict)

    def injected(
        self, block: str, object_ids: Iterable[str], delivery_id: str, why_empty: str, **more: Any
    ) -> Injected:
        return Injected(
            block=block,
            object_ids=list(object_ids),
            delivery_id=delivery_id,
            token_estimate=sizes.tokens(block),
            warnings=self.warnings,
            empty_reason=None if block else why_empty,
            **more,
        )

    def quoted(self, row: Row[Any], preview: str) -> str:
        """Notes which part of its text is given, for the delivery's record."""
        if span := passages.span(row.body["text"], preview):
            self.parts[row.id] = span
        return preview

    async def corrections(self, *, again: bool = False) -> list[Correction]:
        if self.as_of or not (self.has_news or again):
            return []
        return await corrections.due(self.at, self.found.only, again=again)

    def own(self, some: Sequence[str]) -> list[str]:
        return [one.item.id for one in self.ranked if one.item.id in some]

    def deliver(
        self,
        via: Via,
        given: Sequence[str],
        constraints: Sequence[str],
        miss: Miss | None = None,
        *,
        afresh: bool = False,
        told: Sequence[Correction] = (),
        overridden: bool = False,
    ) -> str:
        at, asked, only = self.at, self.found.asked, self.found.only
        id = at.new_id("delivery", at.now.isoformat())
        lent = {id: one.at.workspace for one in self.others for id in one.own(given)}
        borrowed = [id for id in (*given, *constraints) if id in lent or id in only.outside]
        handed: dict[str, Any] = {
            "objects": tuple(id for id in given if id not in borrowed),
            "constraints": tuple(id for id in constraints if id not in borrowed),
            "borrowed": tuple(dict.fromkeys(borrowed)),
            "lenders": tuple(dict.fromkeys(lent.values())),
            "order": (given, constraints) if borrowed else None,
            "seen": max(one.seen for one in (self, *self.others)),
            "lead": self.lead if given and given[0] != self.lead else None,
            "as_of": self.as_of,
            "conversation": self.conversation,
            "parts": {id: self.parts[id] for id in given if id in self.parts},
            "overridden": {
                id: row.text for id, row in self.overrides.items() if overridden and id in given
            },
            "corrections": [(one.object_id, one.kind, one.successor) for one in told],
        }
        at.events.append(
            Delivered(delivery_id=id, ranker=ranking.VERSION, via=via, afresh=afresh, **handed)
        )
        if miss and at.settings.log_misses:
            counts = {"terms": len(asked), "unknown_terms": len(self.found.unknown)}
            at.events.append(
                RecallMissed(delivery_id=id, reason=miss, lexical=self.fell_back, **counts)
            )
        return id
