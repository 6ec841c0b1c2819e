"""A Markdown or text document, as a turn for each of its passages."""

from collections.abc import Iterator
from pathlib import Path

from alaya.documents.cutting import ENDINGS as ENDINGS
from alaya.documents.cutting import cut
from alaya.documents.decoding import NOT_TEXT
from alaya_cli.readers.files import Source
from alaya_cli.readers.records import Record, time_of


def read(source: Source) -> Iterator[Record]:
    time = time_of(source.path.stat().st_mtime) if source.is_on_disk else None
    passages, masked = cut(_anchor(source.path), source.read())
    for line, turn in passages:
        source.done += source.size / len(passages)
        if turn:
            yield Record(line, {**turn, "time": time}, masked=masked)
        else:
            yield Record(line, problem=NOT_TEXT)


def _anchor(path: Path) -> str:
    """Its path in its repository, so that every clone and working folder gives the same one."""
    path = path.absolute().parent.resolve() / path.name
    root = next((folder for folder in path.parents if (folder / ".git").exists()), None)
    if root is None and path.is_relative_to(home := Path.home().resolve()):
        return f"~/{path.relative_to(home).as_posix()}"
    return (path.relative_to(root) if root else path).as_posix()
