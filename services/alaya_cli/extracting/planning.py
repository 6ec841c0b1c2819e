"""Which versions of which files to send, and in what order.

The team's code is the main branch. What a checkout changes beyond that is its person's own. New
commits are sent one by one, so that the server can say which of them did what.
"""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from alaya.places import is_within
from alaya_cli import tree
from alaya_cli.extracting.repository import LINK, Commit, Edit, Repository, Trunk, blob_id
from alaya_cli.parsing.languages import language_of

GONE = "0" * 40

_REPLAYED = 100  # Commits. Those before them are sent as one change.
_TRACED = 200  # Files of such a change, whose last commit is looked up.
_BEHIND = (
    "The workspace has newer commits than this clone, so the team's code was left. Fetch them."
)
_NO_TRUNK = (
    "This clone has no main branch, so the team's code was left. Fetch it, and run "
    "`git remote set-head origin --auto`."
)
_NOT_CODE = tuple(
    f".{one}"
    for some in (
        "png jpg jpeg gif ico webp svg pdf woff woff2 ttf eot otf mp3 mp4 wav zip gz tgz xz bz2",
        "tar jar whl so dll dylib exe a o class pyc wasm bin dat db sqlite npz map po mo csv tsv",
        "jsonl log",
    )
    for one in some.split()
)


class Version(NamedTuple):
    path: str
    digest: str
    blob: str | None = None  # In Git; or else it is read from the disk.
    gone: bool = False
    commit: str | None = None
    edited_at: float | None = None
    was: str | None = None
    emptied: str | None = None


class Change(NamedTuple):
    versions: list[Version]
    branch: str | None = None  # If they are the person's own.
    dropped: Collection[str] = ()


class Known(NamedTuple):
    """What the workspace has."""

    team: dict[str, str] = {}
    own: dict[str, str] = {}
    commit: str | None = None
    committed_at: datetime | None = None
    since: datetime | None = None


class Scope(NamedTuple):
    root: Path
    under: str = ""
    languages: Collection[str] = ()
    follows: bool = False  # Only what the workspace has, and what has been changed.

    def holds(self, path: str) -> bool:
        is_chosen = not self.languages or language_of(path) in self.languages
        return is_chosen and is_within(path, self.under)

    def objection(self, path: str) -> str | None:
        return tree.objection(path) or ("not code" if path.lower().endswith(_NOT_CODE) else None)

    def takes(self, path: str) -> bool:
        return self.holds(path) and not self.objection(path)


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)
    trunk: Trunk | None = None  # Set if the team's code will have reached it.
    unchanged: int = 0
    own: int = 0
    skipped: tree.Skipped = field(default_factory=tree.Skipped)
    notes: list[str] = field(default_factory=list)


def make(scope: Scope, known: Known) -> Plan:
    plan, repository = Plan(), Repository(scope.root)
    if trunk := repository.trunk():
        _Checkout(scope, known, repository, trunk, plan).make()
    elif not scope.follows:
        _of_folder(scope, known, plan)
    return plan


def _of_folder(scope: Scope, known: Known, plan: Plan) -> None:
    plan.notes.append("It has no Git history, so changes will name no commit.")
    listed = [*filter(scope.holds, tree.files(scope.root, scope.under, plan.skipped))]
    versions = []
    for path in listed:
        try:
            if why := scope.objection(path):
                raise tree.Skip(why)
            digest = blob_id(tree.read(scope.root, path))
        except tree.Skip as skip:
            plan.skipped[str(skip)] += 1
            continue
        plan.unchanged += digest == known.team.get(path)
        if digest != known.team.get(path):
            versions.append(Version(path, digest, edited_at=_edited_at(scope.root, path)))
    for path in sorted(filter(scope.holds, known.team.keys() - {*listed})):
        above = (one for one in _folders(path) if not (scope.root / one).exists())
        versions.append(Version(path, GONE, gone=True, emptied=next(above, None)))
    plan.changes.append(Change(_in_order(versions, known.team)))


def _in_order(versions: Iterable[Version], known: Collection[str]) -> list[Version]:
    """What is new comes first, since it may be what something else has become."""
    return sorted(versions, key=lambda one: (one.gone, one.path in known))


def _folders(path: str) -> Iterator[str]:
    """The highest first."""
    parts = path.split("/")
    return ("/".join(parts[:length]) for length in range(1, len(parts)))


def _edited_at(root: Path, path: str) -> float | None:
    with suppress(OSError):
        return max(os.lstat(root / path).st_mtime, 0)
    return None


class _Checkout:
    def __init__(
        self, scope: Scope, known: Known, repository: Repository, trunk: Trunk, plan: Plan
    ) -> None:
        self._scope, self._known, self._git, self._trunk, self._plan = (
            scope,
            known,
            repository,
            trunk,
            plan,
        )
        self._tip: dict[str, str] = {}
        self._folders: set[str] = set()
        for path, blob, mode in repository.files(trunk.commit):
            self._folders.add(path.rpartition("/")[0])
            if not scope.holds(path):
                continue
            if why := "links" if mode == LINK else scope.objection(path):
                plan.skipped[why] += 1
            else:
                self._tip[path] = blob
        self._folders.update([one for folder in self._folders for one in _folders(folder)])
        self._base = repository.common(trunk.commit, "HEAD") or trunk.commit
        self._edits = self._taken(repository.differences(self._base))
        self._edited = {path for one in self._edits for path in (one.was, one.path)}

    def _taken(self, edits: Iterable[Edit]) -> list[Edit]:
        """A rename into or out of what is never read is an addition, or a deletion."""
        scope, taken = self._scope, []
        for was, before, path, after in edits:
            before = None if scope.objection(was) else before
            after = None if scope.objection(path) else after
            if (before, after) != (None, None) and (scope.holds(was) or scope.holds(path)):
                taken.append(
                    Edit(was if before else path, before, was if after is None else path, after)
                )
        return taken

    def make(self) -> None:
        known, trunk = self._known, self._trunk
        is_ahead = known.commit == trunk.commit or bool(
            known.commit and self._git.common(known.commit, trunk.commit) == known.commit
        )
        if why := self._objection(is_ahead):
            self._plan.notes.append(why)
        else:
            # Or the commits between would be lost to the files that this run leaves out.
            self._plan.trunk = trunk if all(map(self._scope.holds, known.team)) else None
            self._plan.changes += self._teams(self._new_commits(is_ahead))
        self._plan.changes.append(self._own())

    def _objection(self, is_ahead: bool) -> str | None:
        """Why this clone does not speak for the team."""
        known, trunk = self._known, self._trunk
        if trunk.ref == "HEAD" and (known.commit or self._scope.follows) and self._git.has_remote():
            return _NO_TRUNK
        is_older = known.committed_at and known.committed_at.timestamp() >= trunk.time
        # Its branch has been there and was put back, as by a reset.
        is_behind = is_older and not (is_ahead or self._git.was_at(trunk.ref, known.commit or ""))
        return _BEHIND if is_behind else None

    def _new_commits(self, is_ahead: bool) -> list[Commit]:
        known, tip, most = self._known, self._trunk.commit, f"-{_REPLAYED}"
        if known.commit:
            return (
                self._git.commits(most, f"{known.commit}..{tip}")
                if is_ahead and known.commit != tip
                else []
            )
        # The first time, what was remembered before may name what is already gone.
        return (
            self._git.commits(most, f"--since=@{int(known.since.timestamp()) - 1} +0000", tip)
            if known.since
            else []
        )

    def _teams(self, commits: list[Commit]) -> Iterator[Change]:
        state, tip = {p: d for p, d in self._known.team.items() if self._scope.holds(p)}, self._tip
        done = {path for path, digest in state.items() if tip.get(path) == digest}
        self._plan.unchanged = len(done)
        commits = [
            one._replace(edits=[e for e in self._taken(one.edits) if not {e.was, e.path} <= done])
            for one in commits
        ]
        start: dict[str, str | None] = {}  # Each file as it was before those commits.
        for edit in (edit for one in commits for edit in one.edits):
            start.setdefault(edit.was, edit.before)
            start.setdefault(edit.path, None)
        others = {*state, *self._edited} if self._scope.follows else {*state, *tip}
        start = {path: tip.get(path) for path in others} | start
        differing = sorted(path for path, blob in start.items() if state.get(path) != blob)
        traced = [path for path in differing if path in state and start[path] == tip.get(path)][
            :_TRACED
        ]
        by = {path: self._git.last_to_touch(self._trunk.commit, path) for path in traced}
        yield Change(
            _in_order((self._version(path, start[path], by.get(path)) for path in differing), state)
        )
        for commit in commits:
            versions = []
            for was, before, path, after in commit.edits:
                if before and (was != path or not after):
                    versions.append(self._version(was, None, commit.id))
                if after:
                    new = self._version(path, after, commit.id)
                    if not self._known.commit:  # It may be older than what is said of it.
                        new = new._replace(edited_at=new.edited_at or commit.time + 1)
                    versions.append(new._replace(was=was if was != path else None))
            yield Change(_in_order(versions, {one.was for one in commit.edits}))

    def _version(self, path: str, blob: str | None, commit: str | None) -> Version:
        if not blob:
            emptied = next((one for one in _folders(path) if one not in self._folders), None)
            return Version(path, GONE, gone=True, commit=commit, emptied=emptied)
        is_here = (
            self._base == self._trunk.commit
            and path not in self._edited
            and blob == self._tip.get(path)
        )
        edited_at = _edited_at(self._scope.root, path) if is_here and commit else None
        return Version(path, blob, blob, commit=commit, edited_at=edited_at)

    def _own(self) -> Change:
        scope, known, git = self._scope, self._known.own, self._git
        edits = [
            *self._edits,
            *(Edit(path, None, path, "") for path in git.untracked() if scope.takes(path)),
        ]
        branch, by = git.branch() if edits else "", self._by_path() if self._edits else {}
        versions: dict[str, Version] = {}
        for was, before, path, after in edits:
            if before and (was != path or after is None) and was not in versions:
                above = (one for one in _folders(was) if not (scope.root / one).exists())
                versions[was] = Version(was, GONE, gone=True, emptied=next(above, None))
            try:
                if after is not None and (blob := self._on_disk(path)) != (
                    before if was == path else None
                ):
                    renamed = was if was != path else None
                    versions[path] = Version(
                        path, blob, edited_at=_edited_at(scope.root, path), was=renamed
                    )
            except tree.Skip as skip:
                self._plan.skipped[str(skip)] += 1
        stamped = [
            # So that committing it, or leaving its branch, counts as a change.
            one._replace(
                commit=by.get(path),
                digest=blob_id(f"{one.digest} {by.get(path)} {branch!a}".encode()),
            )
            for path, one in versions.items()
        ]
        self._plan.own = len(stamped)
        news = _in_order((one for one in stamped if known.get(one.path) != one.digest), self._tip)
        return Change(news, branch, sorted(filter(scope.holds, known.keys() - versions.keys())))

    def _on_disk(self, path: str) -> str:
        if tree.is_linked(self._scope.root, path):
            raise tree.Skip("links")
        return blob_id(tree.read(self._scope.root, path), self._trunk.commit)

    def _by_path(self) -> dict[str, str]:
        """The last commit of this branch to touch each file, unless it has been edited since."""
        if not self._git.common(self._base, "HEAD"):
            return {}
        commits = self._git.commits(f"-{_REPLAYED}", f"{self._base}..HEAD")
        by = {
            path: one.id for one in commits for edit in one.edits for path in (edit.was, edit.path)
        }
        edited = (
            {path for one in self._git.differences("HEAD") for path in (one.was, one.path)}
            if by
            else ()
        )
        return {path: id for path, id in by.items() if path not in edited}
