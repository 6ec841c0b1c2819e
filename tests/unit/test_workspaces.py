import subprocess

import pytest

from alaya_cli.home import Home
from alaya_cli.workspaces import of_folder


@pytest.fixture
def name(tmp_path):
    home = Home(tmp_path / "home")
    home.create()
    return lambda folder: of_folder(folder, home)


def git(folder, *args):
    env = {"PATH": "/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin", "HOME": str(folder)}
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.test"]
    subprocess.run(["git", *identity, *args], cwd=folder, env=env, check=True, capture_output=True)


def repository(folder):
    (folder / "src").mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "first")
    return folder


def test_a_root_its_subfolder_worktree_and_clone_are_one_workspace(tmp_path, name):
    api = repository(tmp_path / "api")
    git(api, "worktree", "add", "../tree")
    git(tmp_path, "clone", "api", "copy")
    assert len({name(f) for f in (api, api / "src", tmp_path / "tree", tmp_path / "copy")}) == 1


def test_two_unrelated_repositories_with_one_name_are_two(tmp_path, name):
    assert name(repository(tmp_path / "a/api")) != name(repository(tmp_path / "b/api"))


@pytest.mark.parametrize(
    "remote",
    [
        "git@example.test:Acme/api.git",
        "https://user:hunter2@example.test/acme/api",
        "ssh://git@example.test:2222/acme/api.git/",
    ],
)
def test_clones_agree_however_the_remote_is_spelled(tmp_path, name, remote):
    git(repository(tmp_path / "any"), "remote", "add", "origin", remote)
    assert name(tmp_path / "any") == "example.test/acme/api"


def test_the_name_survives_a_move_and_a_first_remote(tmp_path, name):
    before = name(repository(tmp_path / "old"))
    moved = (tmp_path / "old").rename(tmp_path / "new")
    assert name(moved) == before
    git(moved, "remote", "add", "origin", "git@example.test:acme/api.git")
    assert name(moved) == name(moved) == before
