"""`python bench/plot.py FIGURES.json OUT.png` draws what `alaya bench --out` wrote."""

import json
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

figures = json.loads(Path(sys.argv[1]).read_text())


def of(data: str, *keys: str) -> dict[str, float]:
    values: dict[str, Any] = {
        row["system"]: row for row in figures["quality"] if row["data"] == data
    }
    for key in keys:
        values = {system: value[key] for system, value in values.items()}
    return values


PANELS = (
    ("LoCoMo: evidence in the first five, %", of("locomo", "turn", "hit@5"), 87),
    ("LoCoMo: evidence first, %", of("locomo", "turn", "hit@1"), 58),
    ("BEAM: evidence in the first five, %", of("beam", "turn", "hit@5"), 68),
    ("Coding: needed memory in the first three, %", of("coding", "turn", "hit@3"), 78),
    ("Unrelated prompts given any, % (less is better)", of("coding", "unrelated_injected"), 5),
    (
        "p50 at 5,000 turns, ms (less is better)",
        {r["system"]: r["p50_ms"] for r in figures["speed"]},
        0,
    ),
)

figure = Figure(figsize=(13, 5), layout="constrained")
for axes, (title, values, target) in zip(figure.subplots(2, 3).flat, PANELS, strict=True):
    colours = [
        "#2563eb" if n == "Alaya" else "#93b4f5" if "Alaya" in n else "#b8bcc4" for n in values
    ]
    bars = axes.barh(list(values), list(values.values()), color=colours)
    axes.bar_label(bars, fmt="%.1f", padding=3, bbox={"color": "white", "pad": 0}, zorder=3)
    if target:
        axes.axvline(target, color="#c2410c", linestyle=":", zorder=2)
    axes.set(xticks=[], xlim=(0, 1.18 * max(100 * bool(target), *values.values())))
    axes.set_title(title, fontsize=10, loc="right")
    axes.invert_yaxis()
    axes.spines[["top", "right", "bottom"]].set_visible(False)
figure.supxlabel("Dotted lines are Alaya's targets.", fontsize=9)
figure.savefig(sys.argv[2], dpi=100)
