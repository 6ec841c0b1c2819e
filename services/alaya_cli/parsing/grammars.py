"""A language's grammar and query file, loaded once.

The captures of a query file are all that the engine knows of a language. Where two patterns
capture the same name or target, the earlier one wins. `@_other` is for predicates.

Definitions, each with a `@name`, and perhaps an `@owner` and the `@self` that stands for it:
    @function @method @class @interface @type @constant @test
    @KIND.top       is not named after what holds it
    @test.named     is a test by its name, so only among tests
    @module         holds methods, but is only a namespace to classes
    @nothing        only looks like a definition
    @scope          adds to a type that is defined elsewhere
Facts, each perhaps with a `@receiver`:
    @calls @uses @extends @implements
    @calls.token    the last word of a callee that the grammar left unparsed
    @uses.each      an annotation, for each name in it
Imports, each perhaps with an `@alias`, which stands for `@real` or else the last part:
    @imports        a dotted name, perhaps under `@from`
    @imports.group  `a::{b, c as d}`
    @imports.path @imports.relative @imports.child
Others:
    @marker         makes the next function a test
    @local          a name that means nothing outside the file, such as a type parameter
    @namespace      a name that is left out of the names of symbols
    @inline         a module within the file, whose `super` is the file
    @ignored        holds no facts but imports

A line `;; key: words` adds to a field of `Words`, and `;; inherits: other` appends another file.
A query may name no node that its grammar lacks, so a line ending `; if a b` is only for those.
"""

import re
from collections import defaultdict
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Language, Query

from alaya_cli.parsing.languages import GRAMMARS

_SETTING = re.compile(r"^;; (\w+):(.*)", re.MULTILINE)
_CONDITIONAL = re.compile(r"^.* ; if ([a-z ]+)$", re.MULTILINE)
_CHECKING = r"(?:^|\.)_?(?:(?i:(?:\w+_)?assert|refute)|XCT|EXPECT_|expects?(?![a-z]))"
_BESIDE = {"name", "owner", "self", "receiver", "from", "alias", "real"}
_CAPTURE = re.compile(r'"(?:\\.|[^"\\])*"|;.*|@([a-z][\w.]*)')


class Words(NamedTuple):
    self: list[str]
    super: list[str]
    sigil: list[str]  # Is no part of a variable's name.
    blank: list[str]  # Patterns of what misleads the grammar.
    fatal: list[str]  # Patterns of what would crash it, and the process with it.
    builtin: list[str]  # Targets. `a.*` is `a` and all in it, and `*.b` is `b` of anything.
    helper: list[str]  # Of tests: a target's first part, or `.last`. Either may end with `*`.


class Grammar(NamedTuple):
    language: Language
    query: Query
    roles: list[str]  # The main capture of each pattern.
    words: Words
    builtins: frozenset[str]
    helpers: re.Pattern[str]


@cache
def grammar(name: str) -> Grammar:
    package, function = GRAMMARS[name]
    language = Language(getattr(import_module(package), function)())
    source = _source("typescript" if name == "tsx" else name)
    source = _CONDITIONAL.sub(lambda line: line[0] * (name in line[1].split()), source)
    query = Query(language, source)
    settings: defaultdict[str, list[str]] = defaultdict(list)
    for key, some in _SETTING.findall(source):
        settings[key] += some.split()
    words = Words(*(settings[key] for key in Words._fields))
    helpers = [
        ("" if one[0] == "." else "^")
        + re.escape(one).replace(r"\*", r"\w*")
        + ("$" if one[0] == "." else r"(?:\.|$)")
        for one in words.helper
    ]
    roles = [
        _role(source[query.start_byte_for_pattern(one) : query.end_byte_for_pattern(one)])
        for one in range(query.pattern_count)
    ]
    helping = re.compile("|".join([_CHECKING, *helpers]))
    return Grammar(language, query, roles, words, frozenset(words.builtin), helping)


def _source(name: str) -> str:
    own = (Path(__file__).parent / "queries" / f"{name}.scm").read_text("ascii")
    others = [_source(one.strip()) for key, one in _SETTING.findall(own) if key == "inherits"]
    return "\n".join([own, *others])


def _role(pattern: str) -> str:
    return next((one for one in _CAPTURE.findall(pattern) if one and one not in _BESIDE), "alias")
