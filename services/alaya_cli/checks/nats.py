"""Whether NATS keeps what it acknowledges: its sync setting, its room, and its replicas."""

import json
from collections.abc import Iterator
from http.client import HTTPException
from urllib.request import ProxyHandler, build_opener

from alaya import otel
from alaya.errors import Invalid
from alaya_cli.checks import Check, size
from alaya_cli.client import Json

_NEARLY_FULL = 0.9
_PATIENCE = 3.0
_ALWAYS = "`jetstream { sync_interval: always }`"
_SYNC = f"Put {_ALWAYS} in its configuration, and restart it."


def of(nats: Json | None, monitored: Json | None = None) -> Iterator[Check]:
    """`monitored` is a server as its monitoring port describes it."""
    servers = (nats or {}).get("servers") or ([monitored] if monitored else [])
    yield _sync(nats, servers)
    if servers:
        yield _room(servers)
    if nats and nats["cluster"]:
        yield from _replicas(nats)


def _sync(nats: Json | None, servers: list[Json]) -> Check:
    risk = "so a power cut would lose writes that were acknowledged."
    if lax := [one["name"] for one in (nats or {}).get("streams", ()) if not one["syncs"]]:
        fix = "Back Alaya up, and restore it on a NATS where Alaya makes the streams itself."
        return Check("sync", "fail", f"{lax[0]} has `persist_mode: async`, {risk}", fix)
    if lax := [one["name"] for one in servers if not one["syncs"]]:
        which = f" on {', '.join(lax)}" * (len(servers) > 1)
        return Check("sync", "fail", f"NATS does not sync each write{which}, {risk}", _SYNC)
    if servers:
        is_cluster = bool(nats and nats["cluster"])
        where = f", on {', '.join(one['name'] for one in servers)}" * is_cluster
        return Check("sync", "ok", f"NATS syncs each write before it acknowledges it{where}")
    if nats is None:
        said = "Not seen. Only a person's token is told, by a gateway of this version or later."
        return Check("sync", "warn", said, "Run `alaya doctor` with such a token, on the server.")
    return Check(
        "sync",
        "warn",
        f"Not seen: this NATS does not tell Alaya's user whether it has {_ALWAYS}.",
        "Give it an `http_port`, and run `alaya doctor --nats-monitor http://HOST:8222`.",
    )


def _room(servers: list[Json]) -> Check:
    fullest = max(servers, key=lambda one: one["stored"] / max(one["most"], 1))
    who = fullest["name"] if len(servers) > 1 else "NATS"
    said = (
        f"{who} holds {size(fullest['stored'])} of the {size(fullest['most'])} that it will store"
    )
    if fullest["stored"] < _NEARLY_FULL * fullest["most"]:
        return Check("store", "ok", said)
    fix = "Give it more disk, or raise its `max_file_store`, and restart it."
    return Check("store", "warn", f"{said}. Then it refuses writes.", fix)


def _replicas(nats: Json) -> Iterator[Check]:
    troubles = []
    for one in nats["streams"]:
        name = one["name"]
        # The leader takes minutes to call a server offline, and its silence tells at once.
        heard = {server["name"] for server in nats["servers"]}
        silent = [peer for peer in one["peers"] if heard and peer not in heard]
        if not one["leader"]:
            fix = "Start the NATS servers that are down: a majority must be running."
            troubles.append(Check("replicas", "fail", f"{name} has no leader.", fix))
        elif down := ", ".join(dict.fromkeys([*one["offline"], *silent])):
            said = f"No answer from {down}. Writes stop if a majority of the replicas is lost."
            troubles.append(Check("replicas", "warn", said, "Start it, or mend its network."))
        elif one["behind"]:
            said = f"{', '.join(one['behind'])} is behind on {name}."
            fix = "Let it catch up before you stop another server."
            troubles.append(Check("replicas", "warn", said, fix))
        elif one["replicas"] < 3:
            said = f"{name} is on {one['replicas']} of the servers, and stops if one of those does."
            fix = "Run `alaya replicate`, with the operator's ALAYA_NATS_URL."
            troubles.append(Check("replicas", "warn", said, fix))
    yield from dict.fromkeys(troubles)
    if not troubles:
        each = (f"{s['name']} on {s['replicas']}, led by {s['leader']}" for s in nats["streams"])
        yield Check("replicas", "ok", "; ".join(each))


def monitored(url: str) -> Json:
    if not (server := otel.server_of(url)):
        raise Invalid("--nats-monitor is not an HTTP URL.", hint="Write it as http://HOST:8222.")
    try:
        with build_opener(ProxyHandler({})).open(f"{server}/varz", timeout=_PATIENCE) as reply:
            state = json.load(reply)
        config, stats = state["jetstream"]["config"], state["jetstream"]["stats"]
        return {
            "name": state["server_name"],
            "syncs": config.get("sync_always", False),
            "stored": stats["storage"],
            "most": config["max_storage"],
        }
    except (OSError, HTTPException, ValueError, LookupError, TypeError):
        raise Invalid(
            f"{server} is not the monitoring port of a NATS server with JetStream.",
            hint="That is its `http_port`, often 8222, and not the port of its clients.",
        ) from None
