"""Attempts at a command: whose turn it is, and whether another has already landed."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from typing import Any
from weakref import WeakValueDictionary

from sqlalchemy import bindparam, select

from alaya.errors import Refused
from alaya.operations.shapes import Out, Written
from alaya.runtime import tables
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.postgres.planned import Planned

_HEAD = select(tables.heads.c.seq).where(tables.heads.c.id == bindparam("aggregate"))
_EARLIER = Planned(
    select(_HEAD.scalar_subquery().label("head"), tables.commands).outerjoin_from(
        tables.checkpoint, tables.commands, tables.commands.c.id == bindparam("command")
    )
)


class Turns:
    """The guard is what keeps order. Taking turns only spares this process its own conflicts."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def take(self, aggregate: str, call: Call) -> AsyncIterator[None]:
        """Agents line up among themselves first, so that a person waits behind one at most."""
        line = self._locks.setdefault(f"{aggregate} agents", asyncio.Lock())
        turn = self._locks.setdefault(aggregate, asyncio.Lock())
        async with nullcontext() if call.actor.is_person else line, turn:
            yield


async def earlier(at: Reading, aggregate: str) -> Any:
    """The aggregate's `head`; and the `id` and `reply` of this command, if it has been decided."""
    (found,) = await _EARLIER(at.db, aggregate=aggregate, command=at.call.command)
    if found.id and found.fingerprint != at.call.fingerprint:
        raise Refused(
            "This Idempotency-Key was already used for a different request.",
            hint="Use a new key for each write, and the same key for its retries.",
            code="KEY_REUSED",
        )
    return found


def telling_masked(reply: Out, decision: Decision) -> Out:
    if not isinstance(reply, Written):
        return reply
    kinds = {*reply.masked, *(kind for text in decision.texts for kind in text.masked)}
    return reply.model_copy(update={"masked": sorted(kinds)})
