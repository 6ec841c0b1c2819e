"""Which workspace a folder belongs to.

A repository is named by its remote, so every clone and worktree agrees. One with no remote is
named by its path. The home remembers those, so that the name survives a move or a first remote.
"""

import json
import re
from pathlib import Path

from alaya import ids, limits
from alaya_cli.home import Home, locked, read_json, write

_REMOTE = re.compile(r'^\s*\[remote "([^"]+)"\][^\[]*?^\s*url\s*=\s*(.+?)\s*$', re.M)
_ADDRESS = re.compile(r"(?:[\w+]+://)?(?:[^/]*@)?([^/:@]+)(?::\d+(?=/))?[:/]+(.+)")
_LOCAL_CLONES = 8


def of_this_folder(home: Home) -> str:
    return of_folder(Path.cwd(), home)


def of_folder(folder: Path, home: Home) -> str:
    store = _git_store(folder)
    if store is None:
        return _by_path(folder)
    address = None
    for _ in range(_LOCAL_CLONES):
        address = _remote(store)
        if not address or not address.startswith(("/", ".", "file://")):
            break
        source = (store.parent / address.removeprefix("file://")).resolve()
        store, address = (source / ".git" if (source / ".git").is_dir() else source), None
    registry = home.path / "workspaces.json"
    known = read_json(registry)
    name, learned = _by_remote(address, store, known) if address else _by_place(store, known)
    if learned and home.path.is_dir():
        with locked(home.path):
            write(registry, json.dumps(read_json(registry) | learned, indent=1))
    return name


def _by_remote(address: str, store: Path, known: dict[str, str]) -> tuple[str, dict[str, str]]:
    match = _ADDRESS.fullmatch(address.strip('"'))  # Leaves out any user name and password.
    name = f"{match[1]}/{match[2]}".lower().rstrip("/").removesuffix(".git") if match else address
    if not name.isprintable() or len(name) > limits.WORKSPACE_NAME or not match:
        name = ids.derive(name)
    if f"remote:{name}" in known:
        return known[f"remote:{name}"], {}
    if earlier := known.get(f"path:{store}"):
        return earlier, {f"remote:{name}": earlier, f"path:{store}": ""}
    return name, {}


def _by_place(store: Path, known: dict[str, str]) -> tuple[str, dict[str, str]]:
    name = known.get(f"path:{store}")
    if name and known.get(f"root:{store}"):
        return name, {}
    root = _first_commit(store)
    for key, value in known.items():
        old = key.removeprefix("root:")
        if not name and root and value == root and not Path(old).exists():
            name = known.get(f"path:{old}")  # It was moved here.
    name = name or _by_path(store.parent if store.name == ".git" else store)
    learned = {f"path:{store}": name, f"root:{store}": root}
    return name, {key: value for key, value in learned.items() if known.get(key) != value}


def _by_path(folder: Path) -> str:
    label = "".join(char for char in folder.name if char.isprintable()).strip()[:64]
    return f"{label or 'root'}-{ids.short(ids.derive(str(folder)))}"


def _git_store(folder: Path) -> Path | None:
    """The `.git` folder that all of a repository's worktrees share."""
    for parent in (folder, *folder.parents):
        store = parent / ".git"
        if store.is_file():
            store = parent / _read(store).removeprefix("gitdir:").strip()
            store /= _read(store / "commondir").strip()
        if store.is_dir():
            return store.resolve()
    return None


def _remote(store: Path) -> str | None:
    remotes: dict[str, str] = dict(_REMOTE.findall(_read(store / "config")))
    return remotes.get("origin") or next(iter(remotes.values()), None)


def _first_commit(store: Path) -> str:
    import subprocess

    command = ["git", "--git-dir", str(store), "rev-list", "--max-parents=0", "-1", "HEAD"]
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=5).stdout.strip()
    except (OSError, subprocess.TimeoutExpired):
        return ""


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="surrogateescape")
    except OSError:
        return ""
