"""Twenty agents and three reviewers on one queue, all at once."""

import random
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import product

from alaya.errors import Refused
from alaya.operations.review import BATCH
from alaya_cli.bench.harness import Alaya, figure, milliseconds, timed
from alaya_cli.client import Client, Json

AGENTS, PEOPLE, REVIEWERS = 20, 5, 3
_PAGE = 10
_SERVICES = (
    *("billing", "search", "checkout", "catalogue", "shipping", "invoice", "identity", "mailer"),
    *("pricing", "refund", "review", "loyalty", "tax", "fraud", "ledger", "export", "import"),
    *("media", "geocoding", "calendar", "chat", "audit", "archive", "quota", "survey"),
)
_SETTINGS = (
    *("retry limit", "batch size", "queue depth", "replica count", "port", "page size"),
    *("thread count", "cache size", "shard count", "alert threshold"),
)


@dataclass
class Run:
    """What the callers saw."""

    stating: list[float] = field(default_factory=list)
    deciding: list[float] = field(default_factory=list)
    pairs: dict[str, list[str]] = field(default_factory=dict)  # By subject, its two drafts.
    won: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    seconds: float = 0

    @property
    def rate(self) -> float:
        return (len(self.stating) + len(self.won)) / self.seconds

    @property
    def not_once(self) -> list[str]:
        decided = Counter(self.won)
        return [id for pair in self.pairs.values() for id in pair if decided[id] != 1]


def team(owner: Client, agents: int, reviewers: int) -> tuple[list[Client], list[Client]]:
    def invite(role: str, number: int, person: str) -> Client:
        body = {"name": f"{owner.workspace}-{role}-{number}", "role": role, "person": person}
        return Client(owner.url, owner.call("token.create", body)["token"], owner.workspace)

    owner.call("policy.set", {"preset": "team"})
    return (
        [invite("agent", n, f"author-{n % PEOPLE}") for n in range(agents)],
        [invite("reviewer", n, f"reviewer-{n}") for n in range(reviewers)],
    )


def _statements(pairs: int) -> Iterator[tuple[str, str]]:
    """Each subject twice in a row, with two values, so that two agents say them at one moment."""
    subjects = [f"The {name} service's {what}" for name, what in product(_SERVICES, _SETTINGS)]
    for subject in random.Random(0).sample(subjects, pairs):
        yield from ((subject, f"{subject} is {value}") for value in (16, 48))


def race(agents: list[Client], reviewers: list[Client], pairs: int) -> Run:
    """Every reviewer tries for every draft at the head of the queue, in an order of their own."""
    run, said, stated = Run(), list(_statements(pairs)), threading.Event()

    def state(number: int) -> None:
        for subject, text in said[number :: len(agents)]:
            with timed(run.stating):
                reply = agents[number].call("remember", {"text": text})
            run.pairs.setdefault(subject, []).append(reply["object_id"])

    def review(number: int) -> None:
        shuffle = random.Random(number).shuffle
        while True:
            is_last = stated.is_set()
            page = reviewers[number].call("review.pending", {"kind": "draft", "limit": _PAGE})
            if is_last and not page["items"]:
                return
            shuffle(page["items"])
            for item in page["items"]:
                with timed(run.deciding):
                    try:
                        reviewers[number].call("review.accept", {"id": item["id"]})
                        run.won.append(item["id"])
                    except Refused:
                        run.lost.append(item["id"])

    began = time.perf_counter()
    with ThreadPoolExecutor(len(agents) + len(reviewers)) as pool:
        reviewing = pool.map(review, range(len(reviewers)))
        try:
            list(pool.map(state, range(len(agents))))
        finally:
            stated.set()
        list(reviewing)
    run.seconds = time.perf_counter() - began
    return run


def undisputed(reader: Client, run: Run) -> list[str]:
    """The subjects of which both values are active with no dispute, as recall shows them."""

    def is_plain(id: str) -> bool:
        shown = reader.call("show", {"object_id": id})
        return shown["standing"] == "active" and not shown["conflicts_with"]

    return [subject for subject, pair in run.pairs.items() if all(map(is_plain, pair))]


def _in_batches(alaya: Alaya) -> float:
    (agent,), (reviewer,) = team(alaya.client("batch"), 1, 1)
    texts = [text for _, text in _statements(BATCH)][::2]
    ids = [agent.call("remember", {"text": text})["object_id"] for text in texts]
    seconds: list[float] = []
    with timed(seconds):
        decided = reviewer.call("review.decide", {"verdict": "accept", "ids": ids})["decided"]
    return len(decided) / seconds[0]


def measure(alaya: Alaya) -> list[Json]:
    alaya.settle()
    pairs = len(_SERVICES) * len(_SETTINGS)
    (agent,), (reviewer,) = team(alaya.client("alone"), 1, 1)
    alone = Run()
    for _, text in _statements(pairs):
        with timed(alone.stating):
            id = agent.call("remember", {"text": text})["object_id"]
        with timed(alone.deciding):
            alone.won.append(reviewer.call("review.accept", {"id": id})["id"])
    alone.seconds = sum(alone.stating) + sum(alone.deciding)
    agents, reviewers = team(alaya.client("crowd"), AGENTS, REVIEWERS)
    run = race(agents, reviewers, pairs)

    def spread(seconds: list[float]) -> str:
        return f"{milliseconds(seconds, 50):.0f} / {milliseconds(seconds, 99):.0f} ms"

    one_caller = "One caller at a time: "
    return [
        figure(
            f"Decisions a second: {AGENTS} agents, {REVIEWERS} reviewers, {2 * pairs} drafts",
            f"{run.rate:.0f}",
            f"{one_caller}{alone.rate:.0f}",
        ),
        figure(
            "`review.accept`, p50 / p99", spread(run.deciding), one_caller + spread(alone.deciding)
        ),
        figure("`remember`, p50 / p99", spread(run.stating), one_caller + spread(alone.stating)),
        figure(
            "Drafts not decided exactly once",
            f"{len(run.not_once)}, with {len(run.lost)} races lost",
            target="0",
        ),
        figure(
            "Contradicting pairs left active and undisputed",
            f"{len(undisputed(reviewers[0], run))} of {pairs}",
            target="0",
        ),
        figure(f"Decisions a second, in one batch of {BATCH}", f"{_in_batches(alaya):.0f}"),
    ]
