"""Runs a language's query over a file, and sorts out what it captured."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node, QueryCursor

from alaya.code import Relation
from alaya_cli.parsing import names
from alaya_cli.parsing.grammars import Grammar

Match = dict[str, list[Node]]

_DEFINING = {"function", "method", "class", "interface", "type", "constant", "test"}
_DEFINING |= {"module", "scope", "nothing"}
_TYPED: dict[str, Relation] = {"uses": "uses", "extends": "extends", "implements": "implements"}
# A query for these would build a node for every identifier, and halve the speed.
_UPPER_CASE = re.compile(rb"[A-Z](?<![\w$\x80-\xff][A-Z])[A-Z0-9_]+(?![\w\x80-\xff])")
_WORDS = {"identifier", "simple_identifier", "field_identifier", "property_identifier"}
_WORDS |= {"shorthand_property_identifier", "constant", "name"}
_LAST = 1 << 16  # After every pattern.
_HEAD = re.compile(rb"[^<\[(]*")
_MAJOR_VERSION = re.compile(r"[./]v\d+$")


class Definition(NamedTuple):
    start: int
    end: int
    pattern: int
    role: str
    name: str
    named_at: tuple[int, int]
    owner: str
    self: str


# Its start, its end negated so that outer ones sort first, its pattern, relation and target.
Mention = tuple[int, int, int, Relation, str]


@dataclass
class Captured:
    definitions: dict[int, Definition] = field(default_factory=dict)  # By where the name starts.
    mentions: list[Mention] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)
    locals: set[str] = field(default_factory=set)
    namespaces: set[str] = field(default_factory=set)
    markers: list[int] = field(default_factory=list)
    inline: list[tuple[int, int]] = field(default_factory=list)
    ignored: list[tuple[int, int]] = field(default_factory=list)


def captured(grammar: Grammar, root: Node, text: bytes, is_late: Callable[..., bool]) -> Captured:
    """It is incomplete once `is_late`."""
    found = Captured()
    mention, roles = found.mentions.append, grammar.roles
    taken: set[int] = set()  # The ends of words that are something else than a constant in use.
    types: list[tuple[int, int, int, Relation]] = []
    for pattern, match in QueryCursor(grammar.query).matches(root, progress_callback=is_late):
        role = roles[pattern]
        start, end = match[role][0].byte_range
        if role == "calls" or role == "calls.token":
            taken.add(end)
            mention((start, -end, pattern, "calls", _callee(match, role, text, start, end)))
        elif role in _TYPED:
            types.append((start, -end, pattern, _TYPED[role]))
        elif role == "uses.each":
            for one in names.type_names(text[start : min(end, start + names.LONGEST_CODE)]):
                at = text.find(one, start, end)
                mention((max(at, start), -at - len(one), pattern, "uses", names.callee(one)))
        elif role.partition(".")[0] in _DEFINING:
            one_more = _definition(match, pattern, role, text)
            at, to = one_more.named_at
            taken.add(to)
            if at not in found.definitions or pattern < found.definitions[at].pattern:
                found.definitions[at] = one_more
        elif role == "local":
            found.locals.add(names.defined(_code(match, role, text)))
        elif role == "namespace":
            found.namespaces.update(names.defined(_code(match, role, text)).split("."))
        elif role == "marker":
            found.markers.append(end)
        elif role == "inline":
            found.inline.append((start, end))
        elif role == "ignored":
            found.ignored.append((start, end))
        else:
            _add_import(found, match, pattern, role, text)
    _add_types(found, types, taken, text)
    for word in _UPPER_CASE.finditer(text):
        start, end = word.span()
        if is_late():
            break
        node = None if end in taken else root.descendant_for_byte_range(start, end)
        if node and node.type in _WORDS:
            target = names.callee(text[names.start_of(text, start) : end])
            mention((start, -end, _LAST, "uses", target))
    return found


def _code(match: Match, capture: str, text: bytes) -> bytes:
    if capture not in match:
        return b""
    start, end = match[capture][0].byte_range
    return text[start:end] if end - start <= names.LONGEST_CODE else b""


def _callee(match: Match, role: str, text: bytes, start: int, end: int) -> str:
    if "receiver" in match:
        receiver = _code(match, "receiver", text) or b"()"
        return names.callee(receiver + b"." + _code(match, role, text))
    if role == "calls.token":
        start = names.start_of(text, start)
    if end - start > names.LONGEST_CODE:  # A long chain, of which only the end is wanted.
        return names.callee(b"()" + text[end - names.LONGEST_CODE // 4 : end])
    return names.callee(text[start:end])


def _definition(match: Match, pattern: int, role: str, text: bytes) -> Definition:
    start, end = match[role][0].byte_range
    code = _code(match, "name", text)
    name = names.type_name(code).rpartition(".")[2] if role == "scope" else names.defined(code)
    owner = names.type_name(_code(match, "owner", text)) if "owner" in match else ""
    self = _code(match, "self", text).decode(errors="replace")
    return Definition(start, end, pattern, role, name, match["name"][0].byte_range, owner, self)


def _add_types(
    found: Captured, types: list[tuple[int, int, int, Relation]], taken: set[int], text: bytes
) -> None:
    """`a.B<C>` is captured along with its parts, of which only `C` is another name."""
    reached = 0
    for start, end, pattern, relation in sorted(types):
        code = text[start : min(-end, start + names.LONGEST_CODE)]
        if text[start - 2 : start] == b"::" and text[start - 3 : start] != b" ::":
            continue  # The rest of `A<B>::C`.
        if start >= reached and start not in found.definitions and (head := _HEAD.match(code)):
            reached = start + head.end()
            taken.add(reached)
            found.mentions.append((start, end, pattern, relation, names.type_name(code)))


def _add_import(found: Captured, match: Match, pattern: int, role: str, text: bytes) -> None:
    start, end = match[role][0].byte_range
    code, alias = _code(match, role, text), _code(match, "alias", text).decode(errors="replace")
    if role == "imports.group":
        named = list(names.grouped(text[start:end]))
    elif role in ("imports.path", "imports.relative"):
        path = code.decode(errors="replace").strip("\"'`<>")
        is_bare = role == "imports.relative" and not path.startswith(("./", "../"))
        named = [("./" * is_bare + path, alias)]
    elif role == "imports.child":
        named = [(f"self.{names.imported(code)}", alias)]
    elif role == "imports":
        under, name = names.imported(_code(match, "from", text)), names.imported(code)
        named = [(under + "." * (under[-1:] not in ".") + name, alias)]
    else:
        named = [("", alias)]
    for target, alias in named:
        found.mentions.append((start, -end, pattern, "imports", target))
        if alias:
            last = re.split(r"[./]", _MAJOR_VERSION.sub("", target) if "/" in target else target)
            found.aliases[alias] = names.imported(_code(match, "real", text)) or last[-1]
    found.ignored += [
        node.byte_range for key in (role, "alias", "real") for node in match.get(key, ())
    ]
