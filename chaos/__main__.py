"""`python -m chaos`."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path
from typing import get_args

from alaya.settings import Settings
from chaos import composing, faults, reporting
from chaos.deployment import Deployment, programs
from chaos.disks import Disk
from chaos.networks import Loopback, Namespaces
from chaos.running import Recovery, Run

_TOOLS = ("unshare", "nsenter", "ip", "nft", "mkfs.ext4")
# Its network has no way out, and its mounts and processes end with it, however it ends.
_APART = ("unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc")


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m chaos", description="See docs/chaos.md.")
    kinds = get_args(faults.Kind)
    parser.add_argument("--nodes", type=int, choices=(1, 3), default=1)
    parser.add_argument("--faults", type=int, default=25, help="How many.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=kinds, default=kinds, help="These kinds.")
    parser.add_argument("--bound", type=float, default=10, help="Seconds for each recovery.")
    parser.add_argument(
        "--unsynced", action="store_true", help="With NATS's default sync, which loses writes."
    )
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    return parser.parse_args()


def _why_not_apart() -> str | None:
    if sys.platform != "linux" or os.geteuid():
        return "root, on Linux"
    if missing := [tool for tool in _TOOLS if not shutil.which(tool)]:
        return " and ".join(missing)
    if subprocess.run([*_APART, "true"], capture_output=True).returncode:
        return "the right to make namespaces"
    return None if Path("/dev/loop-control").exists() else "loop devices"


def _run(args: argparse.Namespace, folder: Path, *, apart: bool) -> bool:
    files = composing.CLUSTER if args.nodes > 1 else composing.SINGLE
    network = Namespaces(composing.services(files)) if apart else Loopback()
    hosts = ",".join(map(network.host, composing.services(files)))
    variables = {"ALAYA_EMBEDDINGS": "off", "ALAYA_INFERENCE": "off", "ALAYA_ALLOWED_HOSTS": hosts}
    (folder / "run").mkdir()
    deployment = Deployment(folder / "run", files, network, variables)
    stores = [*deployment.nodes, "postgres"] if apart else []
    disks = {name: Disk(folder / f"{name}.img", deployment.folder / name) for name in stores}
    kinds = [kind for kind in args.only if apart or kind not in faults.NEED_ROOT]
    if not (plan := faults.plan(args.seed, args.faults, deployment.names, kinds)):
        sys.exit("None of those faults can be dealt here.")
    began, numbers = time.monotonic(), count(1)

    def tell(recovery: Recovery) -> None:
        said = f"{time.strftime('%X')} {next(numbers)}/{len(plan)} {reporting.line(recovery)}"
        print(said, file=sys.stderr, flush=True)

    try:
        deployment.run("secrets")
        if args.unsynced:
            file = deployment.folder / "secrets/nats/nats.conf"
            file.write_text(file.read_text().replace("sync_interval: always", ""))
        deployment.up()
        outcome = Run(deployment, args.seed, disks).through(plan, bound=args.bound, tell=tell)
        minutes = (time.monotonic() - began) / 60
        print(f"\nNodes: {args.nodes}. Seed: {args.seed}. Minutes: {minutes:.0f}.\n")
        print("\n".join(reporting.report(outcome)), flush=True)
    finally:
        deployment.down()
    return not outcome.violations and not outcome.missed


def main() -> int:
    args = _arguments()
    if args.inside:
        return 0 if _run(args, args.inside, apart=True) else 1
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it ends what it began.
    programs(Settings(), proxy=args.nodes > 1)  # While there is a network to fetch them by.
    folder = Path(tempfile.mkdtemp(prefix="alaya-chaos-"))
    if lacking := _why_not_apart():
        print(f"Skipped, for lack of {lacking}: {', '.join(faults.NEED_ROOT)}.", flush=True)
        has_passed = _run(args, folder, apart=False)
    else:
        # The shell stays as the namespace's first process, which buries its orphans.
        again = ["sh", "-c", '"$@"; exit', "sh", sys.executable, "-m", "chaos", *sys.argv[1:]]
        has_passed = not subprocess.run([*_APART, *again, f"--inside={folder}"]).returncode
    if has_passed:
        shutil.rmtree(folder)
    else:
        print(f"The logs and the stores are in {folder}.", file=sys.stderr)
    return 0 if has_passed else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
