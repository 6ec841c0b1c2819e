"""A benchmark's figures, as Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from alaya_cli.client import Json

_YEAR = {
    "data": "Store",
    "garden": "Garden",
    "hot": "Hot",
    "hit@5": "hit@5 at the end",
    "mean hit@5": "hit@5, mean of the quarters",
    "outdated": "Outdated delivered",
    "hit@1": "hit@1 on tasks",
    "vital": "Locks, hazards, goals",
    "rare": "Rare facts first",
    "unsourced": "Unsourced ones named",
}


def _table(title: str, heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [" | ".join("" if cell is None else str(cell) for cell in row) for row in rows]
    head = [" | ".join(heading), " | ".join(["---"] * len(heading))]
    return (
        "\n".join([f"## {title}\n", *(f"| {line} |" for line in (*head, *lines))]) if lines else ""
    )


def _hits(hits: Json) -> str:
    return " / ".join(str(hits[f"hit@{depth}"]) for depth in (1, 5, 10))


def _time(row: Json) -> str:
    return f"{row['p50_ms']} / {row['p99_ms']}"


def _tables(report: Json) -> Iterator[str]:
    quality = report.get("quality", ())
    asked = [row for row in quality if not row["unasked"]]
    judged = any(row["answered"] is not None for row in asked)
    yield _table(
        "Recall",
        (
            "Data",
            "System",
            "Turn hit@1 / 5 / 10",
            "Session hit@1 / 5 / 10",
            "Tokens",
            "p50 / p99 ms",
            *["Answered right"] * judged,
        ),
        (
            (
                r["data"],
                r["system"],
                _hits(r["turn"]),
                _hits(r["session"]),
                r["tokens"],
                _time(r),
                *[r["answered"]] * judged,
            )
            for r in asked
        ),
    )
    yield _table(
        "Context",
        (
            "Data",
            "System",
            "Needed memory in the first three",
            "Unrelated prompts given any",
            "Tokens",
            "p50 / p99 ms",
        ),
        (
            (
                r["data"],
                r["system"],
                r["turn"]["hit@3"],
                r["unrelated_injected"],
                r["tokens"],
                _time(r),
            )
            for r in quality
            if r["unasked"]
        ),
    )
    yield _table(
        "Alaya, by kind",
        ("Data", "Kind", "Questions", "hit@1 / 5 / 10", "hit@3"),
        (
            (row["data"], kind, own["questions"], _hits(own), own["hit@3"])
            for row in quality
            if row["system"] == "Alaya"
            for kind, own in row["kinds"].items()
        ),
    )
    ablated = ((row["data"], row["without"], _hits(row)) for row in report.get("ablations", ()))
    yield _table("Ablations", ("Data", "Without", "hit@1 / 5 / 10"), ablated)
    timed = ((row["system"], f"{row['turns']:,}", _time(row)) for row in report.get("speed", ()))
    yield _table("Speed", ("System", "Turns", "p50 / p99 ms"), timed)
    heading = (
        "Data",
        "Lines",
        "Precision",
        "Recall",
        "Dimension right",
        "Precision of keeping all",
    )
    yield _table(
        "Extraction", heading, (list(row.values()) for row in report.get("extraction", ()))
    )
    yield from _conflicts(report)
    lived = ([row[name] for name in _YEAR] for row in report.get("year", ()))
    yield _table("A year", list(_YEAR.values()), lived)
    for part in (
        *("scale", "footprint", "hooks", "contention", "fairness"),
        *("redaction", "erasure", "audit", "history", "upkeep", "code", "graph"),
        *("inspector", "load", "million"),
    ):
        figures = (list(row.values()) for row in report.get(part, ()))
        yield _table(part.capitalize(), ("Measure", "Alaya", "Baseline", "Target"), figures)


def _conflicts(report: Json) -> Iterator[str]:
    wanted = ("Conflicts flagged", "Compatible flagged", "Duplicates merged", "Conflicts merged")
    heading = ("Data", "Comparing", *wanted, "Compatible merged", "Duplicates flagged")
    yield _table("Pairs", heading, (list(row.values()) for row in report.get("conflicts", ())))
    stated = ("Data", "Comparing", "Memories", "Disputes", "Merged", "`remember`, p50 / p99 ms")
    yield _table("Stores", stated, (list(row.values()) for row in report.get("stores", ())))


def markdown(report: Json) -> str:
    return "\n\n".join(filter(None, _tables(report)))
