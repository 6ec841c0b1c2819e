"""Finding the transcripts that the hosts keep of one project."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from alaya_cli import git, workspaces
from alaya_cli.home import Home
from alaya_cli.readers import claude_code, codex, folders, gemini_cli, values
from alaya_cli.readers.files import Source

Found = tuple[Source, str]  # With its format.


def places() -> tuple[Path, Path, Path]:
    """Claude Code's folder, Codex's and Gemini CLI's."""

    def moved(setting: str, usual: Path) -> Path:
        return Path(os.environ.get(setting) or usual).expanduser()

    return (
        moved("CLAUDE_CONFIG_DIR", Path.home() / ".claude"),
        moved("CODEX_HOME", Path.home() / ".codex"),
        moved("GEMINI_CLI_HOME", Path.home()) / ".gemini",
    )


def of_project(here: Path, home: Home, unread: Callable[[Source, Exception], None]) -> list[Found]:
    """Those that began in a folder of the same workspace, oldest first. The hosts' own names for
    folders are no guide: `shop-api` and `shop/api` get the same one."""
    workspace = workspaces.of_folder(here, home)

    @cache
    def is_ours(folder: str | None) -> bool:
        if not folder or not Path(folder).is_absolute():
            return False
        try:
            return workspaces.of_folder(Path(folder).resolve(), home) == workspace
        except (OSError, RuntimeError, ValueError):
            return False

    claude, openai, gemini = places()
    by_hash = cache(lambda: {_hash(folder): folder for folder in _candidates(here, gemini)})

    def gemini_folder(source: Source) -> str | None:
        return by_hash().get(gemini_cli.project_hash(source) or "") or _marked(
            source.path.parents[1]
        )

    searches = (
        ("claude-code", claude, "projects/*/*.jsonl", claude_code.folder),
        ("codex", openai, "*sessions/**/rollout-*.jsonl*", codex.folder),
        ("gemini-cli", gemini, "tmp/*/chats/session-*.json*", gemini_folder),
    )
    found = []
    for format, place, pattern, folder_of in searches:
        for path in filter(Path.is_file, place.glob(pattern)):
            source = folders.file(path)
            try:
                if not path.name.startswith("agent-") and is_ours(folder_of(source)):
                    found.append((path.stat().st_mtime, path, source, format))
            except folders.FAULTS as error:
                unread(source, error)
    return [(source, format) for _, _, source, format in sorted(found, key=lambda one: one[:2])]


def _candidates(here: Path, gemini: Path) -> Iterator[str]:
    """Gemini CLI records only a hash of the folder, so these are the folders to try."""
    with suppress(AttributeError, OSError):
        for _, registry, _ in values.read(Source(gemini / "projects.json", 0)):
            yield from registry.get("projects", {}).keys()
    yield str(here)
    for line in git.text(here, "worktree", "list", "--porcelain").splitlines():
        if line.startswith("worktree "):
            root = Path(line.removeprefix("worktree "))
            yield str(root)
            yield from (str(folder) for folder, _ in folders.walk(root))


def _marked(project: Path) -> str | None:
    marker = project / ".project_root"
    return Source(marker, 0).read().strip() if marker.is_file() else None


def _hash(folder: str) -> str:
    return hashlib.sha256(folder.encode(errors="replace")).hexdigest()
