"""Where in its repository a command or a hook is run."""

import os
from pathlib import Path
from typing import Any

_LONGEST = 1024  # What a request's `path` may hold.
_PLACED = ("soul.recall", "context", "hook.briefing")


def placed(operation: str, body: dict[str, Any], folder: Path | None = None) -> dict[str, Any]:
    """A request with the folder as its path, unless it names one. The walk is then `any`: a rule
    of this folder wins, and none of another folder is lost."""
    if operation not in _PLACED or "path" in body:
        return body
    try:
        path = _under_root(folder or Path.cwd())
    except FileNotFoundError:  # The shell's folder was deleted, which `--workspace` survives.
        return body
    return {"path": path, "walk": "any", **body} if path else body


def of_file(folder: Path, named: str) -> str:
    """Its path in the project that the folder is in. Empty for a file of no such project."""
    if "\0" in named:
        return ""
    file, root = Path(os.path.realpath(folder / named)), _root(folder)
    return _carried(file, root) if file.is_relative_to(root) else ""


def _under_root(folder: Path) -> str:
    return _carried(folder, _root(folder))


def _root(folder: Path) -> Path:
    # Unlike `Path.exists`, this raises nothing for a folder that may not be read.
    roots = (one for one in (folder, *folder.parents) if os.path.exists(one / ".git"))  # noqa: PTH110
    return next(roots, folder)


def _carried(place: Path, root: Path) -> str:
    """Empty at the root, and for a name that a request cannot carry."""
    path = "/".join(place.relative_to(root).parts)
    is_odd = not path.isprintable() or "\\" in path or ":" in path or path != path.strip()
    return "" if is_odd or path.startswith("~") or len(path) > _LONGEST else path
