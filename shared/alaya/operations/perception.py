"""Operations that bring things in: turns, signals and tasks."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, SkipValidation, model_validator

from alaya import limits
from alaya.events.perception import PairRelation
from alaya.operations.shapes import (
    DeliveryIds,
    Id,
    Ids,
    Json,
    Label,
    Labels,
    NotBlank,
    Operation,
    Query,
    Ratio,
    Reply,
    RepoPath,
    Request,
    Text,
    Time,
    Written,
)
from alaya.vocabulary import Dimension, SignalKind, Triage, TurnRole

DOCUMENT_BYTES = limits.DOCUMENT_BYTES

_Lowered = BeforeValidator(lambda role: role.strip().lower() if isinstance(role, str) else role)
_BlankIsAbsent = BeforeValidator(lambda value: None if value == "" else value)


class Turn(Request):
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    id: Id
    session: Id
    speaker: Id
    role: Annotated[TurnRole | None, _BlankIsAbsent, _Lowered] = None
    time: Annotated[Time | None, _BlankIsAbsent] = None
    text: Annotated[str, Field(min_length=1), NotBlank]

    @property
    def spoken_as(self) -> TurnRole:
        """Its role, or else the one that its speaker's name implies."""
        return self.role or ("assistant" if self.speaker.lower() == "assistant" else "user")


class Note(Request):
    """A memory that another tool holds."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    id: Label
    source: Id
    text: Text
    dimension: Dimension | None = None
    time: Annotated[Time | None, _BlankIsAbsent] = None
    confidence: Ratio | None = None
    tags: Labels | None = None
    evidence: list[Label] | None = Field(None, max_length=100, description="Files and lines.")
    path: RepoPath | None = Field(None, description="The folder that it is only for.")


class Capture(Request):
    """Store what a hook has just heard. What matters in it becomes a draft."""

    # Checked one by one, so that a bad one costs only itself.
    turns: list[SkipValidation[Turn]] = Field([], max_length=limits.TURNS_PER_REQUEST)
    memories: list[SkipValidation[Note]] = Field([], max_length=limits.TURNS_PER_REQUEST)


class Import(Capture):
    """Store turns as evidence, and another tool's memories as drafts. What is already stored is
    skipped."""

    extract: bool = Field(True, description="Draw drafts from the turns.")
    classify: Ids = Field([], description="Ids of these turns, for an attached agent to read.")
    dry_run: bool = Field(False, description="Only say what would be stored.")
    import_id: Annotated[str, Field(pattern="^[0-9a-f]{32}$")] | None = Field(
        None, description="From the reply to the first request, when one import takes several."
    )
    more: bool = Field(
        False, description="More turns follow, so do not wait for recall to have these."
    )


class BadTurn(Reply):
    index: int = Field(description="Counting the turns, then the memories.")
    message: str


class Imported(Written):
    import_id: str
    imported: int
    skipped: int
    by_role: dict[str, int]
    problems: list[BadTurn]
    memories: int = Field(0, description="Of `imported`, those that were another tool's memories.")
    drafts: int = Field(0, description="The statements that were drawn from the turns.")
    tasks: int = Field(0, description="The turns that wait for an agent or a model to read them.")
    unread: int = Field(
        0, description="Turns whose drafts will be drawn once the import has ended."
    )


class ImportDocument(Request):
    """Store one Markdown or text document as evidence, cut as `alaya import` cuts it. What is
    already stored is skipped."""

    name: Annotated[Label, NotBlank] = Field(
        description="The file's name, or its path in the repository."
    )
    text: str | None = Field(None, description="Its text. Give this or `base64`.")
    base64: str | None = Field(None, description="Its bytes, in UTF-8, UTF-16 or UTF-32.")
    classify: bool = Field(False, description="Have an attached agent read it, and draw drafts.")

    @model_validator(mode="after")
    def _one_of(self) -> Self:
        if (self.text is None) == (self.base64 is None):
            raise ValueError("Give either `text` or `base64`")
        return self


class DocumentImported(Written):
    import_id: str | None = Field(description="For `undo`, if anything was stored.")
    imported: int = Field(description="Passages.")
    skipped: int = Field(description="Passages that were already stored, or forgotten.")
    unreadable: list[int] = Field(description="The first line of each passage that is not text.")
    tasks: int = Field(description="The passages that wait for an agent or a model to read them.")


class Preview(Request):
    """Show what the heuristics would draw from a line of conversation. Nothing is stored."""

    role: Annotated[TurnRole, _Lowered] = Field("user", description="Who said it.")
    text: str = Field(max_length=limits.TURN_BYTES)
    before: Query = Field("", description="The turn before, which a correction leans on.")


class Candidate(Reply):
    text: str
    dimension: Dimension
    confidence: float


class Previewed(Reply):
    candidates: list[Candidate]


class Signal(Request):
    signal_kind: SignalKind
    object_kind: Label = Field(
        description="preference, constraint, decision, procedure, fact, hazard, glossary or episode"
    )
    scope_hint: Label | None = None
    domain_tags: Labels = []
    confidence: Ratio = Field(description="A draft needs 0.5 or more.")
    evidence_refs: list[Label] = Field([], max_length=100)
    raw_payload: Json = Field(description="Put one self-contained sentence in `distilled_fact`.")
    source_memory_refs: Ids = []
    supersedes_refs: Ids = []
    exception_to_refs: Ids = []
    contradicts_refs: Ids = []
    incompatible_with_refs: Ids = []


class EmitSignal(Signal):
    """Flag something you inferred that may be worth keeping, as a draft for review. For a plain
    statement, use remember."""

    source_delivery_ids: DeliveryIds | None = None


class Emitted(Written):
    signal_id: str
    status: Literal["emitted"] = "emitted"
    triage: Triage
    triage_reason: str


class ListTasks(Request):
    """At a natural pause, list excerpts to read for lasting facts, and memories to compare."""

    role: Literal["janitor", "auditor", "librarian", "host_worker"] | None = None
    limit: int = Field(10, ge=1, le=50)


class Task(Reply):
    task_id: str
    role: str = "host_worker"
    kind: str = "post_turn_extract"
    created_at: datetime
    payload: dict[str, Any]


class Tasks(Reply):
    tasks: list[Task]


class ClaimTask(Request):
    """Take a task for ten minutes. Finish it with garden_complete_task."""

    task_id: Id


class Claimed(Reply):
    status: Literal["claimed", "already_claimed"]
    task_id: str
    role: str = "host_worker"
    kind: str = "post_turn_extract"
    payload: dict[str, Any] = {}


class EdgeVerdict(Request):
    source_object_id: Id
    neighbor_object_id: Id
    edge_type: PairRelation
    confidence: Ratio
    rationale: str = Field(max_length=2000)


class TaskResult(Request):
    candidate_signals: list[Signal] = Field([], max_length=64)
    edge_verdict: EdgeVerdict | None = None
    extracted_proposals: list[Json] = Field([], max_length=32)
    notes: Text | None = None


class CompleteTask(Request):
    """Finish a task that you claimed. Each candidate signal can become a draft for review."""

    task_id: Id
    status: Literal["completed", "failed"]
    last_error_text: Text | None = None
    result_envelope: TaskResult | None = None


class Completed(Written):
    task_id: str
    status: Literal["completed", "failed"]
    events_appended: int
    signal_ids: list[str] = []


IMPORT = Operation("import", Import, Imported, "perception", followed_by="recall", tool=False)
DOCUMENT = Operation(
    "import.document",
    ImportDocument,
    DocumentImported,
    "perception",
    followed_by="recall",
    tool=False,
    verb="upload",
    positional=("name", "text"),
    example='deploy.md "We ship on Tuesdays."',
    patience=50,
)
CAPTURE = Operation(
    "hook.capture", Capture, Imported, "perception", followed_by="governance", tool=False
)
PREVIEW = Operation(
    "extract.preview",
    Preview,
    Previewed,
    "perception",
    group="extraction",
    effect="reads",
    positional=("text",),
    example='"From now on, use pnpm and never npm"',
)
EMIT_SIGNAL = Operation(
    "soul.emit_candidate_signal", EmitSignal, Emitted, "perception", followed_by="governance"
)
LIST_TASKS = Operation("garden.list_pending_tasks", ListTasks, Tasks, "perception", effect="reads")
CLAIM_TASK = Operation(
    "garden.claim_task", ClaimTask, Claimed, "perception", positional=("task_id",)
)
COMPLETE_TASK = Operation(
    "garden.complete_task",
    CompleteTask,
    Completed,
    "perception",
    followed_by="governance",
    positional=("task_id", "status"),
)
