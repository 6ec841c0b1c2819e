"""How replies read in a terminal. An operation with no format here is shown as JSON."""

import json
from collections.abc import Callable

from alaya_cli import (
    browsing_formats,
    capture_formats,
    change_formats,
    consent_formats,
    garden_formats,
    graph_formats,
    history_formats,
    identity_formats,
    memory_formats,
    model_formats,
    policy_formats,
    privacy_formats,
    recall_formats,
    repair_formats,
    review_formats,
)
from alaya_cli.change_formats import Change
from alaya_cli.client import Json
from alaya_cli.terminal import safe


def behind(report: Json, service: Json) -> int:
    """How many of the log's entries a service in a status report has still to project."""
    return max(int(report["head"] - service["position"]), 0)


def as_json(reply: Json) -> None:
    print(safe(json.dumps(reply, indent=2, ensure_ascii=False)))


FORMATS: dict[str, Callable[[Json], None]] = {
    "soul.recall": recall_formats.recalled,
    "context": recall_formats.injected,
    "hook.briefing": recall_formats.injected,
    "hook.duplicates": recall_formats.injected,
    "hook.editing": recall_formats.injected,
    "garden.list_pending_tasks": capture_formats.tasks,
    "undo": capture_formats.undone,
    "extract.preview": capture_formats.previewed,
    "continuity.list": capture_formats.sessions,
    "continuity.coverage": capture_formats.coverage,
    "continuity.observe": capture_formats.noted,
    "continuity.catch_up": capture_formats.noted,
    "continuity.summary": lambda reply: print(safe(reply["summary"])),
    "continuity.prune": capture_formats.pruned,
    "feedback": recall_formats.noted,
    "trust": recall_formats.trusted,
    "recall.misses": recall_formats.missed,
    **{name: Change(name).show for name in change_formats.ASKS},
    **memory_formats.FORMATS,
    **browsing_formats.FORMATS,
    **history_formats.FORMATS,
    **garden_formats.FORMATS,
    **graph_formats.FORMATS,
    **repair_formats.FORMATS,
    **review_formats.FORMATS,
    **model_formats.FORMATS,
    **policy_formats.FORMATS,
    **privacy_formats.FORMATS,
    **identity_formats.FORMATS,
    **consent_formats.FORMATS,
}
