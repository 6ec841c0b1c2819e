"""A Markdown or text document: a chunk for each paragraph, led by the headings above it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from alaya import inbound
from alaya.speech import without_injected
from alaya_cli.hosts.marks import RULES, remove_block
from alaya_cli.readers.files import NOT_TEXT, UNDECODED, Source
from alaya_cli.readers.records import Record, masking, pieces, short_id, time_of

ENDINGS = (".md", ".markdown", ".mdx", ".mdc", ".txt", ".text", ".rst", ".adoc")
LENGTH = 8000  # Characters: 200 lines of code. Recall cuts a long chunk into passages itself.
_TITLE = 200  # A longer line is a paragraph, whatever it begins with.
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(={3,}|-{3,})\s*")
_RULE = re.compile(r"[\s*_=-]*")
_FENCE = re.compile(r"\s*(`{3,}+(?!.*`)|~{3,})")


class _Block(NamedTuple):
    line: int
    text: str
    kind: Literal["prose", "code", "heading"] = "prose"
    level: int = 0


def read(source: Source) -> Iterator[Record]:
    anchor = _anchor(source.path)
    shared = {
        "session": anchor,
        "speaker": short_id(source.path.name),
        "role": "document",
        "time": time_of(source.path.stat().st_mtime) if source.is_on_disk else None,
    }
    whole = source.read().removesuffix(UNDECODED).rstrip("\x1a\0")
    with suppress(ValueError):  # Half a block is the user's text now.
        whole = remove_block(whole)  # What `alaya attach --instructions` wrote.
    with suppress(ValueError):
        whole = remove_block(whole, RULES)
    text, masked = masking(without_injected(whole))
    for number, (line, chunk) in enumerate(_chunks(text), 1):
        source.done += len(chunk)
        if UNDECODED in chunk:
            yield Record(line, problem=NOT_TEXT)
        else:
            turn = {"id": f"{anchor}#{number}", **shared, "text": inbound.clean(chunk)}
            yield Record(line, turn, masked=masked)


def _anchor(path: Path) -> str:
    """Its path in its repository, so that every clone and working folder gives the same one."""
    path = path.absolute().parent.resolve() / path.name
    root = next((folder for folder in path.parents if (folder / ".git").exists()), None)
    if root is None and path.is_relative_to(home := Path.home().resolve()):
        return short_id(f"~/{path.relative_to(home).as_posix()}")
    return short_id((path.relative_to(root) if root else path).as_posix())


def _chunks(text: str) -> Iterator[tuple[int, str]]:
    trail: list[_Block] = []
    blocks = _joined(_blocks(text))
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind == "heading":
            trail = [*(above for above in trail if above.level < block.level), block]
        titles = " > ".join(above.text for above in trail)
        if block.kind != "heading":
            for piece in _fitted(block):
                yield block.line, f"{titles}\n\n{piece}" if titles else piece
        elif not following or 0 < following.level <= block.level:
            yield block.line, titles  # With nothing under it, a heading is all that was said.


def _blocks(text: str) -> Iterator[_Block]:
    held: list[str] = []
    fence, start = "", 0
    for number, line in enumerate(text.split("\n"), 1):
        if fence:
            held.append(line)
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                yield _Block(start, "\n".join(held), "code")
                held, fence = [], ""
            continue
        if len(held) == 1 and len(held[0]) <= _TITLE and _UNDERLINE.fullmatch(line):
            yield _Block(start, held.pop().strip(), "heading", 1 if "=" in line else 2)
            continue
        opening = _FENCE.match(line)
        heading = _HEADING.fullmatch(line) if len(line) <= _TITLE else None
        is_break = bool(heading or _RULE.fullmatch(line))
        if held and (opening or is_break):
            yield _Block(start, "\n".join(held).rstrip())
            held = []
        if heading:
            title = re.sub(r"\s#+$", "", heading[2].rstrip()).rstrip()
            yield _Block(number, title, "heading", len(heading[1]))
        elif not is_break:
            fence, start = opening[1] if opening else "", start if held else number
            held.append(line)
    if held:
        yield _Block(start, "\n".join(held).rstrip(), "code" if fence else "prose")


def _joined(blocks: Iterator[_Block]) -> list[_Block]:
    """Code stays with the paragraph before it, and so does whatever a colon introduces."""
    joined: list[_Block] = []
    for block in blocks:
        last = joined[-1] if joined else None
        if (
            last
            and last.kind == "prose"
            and block.kind != "heading"
            and (block.kind == "code" or last.text.endswith((":", "：")))
            and len(last.text) + len(block.text) + 2 <= LENGTH
        ):
            joined[-1] = _Block(last.line, f"{last.text}\n\n{block.text}", block.kind)
        else:
            joined.append(block)
    return joined


def _fitted(block: _Block) -> Iterator[str]:
    """Each piece of code that is too long is fenced again."""
    if len(block.text) <= LENGTH:
        yield block.text
        return
    opening, _, code = block.text.partition("\n")
    fence = _FENCE.match(opening) if block.kind == "code" and len(opening) <= _TITLE else None
    if not fence:
        yield from filter(None, map(str.strip, pieces(block.text, LENGTH)))
        return
    code = code.rstrip().rstrip(fence[1][0]) if code.rstrip().endswith(fence[1]) else code
    for piece in filter(str.strip, pieces(code, LENGTH)):
        yield f"{opening}\n{piece.rstrip()}\n{fence[1]}"
