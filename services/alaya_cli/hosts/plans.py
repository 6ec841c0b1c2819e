"""Working out every change, to every file, before any is made."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from alaya.errors import Refused
from alaya_cli.home import Home
from alaya_cli.hosts import files, ledger, marks, merging, parts, toml
from alaya_cli.hosts.entries import Choices
from alaya_cli.hosts.files import Change
from alaya_cli.hosts.ledger import Attachment, Origin, Part
from alaya_cli.hosts.machine import Machine
from alaya_cli.hosts.table import HOSTS, Host


@dataclass
class _File:
    before: bytes | None
    text: str
    mode: int = 0o666
    users: list[tuple[Host, Part]] = field(default_factory=list)
    settled: tuple[bytes | None] | None = None  # Bytes that take the place of `text`.

    @property
    def after(self) -> bytes | None:
        if self.settled:
            return self.settled[0]
        unchanged = self.text == files.decode(self.before)
        return self.before if unchanged else files.encode(self.text, self.before)


class Plan:
    """Nothing is written until `apply`."""

    def __init__(self, home: Home, machine: Machine) -> None:
        self.home, self.machine = home, machine
        self.ledger = ledger.read(home)
        self.left_alone: list[Path] = []
        self._unchanged = self.ledger.model_copy(deep=True)
        self._files: dict[Path, _File] = {}
        self._originals: dict[Path, bytes] = {}
        self._spent: set[Path] = set()

    def attach(self, host: Host, choices: Choices) -> None:
        possible, placed = parts.of(host, self.machine, choices.project), []
        rules = next((part for part in possible if part.kind == "rules"), None)
        for part in possible:
            if part.kind in ("hooks", "script") and not choices.hooks:
                self._remove(host, part)
            elif part.kind != "rules" or (part == rules and self._wants_rules(part, choices)):
                self._add(host, part, choices)
                placed.append(part)
        new = Attachment(host=host.name, project=choices.project, parts=tuple(placed))
        known = {one.key: one for one in self.ledger.attachments}
        self.ledger.attachments = list((known | {new.key: new}).values())

    def detach(self, leaving: Sequence[Attachment]) -> None:
        """Hosts share some skills and rules files, and those stay for a host that stays."""
        keys = {one.key for one in leaving}
        recorded = [one for one in self.ledger.attachments if one.key in keys]
        self.forget(leaving)
        shared = {
            files.real(part.path)
            for one in self.ledger.attachments
            for part in one.parts
            if part.kind in ("skill", "rules")
        }
        for one in (*leaving, *recorded):
            for part in one.parts:
                if files.real(part.path) not in shared:
                    self._remove(HOSTS[one.host], part)

    def forget(self, attachments: Sequence[Attachment]) -> None:
        keys = {one.key for one in attachments}
        self.ledger.attachments = [one for one in self.ledger.attachments if one.key not in keys]

    def configure(self, values: Mapping[str, Any]) -> None:
        """Settings, for the home's own `config.toml`."""
        path = self.home.path / "config.toml"
        with _refusing(path, "Repair it, and run this again."):
            file = self._open(path)
            file.text, file.mode = toml.put_keys(file.text, values), 0o600
            _check(path, file)

    @property
    def changes(self) -> list[Change]:
        every = (Change(path, one.before, one.after, one.mode) for path, one in self._files.items())
        return [change for change in every if change.before != change.after]

    @property
    def is_empty(self) -> bool:
        return not self.changes and self.ledger == self._unchanged

    def users(self, path: Path) -> list[tuple[Host, Part]]:
        return self._files[path].users

    def apply(self) -> None:
        changes = self.changes
        made = files.missing_folders(
            one.path for one in changes if one.after and self.users(one.path)
        )
        self.ledger.folders = sorted({*self.ledger.folders, *made})
        copies = {
            ledger.backup(self.home, path, "original"): data
            for path, data in self._originals.items()
        }
        for one in changes:
            if one.before and not marks.is_untouched(files.decode(one.before)):
                copies[ledger.backup(self.home, one.path, "last")] = one.before
        backups = [Change(path, files.read(path), data, 0o600) for path, data in copies.items()]
        # So ordered that, if this process is killed, the ledger errs towards knowing too much.
        is_leaving = len(self.ledger.attachments) < len(self._unchanged.attachments)
        record = self._record()
        files.commit([*backups, *changes, record] if is_leaving else [*backups, record, *changes])
        if gone := [one.path for one in changes if one.after is None]:
            ours = {*self.ledger.folders, *self._spent}
            files.remove_empty({folder for path in gone for folder in path.parents} & ours)
            self.ledger.folders = [folder for folder in self.ledger.folders if folder.exists()]
            files.commit([self._record()])

    def _record(self) -> Change:
        path = ledger.file(self.home)
        return Change(path, files.read(path), self.ledger.model_dump_json(indent=1).encode(), 0o600)

    def _open(self, path: Path) -> _File:
        if (path := files.real(path)) not in self._files:
            data = files.read(path)
            self._files[path] = _File(data, files.decode(data))
        return self._files[path]

    def _wants_rules(self, part: Part, choices: Choices) -> bool:
        """A block that is there already is kept current."""
        with suppress(ValueError):
            return choices.instructions or marks.has_block(self._open(part.path).text)
        return False

    def _add(self, host: Host, part: Part, choices: Choices) -> None:
        path = files.real(part.path)
        snippet = parts.added(host, part, "", "", self.machine, choices)
        with _refusing(part.path, "Repair it and attach again, or add this by hand:", snippet):
            file = self._open(path)
            if part.kind in parts.WHOLE and file.text and not marks.is_untouched(file.text):
                self.left_alone.append(part.path)
                return
            file.users.append((host, part))
            text = parts.added(host, part, file.text, self._original(path), self.machine, choices)
            file.text, file.settled = text, None
            if part.kind == "script":
                file.mode = 0o777
            elif part.kind == "server" and not choices.project:
                file.mode = 0o600  # The host may come to keep its own secrets there.
            _check(part.path, file)
            if part.kind not in parts.WHOLE:
                self._note_origin(path, file)

    def _note_origin(self, path: Path, file: _File) -> None:
        def without_ours(text: str, original: str) -> str:
            for host, part in file.users:
                text = parts.removed(host, part, text, original)
            return text

        before = files.decode(file.before)
        rest = without_ours(before, "")
        if rest != before and path in self._unchanged.origins:
            self.ledger.origins[path] = self._unchanged.origins[path]
            self._originals.pop(path, None)
            return  # Attached before: the first attach knew best.
        existed = file.before is not None and (rest == before or not _is_blank(rest))
        if existed:
            self._originals[path] = files.encode(rest, file.before)
        bare = ledger.digest(without_ours(file.text, rest))
        self.ledger.origins[path] = Origin(existed=existed, bare=bare)

    def _original_bytes(self, path: Path) -> bytes | None:
        origin = self._unchanged.origins.get(path)
        kept = origin and origin.existed
        return files.read(ledger.backup(self.home, path, "original")) if kept else None

    def _original(self, path: Path) -> str:
        return files.decode(self._original_bytes(path))

    def _remove(self, host: Host, part: Part) -> None:
        path = files.real(part.path)
        if not path.is_file():
            return
        with _refusing(part.path, "Repair it, or take Alaya's entries out by hand."):
            file = self._open(path)
            text = parts.removed(host, part, file.text, self._original(path))
            if text == file.text:
                if part.kind in parts.WHOLE and text and part.path not in self.left_alone:
                    self.left_alone.append(part.path)
                return
            file.text = text
            file.users.append((host, part))
            origin, original = self.ledger.origins.get(path), self._original_bytes(path)
            is_unedited = origin and origin.bare == ledger.digest(text)
            if origin and origin.existed:
                file.settled = (original,) if is_unedited and original is not None else None
            elif is_unedited or _is_blank(text):
                file.settled = (None,)
            if file.settled:
                self.ledger.origins.pop(path, None)
            if part.kind == "skill":
                self._spent.add(path.parent)  # Named for us, whichever home made it.
            _check(part.path, file)


def _is_blank(text: str) -> bool:
    return bool(re.fullmatch(r"\s*(\{\s*\}\s*)?", text))


def _check(path: Path, file: _File) -> None:
    if file.after != file.before:
        files.check_writable(files.real(path))


@contextmanager
def _refusing(path: Path, hint: str, snippet: str = "") -> Iterator[None]:
    try:
        yield
    except merging.Taken as error:
        raise Refused(
            f"Nothing was changed, because of {path}: {error}.",
            hint="Rename that server, or add --replace: `alaya detach` will then put it back.",
            code="NAME_TAKEN",
        ) from None
    except ValueError as error:
        raise Refused(
            f"Nothing was changed, because of {path}: {error}.",
            hint=f"{hint}\n\n{snippet}".rstrip(),
            code="FILE_REFUSED",
        ) from None
