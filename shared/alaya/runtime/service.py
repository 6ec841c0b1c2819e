"""A running service: its projector, its reactions, and its answers to the gateway."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import exists, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya import ids, operations
from alaya.access import ALAYA
from alaya.errors import AlayaError, Unavailable
from alaya.events.envelope import Event, aggregate
from alaya.events.privacy import SCRUBBED
from alaya.models import configured
from alaya.operations.admin import REBUILD, STATUS, ServiceReport
from alaya.operations.checkup import Queue
from alaya.operations.copies import APPEND, Append
from alaya.operations.shapes import Out, Reply
from alaya.redaction import Masking
from alaya.runtime import arrivals, attempts, calls, checkups, everywhere, masks, tables
from alaya.runtime.calls import Call
from alaya.runtime.cutting import Cutoff
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.failures import explain
from alaya.runtime.jetstream import bus, leaders
from alaya.runtime.log import Log
from alaya.runtime.postgres.database import Database
from alaya.runtime.process import DRAIN
from alaya.runtime.projections import Projection
from alaya.runtime.projector import Projector
from alaya.runtime.routes import Route
from alaya.runtime.scrubbing import Scrubber
from alaya.runtime.telemetry import tracing
from alaya.runtime.texts import Texts
from alaya.runtime.todos import Todo, TodoWorker
from alaya.settings import Settings

PATIENCE = 5.0  # How long a call waits for the projection; an import can keep it busy for a while.
# An entry is appended this soon after its texts, or not at all, so older orphans can be swept.
DECISION_TIME = timedelta(seconds=30)
_CALLS_AT_ONCE = 256
_LAST_WORD = 0.5

Reaction = Callable[["Service", Todo], Awaitable[None]]


class Done(Reply):
    """The reply of a decision that nobody waits for."""


class Service:
    def __init__(
        self,
        settings: Settings,
        projection: Projection,
        routes: Mapping[str, Route],
        reactions: Mapping[str, Reaction] | None = None,
    ) -> None:
        self.name = projection.service
        self.settings = settings
        self.database = Database(settings, self.name)
        self.started = False
        self._in_flight: dict[bytes, asyncio.Future[bytes]] = {}
        self._projection = projection
        self._routes = routes
        self._reactions = {everywhere.SCRUB: self._scrub, **(reactions or {})}
        worded = tables.worded(tables.metadata, projection.metadata)
        self._scrubber = Scrubber(self.database, worded, self._is_open, self._scrubbed)
        self._broker = bus.make_broker(settings, self.name)
        self._turns, self._cutoff = attempts.Turns(), Cutoff()

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        self._nc = await bus.connect(self._broker)
        self.log, self.texts = Log(self._nc), Texts(self._nc)
        self.projector = Projector(self._projection, self.database, self.log, self.texts)
        self._todos = TodoWorker(
            self.projector, lambda todo: self._reactions[todo.kind](self, todo)
        )
        try:
            yield
        finally:
            await self.database.engine.dispose()
            if self._nc.is_connected:
                await self._broker.stop()

    async def run(self) -> None:
        tracing.part.set(self.name)
        # Copies of a service share a queue group, so one of them takes each call.
        self._calls = self._broker.subscriber(
            calls.subject(self.name), queue=self.name, max_workers=_CALLS_AT_ONCE
        )
        self._calls(self._answer)
        async with self.connected(), asyncio.TaskGroup() as tasks:
            tasks.create_task(self.projector.run())
            tasks.create_task(self._todos.run())
            tasks.create_task(self._scrubber.run())
            tasks.create_task(checkups.keep_gauges(self, self._nc))
            for work in self.background():
                tasks.create_task(work)
            await self._broker.start()
            await self.start()
            self.started = True

    def background(self) -> Sequence[Coroutine[Any, Any, None]]:
        """Loops of the service's own."""
        return ()

    async def queues(self, db: AsyncConnection) -> Sequence[Queue]:
        """Those of the service's own, beside its to-do rows."""
        return ()

    async def start(self) -> None:
        """What must be done before the service calls itself ready."""

    async def conclude(self, at: Decision) -> None:
        """What every decision of this service must pass, and what follows from any."""

    async def settings_for(self, at: Reading) -> Settings:
        """The server's, with whatever the call's workspace has chosen in their place."""
        return self.settings

    def healthy(self) -> bool:
        return self.started and self._nc.is_connected and self.projector.following

    async def probe(self) -> None:
        await bus.check_writable(self._nc)
        async with self.reading(Call(operation="", workspace=ids.SYSTEM, actor=ALAYA, command="")):
            pass

    async def drain(self) -> None:
        self._cutoff.after(DRAIN - _LAST_WORD)
        if self.started and self._nc.is_connected:
            await bus.stop_taking(self._calls)
        while self._in_flight:  # noqa: ASYNC110
            await asyncio.sleep(0.01)

    async def _answer(self, message: bytes) -> bytes:
        if earlier := self._in_flight.get(message):  # The gateway has sent it again.
            return await asyncio.shield(earlier)
        answer = self._in_flight[message] = asyncio.Future[bytes]()
        try:
            answer.set_result(await self._serve(message))
            return answer.result()
        finally:
            self._in_flight.pop(message).cancel()

    async def _serve(self, message: bytes) -> bytes:
        call = Call.model_validate_json(message)
        with tracing.answer(self.name, call.operation, call.trace):
            try:
                async with self._cutoff.of(call.operation):
                    answer = calls.success(await self._outbound(call, await self._route(call)))
                bus.check_size(self._nc, answer)
            except Exception as error:
                return calls.failure(explain(error, f"serving {call.operation}"))
            return answer

    async def masking(self, call: Call, db: AsyncConnection | None = None) -> Masking:
        cache = self.projector.terms_cache if self.projector.following else {}
        if (terms := cache.get(call.workspace)) is None:
            async with nullcontext(db) if db else self.database.engine.connect() as connection:
                terms = cache[call.workspace] = await masks.terms_of(connection, call.workspace)
        return await masks.masking(
            terms, call.actor.person, call.workspace, self.settings, self.texts
        )

    async def _outbound(self, call: Call, reply: Reply) -> Any:
        if call.operation not in operations.QUOTING:
            return reply
        return masks.outbound(to_jsonable_python(reply), await self.masking(call))

    async def _route(self, call: Call) -> Reply:
        match call.operation:
            case calls.SETTLE:
                return await self._settle(call)
            case STATUS.name:
                return await checkups.added(self, self._nc, call, await self._status(call))
            case REBUILD.name:
                await self.projector.rebuild()
                return await self._status(call)
            case APPEND.name:
                return await self._import(call, Append.model_validate(call.body))
        operation = operations.INTERNAL.get(call.operation) or operations.find(call.operation)
        request = operation.request.model_validate(call.body)
        return await self._routes[call.operation](self, call, request)

    @asynccontextmanager
    async def reading(self, call: Call) -> AsyncIterator[Reading]:
        async with self.projector.at_head(0 if self.projector.problem else PATIENCE) as (db, fresh):
            if not fresh:
                raise self.projector.problem or Unavailable(
                    f"The {self.name} service is still catching up with the log.",
                    hint="Run `alaya status --wait`, then try again.",
                )
            yield await self._view(db, call)

    async def _view(self, db: AsyncConnection, call: Call) -> Reading:
        at = Reading(db, call, self.settings.now(), self.settings, self.texts)
        at.settings = await self.settings_for(at)
        return at

    async def decide(
        self,
        call: Call,
        handler: Callable[[Decision], Awaitable[Out]],
        reply_type: type[Out],
        *,
        kind: str = "workspace",
        cause: str | None = None,
    ) -> Out:
        """Run the handler against the latest state, and append what it records, exactly once."""
        name = aggregate(call.workspace, self.name, kind)
        deadline = datetime.now(UTC) + DECISION_TIME
        async with self._turns.take(name, call):
            while datetime.now(UTC) < deadline:
                async with self.reading(call) as at:
                    # Read before the state, so that newer state can only make the guard fail.
                    if (earlier := await attempts.earlier(at, name)).id:
                        return reply_type.model_validate(earlier.reply)
                    if not (weighed := await self._weigh(at, name, handler)):
                        continue
                    decision, reply = weighed
                    if not decision.allowed:
                        return reply
                    decision.keep_signed_words()
                    storing = await decision.worth_storing()
                entry = decision.entry(self.name, kind, reply.model_dump(mode="json"), cause)
                await self.texts.store([text for text in decision.texts if text.id in storing])
                if datetime.now(UTC) < deadline:
                    with suppress(bus.Conflict):
                        await self.log.append(entry, earlier.head or 0)
                        return reply
                # A cluster's refusal is not proof enough to destroy anything. The sweep does that.
                if not leaders.is_clustered(self._nc):
                    await self.texts.erase(text.id for text in decision.texts)
        raise Unavailable("The workspace is too busy, so nothing was recorded.", hint="Try again.")

    async def _weigh(
        self, at: Reading, aggregate: str, handler: Callable[[Decision], Awaitable[Out]]
    ) -> tuple[Decision, Out] | None:
        """Nothing, if another attempt at this command landed meanwhile. With nothing to append,
        no guard would say that the handler has seen its own command's outcome."""
        decision = Decision(at.db, at.call, at.now, at.settings, self.texts)
        if at.workspace != ids.SYSTEM:
            decision.masking = await self.masking(at.call, at.db)
        try:
            reply = attempts.telling_masked(await handler(decision), decision)
            await self.conclude(decision)
        except AlayaError:
            if (await attempts.earlier(at, aggregate)).id:
                return None
            raise
        is_overtaken = not decision.allowed and (await attempts.earlier(at, aggregate)).id
        return None if is_overtaken else (decision, reply)

    async def _import(self, call: Call, request: Append) -> Reply:
        if not request.dry_run:
            return await arrivals.append(self._nc, call, request, self.name)
        async with self.reading(call) as at:
            return await arrivals.try_out(at, self._projection, request)

    async def _scrub(self, _: "Service", todo: Todo) -> None:
        self._scrubber.take(todo)

    async def _is_open(self, todo: Todo) -> bool:
        async with self.reading(todo.call()) as at:
            return bool(await at.db.scalar(select(exists().where(tables.todos.c.id == todo.id))))

    async def _scrubbed(self, todo: Todo) -> None:
        await self.record(todo, [SCRUBBED[self.name](scrub_id=todo.id)])

    async def record(self, todo: Todo, events: Sequence[Event]) -> None:
        """The outcome of a to-do that has nothing left to decide."""

        async def append(at: Decision) -> Done:
            at.record(events)
            return Done()

        call = todo.call()
        call = call.model_copy(update={"command": ids.derive(call.command, self.name)})
        await self.decide(call, append, Done, cause=todo.cause)

    async def _settle(self, call: Call) -> Done:
        for _ in range(20):
            async with self.reading(call) as at:
                waiting = select(tables.todos.c.id).where(
                    tables.todos.c.workspace == at.workspace, ~tables.todos.c.bulk
                )
                if not await at.db.scalar(waiting.limit(1)):
                    break
            await self.projector.moved(0.05)
        return Done()

    async def _status(self, call: Call) -> ServiceReport:
        problem: AlayaError | None = self.projector.problem
        if not problem:
            if not self.healthy():
                return ServiceReport(state="starting", position=self.projector.position)
            try:
                await bus.check_writable(self._nc)
                async with self.projector.at_head(0.2) as (db, _):
                    return await self.report(await self._view(db, call))
            except Exception as error:
                problem = explain(error, "reporting its status")
        position = self.projector.position
        return ServiceReport(
            state="stuck", problem=problem.message, hint=problem.hint, position=position
        )

    async def report(self, at: Reading) -> ServiceReport:
        # One statement, so that the two agree.
        backlog = select(func.count()).select_from(tables.todos).scalar_subquery()
        row = (await at.db.execute(select(tables.checkpoint.c.position, backlog))).one()
        problem = (self._todos.problem or self._scrubber.problem) if row[1] else None
        return ServiceReport(
            state="ready",
            position=row[0],
            backlog=row[1],
            problem=problem.message if problem else None,
            hint=problem.hint if problem else None,
            models=configured.of(self.name, self.settings) if at.actor.is_person else {},
            erasure=self._scrubber.state,
        )
