"""Reading real repositories, and walking a large graph."""

import random
import statistics
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice
from pathlib import Path

import psutil

from alaya import ids
from alaya.errors import Unavailable
from alaya.settings import Settings
from alaya_cli.bench import agreement, harness, longlog
from alaya_cli.bench.harness import Alaya, figure, milliseconds, timed
from alaya_cli.client import Client, Json
from alaya_cli.embedded.stack import Stack
from alaya_cli.extracting.repository import blob_id

_RUNS = 3
_MEMORIES = 10  # The workspace has one for each of this many of `size`.
_EDGES = 5  # And this many edges for each.
_SYMBOLS, _IMPORTS, _CALLS = 12, 8, 7  # In a file, of a file, and of a symbol.
_EDGES_IN_A_FILE = _SYMBOLS + _IMPORTS + _SYMBOLS * _CALLS
_ASKED = 300


def of_repositories(settings: Settings, folders: Sequence[Path]) -> Iterator[Json]:
    with harness.running(settings) as alaya:
        # So that whatever is appended is the extraction's.
        alaya.env |= {"ALAYA_SEAL_SECONDS": "0", "ALAYA_GARDEN_SECONDS": "0"}
        alaya.run("up")
        for folder in folders:
            yield from _of_repository(alaya, folder.resolve())


def _of_repository(alaya: Alaya, folder: Path) -> Iterator[Json]:
    """Whole commands are timed, until recall has it all; the median of three."""
    firsts, agains, appended = list[float](), list[float](), 0
    for run in range(_RUNS):
        command = ("extract", str(folder), "--workspace", ids.derive(str(folder), run))
        with timed(firsts):
            read = alaya.run(*command)
        head = alaya.run("status", "--wait")["head"]
        alaya.client(command[-1]).call("communities", {"limit": 1})  # The graph is now built.
        with timed(agains):
            alaya.run(*command)
        appended += alaya.run("status", "--wait")["head"] - head
    first, again, name = statistics.median(firsts), statistics.median(agains), folder.name
    size = (
        f"{read['files']:,} files, {read['lines']:,} lines, {sum(read['facts'].values()):,} facts"
    )
    yield figure(f"{name}: `extract`", f"{read['lines'] / first:,.0f} lines/s", size, "20,000")
    result = f"{first / again:.1f} times faster, {appended} entries"
    yield figure(
        f"{name}: unchanged", result, f"{again:.2f} s against {first:.2f} s", "10 times, 0"
    )
    counts = agreement.against_ast(folder)
    for what in ("definitions", "imports") if next(iter(read["languages"])) == "python" else ():
        theirs, ours, both = (counts[f"{what}_{who}"] for who in ("ast", "ours", "both"))
        share = f"{both / (theirs + ours - both or 1):.2%} of either's"
        yield figure(f"{name}: {what} that `ast` agrees on", share, f"{theirs:,}", "99%")
    drafts = alaya.run("onboard", *command[1:])["drafts"]
    yield figure(f"{name}: drafts from `onboard`", str(drafts), target="60 at most")


def made_up_files(count: int) -> Iterator[Json]:
    """Each imports earlier ones, a few of which nearly all import, and calls what it imports."""
    draw, popularity = random.Random(0), list(accumulate(1 / (n + 1) for n in range(count)))
    for number in range(count):
        earlier = set[int]()
        while len(earlier) < min(_IMPORTS, number):
            is_near = draw.random() < 0.5
            (far,) = draw.choices(range(number), cum_weights=popularity[:number])
            earlier.add(draw.randrange(max(number - 50, 0), number) if is_near else far)
        modules = sorted(earlier)
        facts = [(-1, "imports", _path(one)[:-3].replace("/", "."), 1) for one in modules]
        callable = [f"m{one}.{_name(one, n)}" for one in modules for n in range(_SYMBOLS)]
        for place in range(_SYMBOLS):
            called = draw.sample(callable, min(_CALLS, len(callable)))
            facts += [(place, "calls", one, 10 * place + 2) for one in called]
        symbols = [(_name(number, n), "function", 10 * n + 1, n + 1) for n in range(_SYMBOLS)]
        about = {"path": _path(number), "digest": blob_id(b"%d" % number), "language": "python"}
        yield {**about, "symbols": symbols, "facts": facts}


def _path(file: int) -> str:
    return f"p{file // 50}/m{file}.py"


def _name(file: int, place: int) -> str:
    return f"work_{file}_{place}"


def at_scale(settings: Settings, size: int) -> Iterator[Json]:
    count, edges = _EDGES * size // _EDGES_IN_A_FILE + _IMPORTS, 0
    with harness.running(settings) as alaya:
        alaya.env["ALAYA_EMBEDDINGS"] = "off"  # A quicker recall makes the ratio harder to meet.
        alaya.run("up")
        nats = Stack(Settings(alaya.env)).ensure_nats()
        made = longlog.fill_with_memories(nats, size // _MEMORIES)
        alaya.settle()
        client, files = alaya.client(longlog.WORKSPACE), made_up_files(count)
        while some := list(islice(files, 50)):
            client.call("code.store", {"project": "made", "files": some})
            edges += sum(len(one["symbols"]) + len(one["facts"]) for one in some)
        alaya.settle()
        alaya.run("down")
        alaya.run("up")
        with timed(building := list[float]()):
            client.call("expand", {"node": _path(0)})
        yield figure(
            f"The first question after a start, at {edges:,} edges", f"{building[0]:.1f} s"
        )
        yield from _walks(client, made.sentences, count)
        core = psutil.Process(alaya.run("status")["processes"]["core"]).memory_info().rss
        yield figure("Memory of the process that holds recall", f"{core / 1e6:.0f} MB")


def _walks(client: Client, sentences: Sequence[str], count: int) -> Iterator[Json]:
    """In turn with recalls, so that all meet the machine in the same mood."""
    draw = random.Random(1)

    def symbol(files: int = count) -> str:
        return _name(draw.randrange(files), draw.randrange(_SYMBOLS))

    one_way = {"predicates": ["depends_on"], "direction": "outbound", "max_hops": 12}
    asked: dict[str, tuple[str, Callable[[], Json]]] = {
        "Recall": ("soul.recall", lambda: {"query": " ".join(draw.choice(sentences).split()[:6])}),
        "`path`": ("path", lambda: {"source": symbol(), "target": symbol()}),
        "`path`, one way": ("path", lambda: {"source": symbol(), "target": symbol(), **one_way}),
        "`expand`, two hops": ("expand", lambda: {"node": symbol(), "hops": 2}),
        "`expand` of the most called": ("expand", lambda: {"node": symbol(5), "hops": 2}),
    }
    seconds, answered = {name: list[float]() for name in asked}, dict.fromkeys(asked, 0)
    for _ in range(_ASKED):
        for name, (operation, request) in asked.items():
            body = request()
            with timed(seconds[name]):
                reply = client.call(operation, body)
            answered[name] += bool(reply.get("edges") or reply.get("results"))
    if not all(answered.values()):
        raise Unavailable("Some kind of question never had an answer.", hint="Raise --size.")
    usual = [milliseconds(seconds["Recall"], percentile) for percentile in (50, 99)]
    for name in list(asked)[1:]:
        own = [milliseconds(seconds[name], percentile) for percentile in (50, 99)]
        yield figure(
            f"{name}: p50, p99 ({answered[name] / _ASKED:.0%} find something)",
            f"{own[0]}, {own[1]} ms: {own[0] / usual[0]:.1f}, {own[1] / usual[1]:.1f} times",
            f"recall: {usual[0]}, {usual[1]} ms",
            "5 times",
        )
