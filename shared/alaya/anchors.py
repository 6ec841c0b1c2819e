"""What has become of a file or a symbol that a memory names.

A node of code is `file:PATH`, or `symbol:PATH::NAME`. A folder counts as a file.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import islice
from typing import Any, Literal

from pydantic import BaseModel, Field, computed_field

Fate = Literal["renamed", "deleted", "rewritten"]
_TOLD = 3


class Anchor(BaseModel, frozen=True):
    name: str = Field(description="As the memory has it.")
    node: str = Field(description="What it is tied to, after any rename.")
    fate: Fate
    commit: str | None = Field(description="The one that did it, if it is committed.")
    branch: str | None = Field(None, description="Set while it is so only in your own checkout.")
    noticed_at: datetime
    shape: str = Field("", exclude=True)  # Before a rewrite, in hexadecimal.

    def is_stale(self, checked_at: datetime | None) -> bool:
        """Whoever has kept, promoted or reworded the memory since has had the last word."""
        return self.fate != "renamed" and not (checked_at and checked_at >= self.noticed_at)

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


def read(*bodies: Mapping[str, Any] | None) -> dict[str, Anchor]:
    """By name. The team's come first, and a person's own take their places."""
    found = (Anchor(**one) for body in bodies if body for one in body["anchors"])
    return {one.name: one for one in found}
