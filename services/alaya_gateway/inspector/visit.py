"""What a page is given, and what it gives back."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any

from pydantic_core import to_jsonable_python

from alaya import operations, times
from alaya.errors import AlayaError, Invalid
from alaya.operations.shapes import In, Operation, Out
from alaya.runtime.failures import explain
from alaya_gateway.dispatch import Caller, Dispatcher
from alaya_gateway.inspector import addresses


def zone_of(minutes: str | None, otherwise: tzinfo = UTC) -> tzinfo:
    is_offset = minutes and re.fullmatch("-?[0-9]{1,3}", minutes)
    return timezone(timedelta(minutes=int(minutes))) if minutes and is_offset else otherwise


@dataclass(frozen=True, slots=True)
class Visit:
    dispatcher: Dispatcher
    caller: Caller
    now: datetime
    zone: tzinfo
    path: Mapping[str, str]  # The address's variable parts.
    query: Mapping[str, str]  # Without the blank ones.
    body: Mapping[str, Any]  # Of a POST.

    @property
    def workspace(self) -> str:
        return self.caller.workspace or ""

    @property
    def minutes(self) -> int:
        """The zone, as the browser gives it."""
        return (self.zone.utcoffset(None) or timedelta()) // timedelta(minutes=1)

    async def ask(self, operation: Operation[In, Out], /, **fields: Any) -> Out:
        body = to_jsonable_python({name: one for name, one in fields.items() if one is not None})
        return operation.reply.model_validate_json(await self.call(operation, body))

    async def call(self, operation: Operation[Any, Any], body: Mapping[str, Any]) -> bytes:
        try:
            return await self.dispatcher.call(self.caller, operation, body)
        except Invalid as error:
            if error.hint.startswith(f"{operation.name} takes"):  # That list is for programs.
                error.hint = "Correct it, and try again."
            raise

    async def attempt(self, operation: Operation[In, Out], /, **fields: Any) -> Out | AlayaError:
        """For one part of a page, whose failure should leave the rest standing."""
        try:
            return await self.ask(operation, **fields)
        except Exception as error:
            return explain(error, "filling in a page")

    def query_without(self, cursor: str) -> dict[str, str]:
        return {name: value for name, value in self.query.items() if name != cursor}

    def span(self) -> dict[str, datetime | None]:
        return {"since": self.time("since"), "until": self.time("until", end=True)}

    def offset(self) -> int:
        given = self.query.get("offset", "0")
        return int(given) if given.isascii() and given.isdigit() and len(given) < 10 else 0

    def may(self, name: str) -> bool:
        """Only to leave out a button. It is the operation that refuses."""
        operation = operations.find(name)
        is_barred = self.caller.token.read_only and operation.effect != "reads"
        return self.caller.actor.holds(operation.role) and not is_barred

    def url(self, /, *parts: str, **query: object) -> str:
        return addresses.of(self.workspace, *parts, **query)

    def time(self, name: str, *, end: bool = False) -> datetime | None:
        """A parameter, in the zone that the address names, or else in the browser's."""
        if name not in self.query:
            return None
        try:
            return times.read(
                self.query[name], self.now, zone_of(self.query.get("zone"), self.zone), end=end
            )
        except ValueError as error:
            raise Invalid(f"`{name}`: {error}.", hint="Choose another time.") from None


async def together(**parts: Awaitable[Any]) -> dict[str, Any]:
    return dict(zip(parts, await asyncio.gather(*parts.values()), strict=True))


@dataclass(frozen=True, slots=True)
class Page:
    template: str
    title: str
    values: dict[str, Any] = field(default_factory=dict)


Handler = Callable[[Visit], Awaitable[Page]]
# By address under the workspace's, whose first part is the section. "POST chat" takes a body.
Routes = dict[str, Handler]
