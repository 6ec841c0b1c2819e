"""A project's files, and where each name is defined among them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from alaya import code
from alaya.code import Symbol
from alaya_recall.rules.graph import names


@dataclass(frozen=True, slots=True, eq=False)
class File:
    """One version of one. Its facts stay packed in `body`, which is its stored words."""

    path: str
    language: str | None
    symbols: dict[str, Symbol]
    body: Mapping[str, Any]

    @classmethod
    def of(cls, body: dict[str, Any]) -> "File":
        symbols = {one.name: one for one in code.symbols_in(body)}
        return cls(body["path"], body.get("language"), symbols, body)

    @property
    def is_gone(self) -> bool:
        return bool(self.body.get("gone"))

    @property
    def is_partial(self) -> bool:
        return bool(self.body.get("partial"))

    @property
    def shape(self) -> int:
        return int(self.body.get("shape", 0))

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def nodes(self) -> Iterator[str]:
        yield names.of_file(self.path)
        yield from (names.of_symbol(self.path, name) for name in self.symbols)

    @property
    def keys(self) -> set[str]:
        """Its symbols' own names, and each with the name of what holds it."""
        parts = [name.rsplit(".", 2) for name in self.symbols]
        return {one[-1] for one in parts} | {".".join(one[-2:]) for one in parts}


def folders_of(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


class Definitions:
    def __init__(self) -> None:
        self.files: dict[str, File] = {}
        # By a symbol's key, and then by path: the symbols.
        self.defined: dict[str, dict[str, list[str]]] = defaultdict(dict)
        self.named: dict[str, set[str]] = defaultdict(set)  # Files and folders, by their keys.
        self.inside: dict[str, set[str]] = defaultdict(set)  # The files directly in each folder.
        self._folders = Counter[str]()

    def add(self, file: File) -> None:
        path = file.path
        self.files[path] = file
        for name in file.symbols:
            parts = name.rsplit(".", 2)
            for key in {parts[-1], ".".join(parts[-2:])}:
                self.defined[key].setdefault(path, []).append(name)
        for key in names.keys_of(names.of_file(path)):
            self.named[key].add(path)
        self.inside[file.folder].add(path)
        for folder in folders_of(path):
            self._folders[folder] += 1
            self.named[folder.rpartition("/")[2]].add(folder)

    def remove(self, path: str) -> None:
        file = self.files.pop(path)
        for key in file.keys:
            del self.defined[key][path]
            if not self.defined[key]:
                del self.defined[key]
        for key in names.keys_of(names.of_file(path)):
            if not (self._folders[path] and key == path.rpartition("/")[2]):
                self.named[key].discard(path)
        self.inside[file.folder].discard(path)
        for folder in folders_of(path):
            self._folders[folder] -= 1
            if not self._folders[folder] and folder not in self.files:
                self.named[folder.rpartition("/")[2]].discard(folder)

    def has(self, node: str) -> bool:
        path, name = names.parts_of(node)
        if name:
            return path in self.files and name in self.files[path].symbols
        return path in self.files or self._folders[path] > 0

    def symbol(self, node: str) -> Symbol | None:
        path, name = names.parts_of(node)
        return self.files[path].symbols.get(name) if path in self.files else None

    def shape(self, node: str) -> int:
        symbol, file = self.symbol(node), self.files.get(names.parts_of(node)[0])
        return symbol.shape if symbol else file.shape if file and node.startswith(names.FILE) else 0

    def find(self, name: str) -> list[str]:
        """The files, folders and symbols that it fits, in order. A whole path means that file."""
        if name in self.files:
            return [names.of_file(name)]
        found = set[str]()
        for key in names.keys(name):
            found.update(map(names.of_file, self.named.get(key, ())))
            for path, symbols in self.defined.get(key, {}).items():
                found.update(names.of_symbol(path, one) for one in symbols)
        return sorted(node for node in found if names.fits(name, node))
