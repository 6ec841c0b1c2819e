"""Which files an import reads, and in which format."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from alaya.errors import Invalid
from alaya_cli.readers import detection, folders
from alaya_cli.readers.document import ENDINGS
from alaya_cli.readers.files import Source
from alaya_cli.readers.records import Record

_PROSE = ("document", "claude-memory")


@dataclass
class Selection:
    files: dict[Path, tuple[Source, str]] = field(default_factory=dict)  # Each with its format.
    unread: list[tuple[Source, str]] = field(default_factory=list)  # Each with the reason.
    passed_over: int = 0  # Files in a folder or a zip that are in no known format.

    def add(self, path: Path, format: str | None) -> None:
        """Raises for a path that cannot be opened, before anything is stored."""
        if path.is_dir():
            self._search(folders.in_folder(path), format)
            return
        source = Source.at(path)
        if folders.is_zip(source):
            self._search(folders.in_zip(source), format)
            return
        source = folders.file(path) if source.is_on_disk else source
        try:
            self.keep(source, format or detection.format_of(source) or _nearest(source))
        except (Invalid, *folders.FAULTS) as error:
            self.fail(source, error)

    def keep(self, source: Source, format: str) -> None:
        self.files.setdefault(source.path.resolve(), (source, format))

    def fail(self, source: Source, error: Exception) -> None:
        self.unread.append((source, _reason(error)))

    def _search(self, sources: Iterable[Source], wanted: str | None) -> None:
        """Here a format picks files out. Only prose cannot be told apart, so that is overridden."""
        for source in sources:
            try:
                format = detection.format_of(source)
            except folders.FAULTS as error:
                self.fail(source, error)
                continue
            if wanted in _PROSE and source.path.suffix.lower() in ENDINGS and format:
                format = wanted
            if format and wanted in (None, format):
                self.keep(source, format)
            else:
                self.passed_over += 1


def records(source: Source, format: str) -> Iterator[Record]:
    """A file that breaks off costs only the rest of itself."""
    try:
        yield from detection.read(source, format)
    except (Invalid, *folders.FAULTS) as error:
        yield Record(0, problem=_reason(error))


def _nearest(source: Source) -> str:
    """For a file that was asked for by name: the reader that can best say what is wrong with it."""
    if detection.is_database(source):
        return "aelfrice"
    start = source.read(64).lstrip()[:1]
    if source.path.suffix.lower() in detection.JSON_ENDINGS or start in ("", "{"):
        return "turns"
    raise Invalid("It is in no known format. If it is text, add `--format document`.", hint="")


def _reason(error: Exception) -> str:
    if isinstance(error, Invalid):
        return f"{error.message} {error.hint}".strip()
    return f"It cannot be read: {getattr(error, 'strerror', None) or 'it is damaged'}."
