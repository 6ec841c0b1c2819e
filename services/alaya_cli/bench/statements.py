"""How well the heuristics tell what is worth keeping, on lines that are labelled for it."""

from collections.abc import Sequence
from pathlib import Path

from alaya_cli.bench import datasets
from alaya_cli.bench.harness import Alaya
from alaya_cli.client import Json


def find(paths: Sequence[Path]) -> list[Path]:
    """Files that are named, or else each `statements.jsonl` and the files of each `statements/`."""
    patterns = ("statements.jsonl", "*/statements.jsonl", "statements/*.jsonl")
    named = [path for path in paths if path.suffix == ".jsonl"]
    folders = (path.parent if path.name == "statements" else path for path in paths)
    inside = (file for folder in folders for one in patterns for file in sorted(folder.glob(one)))
    return [*named, *inside]


def measure(alaya: Alaya, path: Path) -> Json:
    """A line is kept if it yields any candidate. Its dimension is right if any candidate's is."""
    lines, client = datasets.lines(path), alaya.client("statements")
    with datasets.reading(path):
        asked = [({"role": one["role"], "text": one["text"]}, one["durable"]) for one in lines]
    found = [client.call("extract.preview", body)["candidates"] for body, _ in asked]
    right = [
        (line, some) for line, some in zip(lines, found, strict=True) if some and line["durable"]
    ]
    same = sum(line.get("dimension") in (one["dimension"] for one in some) for line, some in right)
    durable = sum(bool(is_durable) for _, is_durable in asked)

    def share(part: int, whole: int) -> float | None:
        return round(100 * part / whole, 1) if whole else None

    return {
        "data": f"{path.resolve().parent.name}/{path.stem}",
        "lines": len(lines),
        "precision": share(len(right), sum(map(bool, found))),
        "recall": share(len(right), durable),
        "dimension": share(same, len(right)),
        "keeping_all": share(durable, len(lines)),
    }
