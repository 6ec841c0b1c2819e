"""How replies read in a terminal. An operation with no format here is shown as JSON."""

import json
from collections.abc import Callable

from alaya_cli.client import Json
from alaya_cli.formats import (
    browsing,
    capture,
    changes,
    consent,
    garden,
    graph,
    history,
    identity,
    memory,
    model,
    policy,
    privacy,
    recall,
    repair,
    review,
)
from alaya_cli.formats.changes import Change
from alaya_cli.terminal import safe


def behind(report: Json, service: Json) -> int:
    """How many of the log's entries a service in a status report has still to project."""
    return max(int(report["head"] - service["position"]), 0)


def as_json(reply: Json) -> None:
    print(safe(json.dumps(reply, indent=2, ensure_ascii=False)))


FORMATS: dict[str, Callable[[Json], None]] = {
    "soul.recall": recall.recalled,
    "context": recall.injected,
    "hook.briefing": recall.injected,
    "hook.duplicates": recall.injected,
    "hook.editing": recall.injected,
    "garden.list_pending_tasks": capture.tasks,
    "undo": capture.undone,
    "extract.preview": capture.previewed,
    "continuity.list": capture.sessions,
    "continuity.coverage": capture.coverage,
    "continuity.observe": capture.noted,
    "continuity.catch_up": capture.noted,
    "continuity.summary": lambda reply: print(safe(reply["summary"])),
    "continuity.prune": capture.pruned,
    "feedback": recall.noted,
    "trust": recall.trusted,
    "recall.misses": recall.missed,
    **{name: Change(name).show for name in changes.ASKS},
    **memory.FORMATS,
    **browsing.FORMATS,
    **history.FORMATS,
    **garden.FORMATS,
    **graph.FORMATS,
    **repair.FORMATS,
    **review.FORMATS,
    **model.FORMATS,
    **policy.FORMATS,
    **privacy.FORMATS,
    **identity.FORMATS,
    **consent.FORMATS,
}
