"""The rule files of a working tree, and those that git knows were deleted from it."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from alaya.encodings import encoding_of
from alaya.errors import Invalid
from alaya_cli import git
from alaya_cli.rulefiles import format
from alaya_cli.rulefiles.format import Damaged, RuleFile

FOLDER = ".alaya/rules"
_ENDINGS = (".md", ".markdown")
_LARGEST = 1_000_000  # Bytes: above the longest rule, with all the evidence that it may cite.
_DELETED = re.compile(r":100\d+ 0+ (\w+) 0+ D\0([^\0]+)\0")


@dataclass(frozen=True)
class Folder:
    """Each is by file name."""

    files: dict[str, RuleFile] = field(default_factory=dict)
    damaged: dict[str, str] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    deleted: dict[str, RuleFile] = field(default_factory=dict)
    data: dict[str, bytes] = field(default_factory=dict)


def root_of(here: Path) -> Path:
    return next((one for one in (here, *here.parents) if os.path.lexists(one / ".git")), here)


def scan(root: Path) -> Folder:
    """No link is followed, since one in a cloned repository can point at anything."""
    place, found = root / FOLDER, Folder()
    for part in (place.parent, place):
        if part.is_symlink() or (part.exists() and not part.is_dir()):
            raise Invalid(
                f"{part} is a {'link' if part.is_symlink() else 'file'}, and not a folder.",
                hint="Move it away. Rules are kept only in a real folder of the repository.",
            )
    for path in sorted(place.iterdir()) if place.exists() else ():
        if _is_rule(path.name):
            try:
                found.data[path.name] = _bytes(path)
                found.files[path.name] = _decoded(found.data[path.name])
            except Damaged as error:
                found.damaged[path.name] = str(error)
        elif not path.name.startswith(".") and path.name.lower() != "readme.md":
            found.skipped.append(path.name)
    found.deleted.update(_deleted(root))
    return found


def _is_rule(name: str) -> bool:
    name = name.lower()
    return name.endswith(_ENDINGS) and not name.startswith(".") and name != "readme.md"


def _bytes(path: Path) -> bytes:
    if path.is_symlink() or not path.is_file():
        raise Damaged("It is a link or a folder, and not a plain file. Put the rule itself there.")
    try:
        with path.open("rb") as file:
            return file.read(_LARGEST + 1)
    except OSError as error:
        raise Damaged(f"It cannot be read ({error.strerror}). Check its permissions.") from None


def _decoded(data: bytes) -> RuleFile:
    if len(data) > _LARGEST:
        raise Damaged("It is far too long for one rule. Bring a document in with `alaya import`.")
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := data.decode(encoding_of(data)).rstrip("\0")):
            return format.read(text)
    raise Damaged("It is not UTF-8, or has a NUL byte in it. Save it as plain UTF-8 text.")


def _deleted(root: Path) -> dict[str, RuleFile]:
    """Exported files that this branch had and has no more. A file that is merely absent, as on an
    older branch or in a sparse checkout, is not among them."""
    if any(one[:1] == "S" for one in git.text(root, "ls-files", "-zt", "--", FOLDER).split("\0")):
        return {}  # Any of them may have been renamed to one that is not checked out.
    raw = ("--raw", "-z", "--no-abbrev", "--no-renames", "--diff-filter=D", "HEAD", "--", FOLDER)
    listed = git.text(root, "diff-index", *raw)
    listed += git.text(root, "log", "--format=", "--no-show-signature", *raw)
    # A file that was moved, even to where it is not read, was not deleted.
    still_here = git.text(root, "grep", "--untracked", "-ah", "-e", "^id:", "--", FOLDER)
    blobs: dict[str, str] = {}
    for blob, path in _DELETED.findall(listed):
        name = path.removeprefix(f"{FOLDER}/")
        if "/" not in name and _is_rule(name) and not os.path.lexists(root / path):
            blobs.setdefault(name, blob)  # As it last was.
    found = {}
    for name, data in zip(blobs, _contents(root, list(blobs.values())), strict=False):
        with suppress(Damaged):
            if (file := _decoded(data)).id and file.id not in still_here:
                found[name] = file
    return found


def _contents(root: Path, blobs: list[str]) -> list[bytes]:
    if not blobs:
        return []
    asked = "".join(f"{blob}\n" for blob in blobs).encode()
    batch = git.output(root, "cat-file", "--batch", given=asked, seconds=git.BRIEF)
    return [data for _, data in git.objects_in(batch or b"")]
