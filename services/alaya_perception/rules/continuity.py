"""A session's coverage, the plain observations that close its gaps, and its summary."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from alaya import block, ids
from alaya.errors import Refused
from alaya.sizes import cut
from alaya.vocabulary import TurnRole

_QUOTED = 160  # Characters of one turn.
_ACTIONS_NAMED = 4
_CITED = 200  # Turns in one observation.
_GAPS_NAMED = 5


@dataclass(frozen=True, slots=True)
class Turn:
    id: str
    number: int
    role: TurnRole
    text: str  # The id of its words.
    routine: bool = False


def gaps(turns: Sequence[Turn], covered: Collection[str]) -> list[list[Turn]]:
    """Each run of turns that no observation cites."""
    return [list(run) for is_in, run in groupby(turns, lambda t: t.id in covered) if not is_in]


def exchanges(gap: Sequence[Turn]) -> Iterator[list[Turn]]:
    """An exchange ends with the agent's answer, or when the user speaks again."""
    exchange: list[Turn] = []
    for turn in gap:
        is_over = exchange and (turn.role == "user" or exchange[-1].role == "assistant")
        if is_over or len(exchange) == _CITED:
            yield exchange
            exchange = []
        exchange.append(turn)
    if exchange:
        yield exchange


def brief(text: str, length: int = _QUOTED) -> str:
    line = " ".join(text[: 4 * length].split())
    return cut(line, length)


def observation(exchange: Sequence[tuple[Turn, str]]) -> str:
    """It only quotes, so it cannot say what did not happen."""
    actions = [(turn, text) for turn, text in exchange if turn.role not in ("user", "assistant")]
    # Commits first, then the latest of the rest.
    named = sorted(actions, key=lambda one: (one[0].routine, -one[0].number))[:_ACTIONS_NAMED]
    done = [brief(text, _QUOTED // 2) for turn, text in actions if (turn, text) in named]
    if more := len(actions) - len(named):
        done.append(f"{more} more")
    parts = [f"Asked: {brief(text)}" for turn, text in exchange if turn.role == "user"]
    parts += [f"Done: {'; '.join(done)}"] if done else []
    parts += [f"Answered: {brief(text)}" for turn, text in exchange if turn.role == "assistant"]
    return " / ".join(parts)


def naming(holes: Sequence[Sequence[Turn]]) -> str:
    spans = [
        f"{first.number} ({ids.short(first.id)})"
        + f" to {last.number} ({ids.short(last.id)})" * (first is not last)
        for first, last in ((hole[0], hole[-1]) for hole in holes[:_GAPS_NAMED])
    ]
    more = len(holes) - len(spans)
    return f"turns {', '.join(spans)}" + f", and {more} more gaps" * bool(more)


def summary(
    observations: Sequence[tuple[str, str]], holes: Sequence[Sequence[Turn]], room: int
) -> str:
    """The latest observations that fit, in order. It says what it leaves out, and why."""
    lines: list[str] = []
    for id, text in reversed(observations):
        line = block.line(id, brief(text, room // 2), "earlier in this session")
        if (room := room - len(line)) < 0:
            break
        lines.insert(0, line)
    left_out = len(observations) - len(lines)
    return block.of(
        (),
        lines,
        f"Earlier observations left out for length: {left_out}." * bool(left_out),
        f"This summary has a gap: no observation covers {naming(holes)}." * bool(holes),
    )


def to_prune(turns: Sequence[Turn], covered: Collection[str]) -> list[str]:
    if holes := gaps(turns, covered):
        raise Refused(
            f"Nothing was pruned, because no observation covers {naming(holes)}.",
            hint="Close the gap with `alaya continuity catch-up`, or observe those turns.",
            code="COVERAGE_GAP",
        )
    return [turn.id for turn in turns if turn.routine]
