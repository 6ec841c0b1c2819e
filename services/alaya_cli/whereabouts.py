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


def _under_root(folder: Path) -> str:
    """Empty at the root, outside a repository, and for a name that a request cannot carry."""
    # Unlike `Path.exists`, this raises nothing for a folder that may not be read.
    roots = (one for one in (folder, *folder.parents) if os.path.exists(one / ".git"))  # noqa: PTH110
    parts = folder.relative_to(next(roots, folder)).parts
    path = "/".join(parts)
    is_odd = not path.isprintable() or "\\" in path or ":" in path or path != path.strip()
    return "" if is_odd or path.startswith("~") or len(path) > _LONGEST else path
