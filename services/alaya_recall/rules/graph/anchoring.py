"""Keeping one memory's anchors true to the code.

A name is tied to whatever it fits. An anchor is recorded only once that has moved.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime

from alaya.anchors import Anchor
from alaya_recall.rules.graph import departures, names
from alaya_recall.rules.graph.claims import Claim
from alaya_recall.rules.graph.definitions import Definitions
from alaya_recall.rules.graph.departures import Departure


def followed(
    claim: Claim,
    stated_at: float,
    anchors: Mapping[str, Anchor],
    departed: Sequence[Departure],
    code: Definitions,
    now: datetime,
) -> dict[str, Anchor]:
    """`code` is as it stands now, which may be some changes later."""
    found = {}
    for name in (*claim.named, *claim.cited):
        anchor = _mended(anchors[name], claim, code) if name in anchors else None
        for one in departed:
            is_its = one.node == anchor.node if anchor else _is_meant(name, one, claim, code)
            if not (is_its and _still_holds(one, stated_at, code)):
                continue
            if anchor and anchor.fate == "rewritten" and one.to:  # A rename makes it no truer.
                anchor = anchor.model_copy(update={"node": one.to})
            else:
                by = {key: one.by.body.get(key) for key in ("commit", "branch")}
                node, shape = one.to or one.node, f"{one.shape:x}"
                anchor = Anchor(
                    name=name, node=node, fate=one.fate, noticed_at=now, shape=shape, **by
                )
        if anchor and not (anchor.fate == "renamed" and names.fits(name, anchor.node)):
            found[name] = anchor
    return found


def _is_meant(name: str, one: Departure, claim: Claim, code: Definitions) -> bool:
    if not names.fits(name, one.node):
        return False
    return set(code.find(name)) <= {one.node, one.to} or _singles_out(name, one.node, claim)


def _singles_out(name: str, node: str, claim: Claim) -> bool:
    """Whether the memory means this one, though other code has the same name."""
    path, symbol = names.parts_of(node)
    files = claim.named if symbol else ()
    return name == path or any(names.fits(other, names.of_file(path)) for other in files)


def _still_holds(one: Departure, stated_at: float, code: Definitions) -> bool:
    if one.fate != "rewritten":
        return not code.has(one.node)
    # What was said after the edit was said of the new code, whenever that is committed.
    is_newer = stated_at > one.by.body.get("edited_at", stated_at)
    return not is_newer and departures.is_rewritten(one.node, one.shape, code.shape(one.node))


def _mended(anchor: Anchor, claim: Claim, code: Definitions) -> Anchor | None:
    """Once what it is tied to is back as it was."""
    name, node = anchor.name, anchor.node
    is_back = code.has(node)
    if anchor.fate == "rewritten":
        is_back &= not departures.is_rewritten(node, int(anchor.shape, 16), code.shape(node))
    elif not is_back and code.find(name) and not _singles_out(name, node, claim):
        return None  # It has turned up in another file.
    if anchor.fate == "renamed" or not is_back:
        return anchor
    return None if names.fits(name, node) else anchor.model_copy(update={"fate": "renamed"})


def are_alike(old: Mapping[str, Anchor], new: Mapping[str, Anchor]) -> bool:
    return {name: _what(one) for name, one in old.items()} == {n: _what(o) for n, o in new.items()}


def dated(old: Mapping[str, Anchor], new: Mapping[str, Anchor]) -> dict[str, Anchor]:
    """What was noticed before is no news, though it has since been committed."""
    return {
        name: one.model_copy(update={"noticed_at": old[name].noticed_at})
        if name in old and _what(old[name])[:2] == _what(one)[:2]
        else one
        for name, one in new.items()
    }


def _what(anchor: Anchor) -> tuple[str, str, str | None, str | None]:
    return anchor.node, anchor.fate, anchor.commit, anchor.branch
