"""`alaya serve` and `alaya secrets`: the parts one by one, as compose runs them."""

import os
import socket
from functools import partial
from typing import TYPE_CHECKING

from alaya.errors import Unavailable
from alaya.grants import WAL_GRANTS
from alaya.vocabulary import SERVICES
from alaya_cli import home
from alaya_cli.embedded import accounts, nats
from alaya_cli.invocation import Invocation

if TYPE_CHECKING:
    from alaya.runtime.process import Part


def serve(run: Invocation) -> None:
    # Recall's matrices are small, and threads that spin beside them take the core from Postgres.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from alaya.runtime import process

    process.serve(
        [_part(name, run) for name in dict.fromkeys(run.args.parts)], run.args.health_file
    )


def _part(name: str, run: Invocation) -> "Part":
    match name:
        case "gateway":
            from alaya_gateway import app as gateway

            return gateway.build(run.settings, _listener(run))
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


def secrets(run: Invocation) -> None:
    """Safe to run again: what exists is kept.

    Each folder is meant to be a volume that one container mounts, so the files are readable by
    whichever user that container runs as.
    """
    root = run.args.folder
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
    put("nats", "nats.conf", nats.configuration(nats_password))
    password("postgres", "password")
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
