"""aelfrice, run by its own environment's Python.

It reads one JSON request a line and writes one reply a line: see `alaya_cli.bench.systems`.
"""

import hashlib
import io
import json
import os
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

replies, sys.stdout = sys.stdout, sys.stderr  # Libraries print.
os.environ.update(
    HOME=tempfile.mkdtemp(),
    AELF_NO_UPDATE_CHECK="1",
    AELFRICE_NO_AUTO_INSTALL="1",
    AELF_NO_GIT_HOOK_INSTALL="1",
    AELF_NO_SIDECAR_WARM="1",
)

from aelfrice.hook import user_prompt_submit  # noqa: E402
from aelfrice.models import Belief  # noqa: E402
from aelfrice.retrieval import retrieve  # noqa: E402
from aelfrice.store import MemoryStore  # noqa: E402


def load(turns: list[dict[str, Any]]) -> tuple[Any, dict[str, str]]:
    """One belief for each turn, so that a result can be traced to it."""
    os.environ["AELFRICE_DB"] = f"{tempfile.mkdtemp()}/memory.db"
    store, refs = MemoryStore(os.environ["AELFRICE_DB"]), {}
    for turn in turns:
        digest = hashlib.sha256(json.dumps(turn).encode()).hexdigest()
        refs[digest[:16]] = turn["id"]
        belief = Belief(
            id=digest[:16],
            content=turn["text"],
            content_hash=digest,
            alpha=1.0,
            beta=1.0,
            type="factual",
            lock_level="none",
            locked_at=None,
            created_at=turn["time"] or "2026-01-01T00:00:00Z",
            last_retrieved_at=None,
            session_id=turn["session"],
        )
        store.insert_belief(belief)
    return store, refs


def hook(prompt: str, session: int) -> str:
    event = {"prompt": prompt, "session_id": f"bench-{session}", "cwd": os.environ["HOME"]}
    block = io.StringIO()
    user_prompt_submit(stdin=io.StringIO(json.dumps(event)), stdout=block)
    return block.getvalue()


for number, line in enumerate(sys.stdin):
    request, began = json.loads(line), time.perf_counter()
    if "load" in request:
        store, refs = load(request["load"])
        program = {
            "command": [str(Path(sys.executable).with_name("aelf-hook"))],
            "env": dict(os.environ),
        }
        reply: dict[str, Any] = {"version": version("aelfrice"), "hook": program}
    elif request["unasked"]:
        text = hook(request["query"], number)
        seconds = time.perf_counter() - began
        given = sorted((id for id in refs if id in text), key=text.index)
        reply = {"seconds": seconds, "refs": [refs[id] for id in given], "text": text}
    else:
        found = retrieve(store, request["query"])[: request["limit"]]
        reply = {
            "seconds": time.perf_counter() - began,
            "refs": [refs[belief.id] for belief in found],
            "text": "\n".join(belief.content for belief in found),
        }
    print(json.dumps(reply), file=replies, flush=True)
