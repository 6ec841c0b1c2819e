"""The edges between a project's files and symbols. Only what may change is matched again."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from sys import intern
from typing import NamedTuple

from alaya import code
from alaya.vocabulary import Standing
from alaya_recall.rules.graph import names, resolving
from alaya_recall.rules.graph.definitions import Definitions, File, folders_of

EXTERNAL = "external:"


class Said(NamedTuple):
    """What stands behind an edge that is not code's."""

    standing: Standing
    memory_id: str | None = None
    role: str | None = None


# Its source, predicate, target and confidence; then its line, or who says so. A plain tuple, since
# the garbage collector goes on visiting any other kind, and there may be a million.
Link = tuple[str, str, str, float, int | Said]


class Codebase(Definitions):
    def __init__(self) -> None:
        super().__init__()
        self.leaving: dict[str, list[Link]] = {}
        self.arriving: dict[str, dict[Link, None]] = defaultdict(dict)
        self.externals: dict[str, set[str]] = defaultdict(set)  # By each of its names.
        self._users: dict[str, dict[str, None]] = defaultdict(dict)
        self._used: dict[str, tuple[str, ...]] = {}
        self._unmatched: set[str] = set()

    def show(self, wanted: Mapping[str, File]) -> Iterator[None]:
        """Make it hold these files. It yields after each, so that the caller can let others run."""
        files = self.files
        changed = [path for path, file in wanted.items() if files.get(path) is not file]
        for path in (*(files.keys() - wanted.keys()), *changed):
            old, new = files.get(path), wanted.get(path)
            if self._users:
                self._unmatch(path, old, new)
            if old:
                self._unlink(old)
                self.remove(path)
            if new:
                self.add(new)
                self._unmatched.add(path)
            yield

    def _unmatch(self, path: str, old: File | None, new: File | None) -> None:
        before, after = (one.symbols if one else {} for one in (old, new))
        keys = {name.rpartition(".")[2] for name in before.keys() ^ after.keys()}
        if not (old and new):
            keys.update(names.keys_of(names.of_file(path)))
            keys.update(folder.rpartition("/")[2] for folder in list(folders_of(path))[:1])
        for key in keys:
            self._unmatched.update(self._users.get(key, ()))

    def match(self) -> Iterator[None]:
        """Bring the edges up to date. It yields after each file."""
        for path in sorted(self._unmatched):
            if file := self.files.get(path):
                self._unlink(file)
                self._link(file)
            self._unmatched.discard(path)
            yield

    def _unlink(self, file: File) -> None:
        if file.path not in self._used:
            return
        for key in self._used.pop(file.path):
            del self._users[key][file.path]
        for node in file.nodes:
            for link in self.leaving.pop(node, ()):
                arriving = self.arriving[link[2]]
                del arriving[link]
                if not arriving:
                    del self.arriving[link[2]]

    def _link(self, file: File) -> None:
        body = file.body
        facts, symbols = code.facts_in(body), [one.name for one in code.symbols_in(body)]
        self._used[file.path] = tuple(map(intern, resolving.keys_used(file, facts)))
        for key in self._used[file.path]:
            self._users[key][file.path] = None
        resolver, whole = resolving.Resolver(self, file, facts), names.of_file(file.path)
        nodes = {name: intern(names.of_symbol(file.path, name)) for name in file.symbols}
        links: dict[tuple[str, str, str], Link] = {}
        for name, symbol in file.symbols.items():
            edge = (nodes.get(name.rpartition(".")[0], whole), "defines", nodes[name])
            links[edge] = (*edge, 1.0, symbol.line)
        for place, relation, target, line in facts:
            name = symbols[place] if place >= 0 else ""
            source, is_import = nodes.get(name, whole), relation == "imports"
            found = resolver.imported(target) if is_import else resolver.named(name, target)
            for node, confidence in found or self._external(target):
                is_helper = relation == "tests" and not self._is_tested(node)
                edge = (source, "calls" if is_helper else intern(relation), intern(node))
                if node != source:
                    links.setdefault(edge, (*edge, confidence, line))
        for link in links.values():
            self.leaving.setdefault(link[0], []).append(link)
            self.arriving[link[2]][link] = None

    def _external(self, target: str) -> list[resolving.Match]:
        node = EXTERNAL + target
        if node not in self.arriving:
            parts = target.replace("/", ".").split(".")
            for key in {target, parts[0], parts[-1]}:
                self.externals[key].add(node)
        return [(node, 1.0)]

    def _is_tested(self, node: str) -> bool:
        return not node.startswith(EXTERNAL) and not names.is_test(names.parts_of(node)[0])
