"""Installing conda-forge's builds into the cache, with no conda."""

import asyncio
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from alaya.errors import Unavailable
from alaya_cli import terminal
from alaya_cli.home import locked

_COMPLETE = ".complete"


class NotInChannel(Unavailable):
    """The channel answered, and has no such build for this machine."""


def is_complete(prefix: Path) -> bool:
    return (prefix / _COMPLETE).exists()


@contextmanager
def filling(prefix: Path) -> Iterator[bool]:
    """Yields whether the folder still has to be filled. Homes that share a cache take turns.

    Programs have their own path built in, so they are installed in place and marked last.
    """
    umask = os.umask(0o022)  # Under root, Postgres is run by another user.
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with locked(prefix.parent):
            needed = not is_complete(prefix)
            if needed:
                shutil.rmtree(prefix, ignore_errors=True)
            yield needed
            (prefix / _COMPLETE).touch()
    finally:
        os.umask(umask)


def install(what: str, specs: Sequence[str], prefix: Path) -> None:
    with filling(prefix) as needed:
        if needed:
            terminal.note(f"Looking for {what} on conda-forge.")
            downloads = prefix.with_name(".downloads")
            try:
                with terminal.progress(f"Fetching {what}") as report:
                    asyncio.run(_install(what, specs, prefix, downloads, report))
            finally:
                shutil.rmtree(downloads, ignore_errors=True)


async def _install(
    what: str,
    specs: Sequence[str],
    prefix: Path,
    downloads: Path,
    report: Callable[[float, float], None],
) -> None:
    import rattler
    from rattler.exceptions import SolverError
    from rattler.install import InstallerReporter

    class Reporter(InstallerReporter):
        done = 0

        def on_transaction_operation_complete(self, operation: int) -> None:
            self.done += 1
            report(self.done, len(records))

    try:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        megabytes = sum(record.size or 0 for record in records) // 10**6
        terminal.note(f"Fetching {what} ({megabytes} MB) into {prefix}.")
        await rattler.install(
            records,
            prefix,
            cache_dir=downloads / "packages",
            show_progress=False,
            execute_link_scripts=False,
            reporter=Reporter(),  # type: ignore[abstract]  # The other methods may stay empty.
        )
    except SolverError:
        raise NotInChannel(
            f"conda-forge has no {what} for this machine.",
            hint="Install it yourself, or set ALAYA_NATS_URL and ALAYA_DATABASE_URL.",
        ) from None
    except Exception as error:  # py-rattler's errors share no base class.
        why = str(error).strip().splitlines()[-1].strip()
        raise Unavailable(
            f"{what} could not be fetched from conda-forge: {why}",
            hint="Check the network, HTTPS_PROXY and SSL_CERT_FILE, then run `alaya up` again.",
        ) from None
