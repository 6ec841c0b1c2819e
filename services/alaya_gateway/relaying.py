"""An imported workspace's entries, handed to the services that alone may write them."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import groupby

from alaya.operations.copies import Append, Appended
from alaya.runtime.calls import Call
from alaya.vocabulary import SERVICES, ServiceName

Ask = Callable[[ServiceName, Call], Awaitable[bytes]]


async def relay(ask: Ask, call: Call, request: Append) -> bytes:
    """Every service tries all of them first. Then they go in order, a run of one's at a time."""
    trial = call.model_copy(update={"body": call.body | {"dry_run": True}})
    answer, *_ = await asyncio.gather(*(ask(service, trial) for service in SERVICES))
    if request.dry_run:
        return answer
    for service, run in groupby(call.body["entries"], lambda one: one["entry"]["service"]):
        after = Appended.model_validate_json(answer).after
        body = call.body | {"entries": list(run), "after": after}
        answer = await ask(service, call.model_copy(update={"body": body}))
    return answer
