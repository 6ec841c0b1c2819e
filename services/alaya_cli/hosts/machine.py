"""This machine, as far as hosts care: its folders, and how Alaya is run on it."""

import os
import shutil
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from alaya.errors import Invalid
from alaya_cli.hosts.table import HOSTS, Host


@dataclass(frozen=True)
class Machine:
    environ: Mapping[str, str] = field(default_factory=lambda: os.environ)
    platform: str = sys.platform
    python: str = sys.executable  # Not resolved: the link is what selects a virtual environment.
    hook: str = str(Path(__file__).parent.with_name("hook.py"))

    @property
    def is_windows(self) -> bool:
        return self.platform == "win32"

    @property
    def home(self) -> Path:
        return Path(self.environ.get("USERPROFILE" if self.is_windows else "HOME") or Path.home())

    def path(self, template: str, project: Path | None = None) -> Path:
        if project:
            return project / template
        name, _, rest = template.partition("/")
        return self._folders()[name.strip("{}")] / rest

    def has(self, host: Host) -> bool:
        places = (host.folder, host.user.server or host.folder)
        return any(os.path.lexists(self.path(place)) for place in places) or bool(
            shutil.which(host.program, path=self.environ.get("PATH", ""))
        )

    def project(self, folder: Path) -> Path | None:
        """The checkout that holds this folder, or else the folder. The user's home is neither."""
        home = self.home.resolve()
        root = next((one for one in (folder, *folder.parents) if (one / ".git").exists()), folder)
        return next((one for one in (root, folder) if one != home), None)

    def _folders(self) -> dict[str, Path]:
        home = self.home
        config = self._variable("XDG_CONFIG_HOME", home / ".config")
        app, zed = config, config / "zed"
        if self.is_windows:
            app = self._variable("APPDATA", home / "AppData/Roaming")
            zed = app / "Zed"
        elif self.platform == "darwin":
            app, zed = home / "Library/Application Support", home / ".config/zed"
        # The Store's build of Claude Desktop sees a private copy of APPDATA.
        local = self._variable("LOCALAPPDATA", home / "AppData/Local")
        packaged = sorted(local.glob("Packages/Claude_*")) if self.is_windows else []
        cline = home / ".cline/data/settings/cline_mcp_settings.json"
        return {
            "home": home,
            "app": app,
            "zed": zed,
            "claude": self._variable("CLAUDE_CONFIG_DIR", home / ".claude"),
            "claude_state": self._variable("CLAUDE_CONFIG_DIR", home),
            "claude_desktop": (packaged[0] / "LocalCache/Roaming" if packaged else app) / "Claude",
            "codex": self._variable("CODEX_HOME", home / ".codex"),
            "gemini": self._variable("GEMINI_CLI_HOME", home) / ".gemini",
            "windsurf": home / ".codeium/windsurf",
            "cline_settings": self._variable("CLINE_MCP_SETTINGS_PATH", cline),
        }

    def _variable(self, name: str, default: Path) -> Path:
        value = self.environ.get(name)
        return Path(value).expanduser().absolute() if value else default


def named(names: Iterable[str]) -> list[Host]:
    hosts = []
    for name in dict.fromkeys(names):
        if name not in HOSTS:
            close = [one for one in HOSTS if name and one.startswith(name.lower())]
            close = close or get_close_matches(name, HOSTS, n=1)
            raise Invalid(
                f"There is no host called {name!r}.",
                hint=(f"Did you mean {close[0]}? " if close else "")
                + f"The hosts are: {', '.join(HOSTS)}.",
            )
        hosts.append(HOSTS[name])
    return hosts
