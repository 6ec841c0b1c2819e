"""What the wheel holds is enough, with no checkout beside it."""

import json
import subprocess
import sys
import zipfile

from tests.support import ROOT, turn


def test_the_wheel_imports_and_recalls_outside_the_checkout(fresh, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(tmp_path)]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    alaya = fresh(PYTHONPATH=str(tmp_path / "site"), ALAYA_EMBEDDINGS="off")
    names = ["alaya", *(package.name for package in ROOT.glob("services/alaya_*"))]
    where = f"for name in {names}: print(__import__(name).__file__)"
    loaded = subprocess.check_output([sys.executable, "-c", where], env=alaya.env, text=True)
    assert all(line.startswith(str(tmp_path)) for line in loaded.splitlines())
    (tmp_path / "chat.jsonl").write_text(json.dumps(turn("D1", "We adopted a \x1b[2J greyhound")))

    alaya.run("up", cwd=tmp_path)
    alaya.run("import", "chat.jsonl", cwd=tmp_path)
    printed = alaya.shell("recall", "greyhounds", cwd=tmp_path).stdout.splitlines()

    assert printed[0][8:] == "  evidence  Ada · just now · turn D1"
    assert printed[1:3] == ["  We adopted a \ufffd[2J greyhound", '  Matches "greyhounds".']
    assert "No results. Nothing" in alaya.shell("recall", "zeppelin", cwd=tmp_path).stdout
