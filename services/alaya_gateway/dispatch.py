"""One call's way in: find the token, check the input, and ask the service that owns it."""

import asyncio
import json
import secrets
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import nats.errors
from faststream.exceptions import SubscriberNotFound

from alaya import ids, inbound, limits
from alaya.access import ALAYA, Actor
from alaya.errors import START_HINT, AlayaError, Forbidden, Invalid, Unauthenticated, Unavailable
from alaya.events.identity import TokenIssued
from alaya.operations.admin import STATUS, Report, ServiceReport
from alaya.operations.backlog import BACKLOG, Backlog
from alaya.operations.copies import APPEND
from alaya.operations.identity import REDEEM
from alaya.operations.perception import IMPORT
from alaya.operations.shapes import Operation, validated
from alaya.runtime import calls, checkups
from alaya.runtime.calls import Call
from alaya.runtime.jetstream import bus, leaders, servers
from alaya.runtime.log import Log
from alaya.runtime.telemetry import tracing
from alaya.settings import Settings
from alaya.vocabulary import SERVICES, ServiceName
from alaya_gateway import credentials, relaying
from alaya_gateway.admission.calls import Admission

_ANSWER = 15.0
_REPORT = 3.0
_LIGHT = 32_000  # Bytes.
_COUNT = 1.0
_REACTION = {"maintenance": 0.5}  # A slow garden slows nothing else for longer than this.
_DEFAULT_WORKSPACE = "default"


@dataclass(frozen=True, slots=True)
class Caller:
    """A working token, and what its connection says."""

    secret: str
    token: TokenIssued
    workspace: str | None = None
    session: str | None = None
    idempotency_key: str | None = None
    signature: str | None = None

    @property
    def actor(self) -> Actor:
        return Actor(self.token.name, self.token.person, self.token.role, self.token.sensitivity)


class Dispatcher:
    def __init__(self, settings: Settings) -> None:
        self._broker = bus.make_broker(settings, "gateway")
        self._default_workspace = settings.workspace or _DEFAULT_WORKSPACE
        self._log: Log | None = None
        self._admission = Admission(settings, self._backlog)

    async def connect(self) -> None:
        self._log = Log(await bus.connect(self._broker, may_create=False))

    @property
    def connected(self) -> bool:
        return self._log is not None and self._broker.connection.is_connected

    @property
    def log(self) -> Log:
        if self._log is None or not self.connected:
            raise bus.unreachable()
        return self._log

    async def ping(self) -> None:
        if not self.connected:
            raise bus.unreachable()
        await self._broker.connection.flush(int(bus.TIMEOUT))

    async def authenticate(self, secret: str | None, *, joining: bool = False) -> TokenIssued:
        if not secret:
            raise Unauthenticated("A token is required.", hint=credentials.HINT)
        return await credentials.token(self.log, secret, joining=joining)

    async def call(self, caller: Caller, operation: Operation[Any, Any], body: Any) -> bytes:
        async with self._admission.turn(caller.token.name, operation, body):
            return await self._call(caller, operation, body)

    async def _call(self, caller: Caller, operation: Operation[Any, Any], body: Any) -> bytes:
        if not caller.actor.holds(operation.role):
            raise Forbidden(
                f"{operation.name} needs the role {operation.role}, and the token "
                f"{caller.token.name} has the role {caller.token.role}.",
                hint="Ask a person with that role to do it.",
            )
        if caller.token.read_only and operation.effect != "reads" and operation is not REDEEM:
            raise Forbidden(
                f"{operation.name} writes, and the token {caller.token.name} is read-only.",
                hint="Use a token that may write.",
                code="READ_ONLY",
            )
        body = inbound.clean(body)
        fields = ", ".join(operation.request.model_fields) or "no fields"
        request = validated(operation.request, body, hint=f"{operation.name} takes: {fields}.")
        call = self._envelope(caller, operation.name, body)
        if caller.signature and caller.actor.is_person and operation.effect != "reads":
            signature = caller.signature
            call = await credentials.with_signature(self.log, call, operation, request, signature)
        if operation.owner == "all":
            if operation.role == "admin" and call.only:
                raise Forbidden(
                    f"{operation.name} affects every workspace, and this token is limited to one.",
                    hint="Use an admin token that is not limited.",
                )
            return (await self.report(call)).model_dump_json().encode()
        await self._admission.check_backlog(call)
        if operation is APPEND:
            return await relaying.relay(partial(self._ask, timeout=APPEND.patience), call, request)
        answer = self._ask(operation.owner, call, max(operation.patience, request.patience))
        if getattr(request, "more", False):
            # Waiting only for the requests before it overlaps the work, and still bounds the lag.
            return (await asyncio.gather(answer, self._settle(operation.followed_by, call)))[0]
        reply = await answer
        reactors = [operation.followed_by]
        if operation is IMPORT:  # Its turns go to recall, and its drafts to governance.
            reactors.append("governance")
        await asyncio.gather(*(self._settle(reactor, call) for reactor in reactors))
        return reply

    async def _backlog(self, call: Call) -> Backlog:
        count = call.model_copy(update={"operation": BACKLOG.name, "body": {}})
        return Backlog.model_validate_json(await self._ask("governance", count, _COUNT))

    async def _settle(self, reactor: ServiceName | None, call: Call) -> None:
        if reactor:
            settle = call.model_copy(update={"operation": calls.SETTLE, "body": {}})
            with suppress(AlayaError):
                await self._ask(reactor, settle, _REACTION.get(reactor, _REPORT))

    def _envelope(self, caller: Caller, operation: str, body: dict[str, Any]) -> Call:
        token = caller.token
        if caller.workspace is None:
            workspace = token.only or ids.of_workspace(self._default_workspace)
        elif 0 < len(caller.workspace) <= limits.WORKSPACE_NAME:
            workspace = ids.of_workspace(caller.workspace)
        else:
            raise Invalid(
                f"A workspace's name has 1 to {limits.WORKSPACE_NAME} characters.",
                hint="Change the Alaya-Workspace header, or `--workspace`.",
            )
        if token.only not in (None, workspace):
            raise Forbidden(
                f"The token {token.name} is limited to another workspace.",
                hint="Name that workspace, or use another token.",
            )
        # Each id is keyed by the token's secret, so the log cannot confirm a guess at the request.
        key = caller.idempotency_key or secrets.token_hex(16)
        request = json.dumps([operation, body], sort_keys=True) if caller.idempotency_key else None
        return Call(
            operation=operation,
            body=body,
            workspace=workspace,
            actor=caller.actor,
            token_id=token.token_id,
            only=token.only,
            expires=token.expires,
            read_only=token.read_only,
            session=ids.of_session(token.name, workspace, caller.session or ""),
            session_name=caller.session or "",
            command=ids.derive("command", caller.secret, workspace, key),
            fingerprint=request and ids.derive("request", caller.secret, key, request),
            seed=ids.derive("seed", caller.secret, workspace, key),
            trace=tracing.traceparent(),
        )

    async def _ask(self, service: ServiceName, call: Call, timeout: float) -> bytes:
        message = call.model_dump_json().encode()
        bus.check_connected(self._broker.connection)
        bus.check_size(self._broker.connection, message)
        send = partial(self._broker.request, message, calls.subject(service), timeout=timeout)
        is_light = timeout <= _ANSWER and len(message) <= _LIGHT  # Two copies may both work on it.
        try:
            nc = self._broker.connection
            answer = await (leaders.resent(nc, send, timeout) if is_light else send())
        except (nats.errors.NoRespondersError, SubscriberNotFound):
            raise Unavailable(
                f"The {service} service is not running.",
                hint=START_HINT,
            ) from None
        except TimeoutError:
            raise Unavailable(
                f"The {service} service did not answer, so {call.operation} may not be done.",
                hint="Run `alaya doctor`. A retry with the same Idempotency-Key is done once.",
            ) from None
        return calls.unwrap(answer.body)

    async def report(self, call: Call | None = None) -> Report:
        call = call or Call(operation=STATUS.name, workspace=ids.SYSTEM, actor=ALAYA, command="")
        timeout = _REPORT if call.operation == STATUS.name else _ANSWER

        async def of(service: ServiceName) -> ServiceReport:
            try:
                return ServiceReport.model_validate_json(await self._ask(service, call, timeout))
            except AlayaError as error:
                return ServiceReport(state="down", problem=error.message, hint=error.hint)

        before = await self.log.head()
        answers = await asyncio.gather(*map(of, SERVICES))
        reports = dict[str, ServiceReport](zip(SERVICES, answers, strict=True))
        return Report(
            services=reports,
            counts=reports["recall"].counts,
            head=before,
            caught_up=all(
                report.state == "ready" and report.position >= before and not report.backlog
                for report in reports.values()
            )
            # A reaction that ended meanwhile has appended something that the others must see.
            and await self.log.head() == before,
            nats=await servers.look(self._broker.connection) if checkups.is_wanted(call) else None,
        )
