"""What memory lacks on a topic, as questions for an agent to look into."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from alaya import ids
from alaya.operations.reasoning import Axis, AxisKind
from alaya.vocabulary import Dimension
from alaya_recall.rules.graph.reasoning import Case

_FEWEST = 2
_NAMED = 3
# What a team would want to know of any topic: the kinds of memory that say it, and the question.
_FACETS: tuple[tuple[AxisKind, tuple[Dimension, ...], str], ...] = (
    ("rationale", ("decision",), "What was decided about {}, and why?"),
    ("hazards", ("hazard", "constraint"), "What can go wrong with {}, and what must hold?"),
    ("procedure", ("procedure",), "How is {} changed, tested and released?"),
)
_ALWAYS: tuple[tuple[AxisKind, str], ...] = (
    ("currency", "Does what is remembered of {} still match the code and the documents?"),
    (
        "alternatives",
        "Where does the present approach to {} stop working, and what else was tried?",
    ),
)


def axes(
    topic: str,
    case: Case,
    dimensions: Collection[Dimension | None],
    untested: Sequence[str],
    most: int,
) -> list[Axis]:
    """What is wrong comes before what is missing. A question names memories only by their ids."""
    found = list(islice(_gaps(f'"{topic}"', case, dimensions, untested), most))
    why, known = "What is known has no plain gap.", [one.id for one in case.grounds]
    further = (_axis(kind, asked.format(f'"{topic}"'), why, known) for kind, asked in _ALWAYS)
    return [*found, *islice(further, max(_FEWEST - len(found), 0))]


def _gaps(
    topic: str, case: Case, dimensions: Collection[Dimension | None], untested: Sequence[str]
) -> Iterator[Axis]:
    for pair in (*case.conflicts, *case.rivals)[:1]:
        both = [one.id for one in pair]
        asked = f"Which of the memories {_names(both)} is right about {topic}?"
        yield _axis("contradiction", asked, "They disagree.", both)
    if stale := [one.id for one in case.grounds if one.stale]:
        asked = f"What holds now of {topic}, in place of what {_names(stale)} said?"
        yield _axis("stale", asked, "The code that they name has changed.", stale)
    if unsure := [one.id for one in case.grounds if not (one.is_sound or one.stale)]:
        asked = f"What evidence is there for or against {_names(unsure)}, on {topic}?"
        yield _axis("unverified", asked, "Nobody has checked them.", unsure)
    if not case.grounds:
        asked = f"What is {topic} in this project, and where does it live?"
        yield _axis("basics", asked, "Nothing is remembered of it.")
    elif case.missing:
        asked = f"What is there to know of {', '.join(case.missing)}, as part of {topic}?"
        yield _axis("uncovered", asked, "No memory on the topic has those words.")
    if untested:
        asked = f"How is {', '.join(untested[:_NAMED])} checked, and what does it do at its limits?"
        yield _axis("untested", asked, "No test in the graph calls it.")
    for kind, saying, asked in _FACETS:
        if not any(one in dimensions for one in saying):
            yield _axis(kind, asked.format(topic), f"No {' or '.join(saying)} is remembered.")


def _axis(kind: AxisKind, question: str, why: str, about: Sequence[str] = ()) -> Axis:
    return Axis(task_id=None, kind=kind, question=question, why=why, object_ids=[*about[:_NAMED]])


def _names(some: Sequence[str]) -> str:
    return " and ".join(map(ids.short, some[:_NAMED]))
