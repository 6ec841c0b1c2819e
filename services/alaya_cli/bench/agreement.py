"""How far the definitions and imports read from Python agree with the standard `ast` module."""

import ast
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from alaya_cli import tree
from alaya_cli.parsing.languages import language_of
from alaya_cli.parsing.reading import parse

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_KINDS = ("function", "method", "class", "test")


def against_ast(root: Path) -> dict[str, int]:
    """`files`, and for `definitions` and `imports` how many `_ast`, `_ours` and `_both` found."""
    counts = {"files": 0} | {
        f"{what}_{who}": 0 for what in ("definitions", "imports") for who in ("ast", "ours", "both")
    }
    for path in tree.files(root, "", Counter()):
        if language_of(path) != "python":
            continue
        try:
            text = tree.as_text(tree.read(root, path))
            with warnings.catch_warnings(action="ignore"):
                module = ast.parse(text.decode())
        except (tree.Skip, SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        counts["files"] += 1
        definitions, imports = _ours(path, text)
        for what, theirs, ours in (
            ("definitions", set(_definitions(module)), definitions),
            ("imports", set(_imports(module)), imports),
        ):
            counts[f"{what}_ast"] += len(theirs)
            counts[f"{what}_ours"] += len(ours)
            counts[f"{what}_both"] += len(theirs & ours)
    return counts


def _ours(path: str, text: bytes) -> tuple[set[str], set[str]]:
    try:
        parsed = parse(path, text)
    except tree.Skip:  # It counts against us.
        return set(), set()
    return (
        {symbol.name for symbol in parsed.symbols if symbol.kind in _KINDS},
        {fact.target for fact in parsed.facts if fact.relation == "imports"},
    )


def _definitions(module: ast.Module) -> Iterator[str]:
    waiting: list[tuple[str, ast.AST]] = [("", module)]
    while waiting:
        prefix, node = waiting.pop()
        if isinstance(node, _DEFINITIONS):
            yield prefix + node.name
            prefix += f"{node.name}."
        waiting += [(prefix, child) for child in ast.iter_child_nodes(node)]


def _imports(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            yield from (one.name for one in node.names)
        elif isinstance(node, ast.ImportFrom):
            for one in node.names:
                parts = [node.module, None if one.name == "*" else one.name]
                yield "." * node.level + ".".join(filter(None, parts))
