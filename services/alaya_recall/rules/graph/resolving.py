"""Matching what a file imports and names with the definitions, by names alone.

There is no type checker here, so each match has a confidence, and what fits nothing is external.
"""

import posixpath
import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from alaya.code import Fact, symbols_in
from alaya_recall.rules.graph import names
from alaya_recall.rules.graph.definitions import Definitions, File

Match = tuple[str, float]  # A node, and how sure that is.

IN_FILE, IMPORTED, BY_NAME, BY_METHOD, GUESSED = 1.0, 0.9, 0.7, 0.6, 0.4
_FAMILIES = {"typescript": "javascript", "cpp": "c", "kotlin": "java"}
_BY_PATH = ("javascript", "go", "c", "ruby")  # These import a path, and the others a dotted name.
_BY_FOLDER = ("go", "java", "csharp", "swift", "php")  # A file sees its folder's without an import.
_EXPLICIT = ("python", "javascript", "go")  # And these see nothing else without one.
_IMPLICIT_SELF = ("java", "c", "csharp", "swift", "ruby")
_PACKAGE = "__init__.py"
_ENDING = re.compile(r"\.([cm]?[jt]sx?|rb|h|hh|hpp|hxx|inc|c|cc|cpp)$")
_SEPARATORS = re.compile("[./]+")
_AROUND = 5  # Definitions that fit equally well. With more, none of them is named.


def family(file: File) -> str:
    return _FAMILIES.get(file.language or "", file.language or "")


def keys_used(file: File, facts: Iterable[Fact]) -> set[str]:
    """If nothing that has one of these comes or goes, the file's matches stay as they are."""
    used = {_PACKAGE} if file.language == "python" else set()
    for fact in facts:
        if fact.relation == "imports":
            used.update(_SEPARATORS.split(fact.target))
            used.update(_ENDING.sub("", fact.target).split("/"))
        else:
            used.add(fact.target.rpartition(".")[2])
    return used.union(file.folder.split("/"))


class Resolver:
    def __init__(self, known: Definitions, file: File, facts: Sequence[Fact]) -> None:
        self._known, self._file, self._facts = known, file, facts
        self._family = family(file)
        self._seen = {file.path}  # The files whose definitions it can name.
        self._brought, self._foreign = set[str](), set[str]()  # The names that its imports bind.
        self._matched: dict[tuple[str, str], list[Match]] = {}
        self._imports = {o.target: self._import(o.target) for o in facts if o.relation == "imports"}
        self._foreign -= self._brought
        if self._family in _BY_FOLDER:
            self._seen |= known.inside.get(file.folder, set())

    def imported(self, target: str) -> list[Match]:
        return self._imports[target]

    def _import(self, target: str) -> list[Match]:
        is_path = self._family in _BY_PATH
        start, parts = self._as_path(target) if is_path else self._as_dotted(target)
        for cut in (0,) if is_path else (0, 1, 2):  # Its end may name something in the module.
            module, rest = parts[: len(parts) - cut], parts[len(parts) - cut :]
            if cut <= len(parts) and (paths := self._modules(start, module, target)):
                self._seen.update(paths)
                self._brought.update(parts[-1:])
                own = (names.of_symbol(path, ".".join(rest)) for path in paths if rest)
                found = [*filter(self._known.has, own), *map(names.of_file, paths)]
                return [(node, IMPORTED) for node in found]
        self._foreign.update(parts[:1], parts[-1:])
        return []

    def _as_path(self, target: str) -> tuple[bool, list[str]]:
        """Its parts, and whether they start at the root."""
        if target.startswith("."):
            target = posixpath.normpath(posixpath.join(self._file.folder, target))
            return True, list(names.module_of(f"{_ENDING.sub('', target)}.x"))
        return False, re.sub("^[@~]/", "", _ENDING.sub("", target)).split("/")

    def _as_dotted(self, target: str) -> tuple[bool, list[str]]:
        parts = [one for one in target.split(".") if one]
        if dots := len(target) - len(target.lstrip(".")):
            return True, [*self._file.path.split("/")[:-dots], *parts]
        if self._family == "rust" and parts[:1] in (["self"], ["super"]):
            here = list(names.module_of(self._file.path))
            here = here[: -1 if here[-1] in ("lib", "main") else None]
            here = here[: len(here) - parts.count("super")]
            return True, [*here, *(one for one in parts if one not in ("self", "super"))]
        return False, parts[parts[:1] == ["crate"] :]

    def _modules(self, from_root: bool, parts: list[str], target: str) -> list[str]:
        """The one file that it means, the nearest if several fit; or the files of one folder."""
        if not parts:
            return []
        files, best = self._known.files, []
        for path in self._known.named.get(parts[-1], ()):
            is_file = path in files
            module = names.module_of(path) if is_file else tuple(path.split("/"))
            fits = family(files[path]) == self._family if is_file else self._family in _BY_FOLDER
            if fits and (is_file, self._family) != (True, "go") and path != self._file.path:
                shared = _shared(module[::-1], parts[::-1])
                if self._is_enough(shared, module, parts, from_root, target):
                    is_named = path.endswith(target.rpartition("/")[2])  # `x.h`, and not `x.c`.
                    nearness = _shared(module, self._file.path.split("/"))
                    best.append((-shared, not is_file, not is_named, -nearness, path))
        if not best:
            return []
        path = min(best)[-1]
        inside = [path] if path in files else sorted(self._known.inside.get(path, ()))
        return [one for one in inside if family(files[one]) == self._family and "_test." not in one]

    def _is_enough(
        self, shared: int, module: tuple[str, ...], parts: list[str], from_root: bool, target: str
    ) -> bool:
        if from_root:
            return shared == len(parts) == len(module)
        match self._family:
            case "python":  # `import json` is not `serializers/json.py`.
                above = "/".join((*module[:-shared], _PACKAGE))
                return shared == len(parts) and (
                    shared == len(module) or above not in self._known.files
                )
            case "javascript":
                return shared == len(parts) and (target[:2] in ("@/", "~/") or shared > 1)
            case "go":  # The path begins with its module's name, which no folder has.
                return len(parts) > shared >= min(len(module), 2) and "." in parts[0]
            case "php" | "csharp":  # The first names of a namespace are seldom folders.
                return shared >= max(len(parts) - 2, 1) and parts[0] not in ("System", "Microsoft")
        return shared == len(parts)

    def named(self, source: str, target: str) -> list[Match]:
        """What a call, a base or a type means, in the symbol `source`."""
        *before, last = target.split(".")
        if last not in self._known.defined:
            return []
        scopes = source.split(".")
        if before in ([], ["self"]) and self._file.path in self._known.defined[last]:
            may_be_member = bool(before) or self._family in _IMPLICIT_SELF
            for depth in range(len(scopes) * bool(source), len(before) - 1, -1):
                name, holder = ".".join((*scopes[:depth], last)), ".".join(scopes[:depth])
                is_member = (one := self._file.symbols.get(holder)) and one.kind == "class"
                if name in self._file.symbols and (may_be_member or not is_member):
                    return [(names.of_symbol(self._file.path, name), IN_FILE)]
        if before in (["self"], ["super"]):
            owners = [
                *scopes[-2:-1] * (before == ["self"]),
                *self._bases.get(".".join(scopes[:-1]), ()),
            ]
            found = (self._member(owner, last) for owner in owners)
            return next(filter(None, found), None) or self._method(last)
        if (before or [last])[0] in self._foreign:
            return []
        return self._qualified(before[-1], last) if before else self._bare(last)

    @cached_property
    def _bases(self) -> dict[str, list[str]]:
        symbols, bases = symbols_in(self._file.body), dict[str, list[str]]()
        for fact in self._facts:
            if fact.relation in ("extends", "implements") and fact.source >= 0:
                name = symbols[fact.source].name
                bases.setdefault(name, []).append(fact.target.rpartition(".")[2])
        return bases

    def _bare(self, last: str) -> list[Match]:
        if near := [one for one in self._near(last) if one[1] == last]:
            return _sure(near, IMPORTED)
        if self._family in _EXPLICIT and last not in self._brought:
            return []
        far = [one for one in self._anywhere(last) if one[1] == last]
        return _sure(far, BY_NAME) or (self._method(last) * (self._family in _IMPLICIT_SELF))

    def _qualified(self, owner: str, last: str) -> list[Match]:
        if (owner, last) not in self._matched:
            found = self._member(owner, last) or self._in_module(owner, last)
            self._matched[owner, last] = found or self._of_instance(owner, last)
        return self._matched[owner, last]

    def _in_module(self, owner: str, last: str) -> list[Match]:
        is_brought = owner in self._brought  # It may only pass on what others define.
        some = self._near(last) or (self._anywhere(last) if is_brought else [])
        found = [one for one in some if one[1] == last]
        its = [one for one in found if owner in names.module_of(one[0])]
        return _sure(its or found * is_brought, IMPORTED)

    def _of_instance(self, variable: str, last: str) -> list[Match]:
        """A `payment_client` is likely a `PaymentClient`."""
        owner = "".join(word[:1].upper() + word[1:] for word in variable.split("_"))
        likely = [(node, min(sure, BY_NAME)) for node, sure in self._member(owner, last)]
        return likely or self._method(last)

    def _member(self, owner: str, last: str) -> list[Match]:
        if (key := f"{owner}.{last}") not in self._known.defined:
            return []
        return _sure(self._near(key), IMPORTED) or _sure(self._anywhere(key), BY_NAME)

    def _method(self, last: str) -> list[Match]:
        """Of an unknown type. A plain word such as `get` is as likely to be the library's."""
        is_telling = names.is_code(last)
        if near := [one for one in self._near(last) if one[1] != last]:
            return _sure(near, BY_METHOD if is_telling else GUESSED)
        return _sure([o for o in self._anywhere(last) if o[1] != last], GUESSED) * is_telling

    def _near(self, key: str) -> list[tuple[str, str]]:
        where = self._known.defined.get(key, {})
        return self._of_family(key, where.keys() & self._seen)

    def _anywhere(self, key: str) -> list[tuple[str, str]]:
        where = self._known.defined.get(key, {})
        return self._of_family(key, where) if len(where) <= 2 * _AROUND else []

    def _of_family(self, key: str, paths: Iterable[str]) -> list[tuple[str, str]]:
        known = self._known
        return [
            (path, name)
            for path in sorted(paths)
            if family(known.files[path]) == self._family
            for name in known.defined[key][path]
        ]


def _sure(found: list[tuple[str, str]], confidence: float) -> list[Match]:
    """Several that fit share the confidence."""
    if not 0 < len(found) <= _AROUND:
        return []
    return [(names.of_symbol(*one), round(confidence / len(found), 2)) for one in found]


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    return next(
        (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b),
        min(len(one), len(other)),
    )
