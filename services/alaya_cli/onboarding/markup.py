"""Markdown, reStructuredText and AsciiDoc as plain paragraphs, each with what it introduces."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from alaya_cli.hosts.marks import ADVICE, RULES, span_of

FRONT_MATTER = re.compile(r"\A---\n.*?\n---[ \t]*(?=\n|\Z)", re.S)
_PARSER = MarkdownIt("commonmark").enable("table")
_TAG_LINE = re.compile(r"^[ \t]*</?[A-Za-z][\w-]*>[ \t]*$", re.M)
_TAG = re.compile(r"<(!--|/?(a|b|i|p|em|strong|br|img|kbd|code|tt|span|su[bp]|u|ins)\b)", re.I)
_ADMONITION = re.compile(
    r"(?:!!!|\?\?\?|:::+) *\{?(\w*)[^\n]*\n?|(?:\[!|(?=NOTE:|WARNING:))(\w+)[]:]\s*"
)
_ADORNMENT = re.compile(r"([=~^*#+\"'`-])\1{2,}\s*")
_DIRECTIVE = re.compile(r"(\s*)\.\. +(?:([\w-]+):: *(.*))?")
_SPHINX = re.compile(r"(?m)^\.\. +\S|:\w+:`")  # Some projects write it in `.txt`.
_SYMBOLS = re.compile("[\u2600-\u27bf\u2b00-\u2bff\ufe0f\u200d\U0001f000-\U0001faff] ?")
_WARNINGS = ("warning", "caution", "danger")


@dataclass(slots=True)
class Block:
    """A paragraph or a list's item. Its text keeps its line breaks, and is empty if the code or
    the list that it holds has no introduction."""

    line: int
    text: str
    headings: tuple[str, ...]  # The first is the page's title, or empty.
    is_warning: bool = False
    code: str = ""
    code_line: int = 0
    language: str = ""
    items: list["Block"] = field(default_factory=list)
    is_ordered: bool = False
    rest: list["Block"] = field(default_factory=list)  # An item's further paragraphs.


def blocks(name: str, text: str) -> list[Block]:
    """Every change to the text keeps its lines where they were."""
    for fence in (ADVICE, RULES):
        with suppress(ValueError):
            if span := span_of(text, fence):
                text = text[: span[0]] + "\n" * text.count("\n", *span) + text[span[1] :]
    text = FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    if name.endswith(".rst") or (name.endswith(".txt") and _SPHINX.search(text)):
        text = _from_rst(text)
    elif name.endswith(".adoc"):
        text = _from_asciidoc(text)
    nodes = Node(_PARSER.parse(_TAG_LINE.sub("", text))).children
    first, *others = [one.tag for one in nodes if one.type == "heading"] or ["h6"]
    has_title = first < min(others, default="h2")
    return _blocks(nodes, [] if has_title else [("h0", "")])


def flat(found: list[Block]) -> Iterator[Block]:
    for block in found:
        yield block
        yield from flat([*block.items, *block.rest])


def _blocks(nodes: list[Node], trail: list[tuple[str, str]]) -> list[Block]:
    found: list[Block] = []
    last: Block | None = None
    for node in nodes:
        line = node.map[0] + 1 if node.map else 0
        is_announced = bool(last and last.is_warning and not last.text.strip())
        fresh = Block(line, "", tuple(title for _, title in trail), is_announced)
        if node.type in ("heading", "paragraph"):
            text = _plain(node).strip()
            if level := node.tag if node.type == "heading" else "h7" * _is_title(node, text):
                title = re.sub(r"^[\d.]+[.)]? +|\s*(\{.*\}|:)$", "", " ".join(text.split()))
                trail[:] = [*(above for above in trail if above[0] < level), (level, title)]
                last = None
                continue
            if note := _ADMONITION.match(text):
                fresh.is_warning = (note[1] or note[2] or "").lower() in _WARNINGS
                text = "\n" * note[0].count("\n") + text[note.end() :]
            fresh.text = text.removesuffix(":::")
            found.append(last := fresh)
        elif node.type in ("fence", "code_block"):
            if not last or last.code:
                found.append(last := fresh)
            last.code, last.code_line = node.content, line + (node.type == "fence")
            last.language, last = node.info.strip().lower(), None
        elif node.type.endswith("_list"):
            if not last or not (last.text.endswith((":", "：")) or node.level):
                found.append(last := fresh)
            last.is_ordered = node.type == "ordered_list"
            last.items, last = list(_items(node, trail)), None
        else:
            last = None
            if node.type == "blockquote":
                found += _blocks(node.children, list(trail))
            elif node.type == "table":
                found += _rows(node, fresh.headings)
    return found


def _is_title(paragraph: Node, text: str) -> bool:
    """A few bold words on a line of their own."""
    parts = [one.type for one in paragraph.children[0].children if one.children or one.content]
    is_short = len(text.split()) <= 5 and not text.endswith((".", "!"))
    return parts == ["strong"] and is_short and not paragraph.level


def _items(node: Node, trail: list[tuple[str, str]]) -> Iterator[Block]:
    for item in node.children:
        if found := _blocks(item.children, list(trail)):
            first, *first.rest = found
            first.text = re.sub(r"^\[[ xX]\] ", "", first.text)
            yield first


def _rows(table: Node, headings: tuple[str, ...]) -> Iterator[Block]:
    """A row of two cells, of which one is code, may be a command and its purpose."""
    for row in (one for one in table.walk() if one.type == "tr" and len(one.children) == 2):
        code, about = sorted(map(_plain, row.children), key=lambda cell: cell[:1] != "`")
        if row.map and re.fullmatch("`[^`]+`", code):
            line = row.map[0] + 1
            yield Block(line, "", headings, code=f"{code[1:-1]}  # {about}", code_line=line)


def _plain(node: Node) -> str:
    match node.type:
        case "text":
            text = _SYMBOLS.sub("", node.content)
            return re.sub(r"\[\^\w+\]|(?<!\S):[a-z_+]+:(?!\S)", "", text)
        case "code_inline":
            return f"`{node.content}`"
        case "softbreak" | "hardbreak":
            return "\n"
        case "html_inline":
            return "" if _TAG.match(node.content) else node.content
        case "image":
            return ""
    text = "".join(map(_plain, node.children))
    # Whether a rule is for or against may be said by nothing but its mark.
    first = node.children[0] if node.type == "inline" and node.children else None
    is_against = first and first.type == "text" and first.content.startswith(("❌", "🚫", "✗"))
    if is_against and not re.match(r"(?i)\s*(no|never|do ?n.t|avoid|bad|wrong)", text):
        return f"Avoid: {text}"
    return text


def _from_rst(text: str) -> str:
    lines, levels = [*text.expandtabs().split("\n"), ""], list[str]()
    at = 0
    while at < len(lines) - 1:
        line, directive = lines[at], _DIRECTIVE.match(lines[at])
        if _ADORNMENT.fullmatch(line):
            lines[at] = ""
        elif line.strip() and _ADORNMENT.fullmatch(lines[at + 1]):
            levels += [lines[at + 1][0]] * (lines[at + 1][0] not in levels)
            lines[at] = f"{'#' * min(levels.index(lines[at + 1][0]) + 1, 6)} {line.strip()}"
        elif directive or line.rstrip().endswith("::"):
            at = _indented(lines, at, directive)
        at += 1
    text = re.sub(r"(?m)^( *)#\. ", r"\g<1>1. ", "\n".join(lines))
    text = re.sub(r":[\w:]{1,30}:`[~!]?([^`<]+?)(\s*<[^`>]*>)?`", _role, text)
    return re.sub(r"(?<!`)`([^`<]+?)(\s*<[^`>]*>)?`__?|\b([A-Za-z]+)_(?=[\s.,])", _link, text)


def _link(found: re.Match[str]) -> str:
    return (found[1] or found[3]) + "\n" * (found[2] or "").count("\n")


def _role(found: re.Match[str]) -> str:
    name = found[1] if found[0].startswith((":ref", ":doc", ":term")) else f"`{found[1]}`"
    name = f"PEP {found[1]}" if found[0].startswith(":pep") else name
    return name + "\n" * (found[2] or "").count("\n")


def _indented(lines: list[str], at: int, directive: re.Match[str] | None) -> int:
    """Rewrites what is indented under a line, and returns the last line that is done with."""
    opening = re.match(r"\s*([-*] +|[\d#]+\. +)?", lines[at])
    margin, end = " " * (opening.end() if opening else 0), at + 1
    while end < len(lines) and (not lines[end].strip() or lines[end].startswith(f"{margin} ")):
        end += 1
    inner = (re.sub(r"^\s+:[\w-]+:( .*)?$", "", line) for line in lines[at + 1 : end])
    body = textwrap.dedent("\n".join(inner)).split("\n")[: end - at - 1]
    name, given = (directive[2], directive[3]) if directive else ("code", "")
    lines[at] = "" if directive else re.sub(r"^\s*:$", "", lines[at].rstrip()[:-1])
    if name in (*_WARNINGS, "note", "important"):
        lines[at:end] = [margin + line for line in (f"[!{name}] {given}", *body)]
        return at
    if name in ("code", "code-block", "sourcecode") and body[2:] and not body[0] + body[-1]:
        body[0], body[-1] = f"```{given}", "```"
    else:
        body = [""] * len(body)
    lines[at + 1 : end] = [margin + line for line in body]
    return end - 1


def _from_asciidoc(text: str) -> str:
    text = re.sub(r"(?m)^(\[.*\]|:[\w-]+:.*|//.*|\+|={4,})$", "", text)
    text = re.sub(r"(?m)^(-{4,}|\.{4})$", "```", text)
    text = re.sub(r"(?m)^=+(?= )", lambda found: "#" * len(found[0]), text)
    text = re.sub(r"(?m)^\. ", "1. ", text)
    return re.sub(r"(?:https?|link|xref):[^\s\[]+\[([^\]\n]*)\]", r"\1", text)
