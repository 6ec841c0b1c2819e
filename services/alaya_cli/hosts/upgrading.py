"""How this copy of Alaya was installed, which says how to upgrade or remove it. No network."""

import json
import re
import shlex
import sys
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

PACKAGE = "alaya-plane"
_IMAGE_PREFIX = Path("/opt/alaya")  # Where deploy/Dockerfile installs it.


class Way(NamedTuple):
    method: str
    upgrade: tuple[str, ...]
    remove: str


def of_this_copy() -> Way:
    try:
        found = metadata.distribution(PACKAGE)
        origin = json.loads(found.read_text("direct_url.json") or "{}")
        installer = (found.read_text("INSTALLER") or "").strip()
    except (metadata.PackageNotFoundError, ValueError):
        origin, installer = {}, ""
    return way(Path(sys.prefix), sys.executable, Path(__file__).parents[3], origin, installer)


def way(prefix: Path, python: str, root: Path, origin: dict[str, Any], installer: str) -> Way:
    """`root` would be the checkout, and `origin` is the installer's `direct_url.json`."""
    python, url = shlex.quote(python), re.sub("//[^/]*:[^/]*@", "//", origin.get("url", ""))
    pip = f"{python} -m pip %s" if installer != "uv" else f"uv pip %s --python {python}"
    remove = f"{pip % 'uninstall'} {PACKAGE}"
    local = Path(unquote(urlsplit(url).path)) if url.startswith("file:") else None
    is_checkout = local and (local / ".git").exists()
    pull = (f"git -C {shlex.quote(str(local))} pull",) if is_checkout else ()
    if prefix == _IMAGE_PREFIX:
        rebuild = ("git pull", "docker compose up --build --detach")
        return Way("container", rebuild, "docker compose down")
    if (prefix / "pipx_metadata.json").exists():
        # From a folder or from git, the version may be the same though the code is newer.
        verb = "reinstall" if url else "upgrade"
        return Way("pipx", (*pull, f"pipx {verb} {PACKAGE}"), f"pipx uninstall {PACKAGE}")
    if (prefix / "uv-receipt.toml").exists():
        upgrade = f"uv tool upgrade {'--reinstall ' if url else ''}{PACKAGE}"
        return Way("uv tool", (*pull, upgrade), f"uv tool uninstall {PACKAGE}")
    if (root / ".git").exists() and (root / "services/alaya_cli").is_dir():
        folder = shlex.quote(str(root))
        return Way(
            "git checkout", (f"git -C {folder} pull", f"{pip % 'install'} -e {folder}"), remove
        )
    if vcs := origin.get("vcs_info"):
        revision = f"@{vcs['requested_revision']}" if "requested_revision" in vcs else ""
        source = shlex.quote(f"{vcs['vcs']}+{url}{revision}")
    elif "archive_info" in origin:
        source = "NEWER.whl"
    else:
        source = shlex.quote(str(local or PACKAGE))
    return Way("pip", (*pull, f"{pip % 'install'} --upgrade {source}"), remove)
