"""Extractor plugins: programs that are sent one turn, as JSON-RPC on standard input."""

import asyncio
import json
import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from alaya.errors import Unavailable
from alaya.redaction import redact
from alaya_perception.rules import findings
from alaya_perception.rules.extraction import Candidate

_TIMEOUT = 10.0
_LONGEST_REPLY = 1_000_000
_INHERITED = ("PATH", "LANG", "LC_ALL", "TMPDIR")  # No token, and no server's address.


async def extract(command: Sequence[str], role: str, text: str) -> list[Candidate]:
    params = {"role": role, "text": redact(text)}
    request = {"jsonrpc": "2.0", "id": 1, "method": "extract", "params": params}
    try:
        reply = json.loads(await _exchange(command, json.dumps(request).encode() + b"\n"))
        is_answer = (reply["jsonrpc"], reply["id"]) == ("2.0", 1)
        found = findings.read(reply["result"]) if is_answer else None
        trouble = "did not answer with a list of signals"
    except TimeoutError:
        found, trouble = None, f"did not answer within {_TIMEOUT:.0f} s"
    except (OSError, LookupError, TypeError, ValueError, RecursionError):
        found, trouble = None, "did not answer with a JSON-RPC result"
    if found is None:
        raise Unavailable(
            f"The extractor {Path(command[-1]).name} {trouble}.",
            hint="Mend it, or take it out of ALAYA_EXTRACTORS.",
        )
    return found


async def _exchange(command: Sequence[str], request: bytes) -> bytes:
    process = await asyncio.create_subprocess_exec(
        *command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # It may quote the turn, and a log cannot forget.
        env={name: os.environ[name] for name in _INHERITED if name in os.environ},
        limit=_LONGEST_REPLY,
        start_new_session=True,
    )
    assert process.stdin and process.stdout
    try:
        async with asyncio.timeout(_TIMEOUT):
            with suppress(RuntimeError):  # It has already ended.
                process.stdin.write(request)
                process.stdin.close()
            return await process.stdout.readline()
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.wait()
