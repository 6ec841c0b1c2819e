"""hit@k: the share of questions with an evidence turn among the first k results."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean

from alaya import sizes
from alaya_cli.bench.datasets import DataSet, Question
from alaya_cli.bench.harness import milliseconds
from alaya_cli.bench.systems import Answer, Ours, System
from alaya_cli.client import Json

Judge = Callable[[Question, Answer], bool]

DEPTHS = (1, 3, 5, 10)
ABLATED = ("words", "identifiers", "context", "speaker", "dates", "form", "meaning", "variety")


@dataclass(frozen=True, slots=True)
class Trial:
    question: Question
    answer: Answer
    sessions: Mapping[str, str]  # By turn.

    def hits_turn(self, depth: int) -> bool:
        return not self.question.evidence.isdisjoint(self.answer.refs[:depth])

    def hits_session(self, depth: int) -> bool:
        """Among the first sessions that the results come from, each counted once."""
        reached = list(dict.fromkeys(self.sessions[ref] for ref in self.answer.refs))[:depth]
        return any(self.sessions.get(ref) in reached for ref in self.question.evidence)


def _trials(system: System, data: DataSet) -> list[Trial]:
    trials = []
    for haystack in data.haystacks:
        ask = system.load(haystack.turns, unasked=data.unasked)
        sessions = {turn["id"]: turn["session"] for turn in haystack.turns}
        trials += [Trial(question, ask(question), sessions) for question in haystack.questions]
    return trials


def _percent(outcomes: Iterable[bool]) -> float | None:
    return round(100 * mean(some), 1) if (some := list(outcomes)) else None


def _hits(trials: Sequence[Trial], hits: Callable[[Trial, int], bool] = Trial.hits_turn) -> Json:
    return {f"hit@{depth}": _percent(hits(one, depth) for one in trials) for depth in DEPTHS}


def summary(trials: Sequence[Trial]) -> Json:
    needing, kinds = [one for one in trials if one.question.evidence], defaultdict(list)
    for one in needing:
        kinds[one.question.kind].append(one)
    seconds = [one.answer.seconds for one in trials]
    return {
        "questions": len(needing),
        "turn": _hits(needing),
        "session": _hits(needing, Trial.hits_session),
        "kinds": {
            kind: {"questions": len(kinds[kind]), **_hits(kinds[kind])} for kind in sorted(kinds)
        },
        "unrelated_injected": _percent(
            bool(t.answer.text) for t in trials if not t.question.evidence
        ),
        "tokens": round(mean(sizes.tokens(one.answer.text) for one in needing or trials)),
        "p50_ms": milliseconds(seconds, 50),
        "p99_ms": milliseconds(seconds, 99),
    }


def measure(system: System, data: DataSet, judge: Judge | None = None) -> Json:
    trials = _trials(system, data)
    answerable = [one for one in trials if one.question.answer is not None]
    right = _percent(judge(one.question, one.answer) for one in answerable) if judge else None
    about = {"data": data.name, "system": system.name, "unasked": data.unasked}
    return {**about, **summary(trials), "answered": right}


def ablations(ours: Ours, data: DataSet) -> list[Json]:
    """Each factor's weights are set to 0 in turn. The others are not fitted again."""
    rows = []
    for factor in ABLATED:
        ours.without = [factor]
        rows.append({"data": data.name, "without": factor, **_hits(_trials(ours, data))})
    ours.without = []
    return rows
