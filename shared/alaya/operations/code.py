"""Operations that bring in facts about code, which is read where its files are."""

from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field

from alaya import code, limits
from alaya.code import Language, Relation, SymbolKind
from alaya.operations.shapes import (
    Id,
    Label,
    NotBlank,
    Operation,
    Reply,
    RepoPath,
    Request,
    Written,
)

MOST_FILES = limits.FILES_PER_REQUEST
_Path = Annotated[RepoPath, NotBlank]
_Hash = Annotated[str, Field(pattern="^[0-9a-f]{40}([0-9a-f]{24})?$")]
_Name = Annotated[str, Field(min_length=1, max_length=code.LONGEST_NAME)]
_Line = Annotated[int, Field(ge=0, lt=2**31)]
_Shape = Annotated[int, Field(ge=0)]
_Project = Annotated[Id, Field(description="Tells two repositories in one workspace apart.")]
_Reader = Annotated[int, Field(ge=0, lt=2**15, description="The version of what reads the files.")]


class Extract(Request):
    """Read this project's source files into the graph: what each defines, calls, imports and tests.
    Only what changed is read. Memories that name what is gone are flagged as stale."""

    path: Label = Field(".", description="A folder or a file in this project.")
    languages: list[Language] = Field([], max_length=32, description="Only files in these.")
    dry_run: bool = Field(False, description="Say what would be stored, and store nothing.")


class Extracted(Written):
    files: int = Field(description="Those that were read.")
    lines: int = Field(description="Of source code, in those.")
    unchanged: int
    removed: int
    own: int = Field(description="Files in which your checkout differs from the team's code.")
    facts: dict[str, int] = Field(description="In the files that were read, by predicate.")
    languages: dict[str, int] = Field(description="The files that were read, by language.")
    skipped: dict[str, int] = Field(description="Files, by reason.")
    with_errors: int = Field(description="Files with syntax errors, which were read in part.")
    commit: str | None
    notes: list[str]
    dry_run: bool


def _within_bounds(file: "File") -> "File":
    if any(not code.FILE <= fact[0] < len(file.symbols) for fact in file.facts):
        raise ValueError("a fact's source is no place among its symbols")
    if max((file.shape, *(one[3] for one in file.symbols))).bit_length() > code.SHAPE_BITS:
        raise ValueError("a shape is too long")
    return file


class File(Request):
    path: _Path
    digest: _Hash = Field(description="It changes when the file does.")
    gone: bool = False
    language: Language | None = None
    shape: _Shape = 0
    symbols: list[tuple[_Name, SymbolKind, _Line, _Shape]] = Field([], max_length=code.MOST_SYMBOLS)
    facts: list[tuple[int, Relation, _Name, _Line]] = Field([], max_length=code.MOST_FACTS)
    partial: bool = Field(False, description="It has syntax errors.")
    commit: _Hash | None = Field(None, description="The one that made it so.")
    edited_at: float | None = Field(None, ge=0, description="In seconds since 1970.")
    was: _Path | None = Field(None, description="Its path before a rename.")
    emptied: _Path | None = Field(None, description="The highest folder that went with it.")


class Store(Request):
    """Store the facts of some files, in place of their earlier ones. `alaya extract` calls it."""

    project: _Project
    reader: _Reader = 0
    files: list[Annotated[File, AfterValidator(_within_bounds)]] = Field([], max_length=MOST_FILES)
    branch: str | None = Field(
        None, max_length=256, description="With one, or an empty one, they are your own."
    )
    dropped: list[_Path] = Field([], max_length=MOST_FILES, description="No longer your own.")
    change_id: Annotated[str, Field(pattern="^[0-9a-f]{32}$")] | None = Field(
        None, description="From the first reply, when one change takes several requests."
    )
    more: bool = Field(False, description="More of this change follows.")
    commit: _Hash | None = Field(None, description="The one that the team's code has now reached.")
    committed_at: int | None = Field(None, ge=0, description="In seconds since 1970.")


class Stored(Written):
    change_id: str
    stored: int
    unnamed: int = Field(description="Files that were left out, since their paths would be masked.")


class ListFiles(Request):
    """List the files whose facts are stored, each with its digest. `alaya extract` calls it."""

    project: _Project
    reader: _Reader = 0
    after: Id | None = Field(None, description="From the last reply.")


class Files(Reply):
    """A digest is empty if an older reader read the file."""

    team: dict[str, str]
    own: dict[str, str]
    after: str | None = Field(description="Set if there are more.")
    commit: str | None
    committed_at: datetime | None
    since: datetime | None = Field(description="When the oldest memory was stated.")


EXTRACT = Operation(
    "extract",
    Extract,
    Extracted,
    "perception",
    group="graph",
    verb="extract.facts",
    positional=("path",),
    flags={"languages": "--lang"},
    example="src --lang python",
)
STORE = Operation("code.store", Store, Stored, "perception", followed_by="recall", tool=False)
FILES = Operation("code.files", ListFiles, Files, "recall", tool=False, effect="reads")
OPERATIONS = (EXTRACT, STORE, FILES)
