"""One memory as a note. Whatever its words are, Obsidian and its plugins read them as text."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, datetime

from alaya import ids
from alaya.operations.exporting import Note
from alaya_cli import slugs, terminal

_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # Windows has no folders of these names.
# Escaped, and not fenced: Dataview runs a code block that starts with `=`, and Templater runs
# `<%` wherever it stands. An underscore within a word is left, so that a search finds the word.
_MARKUP = re.compile(
    r"[\\`*\[\]#$%^~|{}]|(?<![^\W_])_|_(?![^\W_])|=(?==)|(?<==)=|(?<=:):|:(?=//)|^[-+=:]"
)
_NUMBERED = re.compile(r"^(\d+)([.)])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# A property has no escapes: a value that reads as a link is one, even in quotes.
_OPENERS = re.compile(r"\[(?=\[)|\](?=[(\[])|[<`]")
_NOT_YAML = re.compile("[\ud800-\udfff\ufeff\ufffe\uffff]")
_DRAFT = "> [!warning] Draft\n> Nobody has accepted this yet."

Value = str | bool | datetime | list[str] | None


def folder_name(workspace: str) -> str:
    slug = slugs.of(workspace)
    if slug == workspace and slug.isascii() and not _DEVICES.fullmatch(slug):
        return slug
    return f"{slug or 'workspace'}-{ids.short(ids.of_workspace(workspace))}"


def names(notes: Collection[Note]) -> dict[str, str]:
    """By id. The digits alone keep names apart, however a file system compares letters."""
    shorts = Counter(ids.short(one.object_id) for one in notes)
    named = {}
    for one in notes:
        short = ids.short(one.object_id)
        digits = short if shorts[short] == 1 else one.object_id
        named[one.object_id] = f"{slugs.of(one.text) or 'memory'}-{digits}.md"
    return named


def write(note: Note, named: Mapping[str, str]) -> str:
    """It links only to the notes that are `named`."""
    links = defaultdict(list)
    for link in note.links:
        if name := named.get(link.target_id):
            links[link.type].append(f"[[{name.removesuffix('.md')}]]")
    front = [line for name, value in _properties(note).items() for line in _yaml(name, value)]
    listed = []
    for type, targets in links.items():
        front += [f"{type}:", *(f'  - "{target}"' for target in targets)]
        listed += [f"- {type.replace('_', ' ').capitalize()} {target}" for target in targets]
    parts = (
        "\n".join(("---", *front, "---")),
        _DRAFT * (note.standing == "draft"),
        _callout("[!warning] May be stale", note.stale),
        _callout("[!info] Renamed", note.renamed),
        _as_text(note.text),
        "\n".join(("## Links\n", *listed)) if listed else "",
    )
    return "\n\n".join(filter(None, parts)) + "\n"


def _callout(title: str, words: str) -> str:
    return words and f"> {title}\n> {_as_text(terminal.one_line(words))}."


def _properties(note: Note) -> dict[str, Value]:
    """Flat, since Obsidian shows no nested ones. No key comes from stored words."""
    structure = note.structure
    participants = structure.participants if structure else []
    return {
        "id": note.object_id,
        "standing": note.standing,
        "dormant": note.dormant,
        "stale": bool(note.stale),
        "dimension": note.dimension,
        "scope": note.scope,
        "sensitivity": None if note.sensitivity == "public" else note.sensitivity,
        "path": note.path,
        "domain": note.domain,
        "author": note.author,
        "origin": note.origin,
        "created": note.created_at,
        "valid_from": note.valid_from,
        "valid_until": note.valid_until,
        "tags": [f"alaya/{note.standing}", f"alaya/{note.dimension}"],
        "topics": note.tags,
        "predicate": structure.predicate if structure else None,
        "participants": [f"{role}: {name} ({type})" for role, type, name in participants],
    }


def _yaml(name: str, value: Value) -> Iterator[str]:
    if not value:
        return
    if isinstance(value, list):
        yield f"{name}:"
        yield from (f"  - {_quoted(one)}" for one in value)
    elif isinstance(value, datetime):
        yield f"{name}: {value.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    else:
        yield f"{name}: {'true' if value is True else _quoted(value)}"


def _quoted(text: str) -> str:
    """Always in quotes: PyYAML leaves `1e5` bare, which Obsidian would read as a number."""
    plain = _NOT_YAML.sub("\N{REPLACEMENT CHARACTER}", terminal.one_line(text))
    return json.dumps(_OPENERS.sub("\\g<0>\N{ZERO WIDTH SPACE}", plain), ensure_ascii=False)


def _as_text(text: str) -> str:
    lines = []
    for line in terminal.safe(text).strip().splitlines():
        whole = line.expandtabs(4).rstrip()
        rest = whole.lstrip()
        escaped = _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", rest)).translate(_ENTITIES)
        lines.append("\N{NO-BREAK SPACE}" * (len(whole) - len(rest)) + escaped)  # Or it is code.
    return "\n".join(lines)
