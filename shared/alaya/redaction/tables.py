"""Secrets that are named only by their column: in CSV, Markdown, or SQL's `INSERT`."""

from collections.abc import Iterator

from alaya.redaction import fields
from alaya.redaction.accounts import speaks_of_banking
from alaya.redaction.marks import FLOOR_KINDS
from alaya.redaction.people import mentions_a_child
from alaya.redaction.scanning import Match, Rule, Span, before, compiled
from alaya.redaction.values import is_code, is_mixed

_WIDEST = 400  # Characters in a heading.
_MOST_COLUMNS = 24
_BARREN_ROWS = 3  # A column is given up after this many, or each row could be read as a heading.
_QUOTED = r"""'(?>(?:[^'\n]|''){0,256})'|"[^"\n]{0,256}+"|\w{1,16}\([^()\n]{0,64}\)"""


def _column(text: str, at: int, name: str, place: int, gap: str, following: str) -> Iterator[Span]:
    """`at` is where the first row starts, and `following` leads from a cell to the next row."""
    cell = rf" {{0,40}}+(?:{_QUOTED}|[^{gap}\n]{{0,256}}+) {{0,40}}+"
    row = compiled(rf"(?:{cell}[{gap}]){{{place}}}({cell})")
    barren = 0
    while barren < _BARREN_ROWS and (found := row.match(text, at)):
        value = found[1].strip(" \r").removesuffix(");").strip("'\"`")
        kind = fields.kind_of(name, value)
        # Unquoted, a word in a column called `password` is as often a description, or code.
        if kind == "credential" and not found[1].lstrip().startswith("'"):
            kind = kind if is_mixed(value) and " " not in value and not is_code(value) else None
        barren += 1
        if kind and kind in FLOOR_KINDS:
            start, barren = text.index(value, found.start(1)), 0
            yield start, start + len(value), kind
        rest = compiled(following).match(text, found.end())
        if not rest:
            return
        at = rest.end()


def _in_context(name: str, heading: str) -> str:
    """An `age` or an `account` is a secret only by the columns beside it, or the table's name."""
    if name.lower() in ("age", "年龄") and mentions_a_child(heading):
        return "child age"
    if name.lower() in ("account", "number") and speaks_of_banking(heading.lower()):
        return "bank account"
    return name


def _table(match: Match) -> Iterator[Span]:
    lead = before(match, _WIDEST).rpartition("\n")[2]
    heading = lead + match[0]
    gap = next((gap for gap in "|\t,;" if gap in heading), "")
    place = lead.count(gap)
    if gap and place < _MOST_COLUMNS and not compiled(r"[=(){}.']|,\s*$").search(heading):
        name = _in_context(heading.split(gap)[place].strip(" \"'`*\r\n"), heading)
        if len(name) <= 40 and fields.kinds_named(name):
            yield from _column(match.string, match.end(), name, place, gap, r"[^\n]{0,2000}+\n")


def _insert(match: Match) -> Iterator[Span]:
    following = r"[^\n]{0,400}?(?:\)|(?<=\))),\s{0,40}\("
    for place, column in enumerate(match[1].split(",")[:_MOST_COLUMNS]):
        name = _in_context(column.strip(' \n\t"`[]'), match[0])
        if fields.kinds_named(name):
            yield from _column(match.string, match.end(), name, place, ",", following)


RULES = (
    Rule(
        "password|secret|token|key|ssn|social|sin|cvv|cvc|routing|account|age|card|pwd|密码|安全码",
        rf"[^\n=(){{}}.:]{{2,{_WIDEST}}}+\n(?=[^\n]{{0,256}}?[|\t,;])",
        _table,
        needs="\n",
    ),
    Rule(
        "insert into ",
        r"(?i)insert into [\w.\"`\[\]]{1,80}+\s{0,9}+\(([^()]{1,400}+)\)\s{0,40}+values\s{0,40}+\(",
        _insert,
        needs="(",
    ),
)
