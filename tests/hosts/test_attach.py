import json
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from alaya.operations import listing
from alaya_cli import parser
from alaya_cli.home import Home
from alaya_cli.hosts import commands, entries, files, jsonc, parts, survey
from alaya_cli.hosts.entries import Choices
from alaya_cli.hosts.machine import Machine
from alaya_cli.hosts.table import HOSTS
from alaya_cli.verbs import attaching

THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./guard.sh"}]}
ZED = '// Zed\n{\n    "theme": "Ayu", // dark\n    "context_servers": { },\n}\n'
TOKEN = "alaya_" + "5e" * 32


@pytest.mark.parametrize("scope", ["--user", "--project"])
def test_every_host_attaches_once_and_detaches_without_a_trace(user, scope):
    names = [name for name, host in HOSTS.items() if host.project or scope == "--user"]
    before = user.everything()

    user.run("attach", *names, scope, "--instructions")
    attached = user.everything()
    again = user.run("attach", *names, scope, "--instructions")
    listed = {row["name"]: row["attached"] for row in user.run("hosts")["hosts"]}

    assert (again["changes"], user.everything()) == ([], attached)
    assert not any(user.home.iterdir()) if scope == "--project" else len(attached) > 80
    for name in names:
        assert [one["hooks"] for one in listed[name]] == [bool(HOSTS[name].hooks)]
    assert not any((user.alaya / "run").iterdir())  # Nothing was started.
    user.run("detach", "--all", scope)
    assert user.everything() == before


def test_the_users_own_hook_survives_two_attaches_and_a_detach(user):
    """mcp-memory-service 531."""
    settings = json.dumps(
        {"model": "x", "hooks": {"PreToolUse": [THEIR_HOOK], "Stop": []}}, indent=4
    )
    path = user.write(".claude/settings.json", settings)

    user.run("attach", "claude-code")
    user.run("attach", "claude-code")
    theirs, ours = user.json(path)["hooks"]["PreToolUse"]
    user.run("detach", "claude-code")

    assert theirs == THEIR_HOOK
    assert ours["matcher"] == "Grep|Glob|Bash|Task|Agent|Edit|MultiEdit|Write|NotebookEdit"
    assert path.read_text() == settings
    backups = list((user.alaya / "hosts/backups").iterdir())
    assert settings in [backup.read_text() for backup in backups]
    assert {backup.stat().st_mode & 0o777 for backup in backups} == {0o600}


@pytest.mark.parametrize(
    ("name", "content", "says", "snippet"),
    [
        (".claude/settings.json", '{"key": "hunter2",\n}', "not valid JSON", "SessionStart"),
        (".claude/settings.json", '{"hooks": {"Stop": "hunter2"}}', "not a list", "SessionStart"),
        (".claude.json", '["hunter2"]', "JSON object", '"mcpServers"'),
        (".claude.json", '{"mcpServers": ["hunter2"]}', "mcpServers", '"mcpServers"'),
        (".codex/config.toml", 'key = "hunter2', "not valid TOML", "[mcp_servers.alaya]"),
        (".codex/hooks.json/x", "hunter2", "not a file", "SessionStart"),
        (".agents", "hunter2", "where a folder is needed", "alaya-recall"),
    ],
)
def test_one_broken_file_stops_all_of_it(user, name, content, says, snippet):
    """mcp-memory-service 531."""
    user.write(name, content)
    before = user.everything()

    error = user.fails("attach", "zed", "claude-code", "codex")

    assert says in error["message"] and snippet in error["hint"]
    assert "hunter2" not in json.dumps(error)
    assert user.everything() == before and not user.alaya.exists()


def test_a_write_that_fails_midway_is_undone(user, monkeypatch):
    user.write(".claude.json", '{"a": 1}')
    before, replace = user.everything(), Path.replace

    def full_disk(draft, target):
        if target.parent.name == "alaya-lock":
            raise OSError(28, "No space left on device")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", full_disk)

    assert "No space" in user.fails("attach", "claude-code")["message"]
    assert user.everything() == before


def test_a_file_that_its_host_saved_meanwhile_is_not_overwritten(user):
    path = user.write("settings.json", "newer")

    with pytest.raises(Exception, match="changed it meanwhile"):
        files.commit([files.Change(path, b"older", b"ours")])
    assert [one.read_text() for one in user.home.iterdir()] == ["newer"]


@pytest.mark.parametrize(
    "saved",
    [
        ZED.encode(),
        ZED.encode("utf-8-sig"),
        ZED.replace("\n", "\r\n").encode("utf-16"),
        b"\xfe\xff" + ZED.encode("utf-16-be"),
        ZED.replace("dark", "café").encode("cp1252"),
        ZED.replace("\n", "\r\n", 2).encode(),
        b'{"theme":"Ayu"}',
        b"// nothing yet",
        b"",
    ],
)
def test_a_linked_file_keeps_its_bytes_and_mode_however_it_was_saved(user, saved):
    real = user.write("dotfiles/zed.json", saved)
    real.chmod(0o640)
    (user.home / ".config/zed").mkdir(parents=True)
    (user.home / ".config/zed/settings.json").symlink_to(real)
    before = user.everything()

    user.run("attach", "zed")
    attached, rest = real.read_bytes(), iter(real.read_bytes())
    assert "alaya" in jsonc.load(files.decode(attached))["context_servers"]
    assert all(byte in rest for byte in saved)  # It only gained.
    assert attached.count(b"\r") in (saved.count(b"\r"), attached.count(b"\n"))
    assert real.stat().st_mode & 0o777 == 0o640

    user.run("detach", "zed")
    assert user.everything() == before


def test_edits_made_since_attaching_survive_another_attach_and_a_detach(user):
    config = user.write(".codex/config.toml", "# mine\r\nmodel = 'a'\r\n")
    user.run("attach", "codex", "--instructions")
    more = b"\r\n# trusted\r\n[projects.x]\r\ntrust_level = 'trusted'\r\n"
    config.write_bytes(config.read_bytes().replace(b"'a'", b"'b'") + more)
    hooks, rules = user.home / ".codex/hooks.json", user.home / ".codex/AGENTS.md"
    hooks.write_text(jsonc.put(hooks.read_text(), ("hooks", "Stop", 1), THEIR_HOOK))
    rules.write_text(rules.read_text() + "Be brief.\n")
    skill = user.home / ".agents/skills/alaya-recall/SKILL.md"
    skill.write_text(skill.read_text().replace("Show each", "Tabulate each"))

    user.run("attach", "codex", "--portable")
    reply = user.run("detach", "codex")

    assert config.read_bytes() == b"# mine\r\nmodel = 'b'\r\n" + more
    assert user.json(hooks) == {"hooks": {"Stop": [THEIR_HOOK]}}
    assert rules.read_text() == "Be brief.\n"
    assert list(skill.parent.parent.iterdir()) == [skill.parent] and str(skill) in reply["notes"][0]


def test_a_moved_python_is_noticed_and_mended_in_place(user, monkeypatch):
    gone = Machine(python="/gone/bin/python", hook="/gone/alaya_cli/hook.py")
    with monkeypatch.context() as then:
        then.setattr(attaching, "Machine", lambda: gone)
        user.run("attach", "gemini-cli", "codex", "cline")
    path = user.home / ".gemini/settings.json"
    path.write_text(path.read_text().replace('"alaya": {', '"alaya": { // ours\n"trust": true,'))
    edited = path.read_text()

    problems = [one.problems for one in survey.attached(Home(user.alaya))]
    assert problems == [[f"{path} no longer exists." for path in (gone.python, gone.hook)]] * 3
    user.run("attach", "gemini-cli", "codex", "cline")

    here = Machine()
    mended = edited.replace(gone.python, here.python).replace(gone.hook, here.hook)
    assert path.read_text() == mended
    assert [one.problems for one in survey.attached(Home(user.alaya))] == [[]] * 3


@pytest.mark.parametrize(
    ("host", "name", "theirs"),
    [
        ("cursor", ".cursor/mcp.json", '{"mcpServers": {"alaya": {"url": "x"}}}'),
        ("codex", ".codex/config.toml", '[mcp_servers.alaya]\nurl = "x" # theirs\n[tui]\n'),
    ],
)
def test_another_server_called_alaya_is_replaced_only_on_request_and_put_back(
    user, host, name, theirs
):
    path = user.write(name, theirs)

    assert "--replace" in user.fails("attach", host)["hint"]
    assert user.run("detach", host)["changes"] == []
    user.run("attach", host, "--replace")
    assert "url" not in path.read_text()
    user.run("detach", host)
    assert path.read_text() == theirs


def test_a_skill_or_hook_script_of_the_users_is_left_alone(user):
    names = (".cline/skills/alaya-recall/SKILL.md", "Documents/Cline/Hooks/TaskStart")
    paths = [user.write(name, "mine") for name in names]

    said = user.says("attach", "cline")
    user.run("detach", "cline")

    assert all(path.read_text() == "mine" and str(path) in said for path in paths)


def test_files_that_two_hosts_share_stay_until_both_have_gone(user):
    before = user.everything()
    user.run("attach", "codex", "zed", "--project", "--instructions")

    user.run("detach", "codex", "--project")
    assert (user.project / "AGENTS.md").read_text().count("## Alaya") == 1
    assert (user.project / ".agents/skills/alaya-lock/SKILL.md").exists()
    user.run("detach", "zed", "--project")
    assert user.everything() == before


def test_detach_finds_its_entries_when_the_home_is_gone(user):
    path = user.write(".config/zed/settings.json", '{\n  "theme": "Ayu" // dark\n}\n')
    user.run("attach", "zed", "cursor")
    shutil.rmtree(user.alaya)

    user.run("detach", "--all")

    assert [one for one in user.home.rglob("*") if one.is_file()] == [path]
    assert path.read_text() == '{\n  "theme": "Ayu" // dark\n}\n'


def test_no_hooks_takes_out_those_of_an_earlier_attach(user):
    user.run("attach", "claude-code", "gemini-cli")
    user.run("attach", "claude-code", "gemini-cli", "--no-hooks")

    assert not (user.home / ".claude/settings.json").exists()
    assert list(user.json(".gemini/settings.json")) == ["mcpServers"]


def test_a_dry_run_writes_nothing_and_shows_none_of_the_users_values(user):
    user.write(".claude.json", '{"mcpServers":{"gh":{"args":["hunter2"]}},"pin":99887766}')
    user.write(".config/zed/settings.json", '{\n  "key": "hunter2" // was hunter2\n}')
    user.write(".codex/config.toml", "[mcp_servers.alaya]\nkey = 'hunter2' # hunter2")
    before = user.everything()

    diff = user.says("attach", "claude-code", "zed", "codex", "--replace", "--dry-run")

    assert "hunter2" not in diff and "99887766" not in diff
    assert '@@ -2 +2,18 @@\n-  "key": "…" // …\n+  "key": "…", // …\n' in diff
    assert f'+command = "{sys.executable}"' in diff
    assert user.everything() == before and not user.alaya.exists()


def test_a_token_is_forwarded_by_name_and_only_while_in_use(user, monkeypatch):
    monkeypatch.setenv("ALAYA_TOKEN", TOKEN)
    monkeypatch.setenv("ALAYA_URL", "https://me:hunter2@alaya.example")

    notes = user.run("attach", *HOSTS)["notes"]

    written = b"".join(data for _, data in user.everything().values() if data)
    assert TOKEN.encode() not in written and b"hunter2" not in written
    codex = tomllib.loads((user.home / ".codex/config.toml").read_text())["mcp_servers"]["alaya"]
    assert codex["env_vars"] == ["ALAYA_URL", "ALAYA_TOKEN"]
    assert codex["env"] == {"ALAYA_HOME": str(user.alaya)}
    env = user.json(".cursor/mcp.json")["mcpServers"]["alaya"]["env"]
    assert env["ALAYA_TOKEN"] == "${env:ALAYA_TOKEN}"
    assert any("Claude Desktop: It cannot pass on" in note for note in notes)

    monkeypatch.delenv("ALAYA_TOKEN")
    user.run("attach", *HOSTS)
    assert not any(b"ALAYA_TOKEN" in data for _, data in user.everything().values() if data)


def test_portable_files_name_nothing_of_this_machine(user, tmp_path):
    names = [name for name, host in HOSTS.items() if host.project]

    user.run("attach", *names, "--project", "--portable")

    written = b"".join(data for _, data in user.everything().values() if data).decode()
    assert sys.prefix not in written and str(tmp_path) not in written
    assert '"alaya-hook claude-code || exit 0"' in written
    args = user.json(user.project / ".vscode/mcp.json")["servers"]["alaya"]["args"]
    assert (parser.parse(args).host, parser.parse(args).folder) == ("vscode", "${workspaceFolder}")


def test_at_a_terminal_it_asks_and_only_a_yes_is_consent_to_mirror(user, typing):
    config = user.alaya / "config.toml"
    typing("", "n")
    assert "~/.claude/settings.json" in user.says("attach", "claude-code", status=1)
    assert not any(user.home.iterdir())

    typing()
    user.says("attach", "claude-code", "--yes")
    assert not config.exists()

    typing("y", "")
    user.says("attach", "claude-code")
    assert config.read_text() == "mirror_memory = true\n"


def test_all_means_those_that_are_found(user, monkeypatch):
    assert user.fails("attach", "--all")["code"] == "NOT_FOUND"
    (user.home / ".cursor").mkdir()
    monkeypatch.setenv("CODEX_HOME", str(user.write("elsewhere/config.toml", "").parent))

    assert user.run("attach", "--all")["hosts"] == ["codex", "cursor"]
    assert (user.home / "elsewhere/hooks.json").exists()
    assert "claude-code?" in user.fails("attach", "claude")["hint"]
    assert "--user" in user.fails("attach", "claude-desktop", "--project")["hint"]


@pytest.mark.parametrize(
    ("host", "platform", "environ", "path"),
    [
        ("claude-code", "linux", {"CLAUDE_CONFIG_DIR": "/c"}, "/c/.claude.json"),
        ("gemini-cli", "linux", {"GEMINI_CLI_HOME": "/g"}, "/g/.gemini/settings.json"),
        ("cline", "linux", {"CLINE_MCP_SETTINGS_PATH": "/m.json"}, "/m.json"),
        ("zed", "linux", {"XDG_CONFIG_HOME": "/x"}, "/x/zed/settings.json"),
        ("zed", "darwin", {}, "/h/.config/zed/settings.json"),
        ("zed", "win32", {"APPDATA": "/r"}, "/r/Zed/settings.json"),
        ("vscode", "darwin", {}, "/h/Library/Application Support/Code/User/mcp.json"),
        ("claude-desktop", "win32", {}, "/u/AppData/Roaming/Claude/claude_desktop_config.json"),
    ],
)
def test_each_platform_has_its_paths(host, platform, environ, path):
    machine = Machine({"HOME": "/h", "USERPROFILE": "/u", **environ}, platform)

    assert parts.of(HOSTS[host], machine, None)[0].path == Path(path)


def test_the_stores_claude_desktop_has_a_folder_of_its_own(tmp_path):
    package = tmp_path / "Packages/Claude_pzs8sxrjxfjjc"
    package.mkdir(parents=True)
    machine = Machine({"LOCALAPPDATA": str(tmp_path), "USERPROFILE": "/u"}, "win32")

    assert machine.path("{claude_desktop}") == package / "LocalCache/Roaming/Claude"


def test_a_hook_command_takes_any_path_and_succeeds_when_its_script_is_gone(tmp_path):
    script = tmp_path / "it's $HOME `x`" / "alaya_cli/hook.py"
    script.parent.mkdir(parents=True)
    script.write_text("import sys; print(sys.argv[1:])")
    machine = Machine({"ALAYA_HOME": str(script.parent)}, hook=str(script))
    command = entries.hook_command(HOSTS["codex"], machine, Choices())

    said = subprocess.check_output(command, shell=True, text=True)
    script.unlink()

    assert said == f"{['codex', '--home', str(script.parent.resolve())]}\n"
    assert subprocess.run(command, shell=True, capture_output=True).returncode == 0
    assert entries.hook_programs(command) == [sys.executable, str(script)]


def test_windows_hooks_are_quoted_for_each_hosts_shell():
    machine = Machine({}, "win32", r"C:\O'Neil\python.exe", r"C:\a b\alaya_cli\hook.py")
    gemini, claude = (
        entries.hook_command(HOSTS[name], machine, Choices())
        for name in ("gemini-cli", "claude-code")
    )

    assert (
        gemini == r"& 'C:\O''Neil\python.exe' -I -S 'C:\a b\alaya_cli\hook.py' gemini-cli; exit 0"
    )
    assert shlex.split(claude)[:4] == [
        "C:/O'Neil/python.exe",
        "-I",
        "-S",
        "C:/a b/alaya_cli/hook.py",
    ]
    assert entries.hook_programs(gemini) and entries.hook_programs(claude)


def test_each_command_calls_a_tool_that_an_agent_has_and_runs_no_shell():
    tools = {(one.tool_name, one.group) for one in listing.offered("agent")}
    assert {(command.tool, command.group) for command in commands.COMMANDS} <= tools
    for path, text in commands.files("skills").items():
        assert yaml.safe_load(text.split("---")[1])["name"] == Path(path).parent.name
        assert "!`" not in text
    for command, text in zip(commands.COMMANDS, commands.files("toml").values(), strict=True):
        prompt = tomllib.loads(text)["prompt"]
        assert ("{{args}}" in prompt, "!{" in prompt) == (bool(command.takes), False)


def test_a_package_can_be_written_again_but_not_over_another(user):
    reply = user.run("package", "gemini-cli", "out")
    assert user.run("package", "gemini-cli", "out") == reply
    assert user.json(user.project / "out/gemini-extension.json")["mcpServers"]["alaya"]["args"]

    theirs = user.write("GEMINI.md", "mine")
    assert "overwritten" in user.fails("package", "gemini-cli", user.home)["message"]
    assert list(user.home.iterdir()) == [theirs]
