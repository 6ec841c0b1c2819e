"""Serving `import.document`."""

import asyncio
from functools import partial

from alaya import ids
from alaya.operations.perception import DOCUMENT, DocumentImported, Import, ImportDocument, Imported
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision
from alaya.runtime.routes import Routes
from alaya.runtime.service import Service
from alaya_perception import intake
from alaya_perception.rules import uploads

routes = Routes()

_AT_ONCE = 500  # Passages in one entry, as `alaya import` sends them.


@routes.serves(DOCUMENT)
async def upload(service: Service, call: Call, request: ImportDocument) -> DocumentImported:
    """In several decisions. If it is cut short, sending it again stores the rest."""
    passages, masked = await asyncio.to_thread(uploads.passages, request)
    turns = [one.turn for one in passages if one.turn]
    parts: list[Imported] = []
    for start in range(0, len(turns), _AT_ONCE):
        some = turns[start : start + _AT_ONCE]
        batch = Import.model_validate(
            {
                "turns": some,
                "extract": False,  # The heuristics read only conversations.
                "classify": [one["id"] for one in some] * request.classify,
                "import_id": parts[0].import_id if parts else None,
            }
        )
        step = call.model_copy(update={"command": ids.derive(call.command, str(start))})
        parts.append(await service.decide(step, partial(_store, batch), Imported))
    imported = sum(one.imported for one in parts)
    return DocumentImported(
        import_id=parts[0].import_id if imported else None,
        imported=imported,
        skipped=len(turns) - imported,
        unreadable=[one.line for one in passages if not one.turn],
        tasks=sum(one.tasks for one in parts),
        masked=sorted(masked.union(*(one.masked for one in parts))),
    )


async def _store(batch: Import, at: Decision) -> Imported:
    return await intake.import_(at, batch)
