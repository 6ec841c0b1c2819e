"""The governance service."""

import asyncio
from collections.abc import Coroutine, Sequence
from functools import cached_property
from typing import Any

from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.errors import Invalid
from alaya.operations.admin import ServiceReport
from alaya.operations.checkup import Queue
from alaya.runtime.checkups import queue_of
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.failures import explain
from alaya.runtime.service import Service
from alaya.runtime.tables import privacy_terms
from alaya.settings import Settings
from alaya_governance import consequences, policies, rulefiles, transfers
from alaya_governance.erasure import forgetting, previews, privacy, retention
from alaya_governance.identity import routes as identity
from alaya_governance.identity import tokens
from alaya_governance.oauth import routes as oauth
from alaya_governance.projection import PROJECTION
from alaya_governance.repair import quarantine, revert, undo
from alaya_governance.review import (
    backlogs,
    deciding,
    expiry,
    lapses,
    listings,
    pending,
    proposals,
    resolutions,
    second_thoughts,
    suggestions,
)
from alaya_governance.review.triage import Triage
from alaya_governance.statements import memories, rereading, second_opinion, signals, verdicts
from alaya_governance.tables import endings, items, terms

_SHORTEST_OWNER_TOKEN = 32  # Only a fast hash of it is stored, so it must not be guessable.


class Governance(Service):
    @cached_property
    def _triage(self) -> Triage:
        return Triage(self.settings)

    def background(self) -> Sequence[Coroutine[Any, Any, None]]:
        return [
            second_opinion.of(self.settings).run(),
            expiry.hourly(self, expiry.sweep, terms),
            expiry.hourly(self, expiry.end_locks, endings),
            expiry.hourly(self, retention.sweep, privacy_terms),
            self._triage.run(self),
        ]

    async def report(self, at: Reading) -> ServiceReport:
        report = await self._triage.reported(at, await super().report(at))
        state = second_opinion.of(self.settings).state
        backlog = report.backlog + (state == second_opinion.FETCHING)
        return report.model_copy(update={"inference": state, "backlog": backlog})

    async def queues(self, db: AsyncConnection) -> Sequence[Queue]:
        return [await queue_of(db, "review", items.c.created_at, items.c.verdict.is_(None))]

    async def conclude(self, at: Decision) -> None:
        await consequences.follow(at)

    async def start(self) -> None:
        secret = self.settings.owner_token
        if secret and len(secret) < _SHORTEST_OWNER_TOKEN:
            raise Invalid(
                "ALAYA_OWNER_TOKEN is too short to be safe.",
                hint=f"Use at least {_SHORTEST_OWNER_TOKEN} random characters.",
            )
        while secret:
            if self.projector.following:
                try:
                    return await tokens.ensure_owner(self, secret)
                except Exception as error:
                    explain(error, "issuing the owner's token")
            await asyncio.sleep(0.02)
        return None


def build(settings: Settings) -> Service:
    modules = (
        memories,
        forgetting,
        previews,
        privacy,
        proposals,
        resolutions,
        listings,
        pending,
        policies,
        deciding,
        second_thoughts,
        undo,
        revert,
        quarantine,
        lapses,
        rulefiles,
        transfers,
        identity,
        oauth,
        backlogs,
    )
    routes = {name: route for module in modules for name, route in module.routes.items()}
    reactions = {
        "signal": signals.draft_from_signal,
        "verdict": verdicts.weigh,
        "reading": rereading.finish,
        "suggestion": suggestions.weigh,
        "withdrawal": suggestions.withdraw,
        "gist": suggestions.propose_gist,
    }
    return Governance(settings, PROJECTION, routes, reactions)
