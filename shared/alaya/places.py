"""Where a memory holds, and which of two places is the narrower."""

from dataclasses import dataclass
from typing import Literal

from alaya.vocabulary import Scope

Walk = Literal["exact", "ancestors", "descendants", "any"]

_NARROWEST_FIRST: tuple[Scope, ...] = ("personal", "project", "global_domain", "global_core")


@dataclass(frozen=True, slots=True)
class Place:
    """A path and a domain are users' words, so they are stored with the memory's text."""

    scope: Scope = "project"
    path: str = ""  # A folder or file under the repository's root, as `plain_path` gives it.
    domain: str = ""

    def meets(self, other: "Place") -> bool:
        """Whether there is anywhere that both hold."""
        if self.domain and other.domain and self.domain != other.domain:
            return False
        return is_within(self.path, other.path) or is_within(other.path, self.path)

    def narrows(self, other: "Place") -> bool:
        """Whether its rule wins where both hold."""
        return self.meets(other) and self._depth > other._depth

    @property
    def _depth(self) -> tuple[int, int]:
        return -_NARROWEST_FIRST.index(self.scope), len(self.path)


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def is_on_walk(path: str, start: str, walk: Walk) -> bool:
    """Each walk includes its start."""
    above, below = is_within(start, path), is_within(path, start)
    return {"exact": above and below, "ancestors": above, "descendants": below, "any": True}[walk]


def plain_path(path: str) -> str:
    """With single forward slashes, and none at either end. The root is the empty path."""
    path = path.strip().replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if ".." in parts or (parts and (path[0] in "/~" or parts[0].endswith(":"))):
        raise ValueError("give a path under the repository's root, such as services/api")
    return "/".join(parts)
