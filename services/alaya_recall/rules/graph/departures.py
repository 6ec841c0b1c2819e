"""What a change did to files and symbols: which were renamed, deleted or rewritten."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from alaya.anchors import Fate
from alaya.code import Symbol, kept
from alaya_recall.rules.graph import names
from alaya_recall.rules.graph.definitions import File

# Shares of its lines. A symbol is rewritten if it keeps half at most, as Git counts a rename. A
# file holds many things, and a memory about it outlasts more.
_SYMBOL_REWRITTEN, _FILE_REWRITTEN, _SAME = 0.5, 0.25, 0.6
_SLIGHT = 2**32  # A shape of two lines at most, which could be any function's.

Versions = tuple[File | None, File]


class Departure(NamedTuple):
    node: str
    fate: Fate
    by: File  # The version that did it.
    to: str = ""
    shape: int = 0


def is_rewritten(node: str, old: int, new: int) -> bool:
    return kept(old, new) <= (_FILE_REWRITTEN if node.startswith(names.FILE) else _SYMBOL_REWRITTEN)


def _likeness(one: int, other: int) -> float:
    return min(kept(one, other), kept(other, one)) if one and other else 0


class Change:
    """`versions` is each file before and after. Only what `matters` is looked into."""

    def __init__(self, versions: Sequence[Versions], matters: Callable[[str], bool]) -> None:
        self._versions, self._matters = versions, matters
        self._added = [new for old, new in versions if not (old or new.is_gone)]

    def departures(self) -> Iterator[Departure]:
        folders: dict[str, Departure] = {}
        for old, new in self._versions:
            if not old or old.body.get("digest") == new.body.get("digest"):
                continue
            node, now = names.of_file(old.path), self._heirs.get(old.path) if new.is_gone else new
            if not now:
                yield Departure(node, "deleted", new)
            elif now is not new:
                yield Departure(node, "renamed", now, names.of_file(now.path))
            elif is_rewritten(node, old.shape, new.shape):
                yield Departure(node, "rewritten", new, shape=old.shape)
            # A syntax error can hide what is still there.
            if not (now and now.body.get("partial") and not old.body.get("partial")):
                yield from self._of_symbols(old, now, now or new)
            for one in _of_folders(new, now):
                if one.to or one.node not in folders:
                    folders[one.node] = one
        yield from folders.values()

    @cached_property
    def _heirs(self) -> dict[str, File]:
        """Git's word, where there is one; then the same content; then the likest."""
        heirs = {one.body["was"]: one for one in self._added if one.body.get("was")}
        free = [one for one in self._added if not one.body.get("was") and one.shape]
        for old in (old for old, new in self._versions if old and new.is_gone):
            is_wanted = any(map(self._matters, old.nodes)) or self._matters(
                names.of_file(old.folder)
            )
            if old.path not in heirs and free and is_wanted:
                name = old.path.rpartition("/")[2]
                scored = (
                    (_likeness(old.shape, one.shape), one.path.endswith(name), one) for one in free
                )
                likeness, _, best = max(scored, key=lambda one: one[:2])
                heirs |= {old.path: best} if likeness >= _SAME else {}
        return heirs

    def _of_symbols(self, old: File, now: File | None, by: File) -> Iterator[Departure]:
        for name, symbol in old.symbols.items():
            if not self._matters(node := names.of_symbol(old.path, name)):
                continue
            heir = (now, now.symbols[name]) if now and name in now.symbols else None
            if not (heir := heir or self._heir(symbol, now)):
                yield Departure(node, "deleted", by)
                continue
            if (to := names.of_symbol(heir[0].path, heir[1].name)) != node:
                yield Departure(node, "renamed", heir[0], to)
            if is_rewritten(to, symbol.shape, heir[1].shape):
                yield Departure(to, "rewritten", heir[0], shape=symbol.shape)

    @cached_property
    def _arrivals(self) -> list[tuple[File, Symbol]]:
        earlier = {new.path: old for old, new in self._versions if old}
        earlier |= {heir.path: earlier[was] for was, heir in self._heirs.items() if was in earlier}
        return [
            (new, symbol)
            for _, new in self._versions
            for symbol in new.symbols.values()
            if new.path not in earlier or symbol.name not in earlier[new.path].symbols
        ]

    def _heir(self, gone: Symbol, home: File | None) -> tuple[File, Symbol] | None:
        """A new symbol of the same name, or one with the same body."""
        scored = []
        for file, symbol in self._arrivals:
            may_be = symbol.kind == gone.kind and (file is home or gone.shape >= _SLIGHT)
            likeness = _likeness(gone.shape, symbol.shape) if may_be else 0
            is_namesake = symbol.name.rpartition(".")[2] == gone.name.rpartition(".")[2]
            if symbol.name == gone.name or likeness >= _SAME:
                merit = (symbol.name == gone.name, is_namesake, likeness, file is home)
                scored.append((merit, -abs(symbol.line - gone.line), file, symbol))
        return max(scored, key=lambda one: one[:2])[2:] if scored else None


def _of_folders(gone: File, heir: File | None) -> Iterator[Departure]:
    """The folders that went with a file. One was renamed if the file kept its place in it."""
    folder, top = gone.folder, gone.body.get("emptied")
    while top and len(folder) >= len(top):
        rest = gone.path[len(folder) :]
        if heir and heir.path.endswith(rest):
            to = names.of_file(heir.path.removesuffix(rest))
            yield Departure(names.of_file(folder), "renamed", heir, to)
        else:
            yield Departure(names.of_file(folder), "deleted", gone)
        folder = folder.rpartition("/")[0]
