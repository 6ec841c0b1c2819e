"""What a check has found, in the order in which it is told."""

from alaya.operations.audit import Damage, Finding

MOST = 100

# Damage to the log comes first, since it makes sound texts look wrong.
_LATER: dict[Damage, int] = {
    "unknown_head": 1,
    **dict.fromkeys(("text_altered", "text_missing", "text_returned", "false_erasure"), 2),
}
# What a seal says of an entry is the cause of whatever else is wrong with it.
_CAUSES = ("altered", "reordered", "inserted")


class Findings:
    """One for each place, and only the first places."""

    def __init__(self) -> None:
        self._found: dict[tuple[int, int, str], Finding] = {}

    def __bool__(self) -> bool:
        return bool(self._found)

    def add(self, seq: int | None, kind: Damage, why: str, text_id: str | None = None) -> None:
        place = (_LATER.get(kind, 0), seq or 0, text_id or "")
        earlier = self._found.get(place)
        if earlier is None or (kind in _CAUSES and earlier.kind not in _CAUSES):
            self._found[place] = Finding(seq=seq, kind=kind, why=why, text_id=text_id)
        if len(self._found) > 2 * MOST:
            self._found = dict(sorted(self._found.items())[:MOST])

    def first(self) -> list[Finding]:
        return [self._found[place] for place in sorted(self._found)[:MOST]]
