"""What a change did to files and symbols: which were renamed, deleted or edited."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

from alaya.anchors import Fate
from alaya.code import Symbol, kept, marks_in
from alaya_recall.rules.graph import names
from alaya_recall.rules.graph.definitions import File, folders_of

# Shares of its lines. A symbol is rewritten if it keeps half at most, as Git counts a rename. A
# file holds many things, and a memory about it outlasts more.
_SYMBOL_REWRITTEN, _FILE_REWRITTEN, _SAME = 0.5, 0.25, 0.6
_SLIGHT = 2**32  # A shape of two lines at most, which could be any function's.
_COMPARED = 20

Thing = TypeVar("Thing")
Versions = tuple[File | None, File]


class Departure(NamedTuple):
    node: str
    fate: Fate
    by: File  # The version that did it.
    to: str = ""
    before: int = 0  # With the next, the shapes of what was edited.
    after: int = 0


def is_rewritten(node: str, old: int, new: int) -> bool:
    return kept(old, new) <= (_FILE_REWRITTEN if node.startswith(names.FILE) else _SYMBOL_REWRITTEN)


class _Shapes(Generic[Thing]):
    """Finds what has nearly a given shape, without comparing it with everything."""

    def __init__(self, things: Iterable[tuple[int, Thing]]) -> None:
        self._things = list(things)
        self._having: dict[int, list[int]] = defaultdict(list)
        for place, (shape, _) in enumerate(self._things):
            for mark in marks_in(shape):
                self._having[mark].append(place)

    def like(self, shape: int) -> Iterator[tuple[float, Thing]]:
        sharing = Counter(chain.from_iterable(self._having.get(one, ()) for one in marks_in(shape)))
        for other, thing in (self._things[place] for place, _ in sharing.most_common(_COMPARED)):
            if (likeness := min(kept(shape, other), kept(other, shape))) >= _SAME:
                yield likeness, thing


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
            if now and old.shape != now.shape:
                yield Departure(names.of_file(now.path), "edited", now, "", old.shape, now.shape)
            yield from self._of_symbols(old, now, now or new)
            for one in _of_folders(new, now):
                if one.to or one.node not in folders:
                    folders[one.node] = one
        yield from folders.values()

    @cached_property
    def _heirs(self) -> dict[str, File]:
        """Git's word, where there is one; then the same content; then the likest."""
        heirs = {one.body["was"]: one for one in self._added if one.body.get("was")}
        free = _Shapes((one.shape, one) for one in self._added if not one.body.get("was"))
        for old in (old for old, new in self._versions if old and new.is_gone):
            folders = map(names.of_file, folders_of(old.path))
            if old.path not in heirs and any(map(self._matters, (*old.nodes, *folders))):
                name = old.path.rpartition("/")[2]
                like = [
                    (score, one.path.endswith(name), one) for score, one in free.like(old.shape)
                ]
                heirs |= {old.path: max(like, key=lambda one: one[:2])[2]} if like else {}
        return heirs

    def _of_symbols(self, old: File, now: File | None, by: File) -> Iterator[Departure]:
        for name, symbol in old.symbols.items():
            if not self._matters(node := names.of_symbol(old.path, name)):
                continue
            heir = (now, now.symbols[name]) if now and name in now.symbols else None
            if not (heir := heir or self._heir(symbol, now)):
                may_be_there = now and now.is_partial and not old.is_partial
                yield Departure(node, "hidden" if may_be_there else "deleted", by)
                continue
            if (to := names.of_symbol(heir[0].path, heir[1].name)) != node:
                yield Departure(node, "renamed", heir[0], to)
            if symbol.shape != heir[1].shape:
                yield Departure(to, "edited", heir[0], "", symbol.shape, heir[1].shape)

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

    @cached_property
    def _by_name(self) -> dict[str, tuple[File, Symbol]]:
        return {one[1].name: one for one in self._arrivals}

    @cached_property
    def _by_shape(self) -> "_Shapes[tuple[File, Symbol]]":
        return _Shapes((one[1].shape, one) for one in self._arrivals)

    def _heir(self, gone: Symbol, home: File | None) -> tuple[File, Symbol] | None:
        """A new symbol of the same name, or one with the same body."""
        scored = [
            (
                symbol.name.rpartition(".")[2] == gone.name.rpartition(".")[2],
                likeness,
                file is home,
                -abs(symbol.line - gone.line),
                (file, symbol),
            )
            for likeness, (file, symbol) in self._by_shape.like(gone.shape)
            if symbol.kind == gone.kind and (file is home or gone.shape >= _SLIGHT)
        ]
        best = max(scored, key=lambda one: one[:-1])[-1] if scored else None
        return self._by_name.get(gone.name, best)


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
