"""The tool that loads further groups of tools, and what each session has loaded."""

from functools import lru_cache
from typing import Any

from mcp.server.session import ServerSession
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

from alaya import operations
from alaya.errors import Invalid, NotFound
from alaya.operations import listing
from alaya.operations.shapes import Id, Request, validated
from alaya.vocabulary import Role

_SESSIONS = 10_000  # As many as the SDK keeps open. One that is dropped loads its groups again.


class Load(Request):
    group: Id | None = None
    tool: Id | None = None
    arguments: dict[str, Any] | None = None


def read(arguments: dict[str, Any], role: Role) -> Load:
    groups = listing.groups(role)
    hint = f"Give a `group` ({', '.join(groups)}), or a `tool` of one with its `arguments`."
    given = {key: value for key, value in arguments.items() if value != ""}  # Models send blanks.
    request = validated(Load, given, hint)
    if not request.tool and (request.arguments or not request.group):
        raise Invalid(f"`{'tool' if request.arguments else 'group'}` is missing.", hint=hint)
    if request.group and request.group not in groups:
        raise NotFound(f"This token has no group called {request.group[:64]!r}.", hint=hint)
    if request.tool == listing.LOADER:
        raise NotFound(f"{listing.LOADER} cannot load itself.", hint=hint)
    if request.tool:
        operation = operations.find(request.tool)
        # Or this would be a way round a host's permissions, which go by the tool's name.
        if not (operation.tool and operation.group):
            is_listed = operation in listing.offered(role)
            raise Invalid(
                f"{operation.tool_name} is in no group.",
                hint="Call it by its own name." if is_listed else hint,
            )
    return request


class Session:
    def __init__(self) -> None:
        self.groups: set[str] = set()
        self._changes = InMemorySubscriptionBus()
        self.listen = ListenHandler(self._changes)

    async def load(self, group: str, connection: ServerSession) -> None:
        if group not in self.groups:
            self.groups.add(group)
            # Each generation of the protocol hears one of these, and not the other.
            await connection.send_tool_list_changed()
            await self._changes.publish(ToolsListChanged())


class Sessions:
    def __init__(self) -> None:
        self.of = lru_cache(_SESSIONS)(lambda _: Session())
