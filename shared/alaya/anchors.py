"""What has become of a file or a symbol that a memory names.

A node of code is `file:PATH`, or `symbol:PATH::NAME`. A folder counts as a file.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import islice
from typing import Any, Literal

from pydantic import BaseModel, Field, computed_field

Fate = Literal["renamed", "deleted", "rewritten", "edited", "hidden"]
# Nobody is told of these. They keep how it was before some small edits, or before a syntax error.
QUIET = ("edited", "hidden")
_TOLD = 3


class Anchor(BaseModel, frozen=True):
    name: str = Field(description="As the memory has it.")
    node: str = Field(description="What it is tied to, after any rename.")
    fate: Fate
    commit: str | None = Field(description="The one that did it, if it is committed.")
    branch: str | None = Field(None, description="Set while it is so only in your own checkout.")
    noticed_at: datetime
    shape: str = Field("", exclude=True)  # When the memory last held for it, in hexadecimal.

    def is_stale(self, checked_at: datetime | None) -> bool:
        """Whoever has kept, promoted or reworded the memory since has had the last word."""
        is_checked = checked_at and checked_at >= self.noticed_at
        return self.fate in ("deleted", "rewritten") and not is_checked

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        done = f"is now {label(self.node)}" if self.fate == "renamed" else f"was {self.fate}"
        where = [f"{'since' if self.fate == 'renamed' else 'in'} commit {(self.commit or '')[:12]}"]
        where *= bool(self.commit)
        if self.branch is not None:
            where.append(f"only in your checkout{f' of {self.branch}' * bool(self.branch)}")
        return f"{self.name} {done} {', '.join(where)}".rstrip()


def in_words(anchors: Iterable[Anchor]) -> str:
    return "; ".join(one.summary for one in islice(anchors, _TOLD))


def label(node: str) -> str:
    path, _, symbol = node.partition(":")[2].partition("::")
    return f"{symbol} in {path}" if symbol else path


def stored(anchors: Iterable[Anchor]) -> dict[str, Any]:
    return {
        "anchors": [
            {**one.model_dump(mode="json", exclude={"summary"}), "shape": one.shape}
            for one in anchors
        ]
    }


def all_in(body: Mapping[str, Any] | None) -> dict[str, Anchor]:
    """By name."""
    return {one["name"]: Anchor(**one) for one in (body["anchors"] if body else ())}


def shown(*layers: Mapping[str, Anchor]) -> dict[str, Anchor]:
    """The team's come first, and a person's own take their places."""
    return {name: one for its in layers for name, one in its.items() if one.fate not in QUIET}


def read(*bodies: Mapping[str, Any] | None) -> dict[str, Anchor]:
    return shown(*map(all_in, bodies))
