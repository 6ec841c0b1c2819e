"""How long a recall takes: beside the peers, and as a workspace grows."""

import random
import re
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice

import psutil

from alaya.batching import batched
from alaya.errors import Unavailable
from alaya.settings import Settings
from alaya_cli.bench import harness
from alaya_cli.bench.datasets import DataSet, Question
from alaya_cli.bench.harness import Alaya, figure, milliseconds, timed
from alaya_cli.bench.systems import Ours, System
from alaya_cli.client import Json

_BESIDE_PEERS = 5000
_QUESTIONS = 400
_WARMING = 20
SESSION = 20  # Turns.
_REMEMBERED = 100  # One in this many is an active memory: each is a decision, and takes its time.
_LONG_PROMPT = 2000  # Words.
_LONG_PROMPTS = 200
WORKSPACE = "scale"


def made_up_turns(sets: Sequence[DataSet]) -> Iterator[Json]:
    """Each is two or three sentences of one real conversation, drawn at random, so that words and
    vectors are as in real text and hardly any two turns are equal."""
    draw, start = random.Random(0), datetime(2023, 1, 1, tzinfo=UTC)
    chats = list({id(one.turns): one.turns for data in sets for one in data.haystacks}.values())
    split = [[s for t in chat for s in re.split(r"(?<=[.?!])\s+|\n", t["text"])] for chat in chats]
    sentences = [[one[:200] for one in some if len(one) > 15] or some for some in split]
    for session in range(10**9):
        chat = draw.randrange(len(chats))
        time = (start + timedelta(minutes=100 * session)).isoformat()
        for number in range(SESSION):
            like = chats[chat][number % min(len(chats[chat]), 2)]
            text = " ".join(draw.choices(sentences[chat], k=draw.choice((2, 3))))
            yield {
                **like,
                "id": f"{session}:{number}",
                "session": str(session),
                "time": time,
                "text": text,
            }


def sample(sets: Sequence[DataSet]) -> list[Question]:
    asked = [one for data in sets for haystack in data.haystacks for one in haystack.questions]
    return random.Random(0).sample(asked, min(len(asked), _WARMING + _QUESTIONS))


def beside_peers(alaya: Alaya, peers: Sequence[System], sets: Sequence[DataSet]) -> list[Json]:
    """In runs of fifty questions each, in turn, so that all meet the machine in the same mood."""
    turns, questions = list(islice(made_up_turns(sets), _BESIDE_PEERS)), sample(sets)
    systems = [Ours(alaya), *peers]
    asks = [system.load(turns, unasked=False) for system in systems]
    seconds: list[list[float]] = [[] for _ in systems]
    for batch in batched(questions, 50):
        for ask, own in zip(asks, seconds, strict=True):
            time.sleep(0.3)  # Until the last one's threads have stopped spinning.
            own += [ask(question).seconds for question in batch]
    return [
        {"system": system.name, "turns": len(turns), **_spread(own[-_QUESTIONS:])}
        for system, own in zip(systems, seconds, strict=True)
    ]


def _spread(seconds: Sequence[float]) -> Json:
    return {"p50_ms": milliseconds(seconds, 50), "p99_ms": milliseconds(seconds, 99)}


def fill(alaya: Alaya, sets: Sequence[DataSet], size: int) -> None:
    turns, remembered = list(islice(made_up_turns(sets), size)), size // _REMEMBERED
    for turn in turns[:remembered]:
        alaya.client(WORKSPACE).call("remember", {"text": turn["text"]})
    alaya.run("import", alaya.file_of(turns[remembered:]), "--workspace", WORKSPACE)


def growing(settings: Settings, large: Alaya, sets: Sequence[DataSet], size: int) -> list[Json]:
    """Two stacks, of `size` and a tenth of it, which are asked in turn."""
    with harness.running(settings) as small:
        fill(small, sets, size // 10)
        small.settle()
        large.settle()
        return compared(small, large, sets, size)


def compared(small: Alaya, large: Alaya, sets: Sequence[DataSet], size: int) -> list[Json]:
    questions, starts = [question.text for question in sample(sets)], list[float]()
    large.run("down")
    with timed(starts):
        large.run("up")
        _time(large, "soul.recall", questions[0], [])
    few, many, prompted, long_recall, long_context = (list[float]() for _ in range(5))
    for question in questions:
        _time(small, "soul.recall", question, few)
        _time(large, "soul.recall", question, many)
    for question in questions:
        _time(large, "context", question, prompted)
    words = (word for turn in made_up_turns(sets) for word in turn["text"].split())
    for _ in range(_LONG_PROMPTS):
        prompt = " ".join(islice(words, _LONG_PROMPT))
        _time(large, "soul.recall", prompt, long_recall)
        _time(large, "context", prompt, long_context)
    core = psutil.Process(large.run("status")["processes"]["core"]).memory_info().rss
    base, usual = (milliseconds(some[-_QUESTIONS:], 50) for some in (few, many))

    def beside(seconds: list[float], percentile: int, other: float) -> str:
        return f"{(ms := milliseconds(seconds, percentile))} ms, {ms / other:.2f} times"

    at, long = f"at {size:,}", f"p99 with a {_LONG_PROMPT:,}-word prompt"
    ordinary = f"the ordinary p50: {usual} ms"
    return [
        figure(
            f"Recall p50 {at}",
            beside(many[-_QUESTIONS:], 50, base),
            f"at {size // 10:,}: {base} ms",
            "1.5 times",
        ),
        figure(f"Recall p99 {at}", f"{milliseconds(many[-_QUESTIONS:], 99)} ms"),
        figure(f"`context` p50 {at}", f"{milliseconds(prompted, 50)} ms"),
        figure(f"Recall {long}", beside(long_recall, 99, usual), ordinary, "5 times"),
        figure(f"`context` {long}", beside(long_context, 99, usual), ordinary, "5 times"),
        figure(f"`alaya up` to first recall {at}", f"{starts[0]:.1f} s", target="15 s"),
        figure(
            f"Memory of the process that holds recall {at}",
            f"{core / 1e6:.0f} MB",
            target="1,500 MB",
        ),
    ]


def _time(alaya: Alaya, operation: str, text: str, seconds: list[float]) -> None:
    client = alaya.client(WORKSPACE)
    with timed(seconds):
        reply = client.call(operation, {"prompt" if operation == "context" else "query": text})
    # A recall that fell back to words, or was not recorded, would be quick and prove nothing.
    for warning in reply["warnings"]:
        if not warning.startswith("Nothing matches") and not warning.endswith("are off."):
            raise Unavailable(f"A timed recall was not whole. {warning}", hint="Run it again.")
