"""What Git knows: the team's branch, its commits, and how this checkout differs."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from alaya.errors import Unavailable
from alaya_cli import git, tree

_NAMES = ("main", "master", "trunk", "develop")
# What has been pushed, if anything has. The first that exists is the team's.
_TRUNKS = (
    *(f"refs/remotes/{remote}/{name}" for remote in ("origin", "*") for name in ("HEAD", *_NAMES)),
    *(f"refs/heads/{name}" for name in _NAMES),
)
_RAW = ("--raw", "-z", "-M", "--no-abbrev", "--no-ext-diff", "--no-textconv", "--no-color")
_LOG = ("log", "--no-show-signature", "--first-parent", "--diff-merges=first-parent", "--root")
LINK = "120000"


class Trunk(NamedTuple):
    commit: str
    time: int
    ref: str  # `HEAD`, where no branch has a usual name.


class Edit(NamedTuple):
    """A blob is None where there is no file, and empty where only the disk has it."""

    was: str
    before: str | None
    path: str
    after: str | None


class Commit(NamedTuple):
    id: str
    time: int
    edits: list[Edit]


def blob_id(data: bytes, like: str = "") -> str:
    """As Git would name it, in a repository whose ids are as long as `like`."""
    kind = hashlib.sha256 if len(like) == 64 else hashlib.sha1
    return kind(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


class Repository:
    def __init__(self, root: Path) -> None:
        self._root = root

    def _maybe(self, *arguments: str) -> str:
        return git.text(self._root, *arguments, seconds=git.LONG)

    def _ask(self, *arguments: str, given: bytes = b"") -> bytes:
        """Going on with no answer would read as every file being gone."""
        if (answer := git.output(self._root, *arguments, given=given)) is None:
            raise Unavailable(
                f"`git {arguments[0]}` failed in {self._root}.",
                hint="Run `git status` there to see why. Git 2.31 or later is needed.",
            )
        return answer

    def trunk(self) -> Trunk | None:
        """None in a folder without Git, and before the first commit."""
        if not tree.is_repository(self._root):
            return None
        # Read as a plain folder, a clone that Git refuses would pass its branch off as the team's.
        form = "--format=%(refname) %(objectname) %(committerdate:unix)"
        listed = os.fsdecode(self._ask("for-each-ref", form, *_TRUNKS))
        found = {name: rest for name, *rest in map(str.split, listed.splitlines())}
        ref = next((ref for one in _TRUNKS for ref in found if fnmatchcase(ref, one)), "HEAD")
        head = found.get(ref) or self._maybe(*_LOG, "-s", "-1", "--format=%H %ct").split()
        return Trunk(head[0], int(head[1]), ref) if head[1:] else None

    def has_remote(self) -> bool:
        return bool(self._maybe("remote"))

    def was_at(self, ref: str, commit: str) -> bool:
        return commit in self._maybe("rev-list", "--walk-reflogs", ref, "--").split()

    def branch(self) -> str:
        return self._maybe("symbolic-ref", "--short", "-q", "HEAD").strip()

    def common(self, one: str, other: str) -> str:
        """Their last shared commit, if both are here and have one."""
        return self._maybe("merge-base", one, other).strip()

    def files(self, commit: str) -> Iterator[tuple[str, str, str]]:
        """Each one's path, blob and mode."""
        for line in os.fsdecode(self._ask("ls-tree", "-r", "-z", commit)).split("\0")[:-1]:
            about, _, path = line.partition("\t")
            mode, kind, blob = about.split()
            if kind == "blob":
                yield path, blob, mode

    def commits(self, *chosen: str) -> list[Commit]:
        """Oldest first. A merge counts as all that it brought."""
        log = os.fsdecode(
            self._ask(*_LOG, *_RAW, "--reverse", "--format=%x00%x00%x00%H %ct", *chosen, "--")
        )
        heads = (one.lstrip("\0").partition("\0") for one in log.split("\0\0\0")[1:])
        return [
            Commit(head.split()[0], int(head.split()[1]), _edits(raw)) for head, _, raw in heads
        ]

    def last_to_touch(self, commit: str, path: str) -> str | None:
        return self._maybe(*_LOG, "-s", "-1", "--format=%H", commit, "--", path).strip() or None

    def differences(self, commit: str) -> list[Edit]:
        """Between that and the tracked files on the disk."""
        return _edits(os.fsdecode(self._ask("diff", *_RAW, "--ignore-submodules", commit, "--")))

    def untracked(self) -> list[str]:
        return os.fsdecode(self._ask("ls-files", "-z", "--others", "--exclude-standard")).split(
            "\0"
        )[:-1]

    def blobs(self, some: Sequence[str]) -> dict[str, bytes]:
        """Those that are here, and not too large."""
        if not some:
            return {}
        sizes = self._ask("cat-file", "--batch-check", given="\n".join(some).encode())
        heads = (line.split() for line in sizes.splitlines())
        small = [one[0] for one in heads if len(one) == 3 and int(one[2]) <= tree.LARGEST]
        return dict(git.objects_in(self._ask("cat-file", "--batch", given=b"\n".join(small))))


def _edits(raw: str) -> list[Edit]:
    found, fields = [], iter(raw.lstrip("\n").split("\0"))
    for about in fields:
        if about.startswith(":"):
            old_mode, new_mode, before, after, status = about[1:].split()
            was = next(fields)
            path = next(fields) if status[0] in "RC" else was
            found.append(Edit(was, _blob(old_mode, before), path, _blob(new_mode, after)))
    return found


def _blob(mode: str, id: str) -> str | None:
    return (id if id.strip("0") else "") if mode.startswith("100") else None
