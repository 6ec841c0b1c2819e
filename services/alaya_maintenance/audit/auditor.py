"""The Auditor in the running service: it seals from time to time, and serves the operations."""

import asyncio
from contextlib import suppress
from functools import partial

from nats.aio.client import Client

from alaya.errors import AlayaError, Refused
from alaya.operations import audit as ops
from alaya.runtime import unlimited
from alaya.runtime.calls import Call
from alaya.runtime.failures import explain
from alaya.runtime.jetstream import bus
from alaya_maintenance.audit import checking, exports, sealing
from alaya_maintenance.rules.entries import LogCheck

_PARTING = 2.0  # Seconds for a last seal, while the service stops.


class Auditor:
    def __init__(self, nats_url: str) -> None:
        self._url = nats_url
        self._unsealable: AlayaError | None = None
        self._failed: AlayaError | None = None
        self._sealing = asyncio.Lock()
        self._checking = asyncio.Lock()  # Each takes a core, and room for its temporary file.

    @property
    def damage(self) -> AlayaError | None:
        """What this process has seen, for `status` and `doctor`."""
        return self._unsealable or self._failed

    async def run(self, nc: Client, every: float) -> None:
        seen = 0
        try:
            while every:
                await asyncio.sleep(every)
                try:
                    if (head := await bus.last_sequence(nc, bus.LOG_STREAM)) != seen:
                        await self._seal(nc)
                        seen = head
                except Exception as error:
                    explain(error, "sealing the log")
        except asyncio.CancelledError:
            with suppress(Exception):
                await asyncio.wait_for(self._seal(nc), _PARTING)
            raise

    async def _seal(self, nc: Client) -> None:
        async with self._sealing:
            try:
                await sealing.seal(nc)
            except sealing.Damaged as damage:
                self._unsealable = damage
            else:
                self._unsealable = None

    async def verify(self, nc: Client, call: Call, request: ops.Verify) -> ops.Verdict:
        unlimited.admit(call)
        async with self._checking:
            verdict = await checking.of_server(self._url, request.against, partial(self._keep, nc))
        seq = next((one.seq for one in verdict.findings if one.seq), None)
        said = f"The last audit failed at entry {seq or 0:,}."
        self._failed = Refused(said, hint="Run `alaya audit verify`.") if seq else None
        return verdict

    async def _keep(self, nc: Client, check: LogCheck) -> None:
        """A damaged text does not stop this: the log that it fails to match is sound."""
        if check.findings:
            return
        try:
            async with self._sealing:
                await sealing.append(nc, check)
        except bus.Conflict:
            await self._seal(nc)

    async def export(self, nc: Client, call: Call, request: ops.Export) -> ops.Piece:
        unlimited.admit(call)
        if not (request.cursor or request.after or request.here):
            await self._seal(nc)
        return await exports.piece(nc, request.cursor, request.after, call.workspace * request.here)
