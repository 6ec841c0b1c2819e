"""Alaya's own folder in a vault. A file there is Alaya's only while the manifest has its digest."""

import hashlib
import json
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from alaya.errors import Invalid
from alaya.operations.exporting import Note
from alaya_cli.hosts import files
from alaya_cli.hosts.files import Change
from alaya_cli.obsidian import notes

MANIFEST = ".alaya-notes.json"
_FORMAT = 1
_NAME = re.compile(r"[\w-]+\.md")  # So that a manifest can name nothing outside its folder.
_DRAFT = re.compile(r"\.(.+)\.\d+")  # As `files.commit` names one.

Digests = dict[str, list[str]]  # By name. A note has two while it is being replaced.


@dataclass(frozen=True)
class Plan:
    folder: Path
    changes: list[Change]
    kept: dict[str, str]  # By name: `edited`, `orphaned` (edited, and not chosen) or `foreign`.
    count: int
    before: Digests
    after: Digests


def folder_in(vault: Path, workspace: str) -> Path:
    """The vault may be a link, since the user named it. Nothing within it may."""
    if os.path.lexists(vault) and not vault.is_dir():
        raise Invalid(f"{vault} is not a folder.", hint="Name your vault's folder, or a new one.")
    if not vault.parent.is_dir():
        raise Invalid(f"There is no folder {vault.parent}.", hint="Check the path, or make it.")
    folder = vault / "Alaya" / notes.folder_name(workspace)
    for part in (folder.parent, folder, folder / MANIFEST):
        if part.is_symlink() or files.real(part) != files.real(part.parent) / part.name:
            raise Invalid(
                f"{part} is a link, and an export follows none.",
                hint="Move it away, or export to another folder.",
            )
    try:
        files.check_writable(folder / MANIFEST)
    except ValueError as error:
        raise Invalid(
            f"{folder} cannot be written: {error}.", hint="Mend that, or export to another folder."
        ) from None
    return folder


def plan(folder: Path, chosen: Collection[Note]) -> Plan:
    before, named = _manifest(folder), notes.names(chosen)
    found = {name: _read(folder / name) for name in {*before, *named.values()}}
    own = {name for name, data in found.items() if data and _digest(data) in before.get(name, ())}
    others = {name for name, data in found.items() if data is not None} - own
    # With the manifest lost, a note is known by being just what would be written.
    for one in chosen:
        name = named[one.object_id]
        if name in others and _digest(found[name] or b"") == _digest(_bytes(one, named)):
            others.remove(name)
    foreign = {name for name in others if name not in before or not _is_plain(folder / name)}
    linked = {id: name for id, name in named.items() if name not in foreign}
    wanted = {named[one.object_id]: one for one in chosen}

    changes, kept, after = [], {}, Digests()
    for name, data in sorted(found.items()):
        if name in others:
            kept[name] = (
                "foreign" if name in foreign else "edited" if name in wanted else "orphaned"
            )
            after |= {name: before[name]} if name in before else {}
        elif note := wanted.get(name):
            new = _bytes(note, linked)
            after[name] = [_digest(new)]
            if data is None or _digest(data) != _digest(new):
                mode = 0o666 if note.sensitivity == "public" else 0o600
                changes.append(Change(folder / name, data, new, mode))
        elif data is not None:
            changes.append(Change(folder / name, data, None))
    return Plan(folder, changes, kept, len(linked), before, after)


def carry_out(plan: Plan) -> None:
    """The manifest first names both the old and the new, so a killed run disowns no note."""
    before, after = plan.before, plan.after
    both = {name: sorted({*before.get(name, ()), *after.get(name, ())}) for name in before | after}
    for path in plan.folder.iterdir() if both and plan.folder.is_dir() else ():
        if (draft := _DRAFT.fullmatch(path.name)) and draft[1] in (MANIFEST, *before):
            path.unlink()  # A killed run's, whose words no erasure would reach.
    if plan.changes:
        _record(plan.folder, both)
        files.commit(plan.changes)
    _record(plan.folder, after)


def _record(folder: Path, digests: Mapping[str, list[str]]) -> None:
    whole = json.dumps({"format": _FORMAT, "notes": digests}, indent=1, sort_keys=True) + "\n"
    old, new = files.read(folder / MANIFEST), whole.encode() if digests else None
    if old != new:
        files.commit([Change(folder / MANIFEST, old, new)])


def _manifest(folder: Path) -> Digests:
    path = folder / MANIFEST
    try:
        if (data := files.read(path)) is None:
            return {}
        match json.loads(data):
            case {"format": int(format)} if format > _FORMAT:
                raise Invalid(f"A newer Alaya wrote {path}.", hint="Upgrade Alaya.")
            case {"notes": dict(digests)} if all(
                _NAME.fullmatch(name) and isinstance(its, list) and all(map(_is_text, its))
                for name, its in digests.items()
            ):
                return digests
    except (ValueError, RecursionError):
        pass
    raise Invalid(
        f"{path} is damaged or cannot be read, so Alaya cannot tell its notes from yours.",
        hint="Restore it, or remove it. Notes that are out of date are then yours to remove.",
    )


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _read(path: Path) -> bytes | None:
    """A link, a folder or an unreadable file is there, and is no note: it reads as empty."""
    try:
        return b"" if path.is_symlink() else files.read(path)
    except ValueError:
        return b""


def _bytes(note: Note, named: Mapping[str, str]) -> bytes:
    return notes.write(note, named).encode(errors="replace")


def _digest(data: bytes) -> str:
    """Git may change a vault's line ends, which is no edit."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()
