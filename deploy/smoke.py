"""Writes, reads and forgets through a running deployment, and fails if any answer is wrong.

    docker compose exec -T gateway python - [URL] < deploy/smoke.py

Run again, it also expects what it wrote before, as many times as `SMOKE_RUNS` says.
"""

import os
import secrets
import sys
import time
from typing import Any

from alaya.connection import Connection
from alaya.errors import Unavailable
from alaya.settings import Settings

_PATIENCE = 90.0

settings = Settings()
gateway = Connection((sys.argv[1:] or [settings.url or ""])[0], settings.token, "smoke test")
gateway.timeout = 20


def call(operation: str, **body: Any) -> dict[str, Any]:
    key, deadline = secrets.token_hex(16), time.monotonic() + _PATIENCE
    while True:
        try:
            return gateway.call(operation, body, key=key)
        except Unavailable:
            if time.monotonic() > deadline:
                raise
            time.sleep(1)


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"{what}: {found!r}, and not {wanted!r}")
    print(f"ok: {what}")


def recalled(query: str) -> list[str]:
    return [one["object_id"] for one in call("soul.recall", query=query)["results"]]


kept, doomed = (f"word{secrets.token_hex(6)}" for _ in range(2))
ids = [call("remember", text=word, scope="personal")["object_id"] for word in (kept, doomed)]
expect("a write is recalled", ids[0] in recalled(kept), True)
call("forget", object_id=ids[1])
expect("a forgotten one is not", ids[1] in recalled(doomed), False)
if "SMOKE_NODE_DOWN" not in os.environ:  # An erasure waits for every node.
    for _ in range(int(_PATIENCE)):
        if call("status")["caught_up"]:
            break
        time.sleep(1)
    stores = call("erasure.receipt", id=ids[1])["stores"]
    expect("its erasure has ended", {store["state"] for store in stores}, {"cleared"})
runs = int(os.environ.get("SMOKE_RUNS", "1"))
expect("every run's write is there", call("status")["counts"]["active"], runs)
expect("the audit passes", call("audit.verify")["ok"], True)
