"""Keeping one memory's anchors true to the code.

A name is tied to whatever it fits. An anchor is recorded only once that has changed.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from alaya import anchors
from alaya.anchors import Anchor, Fate
from alaya_recall.rules.graph import names
from alaya_recall.rules.graph.claims import Claim
from alaya_recall.rules.graph.definitions import Definitions
from alaya_recall.rules.graph.departures import Departure, is_rewritten

Anchors = Mapping[str, Anchor]  # By name.


@dataclass(frozen=True, slots=True)
class Follower:
    claim: Claim
    code: Definitions  # As it stands now, which may be some changes later.
    now: datetime
    checked_at: datetime  # When the memory was stated, or last said to hold.
    # What its person's own checkout had when they stated it. That may be merged much later.
    foreseen: Anchors = field(default_factory=dict)

    def followed(self, earlier: Anchors, departed: Sequence[Departure]) -> dict[str, Anchor]:
        found = {}
        for name in (*self.claim.named, *self.claim.cited):
            anchor = self._reviewed(earlier[name]) if name in earlier else None
            for one in departed:
                if one.node == anchor.node if anchor else self._is_meant(name, one):
                    anchor = self._after(name, anchor, one)
            if anchor and (anchor.shape or anchor.fate != "edited"):
                found[name] = anchor
        return found

    def _is_meant(self, name: str, one: Departure) -> bool:
        if not names.fits(name, one.node):
            return False
        return set(self.code.find(name)) <= {one.node, one.to} or self._singles_out(name, one.node)

    def _singles_out(self, name: str, node: str) -> bool:
        """Whether the memory means this one, though other code has the same name."""
        path, symbol = names.parts_of(node)
        files = self.claim.named if symbol else ()
        return name == path or any(names.fits(other, names.of_file(path)) for other in files)

    def _reviewed(self, anchor: Anchor) -> Anchor | None:
        """What has since become of it, by the code as it stands and by any check."""
        name, node, code = anchor.name, anchor.node, self.code
        is_there, settled = code.has(node), _settled(name, node)
        if anchor.noticed_at <= self.checked_at and anchor.fate not in ("deleted", "hidden"):
            return _with(anchor, fate=settled, shape="")
        if anchor.fate == "rewritten":
            is_back = is_there and not is_rewritten(node, _shape(anchor), code.shape(node))
            return _with(anchor, fate=settled) if is_back else anchor
        if is_there:
            return _with(anchor, fate=settled)
        file = code.files.get(names.parts_of(node)[0])
        if anchor.fate == "hidden" and not (file and file.is_partial):
            anchor = _with(anchor, fate="deleted", noticed_at=self.now)
        has_turned_up = anchor.fate == "deleted" and code.find(name)
        return None if has_turned_up and not self._singles_out(name, node) else anchor

    def _after(self, name: str, anchor: Anchor | None, one: Departure) -> Anchor | None:
        by = {key: one.by.body.get(key) for key in ("commit", "branch")}
        shape = anchor.shape if anchor else ""
        new = Anchor(
            name=name,
            node=one.to or one.node,
            fate=one.fate,
            noticed_at=self.now,
            shape=shape,
            **by,
        )
        if one.fate == "edited":
            return self._edited(anchor, new, one)
        if self.code.has(one.node):  # It has come back since.
            return anchor
        if not one.to:
            return new
        if anchor and anchor.fate == "rewritten":  # A rename makes it no truer.
            return _with(anchor, node=one.to)
        return _with(new, fate=_settled(name, one.to))

    def _edited(self, anchor: Anchor | None, new: Anchor, one: Departure) -> Anchor:
        # What was said after the edit was said of the new code, whenever that is committed.
        is_newer = self.checked_at.timestamp() > one.by.body.get("edited_at", float("inf"))
        own = self.foreseen.get(new.name)
        is_newer |= bool(own and not is_rewritten(one.node, _shape(own), one.after))
        held = one.after if is_newer else _shape(anchor) or one.before
        shape, current = f"{held:x}", self.code.shape(one.node) or one.after
        if not all(is_rewritten(one.node, held, later) for later in (one.after, current)):
            if anchor and not names.fits(new.name, one.node):
                return _with(anchor, fate="renamed", shape=shape, noticed_at=self.now)
            return _with(new, shape=shape)
        is_known = anchor and anchor.fate == "rewritten"
        return anchor if anchor and is_known else _with(new, fate="rewritten", shape=shape)


def _settled(name: str, node: str) -> Fate:
    return "edited" if names.fits(name, node) else "renamed"


def _shape(anchor: Anchor | None) -> int:
    return int(anchor.shape or "0", 16) if anchor else 0


def _with(anchor: Anchor, **changes: Any) -> Anchor:
    return anchor.model_copy(update=changes)


def own(old: Anchors, new: Anchors, departed: Sequence[Departure]) -> dict[str, Anchor]:
    """Of a person's own checkout: what has moved there, and what the memory was said of."""
    latest = {one.node: one.after for one in departed}
    found = {name: one for name, one in old.items() if one.fate == "edited"}
    for name, one in new.items():
        is_foreseen = one.fate == "edited" and _shape(one) == latest.get(one.node)
        if one.branch is not None and (is_foreseen or one.fate not in anchors.QUIET):
            is_known = name in old and _what(old[name]) == _what(one)  # Though since committed.
            found[name] = _with(one, noticed_at=old[name].noticed_at) if is_known else one
    return found


def are_alike(old: Anchors, new: Anchors) -> bool:
    def whole(some: Anchors) -> dict[str, tuple[object, ...]]:
        told = {name: (one.commit, one.branch) for name, one in anchors.shown(some).items()}
        return {name: (*_what(one), told.get(name)) for name, one in some.items()}

    return whole(old) == whole(new)


def _what(anchor: Anchor) -> tuple[str, str, str]:
    return anchor.node, anchor.fate, anchor.shape


def news(
    old: Anchors, new: Anchors, checked_at: datetime
) -> tuple[Literal["stale", "renamed", "back"] | None, str | None]:
    """What there is to tell, and its commit."""
    before, after = anchors.shown(old), anchors.shown(new)
    fresh = [
        o
        for name, o in after.items()
        if name not in before
        or _what(o)[:2] != _what(before[name])[:2]
        or o.is_stale(checked_at) > before[name].is_stale(checked_at)
    ]
    if stale := next((one for one in fresh if one.is_stale(checked_at)), None):
        return "stale", stale.commit
    was_stale = any(one.is_stale(checked_at) for one in before.values())
    if was_stale and not any(one.is_stale(checked_at) for one in after.values()):
        return "back", None
    return ("renamed", fresh[0].commit) if fresh else (None, None)
