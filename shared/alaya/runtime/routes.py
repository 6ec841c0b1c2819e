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
Serving = Callable[["Service", Call, In], Awaitable[Out]]


class Routes(dict[str, Route]):
    def serves(
        self, operation: Operation[In, Out]
    ) -> Callable[[Serving[In, Out]], Serving[In, Out]]:
        """The handler has the service itself, for work of several reads or decisions."""

        def register(handler: Serving[In, Out]) -> Serving[In, Out]:
            self[operation.name] = handler
            return handler

        return register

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
        self,
        operation: Operation[In, Out],
        before: Callable[["Service", Call, In], Awaitable[None]] | None = None,
    ) -> Callable[[Handler[Decision, In, Out]], Handler[Decision, In, Out]]:
        """The handler makes one guarded decision. Its reply is kept in the log: no words.
        `before` does slow work ahead of the call's turn in the workspace."""

        def register(handler: Handler[Decision, In, Out]) -> Handler[Decision, In, Out]:
            async def route(service: "Service", call: Call, request: In) -> Out:
                if before:
                    await before(service, call, request)
                return await service.decide(
                    call, lambda decision: handler(decision, request), operation.reply
                )

            self[operation.name] = route
            return handler

        return register
