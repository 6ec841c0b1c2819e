"""The files of an Alaya home."""

import _thread
import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from alaya import ids
from alaya.errors import Invalid, Unavailable
from alaya.settings import Settings

CORE = "core"  # The process that holds the gateway.
# All that Alaya puts at the top of a home. Anything else there stops a purge.
CONTENTS = (
    *("config.toml", "workspaces.json", "hosts", "extracted", "locks", "spool", "logs", "run"),
    *("owner.token", "login.token", "login.json", "agent.token", "agent.*.token"),
    *("signing.key*", "pinned-keys.json"),
    *("nats", "nats.conf", "nats.password", "postgres", "postgres.password"),
    ".DS_Store",
)


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.run = path / "run"
        self.logs = path / "logs"
        self.spool = path / "spool"
        self.locks = path / "locks"
        self.extracted = path / "extracted"
        self.ports = self.run / "ports.json"
        self.last_up = self.run / "settings.json"
        self.config = path / "config.toml"
        self.login = path / "login.json"
        self.login_token = path / "login.token"
        self.signing_key = path / "signing.key"
        self.signing_tokens = path / "signing.key.tokens"
        self.pinned_keys = path / "pinned-keys.json"

    def create(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        for folder in (self.path, self.run, self.logs):
            folder.mkdir(mode=0o700, exist_ok=True)

    def make(self, folder: Path) -> None:
        """One of its folders, or one inside the spool."""
        if not folder.is_dir():
            self.create()
            for one in (folder.parent, folder):
                one.mkdir(mode=0o700, exist_ok=True)

    def is_running(self, process: str) -> bool:
        """A process holds its pid file locked for as long as it lives, however it ends."""
        try:
            with (self.run / f"{process}.pid").open("rb") as file:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except (FileNotFoundError, NotADirectoryError):
            pass
        return False

    def gateway_url(self) -> str:
        # Once the gateway is gone its port may be anybody's, and must not be sent a token.
        if not self.is_running(CORE):
            partly = any(self.is_running(file.stem) for file in self.run.glob("*.pid"))
            message = "Alaya's core process has stopped." if partly else "Alaya is not running."
            raise Unavailable(message, hint="Start it with `alaya up`.")
        return f"http://127.0.0.1:{read_json(self.ports)['gateway']}"

    def owner_token(self) -> str:
        token = secret(self.path / "owner.token", new_token)
        if not re.fullmatch("alaya_[0-9a-f]{64}", token):
            raise Unavailable("The owner's token is damaged.", hint=self.new_owner_hint)
        return token

    @property
    def new_owner_hint(self) -> str:
        return f"Remove {self.path / 'owner.token'}, and `alaya up` will issue another."


def account_of(settings: Settings) -> str:
    """Names the server and the token that these settings reach."""
    token = settings.token if settings.token_is_given else None
    return ids.derive(settings.url or "", token or "")[:16]


def tombstone(settings: Settings) -> Path:
    """Left by `alaya uninstall`, since a host that is still open goes on calling its hooks. It is
    in the cache because the home may be gone."""
    return settings.cache / "uninstalled" / ids.derive(str(settings.home))


def reinstate(settings: Settings) -> None:
    with suppress(OSError, Invalid):
        tombstone(settings).unlink()


def new_token() -> str:
    return f"alaya_{os.urandom(32).hex()}"


def new_password() -> str:
    return os.urandom(24).hex()


def secret(path: Path, make: Callable[[], str], mode: int = 0o600) -> str:
    """Read it, making it the first time."""
    if not path.exists():
        with locked(path.parent):
            if not path.exists():
                write(path, make() + "\n", mode)
    return path.read_text(errors="replace").strip()


def write(path: Path, text: str, mode: int = 0o600, *, synced: bool = True) -> None:
    """Whole or not at all."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.{_thread.get_ident()}")
    draft.touch(mode)
    draft.chmod(mode)  # Whatever the umask.
    try:
        with draft.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            if synced:
                os.fsync(file.fileno())
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, TypeError):
        raise Unavailable(f"{path} is damaged.", hint="Repair it, or remove it.") from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """One process at a time, and released if that process dies."""
    if sys.platform == "win32":  # Only a team's client runs there, and it shares little.
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
