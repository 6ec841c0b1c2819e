"""`alaya replicate`: from one copy of the streams to three."""

import asyncio

from alaya.errors import Invalid
from alaya.settings import Settings
from alaya_cli.invocation import Invocation


def run(run: Invocation) -> None:
    from alaya.runtime.jetstream import bus, replicas

    if not (url := run.settings.nats_url):
        raise Invalid(
            "ALAYA_NATS_URL is not set.",
            hint="Set it to the cluster's nodes, with the operator's user: `nats/nats-url` among "
            "the files of `alaya secrets`.",
        )
    # As a setting, so that `file:PATH` keeps the password out of the list of processes.
    given = {"ALAYA_HOME": str(run.home.path), "ALAYA_NATS_URL": run.args.source}
    source = Settings(given).nats_url if run.args.source else None
    if source and "@" not in source and "@" in url:
        user = url.partition("@")[0].rpartition("/")[2]
        source = f"nats://{user}@{source.rpartition('/')[2]}"
    count = run.settings.nats_replicas or bus.REPLICAS
    stored = asyncio.run(replicas.grow(url, count, source))

    def describe(_: object) -> None:
        for stream, messages in stored.items():
            print(f"{stream} has {messages:,} messages, on {count} nodes.")

    run.reply({"replicas": count, "messages": stored}, describe)
