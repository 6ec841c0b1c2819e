"""Looking after a process's connections to NATS."""

import asyncio

import nats.errors
from nats.aio.client import Client

from alaya.errors import Unavailable
from alaya.runtime.jetstream import leaders
from alaya.runtime.jetstream.bus import LOG_STREAM, connections

_BEAT = 0.5
_ADRIFT = 4  # Beats with no leader's answer, after which another node is tried.


async def run() -> None:
    """Moves this process's connections off a node that is cut off from the others. It fails, for
    a supervisor to start the process again, if one is closed for good."""
    probes: dict[Client, tuple[asyncio.Task[bool], int]] = {}

    async def answers(nc: Client) -> bool:
        try:
            await leaders.ask(nc, f"STREAM.INFO.{LOG_STREAM}", None, lambda i: leaders.lease(i) > 0)
        except (Unavailable, nats.errors.Error):
            return False
        return True

    try:
        while True:
            await asyncio.sleep(_BEAT)
            for nc in list(connections):
                if nc.is_closed:
                    raise Unavailable(
                        f"NATS has closed the connection ({nc.last_error}).",
                        hint="Check ALAYA_NATS_URL and the server's log, and start this again.",
                    )
                if not (nc.is_connected and leaders.is_clustered(nc)):
                    continue
                # Counted in beats, so that a stall of this process is not taken for the node's.
                probe, beats = probes.get(nc, (None, 0))
                beats = 0 if probe is None or (probe.done() and probe.result()) else beats + 1
                if beats >= (1 if leaders.is_cut_off(nc) else _ADRIFT):
                    beats = 0
                    await nc.force_reconnect()
                if probe is None or probe.done():
                    probe = asyncio.create_task(answers(nc))
                probes[nc] = probe, beats
    finally:
        for probe, _ in probes.values():
            probe.cancel()
