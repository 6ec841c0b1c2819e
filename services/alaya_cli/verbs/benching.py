"""`alaya bench`."""

import json
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from alaya.errors import Invalid, Unavailable
from alaya.settings import Settings
from alaya_cli import terminal
from alaya_cli.bench import (
    answers,
    audit,
    codebase,
    conflicts,
    contention,
    datasets,
    erasure,
    fairness,
    footprint,
    harness,
    history,
    hooking,
    load,
    million,
    pages,
    quality,
    redaction,
    report,
    scale,
    statements,
    systems,
    upkeep,
    year,
)
from alaya_cli.bench.datasets import DataSet
from alaya_cli.bench.systems import Fts5, Ours, System
from alaya_cli.client import Json
from alaya_cli.grammar.benching import PARTS
from alaya_cli.invocation import Invocation

_WITHOUT_SETS = {"extraction", "conflicts", "contention", "audit", "history", "year", "upkeep"}
_WITHOUT_SETS |= {"code", "graph", "inspector", "million", "fairness"}


def run(invocation: Invocation) -> None:
    args, settings = invocation.args, invocation.settings
    parts = set(PARTS if "all" in (args.part or ()) else args.part or ["quality"])
    if args.size < 100 or (args.limit is not None and args.limit < 1):
        raise Invalid("--size must be at least 100, and --limit at least 1.", hint="Raise it.")
    if "million" in parts and args.size < 2 * million.WORKSPACES * 10:
        raise Invalid("For `million`, --size must be at least 2,000.", hint="Raise it.")
    if not 0 < args.seconds < 86_400:
        raise Invalid("--seconds must be above 0, and under a day.", hint="Change it.")
    found = _sets(args.paths, parts)
    sets = [replace(one, haystacks=one.haystacks[: args.limit]) for one in found]
    labelled = statements.find(args.paths)
    if not labelled and "extraction" in (args.part or ()):
        raise Invalid("There are no labelled lines.", hint="Name a file such as statements.jsonl.")
    paired = conflicts.find(args.paths)
    if not paired and "conflicts" in (args.part or ()):
        raise Invalid("There are no labelled pairs.", hint="Name a file such as pairs.jsonl.")
    chats = [data for data in sets if not data.unasked]
    if not chats and parts - {"quality", *_WITHOUT_SETS}:
        raise Invalid(
            f"Only quality, {', '.join(sorted(_WITHOUT_SETS))} run without conversations.",
            hint="Name a set of turns.",
        )
    stores = [data for data in sets if data.unasked]
    if not stores and "year" in (args.part or ()):
        raise Invalid("There is no labelled store.", hint="Name a folder with prompts.jsonl.")
    if not args.repo and "code" in (args.part or ()):
        raise Invalid("No project was named.", hint="Give one or more with --repo.")
    judge = answers.Judge(args.answers, args.answer_model) if args.answers else None
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # So that the stacks are stopped.
    figures: Json = {}

    def keep(part: str, rows: list[Json]) -> None:
        figures[part] = rows
        if args.out:
            args.out.write_text(json.dumps(figures, indent=1) + "\n")

    with ExitStack() as stack:
        if args.out:
            args.out.touch()  # A wrong path fails now, and not in ten minutes.
        peers = [stack.enter_context(systems.peer(given)) for given in args.peer or ()]
        if parts & {"quality", "ablations"}:
            with harness.running(settings) as alaya:
                ours = Ours(alaya)
                if "ablations" in parts:
                    terminal.note("Leaving out one factor at a time.")
                    keep(
                        "ablations", [row for one in chats for row in quality.ablations(ours, one)]
                    )
                if "quality" in parts:
                    keep("quality", _quality(alaya, ours, peers, sets, settings, judge))
        if "speed" in parts:
            terminal.note("Timing recall beside the peers.")
            with harness.running(settings) as alaya:
                keep("speed", scale.beside_peers(alaya, peers, chats))
        if "hooks" in parts:
            terminal.note(f"Timing the prompt hook, once {args.size // 10:,} memories are stated.")
            with harness.running(settings) as alaya:
                keep("hooks", hooking.measure(alaya, peers, chats, args.size // 10))
    if "extraction" in parts:
        with harness.running(settings) as alaya:
            keep("extraction", [statements.measure(alaya, path) for path in labelled])
    if "conflicts" in parts:
        for part, rows in _conflicts(settings, paired, sets).items():
            keep(part, rows)
    if "contention" in parts:
        terminal.note(f"Racing {contention.AGENTS} agents and {contention.REVIEWERS} reviewers.")
        with harness.running(settings) as alaya:
            keep("contention", contention.measure(alaya))
    if "fairness" in parts:
        terminal.note("Timing a quiet agent beside a flood, with the limits on and off.")
        with harness.running(settings) as alaya:
            keep("fairness", fairness.measure(alaya))
    if "footprint" in parts:
        terminal.note("Measuring import, start-up and idle memory.")
        with harness.running(settings) as alaya:
            keep("footprint", footprint.measure(alaya, chats))
    if "redaction" in parts:
        terminal.note("Masking planted secrets, real text and hostile input.")
        keep("redaction", redaction.measure(redaction.find(args.paths), chats))
    if parts & {"scale", "erasure"}:
        terminal.note(f"Filling and embedding a workspace of {args.size:,}.")
        with harness.running(settings) as large:
            scale.fill(large, chats, args.size)
            if "scale" in parts:
                keep("scale", scale.growing(settings, large, chats, args.size))
            if "erasure" in parts:
                keep("erasure", erasure.measure(large, chats, args.size))
    if "audit" in parts:
        measured: list[Json] = []
        for size in (args.size, 10 * args.size):
            terminal.note(f"Writing and verifying a log of {size:,} events.")
            with harness.running(settings) as alaya:
                measured += audit.measure(alaya, size)
            keep("audit", measured)
    if "history" in parts:
        terminal.note(f"Projecting logs of {args.size:,} events, and of ten times as many.")
        keep("history", history.measure(settings, 10 * args.size))
    if "year" in parts:
        lived: list[Json] = []
        for seed, store in enumerate(stores, args.seed):
            terminal.note(f"Living through a year with {store.name}, with the garden and without.")
            lived += year.measure(settings, store, seed)
            keep("year", lived)
    if "upkeep" in parts:
        terminal.note(f"Timing recall during a pass over {args.size:,} memories.")
        keep("upkeep", upkeep.measure(settings, args.size))
    if "code" in parts and args.repo:
        terminal.note("Reading the projects, three times each.")
        keep("code", list(codebase.of_repositories(settings, args.repo)))
    if "graph" in parts:
        terminal.note("Walking a large graph.")
        keep("graph", list(codebase.at_scale(settings, args.size)))
    if "inspector" in parts:
        terminal.note(f"Timing the Inspector's pages at {args.size:,} memories.")
        keep("inspector", pages.measure(settings, args.size))
    if "load" in parts:
        keep("load", _load(settings, chats, args.seconds))
    if "million" in parts:
        terminal.note(f"Writing {10 * args.size:,} memories, and a tenth as many, then rebuilding.")
        keep("million", million.measure(settings, 10 * args.size))
    invocation.reply(figures, lambda _: print(terminal.safe(report.markdown(figures))))


def _load(settings: Settings, chats: Sequence[DataSet], seconds: float) -> list[Json]:
    terminal.note(f"Filling workspaces, then keeping {load.AGENTS} agents busy for {seconds:g} s.")
    with harness.running(settings) as alaya:
        return load.measure(alaya, chats, seconds)


def _sets(paths: Sequence[Path], parts: set[str]) -> list[DataSet]:
    if parts - _WITHOUT_SETS:
        if not paths:
            raise Invalid("No data set was named.", hint="See `alaya bench --help`.")
        return datasets.find(paths)
    holding = [one for one in paths if any(one.glob("*/prompts.jsonl")) or _is_store(one)]
    return datasets.find(holding) if parts & {"conflicts", "year"} else []


def _is_store(path: Path) -> bool:
    return (path / "prompts.jsonl").is_file()


def _conflicts(settings: Settings, paired: Sequence[Path], sets: Sequence[DataSet]) -> Json:
    rows: Json = {"conflicts": [], "stores": []}
    systems = {settings.inference: "With the model"} | {"off": "Words alone"}
    with harness.running(settings) as alaya:
        for inference, name in systems.items():
            terminal.note(f"Comparing statements: {name.lower()}.")
            alaya.run("up", ALAYA_INFERENCE=inference)
            state = alaya.run("status")["services"]["governance"]["inference"]
            if state not in ("ready", "off"):
                raise Unavailable(state, hint="Set ALAYA_INFERENCE=off to measure words alone.")
            rows["conflicts"] += [conflicts.on_pairs(alaya, path, name) for path in paired]
            rows["stores"] += [conflicts.in_sequence(alaya, s, name) for s in sets if s.unasked]
    return rows


def _quality(
    alaya: harness.Alaya,
    ours: Ours,
    peers: Sequence[System],
    sets: Sequence[DataSet],
    settings: Settings,
    judge: quality.Judge | None,
) -> list[Json]:
    def measured(system: System) -> list[Json]:
        terminal.note(f"Asking {system.name}.")
        return [quality.measure(system, data, judge) for data in sets]

    rows = measured(ours) if settings.embeddings != "off" else []
    alaya.run("up", ALAYA_EMBEDDINGS="off")
    ours.name = "Alaya, embeddings off"
    others: list[System] = [ours, Fts5(), *peers]
    rows += [row for system in others for row in measured(system)]
    order = [data.name for data in sets]
    return sorted(rows, key=lambda row: order.index(row["data"]))
