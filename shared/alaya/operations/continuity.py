"""Operations on a captured session, so that compaction loses nothing unawares."""

from datetime import datetime
from typing import Any

from pydantic import Field

from alaya.operations.shapes import Id, In, Operation, Out, Reply, Request, Text, Written
from alaya.vocabulary import TurnRole


class _OfSession(Request):
    session: Id | None = Field(None, description="The host's id for it; your latest by default.")


class ListSessions(Request):
    """List your captured sessions, the latest first."""

    limit: int = Field(10, ge=1, le=100)


class Session(Reply):
    session: str
    agent: str
    last_at: datetime


class Sessions(Reply):
    sessions: list[Session]


class ReadCoverage(_OfSession):
    """See a session's observations, and its gaps: the turns that no observation cites yet."""


class Observation(Reply):
    observation_id: str
    text: str
    turns: list[str]


class GapTurn(Reply):
    turn_id: str
    number: int = Field(description="Its place in the session, from 1.")
    role: TurnRole
    preview: str


class Gap(Reply):
    first: int
    last: int
    turns: list[GapTurn] = Field(description="Only the first, where there are very many.")


class Coverage(Reply):
    turns: int
    covered: int
    observations: list[Observation]
    gaps: list[Gap]


class Observe(_OfSession):
    """Record in a sentence or two what happened in some turns, to outlast compaction."""

    text: Text
    turns: list[Id] = Field(min_length=1, max_length=1000, description="The ids that it cites.")


class CatchUp(_OfSession):
    """Close a session's gaps with plain observations: what was asked, done and answered."""


class Noted(Written):
    observation_ids: list[str]
    covered: int = Field(description="The turns that these cite.")


class Summarise(_OfSession):
    """Get a session's summary, to carry on from after compaction. It names any gap."""

    max_chars: int = Field(3000, ge=200, le=100_000)


class Summary(Reply):
    summary: str
    complete: bool = Field(description="Whether there is no gap.")


class Prune(_OfSession):
    """Take a session's tool actions out of recall. It is refused while the session has a gap."""


class PrunedReply(Reply):
    pruned: int


class ListOffers(_OfSession):
    """List the rules that the user has stated since the agent last answered."""


class Offer(Reply):
    text: str


class Offers(Reply):
    rules: list[Offer]


def _operation(name: str, request: type[In], reply: type[Out], **more: Any) -> Operation[In, Out]:
    fields: dict[str, Any] = {"group": "sessions", "positional": ("session",), **more}
    return Operation(f"continuity.{name}", request, reply, "perception", **fields)


LIST = _operation("list", ListSessions, Sessions, effect="reads", positional=())
COVERAGE = _operation("coverage", ReadCoverage, Coverage, effect="reads")
OBSERVE = _operation(
    "observe",
    Observe,
    Noted,
    positional=("text",),
    flags={"turns": "--turn"},
    example='"Found the flaky test; it shares a port" --turn 3fa85f64 --turn 9c1e07b2',
)
CATCH_UP = _operation("catch_up", CatchUp, Noted)
SUMMARY = _operation("summary", Summarise, Summary, effect="reads")
PRUNE = _operation("prune", Prune, PrunedReply, effect="removes", followed_by="recall")
OFFERS = Operation("hook.offers", ListOffers, Offers, "perception", tool=False, effect="reads")
