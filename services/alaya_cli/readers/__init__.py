"""Reading other tools' files as turns and memories. Hooks call this, so it imports only the
standard library."""

import os
from collections.abc import Iterator
from pathlib import Path

from alaya_cli.readers import detection
from alaya_cli.readers.files import Source
from alaya_cli.readers.records import Json


def transcript(path: str | os.PathLike[str]) -> Iterator[Json]:
    """The turns of a Claude Code, Codex or Gemini CLI transcript. Nothing for any other file."""
    if source := _source(path):
        format = detection.of_json(source, detection.TRANSCRIPTS)
        records = detection.read(source, format) if format else ()
        yield from (record.turn for record in records if record.turn)


def memory_file(path: str | os.PathLike[str]) -> Json | None:
    """One of Claude Code's memories, or as much of it as a memory holds. None for the index, and
    for a file that is empty or gone."""
    source = _source(path)
    records = detection.read(source, "claude-memory") if source else ()
    return next((record.memory for record in records), None)


def _source(path: str | os.PathLike[str]) -> Source | None:
    """Never a pipe, which would hold a hook up."""
    file = Path(path)
    return Source(file, 0) if os.access(file, os.R_OK) and file.is_file() else None
