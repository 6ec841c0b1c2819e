"""What `status` adds for `alaya doctor`. It is about the installation, so only people are told."""

from pydantic import Field

from alaya.operations.shapes import Reply


class Queue(Reply):
    name: str = Field(description="`todos`, `bulk_todos`, `jobs` or `review`.")
    depth: int
    seconds: float = Field(description="How long the oldest has waited.")


class Lag(Reply):
    entries: int
    seconds: float = Field(description="The age of the oldest entry that is not yet projected.")


class Telemetry(Reply):
    servers: dict[str, str] = Field(description="Where each signal is sent.")
    failing: list[str] = Field(description="The signals whose last export failed.")
    mistake: tuple[str, str] | None = Field(description="In the settings, and its fix.")


class Checkup(Reply):
    lag: Lag | None
    queues: list[Queue]
    telemetry: Telemetry


class NatsServer(Reply):
    name: str
    syncs: bool = Field(description="Whether it runs with `sync_interval: always`.")
    stored: int = Field(description="Bytes.")
    most: int = Field(description="The bytes that it will store.")


class NatsStream(Reply):
    name: str
    replicas: int
    leader: str | None = Field(description="In a cluster.")
    peers: list[str] = Field(description="The replicas beside the leader.")
    offline: list[str]
    behind: list[str]
    syncs: bool = Field(description="False if its `persist_mode` overrides the server's syncing.")


class Nats(Reply):
    version: str
    cluster: str | None
    size: int | None = Field(description="How many servers there should be, if they say.")
    servers: list[NatsServer] = Field(description="Those that answered. None may be allowed to.")
    streams: list[NatsStream]
