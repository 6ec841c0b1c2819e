"""`make snapshot`: records what was added, and refuses while anything is broken."""

import sys
from pathlib import Path

from tests import snapshots
from tests.snapshots import comparing, taking


def record(file: Path, now: snapshots.Snapshot) -> str | None:
    """Why not, if it was not recorded."""
    released = snapshots.read(file.read_text(encoding="utf-8"))
    if broken := comparing.breaks(released, now):
        advice = (
            f"Keep the old form beside the new. If it was never released, take it out of {file}."
        )
        return "\n".join(["These would break callers, so nothing was recorded:", *broken, advice])
    file.write_text(snapshots.written(now), encoding="utf-8")
    return None


if __name__ == "__main__":
    sys.exit(record(snapshots.FILE, taking.everything()))
