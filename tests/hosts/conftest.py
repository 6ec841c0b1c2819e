import io
import json
import os
import sys

import pytest

from alaya_cli.main import main


class User:
    """Somebody with an empty home folder and one project, whose commands run in this process."""

    def __init__(self, root, capsys):
        self.home, self.project, self.alaya = root / "me", root / "project", root / "alaya home"
        self._capsys = capsys
        self.home.mkdir()
        (self.project / ".git").mkdir(parents=True)

    def says(self, *args, status=0):
        assert main([*map(str, args)]) == status, self._capsys.readouterr()
        return "".join(self._capsys.readouterr())

    def run(self, *args):
        return json.loads(self.says(*args, "--json"))

    def fails(self, *args):
        return json.loads(self.says(*args, "--json", status=1))["error"]

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def json(self, name):
        return json.loads((self.home / name).read_bytes())

    def everything(self):
        """Each file and folder outside Alaya's home."""
        return {
            path: (path.lstat().st_mode, path.is_file() and path.read_bytes())
            for folder in (self.home, self.project)
            for path in folder.rglob("*")
        }


@pytest.fixture
def user(tmp_path, monkeypatch, capsys):
    made = User(tmp_path.resolve(), capsys)
    for name in list(os.environ):
        if name.startswith(("ALAYA_", "XDG_", "CLAUDE_", "CODEX_", "GEMINI_", "CLINE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(made.home))
    monkeypatch.setenv("ALAYA_HOME", str(made.alaya))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.chdir(made.project)
    return made


@pytest.fixture
def typing(monkeypatch, capsys):
    """Puts the user at a terminal, to type these lines."""

    def at_terminal(*lines):
        keyboard = io.StringIO("".join(f"{line}\n" for line in lines))
        keyboard.isatty = lambda: True
        monkeypatch.setattr(sys, "stdin", keyboard)
        monkeypatch.setattr(type(sys.stderr), "isatty", lambda _: True, raising=False)
        monkeypatch.setenv("NO_COLOR", "1")

    return at_terminal
