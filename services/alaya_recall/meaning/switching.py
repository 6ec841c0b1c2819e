"""Switching one workspace's embeddings off and on.

While they are off its texts stay in the queue, parked behind a priority that is never taken. So
switching on again has nothing to look for, and a rebuild arrives at the same vectors.
"""

from typing import Literal

from sqlalchemy import Integer, cast, delete, exists, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.errors import Refused
from alaya.events.recall import EmbeddingsSet
from alaya.models import configured
from alaya.operations import compute as ops
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.routes import Routes
from alaya.runtime.service import Service
from alaya.settings import Settings
from alaya_recall.tables import objects, switches, unembedded, vectors

routes = Routes()

_PARKED = 10  # Added to a text's priority.
OFF = select(switches.c.id).where(switches.c.is_off)
LAST_SWITCH = select(func.coalesce(func.max(switches.c.seq), 0))
IS_DUE = unembedded.c.priority < _PARKED


async def follow(db: AsyncConnection, *, has_moved: bool) -> None:
    """Bring the queue into line with the switches; and the vectors too, if one has moved."""
    is_off, priority = unembedded.c.workspace.in_(OFF), unembedded.c.priority
    if has_moved:
        gone = delete(vectors).where(vectors.c.workspace.in_(OFF))
        dropped = gone.returning(vectors.c.text, vectors.c.workspace).cte()
        is_memory = exists().where(
            objects.c.text == dropped.c.text, objects.c.dimension.is_not(None)
        )
        again = select(dropped, cast(~is_memory, Integer)).distinct()
        queuing = insert(unembedded).from_select(["text", "workspace", "priority"], again)
        await db.execute(queuing.on_conflict_do_nothing())
        await db.execute(
            update(unembedded).where(~is_off, ~IS_DUE).values(priority=priority - _PARKED)
        )
    await db.execute(update(unembedded).where(is_off, IS_DUE).values(priority=priority + _PARKED))


def _described(settings: Settings, chosen: Literal["on", "off"]) -> ops.Embeddings:
    model = configured.embedding(settings)
    return ops.Embeddings(embeddings=chosen if model else "off", chosen=chosen, model=model)


@routes.query(ops.SHOW_EMBEDDINGS)
async def show(at: Reading, _: ops.ShowEmbeddings) -> ops.Embeddings:
    is_off = await at.db.scalar(OFF.where(switches.c.id == at.workspace))
    return _described(at.settings, "off" if is_off else "on")


@routes.serves(ops.SET_EMBEDDINGS)
async def switch(service: Service, call: Call, request: ops.SetEmbeddings) -> ops.Embeddings:
    async def decide(at: Decision) -> ops.Embeddings:
        if request.embeddings == "on" and not configured.embedding(at.settings):
            raise Refused(
                "This server has no embedding model, so embeddings cannot be on.",
                hint="Set ALAYA_EMBEDDINGS for the server to `local`, a folder or a URL, and "
                "restart it.",
                code="NO_MODEL",
            )
        at.events.append(EmbeddingsSet(embeddings=request.embeddings))
        return _described(at.settings, request.embeddings)

    reply = await service.decide(call, decide, ops.Embeddings)
    service.projector.wake(unembedded)
    return reply
