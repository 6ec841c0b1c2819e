"""Operations that state a memory, or change its standing."""

import re
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from alaya import ontology
from alaya.operations.shapes import (
    Domain,
    EndTime,
    Id,
    Label,
    NotBlank,
    Operation,
    RepoPath,
    Request,
    Text,
    Time,
    Written,
)
from alaya.vocabulary import Dimension, EdgeType, Scope, Sensitivity, Standing


def _is_a_word(word: str) -> str:
    if not re.fullmatch(r"[^\W_][\w -]*", word):
        raise ValueError("it may hold letters, digits, spaces, hyphens and underscores")
    return word


_Path = Annotated[RepoPath | None, Field(description="The folder that it is only for.")]
_Domain = Annotated[Domain | None, Field(description="Its field, for the scope `global_domain`.")]
_Evidence = Annotated[
    list[Label], Field(max_length=100, description="What it rests on: an id, a file or a link.")
]
_Origin = Annotated[
    Literal["stated", "agent_inferred", "document", "speculative"] | None,
    Field(description="Where it comes from, if not from you."),
]
_Propose = Annotated[bool, Field(description="Send it to review, whatever the policy allows you.")]
_UNLISTED = ("domain", "evidence", "origin", "propose", "distinct", "valid_from", "valid_until")
_From = Annotated[Time | None, Field(description="When it begins to hold in the world.")]
_Until = Annotated[EndTime | None, Field(description="When it ends. A date includes its day.")]
_Entity = Annotated[str, Field(min_length=1, max_length=300), NotBlank]
_Word = Annotated[str, Field(max_length=64), AfterValidator(_is_a_word)]
_STRUCTURE = ("subject", "predicate", "object", "participants")


class Remember(Request):
    """Keep one lasting statement for later sessions. Give text, or a predicate with a subject and
    object or with participants by role. To replace one, use supersede. An agent's waits as a
    draft."""

    text: Text = Field("", description="One statement that stands on its own.")
    subject: _Entity | None = Field(None, description="Perhaps with a type, as in person:Ada.")
    predicate: _Word | None = Field(None, description="Such as depends_on.")
    object: _Entity | None = Field(None, description="What the subject is related to.")
    participants: dict[_Word, _Entity] | None = Field(
        None, max_length=16, description="By role, in place of subject and object."
    )
    new_predicate: bool = Field(False, description="Keep it, though it reads like a misspelling.")
    dimension: Dimension | None = Field(None, description="What kind it is; `fact` by default.")
    scope: Scope | None = Field(None, description="`personal` keeps it from teammates.")
    sensitivity: Sensitivity | None = Field(None, description="Only `public` reaches agents.")
    path: _Path = None
    domain: _Domain = None
    evidence: _Evidence = []
    origin: _Origin = None
    propose: _Propose = False
    valid_from: _From = None
    valid_until: _Until = None
    distinct: bool = Field(False, description="Keep it, though it reads like another memory.")

    @model_validator(mode="before")
    @classmethod
    def _in_words(cls, given: Any) -> Any:
        """Here, so that whoever signs a triple signs the words that it is stored in."""
        if not isinstance(given, dict) or given.get("text") is not None:
            return given
        given = {name: value for name, value in given.items() if name != "text"}
        with suppress(AttributeError, LookupError, TypeError):  # Its fields say what is wrong.
            given["text"] = ontology.sentence(given["predicate"], _named(given)) or "?"
        return given

    @model_validator(mode="after")
    def _whole(self) -> Self:
        has_any = any(getattr(self, name) for name in _STRUCTURE)
        if has_any and not (self.predicate and len(self.named) > 1):
            raise ValueError("Give `predicate` with `subject` and `object`, or two `participants`")
        if not self.text:
            raise ValueError("`text` is missing")
        return self

    @property
    def named(self) -> dict[str, str]:
        return _named(dict(self))


def _named(given: dict[str, Any]) -> dict[str, str]:
    ends = {role: given[role] for role in (ontology.SUBJECT, ontology.OBJECT) if given.get(role)}
    return {**(given.get("participants") or {}), **ends}


class _TextOrId(Request):
    text: Text | None = Field(None, description="The rule's words. Give these or an id.")
    object_id: Id | None = Field(None, description="A memory's id, in place of its words.")

    @model_validator(mode="after")
    def _one_of(self) -> Self:
        if (self.text is None) == (self.object_id is None):
            raise ValueError("Give either `text` or `object_id`")
        return self


class Lock(_TextOrId):
    """Make a statement a binding rule, sent with every recall. Only for what the user says must
    always hold; otherwise use remember. An agent's waits for review."""

    scope: Scope | None = Field(None, description="For new words; `project` by default.")
    path: _Path = None
    domain: _Domain = None
    dimension: Dimension | None = Field(None, description="`constraint` by default.")
    evidence: _Evidence = []
    origin: _Origin = None
    propose: _Propose = False
    valid_from: _From = None
    valid_until: _Until = None

    @model_validator(mode="after")
    def _only_for_new_words(self) -> Self:
        given = self.scope, self.path, self.domain, self.dimension, self.evidence, self.origin
        if self.object_id and any((*given, self.valid_from, self.valid_until)):
            raise ValueError("A memory is locked as it is. To change it, supersede it first")
        return self


class Unlock(_TextOrId):
    """Turn a binding rule back into an ordinary memory. An agent's unlock waits for review."""

    propose: _Propose = False


class Supersede(Request):
    """Replace an outdated memory with a newer statement. If nothing replaces it, use retract. An
    agent's waits as a draft."""

    object_id: Id = Field(description="The outdated memory.")
    text: Text = Field(description="What holds now.")
    dimension: Dimension | None = Field(
        None, description="If not the same. A goal that is reached becomes an episode."
    )
    path: RepoPath | None = Field(None, description="If not the same; `.` for the whole project.")
    evidence: _Evidence = []
    origin: _Origin = None
    propose: _Propose = False
    valid_from: _From = None
    valid_until: _Until = None


class Retract(Request):
    """Take back a memory that was wrong; its history stays. An agent's waits for review."""

    object_id: Id = Field(description="The memory that was wrong.")
    reason: Text | None = Field(None, description="Why, for the record.")
    propose: _Propose = False


class Promote(Request):
    """Say that you have checked a memory: it is accepted, and its origin becomes `validated`. With
    a scope, share it more widely instead. An agent's waits for review."""

    object_id: Id = Field(description="The memory.")
    scope: Literal["project", "global_domain", "global_core"] | None = Field(
        None, description="The wider scope."
    )
    domain: _Domain = None
    reason: Text | None = Field(None, description="How it was checked, for the record.")


class _Pair(Request):
    object_id: Id = Field(description="One memory.")
    other_id: Id = Field(description="The other.")
    reason: Text | None = Field(None, description="Why, for the record.")


class Contradict(_Pair):
    """Report that two memories cannot both be true. Both carry a warning until a reviewer settles
    it. If you know which is right, use supersede or retract."""


class Merge(_Pair):
    """Fold two memories that say the same into one, which keeps both their sources. An agent's
    waits for review."""


class Connect(_Pair):
    """Link one memory to another, so that recall finds each from the other. An agent's link waits
    for review."""

    edge_type: EdgeType = Field("recalls", description="How the first bears on the other.")


class Connected(Written):
    edge_id: str
    review_id: str | None = Field(description="Set while the link waits for review.")


class Changed(Written):
    object_id: str
    standing: Standing
    review_id: str | None = Field(None, description="Set while the change waits for review.")


class Remembered(Changed):
    duplicate_of: str | None = None
    conflicts_with: list[str] = []
    disputes: list[str] = Field([], description="The review item for each of those.")
    supersedes: str | None = None
    overrides: list[str] = Field([], description="Broader memories that it is an exception to.")
    quarantined: bool = Field(False, description="It is held until a quarantine is lifted.")
    sensitivity: Sensitivity = Field("public", description="A finding or a source may raise it.")
    suggested_predicates: list[str] = Field([], description="If its own is not in the ontology.")


REMEMBER = Operation(
    "remember",
    Remember,
    Remembered,
    "governance",
    positional=("text",),
    example='"We deploy from the release branch" --dimension procedure',
    unlisted=(*_UNLISTED, "new_predicate"),
)
LOCK = Operation(
    "lock",
    Lock,
    Remembered,
    "governance",
    positional=("text",),
    example='"Never push to main"',
    unlisted=(*_UNLISTED, "scope", "dimension", "path"),
)
UNLOCK = Operation(
    "unlock",
    Unlock,
    Remembered,
    "governance",
    positional=("text",),
    example="3fa85f64",
    unlisted=_UNLISTED,
    effect="removes",
)
SUPERSEDE = Operation(
    "supersede",
    Supersede,
    Remembered,
    "governance",
    positional=("object_id", "text"),
    example='3fa85f64 "The retry limit is 5"',
    unlisted=(*_UNLISTED, "path"),
    effect="removes",
)
RETRACT = Operation(
    "retract",
    Retract,
    Changed,
    "governance",
    positional=("object_id",),
    example='3fa85f64 --reason "That was never our rule"',
    unlisted=_UNLISTED,
    effect="removes",
)
PROMOTE = Operation(
    "promote",
    Promote,
    Remembered,
    "governance",
    group="review",
    positional=("object_id",),
    example='3fa85f64 --reason "Checked against the load balancer"',
)
CONTRADICT = Operation(
    "contradict",
    Contradict,
    Remembered,
    "governance",
    group="review",
    positional=("object_id", "other_id"),
    example="3fa85f64 9b1deb4d",
)
CONNECT = Operation(
    "connect",
    Connect,
    Connected,
    "governance",
    group="graph",
    positional=("object_id", "other_id"),
    flags={"edge_type": "--type"},
    example="3fa85f64 9b1deb4d --type supports",
)
MERGE = Operation(
    "merge",
    Merge,
    Changed,
    "governance",
    group="review",
    effect="removes",
    positional=("object_id", "other_id"),
    example="3fa85f64 9b1deb4d",
)
