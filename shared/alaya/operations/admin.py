"""Operations on the installation: status and rebuilding."""

from typing import Literal

from pydantic import Field

from alaya.operations.checkup import Checkup, Nats
from alaya.operations.shapes import Operation, Reply, Request

REWRITING = "rewriting"


class Status(Request):
    """Say how each service is doing, and count what you can see in this workspace."""

    warnings: bool = Field(False, description="Also look for work that waits or fails.")


class Rebuild(Request):
    """Drop every projection and replay the log into it. Appends nothing."""


class Model(Reply):
    name: str
    server: str | None = Field(description="Its scheme, host and port. None if Alaya runs it.")


class ServiceReport(Reply):
    state: Literal["ready", "starting", "stuck", "down"]
    problem: str | None = None
    hint: str | None = None
    position: int = Field(0, description="The last log entry that it has projected.")
    backlog: int = Field(0, description="Reactions and embeddings that are still to do.")
    counts: dict[str, int] | None = None
    embeddings: str | None = Field(None, description="`ready`, `loading`, `off`, or the trouble.")
    inference: str | None = Field(None, description="`ready`, `fetching`, `off`, or the trouble.")
    extraction: str | None = Field(None, description="Why a model or a plugin last failed.")
    models: dict[str, Model] = Field({}, description="Those that it is set to use, by purpose.")
    erasure: str | None = Field(None, description="`rewriting` its tables, or what it waits for.")
    warnings: list[tuple[str, str]] = Field(
        [], description="Work that waits or fails, and the fix."
    )
    checkup: Checkup | None = None


class Report(Reply):
    services: dict[str, ServiceReport]
    counts: dict[str, int] | None
    head: int = Field(description="The log's last entry.")
    caught_up: bool
    nats: Nats | None = None


STATUS = Operation("status", Status, Report, "all", group="health", effect="reads")
REBUILD = Operation("rebuild", Rebuild, Report, "all", role="admin", tool=False)
