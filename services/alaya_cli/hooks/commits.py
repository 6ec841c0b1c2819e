"""A commit as evidence."""

import time
from pathlib import Path

_JUST_MADE = 120  # Seconds. An older HEAD is not the commit that was just asked for.
_FILES_NAMED = 20
_MESSAGE = 4000


def describe(folder: Path, branch: str, hash: str, subject: str) -> tuple[str, str] | None:
    """Its hash and its text: from git where git has it, and else from what the command printed."""
    whole, made, message, files = _shown(folder, hash or "HEAD")
    if not hash and made < time.time() - _JUST_MADE:
        return None
    names = ", ".join(files[:_FILES_NAMED]) + ", …" * (len(files) > _FILES_NAMED)
    text = f"Commit {(whole or hash)[:12]}{f' on {branch}' * bool(branch)}: {message or subject}"
    return whole or hash, text + f"\nFiles: {names}" * bool(files)


def _shown(folder: Path, revision: str) -> tuple[str, int, str, list[str]]:
    from alaya.redaction import redact
    from alaya_cli import git

    options = ["--no-show-signature", "--name-only", "--format=%H%x00%ct%x00%B%x00"]
    asked = ["-c", "core.quotePath=false", "log", "-1", *options, revision, "--"]
    shown = git.output(folder, *asked, seconds=0.3) or b""
    try:
        whole, made, message, files = shown.decode(errors="replace").split("\0")
    except ValueError:
        return "", 0, "", []
    return whole, int(made), redact(message.strip())[:_MESSAGE], files.strip().splitlines()
