"""Chat: the page, and one reply at a time. Only the browser holds the conversation."""

from typing import Any

from alaya.errors import AlayaError
from alaya.operations import chat as ops
from alaya.operations.admin import STATUS
from alaya.operations.memories import REMEMBER
from alaya.operations.recall import REPORT_USAGE
from alaya_gateway.inspector.visit import Page, Routes, Visit


async def page(visit: Visit) -> Page:
    status = await visit.attempt(STATUS)
    recall = None if isinstance(status, AlayaError) else status.services["recall"]
    values = {"recall": recall, "longest": ops.LONGEST_MESSAGE, "no_model": ops.NO_MODEL}
    return Page("chat.html", "Chat", values)


async def reply(visit: Visit) -> Page:
    answer = await visit.attempt(ops.CHAT, **visit.body)
    drafts: list[dict[str, Any]] = []
    if not isinstance(answer, AlayaError):
        for one in answer.drafts:
            asked = {**one.model_dump(), "propose": True, "origin": "agent_inferred"}
            is_sent = one.sensitivity == "public" and visit.may(REMEMBER.name)
            made = await visit.attempt(REMEMBER, **asked) if is_sent else None
            drafts.append({"asked": asked, "made": made})
        await _report(visit, answer)
    return Page("chat_reply.html", "Chat", {"reply": answer, "drafts": drafts})


async def _report(visit: Visit, answer: ops.Answer) -> None:
    """As an agent would. The answer is worth having even if this fails."""
    if answer.answer and answer.memories and visit.may(REPORT_USAGE.name):
        used = [one.object_id for one in answer.memories if one.used]
        await visit.attempt(
            REPORT_USAGE,
            delivery_id=answer.delivery_id,
            usage_state="used" if used else "not_applicable",
            used_object_ids=used,
        )


ROUTES: Routes = {"chat": page, "POST chat": reply}
