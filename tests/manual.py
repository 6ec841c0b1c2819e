"""Reading the manual's pages, and running one as a reader would."""

import os
import re
import shlex
import subprocess
from itertools import takewhile
from pathlib import Path

from tests.support import COMMAND, ROOT

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
_ID = re.compile(r"\b[0-9a-f]{8}\b")
_END = "=== the block has ended"


def blocks(page, *kinds):
    found = re.findall(r"^ *```(\w+)\n(.*?)^ *```", page.read_text(), re.S | re.M)
    return [(kind, body) for kind, body in found if kind in kinds]


def commands(page):
    """The arguments of each `alaya` command in its blocks, wherever in a line it begins."""
    for _, body in blocks(page, "sh", "console"):
        for line in body.replace("\\\n", " ").splitlines():
            if found := re.search(r"(?:^|[ (])alaya (?!\w*\.)(.*)", line.partition(" # ")[0]):
                words = shlex.shlex(found[1], posix=True, punctuation_chars="|<>&;)")
                words.whitespace_split, words.commenters = True, ""
                yield list(takewhile(lambda word: word.strip("|<>&;)") or not word, words))


def follow(page, env, cwd=None):
    """Types each `sh` block into one shell, and checks the `text` blocks against what it printed.
    An id stands for the one that was printed in its place. Returns all that was printed."""
    path = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    ids, printed = {}, [""]
    with subprocess.Popen(
        ["bash", "-euo", "pipefail"], env=env | {"PATH": path}, cwd=cwd, text=True, **pipes
    ) as shell:
        for kind, body in blocks(page, "sh", "text"):
            body = _with_ids(body, ids)
            if kind == "sh":
                printed[-1] += _typed(shell, body)
            else:
                found = re.search(_pattern(body, ids.values()), printed[-1])
                assert found, f"It promises\n{body}\nand prints\n{printed[-1]}"
                ids |= {name[1:]: id for name, id in found.groupdict().items()}
                printed.append("")
        shell.stdin.close()
    return printed


def _with_ids(text, ids):
    return _ID.sub(lambda id: ids.get(id[0], id[0]), text)


def _typed(shell, script):
    shell.stdin.write(f"{{\n{script}}} </dev/null\necho '{_END}'\n")
    shell.stdin.flush()
    lines = []
    while not (line := shell.stdout.readline()).endswith(f"{_END}\n"):
        assert line, f"It failed:\n{script}\n{''.join(lines)}"
        lines.append(line)
    return "".join(lines)


def _pattern(promised, known):
    named = set(known)

    def any_id(id):
        if id[0] in known:
            return id[0]
        is_new = id[0] not in named
        named.add(id[0])
        return f"(?P<_{id[0]}>[0-9a-f]{{8}})" if is_new else f"(?P=_{id[0]})"

    lines = (".*".join(map(re.escape, line.split("…"))) for line in promised.splitlines())
    return _ID.sub(any_id, r".*\n(?:.*\n)*?.*".join(lines))
