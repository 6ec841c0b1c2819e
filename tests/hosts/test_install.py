import io
import json
import subprocess
import tarfile
import tomllib
from pathlib import Path

import pytest
from pyrage import passphrase

from alaya_cli.hosts import archive, upgrading
from tests.support import until

TOKEN = "alaya_" + "5e" * 32


def test_install_keeps_the_users_comments_and_can_be_repeated(user, monkeypatch):
    config = user.write(user.alaya / "config.toml", "# ours\npolicy = 'solo'  # for now\n")
    answers = {"hosts": ["codex"], "url": "https://alaya.example", "token": "env:TEAM_TOKEN"}
    file = user.write("answers.json", json.dumps(answers | {"capture": True}).encode("utf-16"))
    line = ("install", "--answers", file, "--policy", "team", "--set", "capture=off")

    assert "+policy = 'team'" in user.run(*line, "--dry-run")["diff"]
    first, second = user.run(*line), user.run(*line)

    assert config.read_text().startswith("# ours\npolicy = 'team'  # for now\n")
    del answers["hosts"]
    assert tomllib.loads(config.read_text()) == answers | {"policy": "team", "capture": False}
    assert (first["started"], second["changes"]) == (False, [])
    assert 'env_vars = ["TEAM_TOKEN"]' in (user.home / ".codex/config.toml").read_text()


@pytest.mark.parametrize(
    ("answers", "says"),
    [
        ({"token": TOKEN}, "by reference"),
        ({"token": f"env:{TOKEN}"}, "by reference"),
        ({"database_url": f"postgresql://me:{TOKEN}@db/x"}, "by reference"),
        ({"url": f"https://me:{TOKEN}@alaya.example"}, "credential"),
        ({"url": TOKEN}, "https://"),
        ({"polcy": "team"}, "Did you mean policy?"),
        ({"policy": TOKEN}, "solo, team"),
        ({"start": TOKEN}, "start"),
        ({"hosts": ["emacs"]}, "claude-code"),
        ([TOKEN], "JSON object"),
    ],
)
def test_a_bad_answer_is_refused_and_not_repeated(user, monkeypatch, answers, says):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(answers).encode())))

    said = user.says("install", "--answers", "-", "--no-start", status=1)

    assert says in said and TOKEN not in said
    assert not user.alaya.exists()


def test_at_a_terminal_install_asks_until_an_answer_will_do(user, typing):
    for name in (".codex", ".cursor"):
        (user.home / name).mkdir()
    typing("", "both", "team", "", "n", "y")

    assert "Choose from" in user.says("install", "--no-start")

    assert (user.alaya / "config.toml").read_text() == 'policy = "team"\n'
    assert [row["name"] for row in user.run("hosts")["hosts"] if row["attached"]] == ["codex"]


def test_uninstall_detaches_everywhere_and_keeps_the_home(user, monkeypatch):
    before = user.everything()
    user.run("attach", "claude-code", "vscode", "--project", "--instructions")
    with monkeypatch.context() as then:
        then.setenv("CODEX_HOME", str(user.home / "work"))
        user.run("install", "codex", "--policy", "team", "--no-start")
    monkeypatch.chdir(user.home)

    assert user.run("uninstall", "--purge", "--dry-run")["changes"]
    assert "--yes" in user.fails("uninstall", "--purge")["hint"]
    assert user.everything() != before
    assert user.run("uninstall")["purged"] is False

    assert user.everything() == before and (user.alaya / "config.toml").exists()


def test_uninstall_leaves_a_host_that_another_home_has_attached_since(user, monkeypatch):
    user.run("attach", "codex")
    with monkeypatch.context() as then:
        then.setenv("ALAYA_HOME", str(user.alaya.with_name("other")))
        user.run("attach", "codex")

    assert user.run("uninstall")["changes"] == []


def test_a_purge_deletes_nothing_but_a_home(user, monkeypatch, typing):
    user.run("attach", "zed")
    thesis = user.write(user.alaya / "thesis.tex", "mine")
    assert "thesis.tex" in user.fails("uninstall", "--purge", "--yes")["message"]
    thesis.unlink()

    with monkeypatch.context() as then:
        then.setenv("ALAYA_HOME", str(user.write("site/config.toml", "").parent))
        assert "not an Alaya home" in user.fails("uninstall", "--purge", "--yes")["message"]

    typing("")
    user.says("uninstall", "--purge", status=1)
    assert user.alaya.exists()
    typing("yes")
    user.says("uninstall", "--purge")
    assert not user.alaya.exists()


def test_nothing_is_purged_unless_the_archive_is_good(user, monkeypatch):
    user.run("attach", "zed")
    monkeypatch.setenv("PHRASE", "correct horse")

    def refusal(target, *more):
        error = user.fails("uninstall", "--purge", "--yes", "--archive", target, *more)
        assert user.alaya.exists() and "correct horse" not in json.dumps(error)
        return error["message"]

    assert "needs a passphrase" in refusal("a.age")
    assert "by reference" in refusal("a.age", "--passphrase", "correct horse")
    assert "missing" in refusal("a.age", "--passphrase", "env:UNSET")
    assert "inside the home" in refusal(user.alaya / "a.age", "--passphrase", "env:PHRASE")
    assert "exists already" in refusal(user.write("a.age", ""), "--passphrase", "env:PHRASE")

    def encrypt_while_a_hook_writes(*args, encrypt=passphrase.encrypt):
        user.write(user.alaya / "agent.token", "late")
        return encrypt(*args)

    monkeypatch.setattr(archive.age, "encrypt", encrypt_while_a_hook_writes)
    assert "did not match" in refusal("a.age", "--passphrase", "env:PHRASE")


def test_a_home_restored_from_the_archive_starts_and_recalls(fresh, tmp_path):
    env = {"HOME": str(tmp_path), "CODEX_HOME": str(tmp_path / ".codex")}
    env |= {"ALAYA_WORKSPACE_ID": "w", "PHRASE": "correct horse"}
    old, new, file = fresh("old", **env), fresh("new", **env), tmp_path / "alaya.tar.gz.age"
    assert old.run("install", "codex", "--embeddings", "off")["started"]
    old.run("lock", "We deploy from the release branch")
    # So that the purge meets the files that hooks leave in a home.
    (group,) = json.loads((tmp_path / ".codex/hooks.json").read_text())["hooks"]["SessionStart"]
    event = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(tmp_path)}
    hook = {"shell": True, "env": old.env, "input": json.dumps(event).encode()}
    until(lambda: b"release" in subprocess.check_output(group["hooks"][0]["command"], **hook))

    reply = old.run(
        "uninstall", "--purge", "--yes", "--archive", file, "--passphrase", "env:PHRASE"
    )

    assert "postgres" in reply["stopped"] and not old.home.path.exists()
    assert file.read_bytes().startswith(b"age-encryption.org/v1\n-> scrypt")
    new.home.path.mkdir()
    with tarfile.open(
        fileobj=io.BytesIO(passphrase.decrypt(file.read_bytes(), env["PHRASE"]))
    ) as tar:
        tar.extraction_filter = getattr(tarfile, "tar_filter", None)  # New in 3.11.4.
        tar.extractall(new.home.path)
    new.run("up")
    new.run("status", "--wait")
    assert "We deploy from the release branch" in new.shell("recall", "deploy").stdout


@pytest.mark.parametrize(
    ("sign", "origin", "installer", "command"),
    [
        ("pipx_metadata.json", {}, "pip", "pipx upgrade alaya-plane"),
        ("uv-receipt.toml", {}, "uv", "uv tool upgrade alaya-plane"),
        ("services/alaya_cli/x", {}, "pip", "py -m pip install -e"),
        ("x", {}, "uv", "uv pip install --python py --upgrade alaya-plane"),
        ("x", {"url": "file:///src/a%20b", "dir_info": {}}, "pip", "--upgrade '/src/a b'"),
        (
            "x",
            {"url": "https://me:pw@git.example/a", "vcs_info": {"vcs": "git"}},
            "pip",
            "py -m pip install --upgrade git+https://git.example/a",
        ),
    ],
)
def test_update_follows_the_way_of_installing(tmp_path, sign, origin, installer, command):
    for name in (sign, ".git/HEAD"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()

    assert command in upgrading.way(tmp_path, "py", tmp_path, origin, installer).upgrade[-1]


def test_update_knows_this_checkout_and_the_image(user):
    assert user.run("update")["commands"][0].endswith(" pull")
    assert upgrading.way(Path("/opt/alaya"), "py", user.home, {}, "pip").method == "container"
