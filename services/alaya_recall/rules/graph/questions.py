"""Reading a question about structure, in English."""

import re
from typing import Literal, NamedTuple

from alaya import ontology

_LONGEST = 400
_CHANGE = (
    r"(?:chang|modif|edit|renam|remov|delet|touch|refactor|mov|updat|rewrit|replac|drop|alter)\w*"
)
_IMPACT = tuple(
    re.compile(one, re.IGNORECASE)
    for one in (
        r"\b(?:what|which|who|will|would|is it)\b[^.,;]*?\b"
        r"(?:break|affect|impact|happen|fail|safe|risk)"
        rf"[^.,;]*?\b{_CHANGE} (?:of |to )?(.+)",
        r"\bwhat\b[^.,;]*?\b(?:break|fail|happen)\w* (?:if|when) (.+?) (?:is |gets |were )?"
        rf"(?:{_CHANGE}|goes|fails|down)",
        rf"\bif (?:I|we|you) {_CHANGE} (.+?),? (?:what|who|which)\b",
        rf"\b(?:impact|blast radius) of (?:{_CHANGE} )?(.+)",
    )
)
_FRAME = re.compile(
    rf"\b(?:{_CHANGE}|(?:break|affect|impact|happen|fail|safe|risk)\w*|blast radius)", re.I
)
_PATH = re.compile(
    r"^(?:how (?:is|are|does|do) (.+?) (?:relat|connect|link|reach)\w* (?:to |with )?"
    r"|(?:the )?(?:path|link|connection) (?:from|between) (.+?) (?:to|and) )(.+)",
    re.IGNORECASE,
)
_NOUNS = {
    "callers": ("calls", "inbound"),
    "callees": ("calls", "outbound"),
    "tests": ("tests", "inbound"),
    "importers": ("imports", "inbound"),
    "imports": ("imports", "outbound"),
    "users": ("depends_on", "inbound"),
    "usages": ("depends_on", "inbound"),
    "dependents": ("depends_on", "inbound"),
    "dependencies": ("depends_on", "outbound"),
    "subclasses": ("extends", "inbound"),
    "implementations": ("implements", "inbound"),
    "owner": ("owned_by", "outbound"),
}
_NOUN = re.compile(rf"(?:^|\bthe )({'|'.join(_NOUNS)}) (?:of|for) (.+)", re.IGNORECASE)
_WHERE = re.compile(
    r"^where(?: is| are|'s) (.+?) (defined|declared|called|used|imported|tested)$", re.I
)
_ASKERS = ("who", "what", "which", "whom")
_HELPERS = ("does", "do", "did", "is", "are")
_FILLER = re.compile(
    r"^(?:(?:the|our|my|this|file|function|class|method|memory|signature of) )+"
    r"| (?:file|function|class|method|module)$",
    re.IGNORECASE,
)


class Asked(NamedTuple):
    kind: Literal["edges", "impact", "path"]
    about: str
    predicate: str = ""
    direction: str = "both"
    other: str = ""  # The far end of a path.


def read(query: str) -> Asked | None:
    if len(query) > _LONGEST:
        return None
    text = " ".join(query.split()).rstrip("?.! ")
    for pattern in _IMPACT:
        if found := pattern.search(text):
            return Asked("impact", _bare(found[1]))
    if found := _PATH.match(text):
        return Asked("path", _bare(found[1] or found[2]), other=_bare(found[3]))
    if found := _WHERE.match(text):
        predicate = ontology.known(f"{found[2]} by") or ("defines", True)
        return Asked("edges", _bare(found[1]), _widened(predicate[0]), "inbound")
    found = _NOUN.search(text)
    return _by_verb(text.split()) or (
        found and Asked("edges", _bare(found[2]), *_NOUNS[found[1].lower()])
    )


def without_frame(query: str, asked: Asked) -> str:
    """ "Break" and "change" say what kind of question it is, and not what it is about."""
    before, about, after = " ".join(query.split()).partition(asked.about)
    if asked.kind != "impact" and not re.search(r"[.,;!?] ", before):
        return f"{asked.about} {asked.other}".rstrip()
    return _FRAME.sub("", before) + about + _FRAME.sub("", after)


def _by_verb(words: list[str]) -> Asked | None:
    lower = [one.lower() for one in words]
    if not lower or lower[0] not in (*_ASKERS, *_HELPERS):
        return None
    is_open = lower[0] in _ASKERS
    helper = next((n for n, one in enumerate(lower[:3]) if one in _HELPERS), None)
    found = [
        (start, end, known)
        for start in range(1, len(words))
        for end in range(min(start + 3, len(words)), start, -1)
        if (known := _predicate(lower[start:end]))
    ]
    for start, end, (predicate, is_inverse) in found:
        ways, rest = ("inbound", "outbound")[:: -1 if is_inverse else 1], " ".join(words[end:])
        between = " ".join(words[helper + 1 : start]) if helper is not None else ""
        if is_open and rest and not between and start <= 3:
            # In "which tests call X", the first of two such words is a noun.
            if not any(later == end < last < len(words) for later, last, _ in found):
                return Asked("edges", _bare(rest), _widened(predicate), ways[0])
        elif between and is_open and not rest:
            return Asked("edges", _bare(between), _widened(predicate), ways[1])
        elif between and rest and not is_open:
            return Asked("path", _bare(between), _widened(predicate), ways[1], _bare(rest))
    return None


def _predicate(words: list[str]) -> tuple[str, bool] | None:
    """After "does", or a plural, a verb has no ending."""
    verb, rest = words[0], " ".join(words[1:])
    forms = (verb, f"{verb}s", f"{verb}es", f"{verb[:-1]}ies")
    found = (ontology.known(f"{form} {rest}") for form in forms if verb.isalpha())
    return next(filter(None, found), None)


def _widened(predicate: str) -> str:
    """Whoever asks what uses a thing means in any way."""
    return "depends_on" if predicate == "uses" else predicate


def _bare(name: str) -> str:
    return _FILLER.sub("", name).strip("\"'` ")
