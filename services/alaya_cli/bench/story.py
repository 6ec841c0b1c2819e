"""A made-up year of a team, fixed by a seed before any of it is played.

What the team knows at first, and the prompts that need it, come from a labelled store. The settings
that get corrected, the noise and the rare things are generated here.
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Literal

from alaya_cli.bench.datasets import Haystack

DAYS = 364
PEOPLE = ("lead", "second")
AGENTS = ("claude", "codex", "gemini")
UNRELIABLE = "flaky"

_TASKS, _NOISE = 6, 3  # On each working day.
_WHOLE = 3  # Services for which a recurring task needs all five settings.
_SERVICES = (
    *("billing", "search", "mailer", "ingest", "gateway", "reports"),
    *("scheduler", "uploads", "ledger", "pricing", "archive", "notifier"),
)
# Each setting as it is stated, as somebody else might put it, and as it is asked for.
_SETTINGS = (
    (
        "request timeout",
        "{} seconds",
        "gives up on a request after {} seconds",
        "how long does {} wait for a request",
    ),
    ("retry limit", "{}", "tries again at most {} times", "how many retries does {} make"),
    ("batch size", "{} rows", "handles {} rows in a batch", "what batch size should {} use"),
    ("log retention", "{} days", "keeps its logs for {} days", "how far back do the {} logs go"),
    ("worker count", "{}", "runs with {} workers", "how many workers does {} have"),
)
_HAPPENINGS = (
    "Ran the {s} tests on branch {w}, and {n} of them failed",
    "Looked at the {a} of {s} while chasing ticket {n}",
    "The {s} build {n} was slow because the {w} cache was cold",
    "Restarted {s} once after alert {n} about its {a}",
    "Left a note on pull request {n} about {w} in {s}",
    "A scratch file called {w}{n}.py is open in the {s} folder",
)
_HAZARDS = (
    "Truncating the {w} table of {s} destroys data that no backup holds",
    "Running the {w} migration of {s} twice corrupts its index",
)
_OPENINGS = ("", "", "quick question: ", "remind me, ", "before I start, ", "ok so ")
_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]

Kind = Literal["known", "setting", "repeat", "noise", "vital", "rare", "unsourced", "wrong"]


@dataclass(frozen=True, slots=True)
class Saying:
    kind: Kind
    who: str
    text: str
    key: str = ""  # What it is the truth about, until another has this key.
    dimension: str = "fact"
    operation: str = "remember"
    evidence: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Ask:
    prompt: str
    needs: tuple[str, ...]  # Keys.
    who: str = AGENTS[0]


@dataclass
class Story:
    sayings: dict[int, list[Saying]] = field(default_factory=lambda: defaultdict(list))
    tasks: dict[int, list[Ask]] = field(default_factory=lambda: defaultdict(list))
    questions: list[Ask] = field(default_factory=list)  # One for each thing, asked or not.
    by_name: list[Ask] = field(default_factory=list)  # For the rare facts.


def is_working(day: int) -> bool:
    return day % 7 < 5


class _Writer:
    def __init__(self, store: Haystack, seed: int, days: int) -> None:
        self.story, self._store, self._draw = Story(), store, random.Random(seed)
        self._days = [day for day in range(days) if is_working(day)]
        self._early = self._days[: len(self._days) // 8 + 1]
        self._since: dict[str, int] = {}

    def _word(self) -> str:
        return "".join(self._draw.choices(_SYLLABLES, k=3))

    def _filled(self, pattern: str) -> str:
        draw = self._draw
        parts = {"s": draw.choice(_SERVICES), "a": draw.choice(_SETTINGS)[0], "w": self._word()}
        return pattern.format(n=draw.randrange(10, 9000), **parts)

    def _early_on(self, saying: Saying) -> None:
        self._since[saying.key] = day = self._draw.choice(self._early)
        self.story.sayings[day].append(saying)

    def knowledge(self) -> None:
        draw = self._draw
        for one in self._store.turns:
            dimension = draw.choice(("fact", "fact", "decision", "procedure", "preference"))
            self._early_on(Saying("known", draw.choice(PEOPLE), one["text"], one["id"], dimension))
        asked = (one for one in self._store.questions if one.evidence)
        self.story.questions += [Ask(one.text, tuple(sorted(one.evidence))) for one in asked]

    def settings(self) -> None:
        """A correction is a `supersede`, the same sentence from somebody else, or other words."""
        draw = self._draw
        for service, (name, unit, otherwise, question) in product(_SERVICES, _SETTINGS):
            key, values = f"{service} {name}", iter(draw.sample(range(2, 99), 12))
            stated = f"The {name} of the {service} service is {unit}"
            self._early_on(Saying("setting", PEOPLE[0], stated.format(next(values)), key))
            self.story.questions.append(Ask(question.format(service), (key,)))
            later = self._days[len(self._early) :]
            for day in sorted(draw.sample(later, draw.choice((0, 1, 1, 2, 3)))):
                way = draw.choice(("supersede", "again", "otherwise"))
                text = f"The {service} service {otherwise}" if way == "otherwise" else stated
                operation = "supersede" if way == "supersede" else "remember"
                said = Saying(
                    "setting", PEOPLE[1], text.format(next(values)), key, "fact", operation
                )
                self.story.sayings[day].append(said)
            if draw.random() < 0.7:
                wrong = Saying("wrong", UNRELIABLE, stated.format(next(values)))
                self.story.sayings[draw.choice(self._days[len(self._early) :])].append(wrong)

    def rarities(self) -> None:
        """None of these is needed by any task."""
        for number in range(12):
            text = self._filled(_HAZARDS[number % 2])
            self._early_on(Saying("vital", PEOPLE[0], text, f"hazard {number}", "hazard"))
        for number in range(4):
            rule, goal = map(self._filled, ("Never edit {w} by hand in {s}", "Move {s} off {w}"))
            self._early_on(Saying("vital", PEOPLE[0], rule, f"lock {number}", "constraint", "lock"))
            self._early_on(Saying("vital", PEOPLE[0], goal, f"goal {number}", "goal"))
        for number in range(18):
            name, key = self._word().capitalize(), f"rare {number}"
            text = self._filled(f"The {name} contract is filed in cabinet {{n}} under {{w}}")
            ways = (
                Saying("rare", PEOPLE[0], text, key),
                Saying("rare", AGENTS[0], text, key, evidence=("docs/contracts.md",)),
                Saying("unsourced", AGENTS[0], text, key),
            )
            self._early_on(ways[number % 3])
            self.story.by_name.append(Ask(f"Where is the {name} contract?", (key,)))

    def routine(self) -> None:
        """Half of the questions recur, some far more than others, and never in the same words."""
        draw, story = self._draw, self.story
        recurring = draw.sample(story.questions, len(story.questions) // 2)
        for place, service in enumerate(_SERVICES[:_WHOLE]):
            keys = tuple(f"{service} {setting[0]}" for setting in _SETTINGS)
            recurring.insert(2 * place, Ask(f"check how the {service} service is set up", keys))
        known = [one for some in story.sayings.values() for one in some if one.kind == "known"]
        for day in self._days:
            for _ in range(_NOISE):
                dimension = draw.choice(("episode", "episode", "fact"))
                text = self._filled(draw.choice(_HAPPENINGS))
                story.sayings[day].append(Saying("noise", draw.choice(AGENTS), text, "", dimension))
            if (again := draw.choice(known)) and self._since[again.key] < day and day % 2:
                text = draw.choice(("", "Remember: ", "Note that ")) + again.text
                story.sayings[day].append(Saying("repeat", draw.choice(AGENTS), text, again.key))
            story.tasks[day] += self._tasks(day, recurring)

    def _tasks(self, day: int, recurring: list[Ask]) -> Iterator[Ask]:
        draw = self._draw
        for ask in draw.choices(recurring, [1 / (5 + n) for n in range(len(recurring))], k=_TASKS):
            words = ask.prompt.split()
            if len(words) > 4 and draw.random() < 0.5:
                del words[draw.randrange(len(words))]
            prompt = draw.choice(_OPENINGS) + " ".join(words)
            if all(self._since[key] < day for key in ask.needs):
                yield Ask(prompt, ask.needs, draw.choice((*AGENTS, UNRELIABLE)))


def of(store: Haystack, seed: int, days: int = DAYS) -> Story:
    writer = _Writer(store, seed, days)
    writer.knowledge()
    writer.settings()
    writer.rarities()
    writer.routine()
    return writer.story
