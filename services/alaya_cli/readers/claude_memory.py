"""Claude Code's own memory: a folder with a Markdown file for each memory, and an index."""

import re
from collections.abc import Iterator

from alaya.documents.decoding import NOT_TEXT, UNDECODED
from alaya_cli.readers.files import Source
from alaya_cli.readers.records import Record, memories, time_of

_INDEX = "MEMORY.md"
_DIMENSIONS = {
    "user": "preference",
    "feedback": "preference",
    "project": "fact",
    "reference": "fact",
}
_HEAD = 32_000  # Characters: more than any front matter, and than the index that the host loads.
_FRONT_MATTER = re.compile(r"---[ \t]*\n((?:[^\n]*\n)*?)---[ \t]*(?:\n|\Z)")
_FIELD = re.compile(r"[ \t]*([\w.-]+):(?:[ \t]+(.*))?")
_INLINE_TYPE = re.compile(r"\btype: *[\"']?(\w+)")
_LINK = re.compile(r"\]\((?:\./)?([^()/\n]+\.md)\)")


def recognises(source: Source) -> bool:
    path = source.path.absolute()
    if path.suffix.lower() != ".md":
        return False
    fields, _ = _parts(source.read(_HEAD))
    if fields.get("type") in _DIMENSIONS and ("name" in fields or "description" in fields):
        return True
    index = path.with_name(_INDEX)
    if path.parent.name == "memory":
        return index.is_file() or path.parent.parent.parent.name == "projects"
    # A setting can move the folder, which then shows by its index.
    listed = _LINK.findall(Source(index, 0).read(_HEAD)) if index.is_file() else []
    return path.name in listed or (path == index and bool(listed))


def read(source: Source) -> Iterator[Record]:
    if source.path.name == _INDEX:
        return
    whole = source.read().removesuffix(UNDECODED)
    if UNDECODED in whole:
        yield Record(1, problem=NOT_TEXT)
        return
    fields, body = _parts(whole)
    yield from memories(
        1,
        "claude-code",
        source.path.name,
        body.strip() or fields.get("description", ""),
        dimension=_DIMENSIONS.get(fields.get("type", "")),
        time=time_of(fields.get("modified")),
    )


def _parts(text: str) -> tuple[dict[str, str], str]:
    """Models write this front matter, and often not as valid YAML. Nested keys are flattened."""
    text = text.lstrip()
    if not (front := _FRONT_MATTER.match(text[:_HEAD])):
        return {}, text
    fields: dict[str, str] = {}
    key = ""
    for line in front[1].splitlines():
        if field := _FIELD.fullmatch(line):
            key, value = field[1].removeprefix("metadata."), (field[2] or "").strip()
            fields.setdefault(key, "" if value in (">", ">-", "|", "|-") else value)
        elif key:
            fields[key] += f" {line.strip()}"
    if inline := _INLINE_TYPE.search(fields.get("metadata", "")):
        fields.setdefault("type", inline[1])
    unquoted = {key: _unquoted(value.strip()) for key, value in fields.items()}
    return unquoted, text[front.end() :] if fields or not front[1].strip() else text


def _unquoted(value: str) -> str:
    return value[1:-1] if value[:1] in ("'", '"') and value.endswith(value[0]) else value
