"""Operations behind the rules that a repository keeps as files."""

from typing import Annotated, Any, Literal

from pydantic import Field

from alaya.operations.shapes import Id, Operation, Reply, Request
from alaya.rulefiles import KEYS_PER_REQUEST
from alaya.vocabulary import Dimension, Scope

_Keys = Annotated[list[Id], Field(max_length=KEYS_PER_REQUEST)]


class ListRules(Request):
    """List the accepted rules that the whole workspace may see, with author and evidence."""

    after: Id | None = Field(None, description="The `next` of the page before.")


class TraceRules(Request):
    """Say what became of the rules that files name, and of the proposals made from files."""

    ids: _Keys = Field([], description="Rules' whole ids.")
    marks: _Keys = Field([], description="What followed `rule-file:` in a proposal's evidence.")


class Asked(Reply):
    """The latest request of its kind, if that waits or was rejected."""

    kind: Literal["lock", "unlock", "retraction"]
    review_id: str
    is_rejected: bool


class Rule(Reply):
    object_id: str
    text: str
    dimension: Dimension
    scope: Scope
    path: str
    domain: str
    locked: bool
    author: str
    approver: str
    origin: str
    evidence: list[str]
    asked: list[Asked]


class Rules(Reply):
    rules: list[Rule]
    next: str | None = Field(None, description="Set if there are more.")
    others: int = Field(description="Accepted shared memories that are episodes, goals or guesses.")


class Fate(Reply):
    object_id: str
    verdict: Literal["waiting", "accepted", "rejected"]
    current: str | None = Field(None, description="It or its last successor, if that still holds.")


class Fates(Reply):
    """What this workspace does not know is left out, and so is a proposal that expired."""

    ids: dict[str, Fate]
    marks: dict[str, Fate]


LIST_RULES = Operation("rules.list", ListRules, Rules, "governance", tool=False, effect="reads")
TRACE_RULES = Operation("rules.trace", TraceRules, Fates, "governance", tool=False, effect="reads")

OPERATIONS: tuple[Operation[Any, Any], ...] = (LIST_RULES, TRACE_RULES)
