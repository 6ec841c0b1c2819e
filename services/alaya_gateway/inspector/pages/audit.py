"""The audit: what happened, whether the log is sound, and the receipts of erasures."""

from typing import get_args

from alaya.operations import audit, erasure, history
from alaya.vocabulary import Happening
from alaya_gateway.inspector.visit import Page, Routes, Visit, together


async def feed(visit: Visit) -> Page:
    given = {name: visit.query.get(name) for name in ("person", "agent", "before")}
    kinds = [visit.query["kind"]] if "kind" in visit.query else []
    times = visit.span()
    parts = await together(
        feed=visit.attempt(history.FEED, kinds=kinds, **given, **times),
        erasures=visit.attempt(erasure.LIST, limit=8),
    )
    kept = visit.query_without("before")
    return Page("audit.html", "Audit", parts | {"kinds": get_args(Happening), "kept": kept})


async def verify(visit: Visit) -> Page:
    verdict = await visit.attempt(audit.VERIFY, against=visit.body.get("against"))
    return Page("verdict.html", "Verdict", {"verdict": verdict})


async def receipt(visit: Visit) -> Page:
    found = await visit.ask(erasure.RECEIPT, id=visit.path["id"])
    return Page("receipt.html", "Erasure", {"receipt": found})


ROUTES: Routes = {"audit": feed, "POST audit/verify": verify, "audit/erasures/{id}": receipt}
