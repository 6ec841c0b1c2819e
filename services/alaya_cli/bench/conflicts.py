"""How well comparing tells conflicts from duplicates, on labelled pairs and in whole stores."""

import secrets
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from alaya.errors import Invalid
from alaya_cli.bench import datasets
from alaya_cli.bench.harness import Alaya, milliseconds, timed
from alaya_cli.client import Json

_LABELS = ("conflict", "duplicate", "compatible")


def find(paths: Sequence[Path]) -> list[Path]:
    """Files that are named, or else each `pairs.jsonl`, and the held-out pairs of a `pairs/`."""
    patterns = ("pairs.jsonl", "*/pairs.jsonl", "pairs/held-out*.jsonl")
    named = [path for path in paths if path.suffix == ".jsonl"]
    return [
        *named,
        *(file for path in paths for one in patterns for file in sorted(path.glob(one))),
    ]


def _pairs(path: Path) -> list[tuple[str, str, str]]:
    with datasets.reading(path):
        pairs = [(one["a"], one["b"], one["label"]) for one in datasets.lines(path)]
    if odd := [label for _, _, label in pairs if label not in _LABELS]:
        raise Invalid(f"{path} has the label {odd[0]!r}.", hint=f"Use {', '.join(_LABELS)}.")
    return pairs


def on_pairs(alaya: Alaya, path: Path, system: str) -> Json:
    """Each pair is stated in a workspace of its own, and the second reply is read."""
    seen: Counter[tuple[str, str]] = Counter()
    for first, second, label in _pairs(path):
        client = alaya.client(f"pair-{secrets.token_hex(8)}")
        client.call("remember", {"text": first})
        reply = client.call("remember", {"text": second})
        seen[label, "all"] += 1
        seen[label, "flagged"] += bool(reply["conflicts_with"] or reply["supersedes"])
        seen[label, "merged"] += bool(reply["duplicate_of"])

    def share(label: str, outcome: str) -> str:
        some, whole = seen[label, outcome], seen[label, "all"]
        return f"{some} of {whole} ({100 * some / (whole or 1):.0f}%)"

    return {
        "data": f"{path.resolve().parent.name}/{path.stem}",
        "system": system,
        "conflicts_flagged": share("conflict", "flagged"),
        "compatible_flagged": share("compatible", "flagged"),
        "duplicates_merged": share("duplicate", "merged"),
        "conflicts_merged": seen["conflict", "merged"],
        "compatible_merged": seen["compatible", "merged"],
        "duplicates_flagged": seen["duplicate", "flagged"],
    }


def in_sequence(alaya: Alaya, data: datasets.DataSet, system: str) -> Json:
    """A project's memories, stated one after another, where each meets a dozen neighbours."""
    client, seconds = alaya.client(f"store-{secrets.token_hex(8)}"), list[float]()
    replies = []
    for memory in data.haystacks[0].turns:
        with timed(seconds):
            replies.append(client.call("remember", {"text": memory["text"]}))
    return {
        "data": data.name,
        "system": system,
        "memories": len(replies),
        "disputes": sum(len(one["disputes"]) for one in replies),
        "merged": sum(bool(one["duplicate_of"]) for one in replies),
        "time": f"{milliseconds(seconds, 50):.0f} / {milliseconds(seconds, 99):.0f}",
    }
