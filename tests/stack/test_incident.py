"""docs/incident.md, run as it is written."""

import os
import re
import subprocess
from pathlib import Path

from tests.support import COMMAND, ROOT

_BREAK = "=== the next block ==="


def test_the_guide_to_an_incident_prints_what_it_says(alaya):
    blocks = re.findall(r"```(sh|text)\n(.*?)```", (ROOT / "docs/incident.md").read_text(), re.S)
    script = "".join(body if kind == "sh" else f"echo '{_BREAK}'\n" for kind, body in blocks)
    env = alaya.env | {"PATH": f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"}

    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script], env=env, capture_output=True, text=True
    )

    assert done.returncode == 0, done.stderr
    promised = [body for kind, body in blocks if kind == "text"]
    printed = done.stdout.split(_BREAK)[:-1]
    assert len(promised) == 5
    for lines, output in zip(promised, printed, strict=True):
        patterns = (".*".join(map(re.escape, line.split("…"))) for line in lines.splitlines())
        assert re.search(r"\n(?:.*\n)*?".join(patterns), output), output
    assert "evil" not in printed[-2] + printed[-1]
