"""Where a service says which function serves which operation."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from alaya.operations.shapes import In, Operation, Out, Reply
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading

if TYPE_CHECKING:
    from alaya.runtime.service import Service

Context = TypeVar("Context")
Handler = Callable[[Context, In], Awaitable[Out]]
Route = Callable[["Service", Call, Any], Awaitable[Reply]]


class Routes(dict[str, Route]):
    def query(
        self, operation: Operation[In, Out]
    ) -> Callable[[Handler[Reading, In, Out]], Handler[Reading, In, Out]]:
        """The handler reads the projection and appends nothing."""

        def register(handler: Handler[Reading, In, Out]) -> Handler[Reading, In, Out]:
            async def route(service: "Service", call: Call, request: In) -> Out:
                async with service.reading(call) as reading:
                    return await handler(reading, request)

            self[operation.name] = route
            return handler

        return register

    def command(
        self, operation: Operation[In, Out]
    ) -> Callable[[Handler[Decision, In, Out]], Handler[Decision, In, Out]]:
        """The handler makes one guarded decision. Its reply is kept in the log: no words."""

        def register(handler: Handler[Decision, In, Out]) -> Handler[Decision, In, Out]:
            async def route(service: "Service", call: Call, request: In) -> Out:
                return await service.decide(
                    call, lambda decision: handler(decision, request), operation.reply
                )

            self[operation.name] = route
            return handler

        return register
