"""`python bench/plot_year.py FIGURES.json OUT.png` draws the part `year`, as its stores' mean."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

from matplotlib.figure import Figure

Point = dict[str, Any]

rows = json.loads(Path(sys.argv[1]).read_text())["year"]
STYLES = {
    "Off, no receipts": ("#b8bcc4", ":"),
    "Off": ("#6b7280", "-"),
    "On": ("#2563eb", "-"),
    "On, reviewed weekly": ("#059669", "--"),
}
PANELS: tuple[tuple[str, str, Callable[[Point], float]], ...] = (
    ("Hot memories", "months", lambda one: one["hot"]),
    ("Outdated memories delivered, so far", "months", lambda one: one["outdated"]),
    ("hit@1 on recurring tasks so far, %", "months", lambda one: 100 * one["first"] / one["tasks"]),
    ("hit@5 on all that is still true, %", "probes", lambda one: one["hit@5"]),
)

figure = Figure(figsize=(13, 3.6), layout="constrained")
for axes, (title, series, value) in zip(figure.subplots(1, 4), PANELS, strict=True):
    for way, (colour, line) in STYLES.items():
        points = list(zip(*(row[series] for row in rows if row["garden"] == way), strict=True))
        days, means = (
            [each[0]["day"] for each in points],
            [fmean(map(value, each)) for each in points],
        )
        axes.plot(days, means, line, color=colour, label=f"Garden {way.lower()}", marker=".")
    axes.set_title(title, fontsize=10, loc="left")
    axes.set(xlabel="Day", xlim=(0, None), ylim=(50, 100) if "%" in title else (0, None))
    axes.spines[["top", "right"]].set_visible(False)
figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
figure.savefig(sys.argv[2], dpi=100)
