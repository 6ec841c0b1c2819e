"""A Markdown or text document: a chunk for each paragraph, led by the headings above it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from alaya import inbound
from alaya.documents.decoding import UNDECODED
from alaya.documents.fences import RULES, remove_block
from alaya.documents.fitting import masking, pieces, short_id
from alaya.speech import without_injected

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


class Passage(NamedTuple):
    line: int
    turn: dict[str, str] | None  # As `import` takes it. None where the bytes were not text.


def cut(path: str, whole: str) -> tuple[list[Passage], frozenset[str]]:
    """The passages of a decoded file, and the kinds that were masked in it."""
    anchor = short_id(path)
    shared = {"session": anchor, "speaker": short_id(PurePosixPath(path).name), "role": "document"}
    whole = whole.removesuffix(UNDECODED).rstrip("\x1a\0")
    with suppress(ValueError):  # Half a block is the user's text now.
        whole = remove_block(whole)  # What `alaya attach --instructions` wrote.
    with suppress(ValueError):
        whole = remove_block(whole, RULES)
    text, masked = masking(without_injected(whole))
    passages = []
    for number, (line, chunk) in enumerate(_chunks(text), 1):
        turn = {"id": f"{anchor}#{number}", **shared, "text": inbound.clean(chunk)}
        passages.append(Passage(line, None if UNDECODED in chunk else turn))
    return passages, masked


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
