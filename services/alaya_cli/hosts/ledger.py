"""What this home has attached, and what each file was like before."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from hashlib import sha256
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from alaya.errors import Unavailable
from alaya_cli.home import Home, locked
from alaya_cli.hosts.table import HOSTS

Kind = Literal["server", "hooks", "script", "skill", "rules"]


class Part(NamedTuple):
    kind: Kind
    path: Path


class Attachment(BaseModel, frozen=True):
    host: str
    project: Path | None
    parts: tuple[Part, ...]

    @property
    def key(self) -> tuple[str, Path]:
        """One user can have two Codex homes, so the first file tells them apart."""
        return self.host, self.project or self.parts[0].path


class Origin(BaseModel, frozen=True):
    existed: bool
    bare: str  # The digest of what is left once our entries are cut out, if nobody edits it.


class Ledger(BaseModel):
    attachments: list[Attachment] = []
    origins: dict[Path, Origin] = {}
    folders: list[Path] = []  # Those that attach made.


def folder(home: Home) -> Path:
    return home.path / "hosts"


def file(home: Home) -> Path:
    return folder(home) / "attached.json"


def backup(home: Home, path: Path, which: Literal["original", "last"]) -> Path:
    return folder(home) / "backups" / f"{path.name.lstrip('.')}.{digest(str(path))[:12]}.{which}"


def digest(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()


def read(home: Home) -> Ledger:
    try:
        ledger = Ledger.model_validate_json(file(home).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return Ledger()
    except ValidationError:
        raise Unavailable(
            f"{file(home)} is damaged.",
            hint="Remove it. `alaya detach` then still finds its entries, in one place at a time.",
        ) from None
    ledger.attachments = [one for one in ledger.attachments if one.host in HOSTS]
    return ledger


@contextmanager
def held(home: Home, *, can_lock: bool) -> Iterator[None]:
    home.create()
    folder(home).mkdir(mode=0o700, exist_ok=True)
    with locked(folder(home)) if can_lock else nullcontext():
        yield
