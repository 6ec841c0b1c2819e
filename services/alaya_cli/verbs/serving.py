"""`alaya serve` and `alaya secrets`: the parts one by one, as compose runs them."""

import gc
import os
import re
import socket
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from alaya.errors import Invalid, Unavailable
from alaya.grants import WAL_GRANTS
from alaya.vocabulary import SERVICES
from alaya_cli import home
from alaya_cli.embedded import accounts, nats
from alaya_cli.invocation import Invocation

if TYPE_CHECKING:
    from alaya.runtime.process import Part

_ROUTE_PORT = 6222


def serve(run: Invocation) -> None:
    # Recall's matrices are small, and threads that spin beside them take the core from Postgres.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # Until the parts are loaded, which makes modules and no garbage.
    if run.args.health_file:  # A container keeps its files when it is started again.
        with suppress(OSError):
            run.args.health_file.unlink()
    from alaya.runtime import process
    from alaya.runtime.telemetry import exporting

    # Those that call the others are the first to stop taking calls.
    names = sorted(dict.fromkeys(run.args.parts), key=lambda name: name != "gateway")
    linger = process.LINGER if run.args.balanced else 0
    with exporting.running(names, run.home.logs):
        process.serve([_part(name, run) for name in names], run.args.health_file, linger)


def _part(name: str, run: Invocation) -> "Part":
    match name:
        case "gateway":
            from alaya_gateway import app as gateway

            return gateway.build(run.settings, _listener(run), balanced=run.args.balanced)
        case "perception":
            from alaya_perception import app as perception

            return perception.build(run.settings)
        case "governance":
            from alaya_governance import app as governance

            return governance.build(run.settings)
        case "recall":
            from alaya_recall import app as recall

            return recall.build(run.settings)
        case "hooks":
            from alaya_cli.hooks.relay import Relay

            return Relay(run.settings)
        case "garden":
            from alaya_cli.hooks import forgetting
            from alaya_maintenance import app as garden

            return garden.build_worker(run.settings, partial(forgetting.clear_copies, run.home))
        case _:
            from alaya_maintenance import app as maintenance

            return maintenance.build(run.settings)


def _listener(run: Invocation) -> socket.socket:
    if run.args.fd is not None:
        return socket.socket(fileno=run.args.fd)
    host, port = run.args.host, run.args.port
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise Unavailable(
            f"The gateway cannot listen on {host}:{port}: {error}.",
            hint="Choose another with --host and --port.",
        ) from None


def _nodes(run: Invocation) -> dict[str, str]:
    """Of a cluster: where clients reach each node, and where the other nodes do."""
    addresses = run.args.nats.split(",")
    if len(addresses) == 1 and not run.args.routes:
        return {}
    usual = [f"{address.rpartition(':')[0]}:{_ROUTE_PORT}" for address in addresses]
    routes = run.args.routes.split(",") if run.args.routes else usual
    given = [*addresses, *routes]
    if not all(re.fullmatch(r"([\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}", one) for one in given):
        raise Invalid(
            "Each node in `--nats` and `--routes` must be HOST:PORT.",
            hint="Part them with commas and no spaces: `--nats a:4222,b:4222,c:4222`.",
        )
    if len(addresses) < 3 or len(routes) != len(addresses) or len(set(given)) < len(given):
        raise Invalid(
            "A cluster needs three nodes or more, each with an address and a route of its own.",
            hint=f"A node's route is its host's port {_ROUTE_PORT}, unless `--routes` lists them.",
        )
    return dict(zip(addresses, routes, strict=True))


def secrets(run: Invocation) -> None:
    """Safe to run again: what exists is kept.

    Each folder is meant to be a volume that one container mounts, so the files are readable by
    whichever user that container runs as.
    """
    root, nodes = run.args.folder, _nodes(run)
    folders = {name: root / name for name in ("nats", "postgres", "gateway", *SERVICES)}
    for folder in folders.values():
        folder.mkdir(parents=True, exist_ok=True)

    def put(part: str, name: str, text: str) -> None:
        home.write(folders[part] / name, text + "\n", 0o644)

    def password(part: str, name: str) -> str:
        return home.secret(folders[part] / name, home.new_password, 0o644)

    # Every part was once given the one in `password`, so that cannot be the operator's.
    (folders["nats"] / "password").unlink(missing_ok=True)
    nats_password = password("nats", "operator-password")
    put("nats", "nats-url", nats.url(run.args.nats, nats_password))
    put("nats", nats.RUNNER.name, nats.RUNNER.read_text().strip())
    for number, address in enumerate(nodes, 1):
        routes = list(nodes.values())
        node = nats.node(number, address, routes, password("nats", "route-password"))
        put("nats", f"node-{number}.conf", node)
    put("nats", "nats.conf", nats.configuration(nats_password))
    superuser = f"alaya:{password('postgres', 'password')}"
    put("postgres", "database-url", f"postgresql://{superuser}@{run.args.postgres}/alaya")
    script = ["CREATE EXTENSION vector;"]
    for part in accounts.PARTS:
        put(part, "nats-url", nats.url(run.args.nats, nats_password, part))
    for service in SERVICES:
        role, secret = f"alaya_{service}", password(service, "password")
        put(service, "database-url", f"postgresql://{role}:{secret}@{run.args.postgres}/alaya")
        script.append(f"CREATE ROLE {role} LOGIN PASSWORD '{secret}';")
        script.append(f"GRANT CREATE ON DATABASE alaya TO {role};")
    script += [f"{grant.format(role='alaya_maintenance')};" for grant in WAL_GRANTS]
    put("postgres", "roles.sql", "\n".join(script))
    owner = home.secret(folders["governance"] / "owner-token", home.new_token, 0o644)
    put("gateway", "owner-token", owner)
    run.reply({"folder": str(root)}, lambda _: print(f"The secrets are in {root}."))
