"""Turns a piece of code into the dotted name by which files are joined up."""

import re
from collections.abc import Iterator
from functools import lru_cache

from alaya.code import LONGEST_NAME

LONGEST_CODE = 2 * LONGEST_NAME  # Of a name with its type arguments and layout.

_WORD = r"(?:[^\W\d]|[$#@])[\w$]*"
_PLAIN = re.compile(rf"{_WORD}(?:\.{_WORD})*[?!]?")
_LAST = re.compile(rf"\.({_WORD}[?!]?)$")
_SEPARATOR = re.compile(r"\s*(?:::|\??->|(?:[?&]|!!?)?\.|\\)\s*(?:template\s+)?")
_GENERICS = re.compile(r"(?:::)?<(?:[^<>]|->)*(?<!-)>")
_BRACKETS = re.compile(r"\[[^\[\]]*\]")
_ARGUMENTS = re.compile(r"\([^()]*\)")
_BEFORE_TYPE = re.compile(r"^(?:[\s*&(]|'\w+|(?:mut|dyn|const)\s)+")
_NOT_TYPES = re.compile(r"Literal\[[^\]]*\]|#.*|[\w.]+\((?:[^()]|\([^()]*\))*\)|\w+\s*[=)]")
_DOTTED = re.compile(r"(?<!\w)[^\W\d]\w*(?:\.\w+)*")
_OPERATOR = re.compile(r"\boperator\b")
_COMMENT = re.compile(r"//.*|/\*(?s:.*?)(?:\*/|$)")
_BACKWARDS = re.compile(rb"(?:(?:\.\??|::|>-|\\)[\w$\x80-\xff]+)*(\.(?!\.)|>-)?")


def _without(pattern: re.Pattern[str], code: str) -> str:
    count = 1
    while count:
        code, count = pattern.subn("", code)
    return code


@lru_cache(maxsize=1 << 14)
def callee(code: bytes) -> str:
    """`.last` if it is reached through more than names, and empty if it has no name at all."""
    name = code.decode(errors="replace")
    if _PLAIN.fullmatch(name):
        return name
    name = name.strip().removeprefix("await ").removeprefix("global::").lstrip("\\:!-")
    name = _SEPARATOR.sub(".", _without(_GENERICS, name) if "<" in name else name)
    name = name.replace("`", "").replace("super().", "super.")
    if _PLAIN.fullmatch(name):
        return name
    last = _LAST.match(name, max(name.rfind("."), 0))
    return last[0] if last else ""


@lru_cache(maxsize=1 << 12)
def type_name(code: bytes) -> str:
    name = _BEFORE_TYPE.sub("", code.decode(errors="replace"))
    return callee(_without(_ARGUMENTS, _without(_BRACKETS, name)).rstrip("?!) ").encode())


@lru_cache(maxsize=1 << 12)
def type_names(code: bytes) -> list[bytes]:
    named = _DOTTED.findall(_NOT_TYPES.sub("", code.decode(errors="replace")))
    return [one.encode() for one in named]


def defined(code: bytes) -> str:
    name = code.decode(errors="replace")
    if name.isidentifier():
        return name
    if name.startswith(("'", '"', "`")):
        return " ".join(name[1:-1].replace(".", " ").split())
    operator = _OPERATOR.search(name)
    cut = operator.start() if operator else len(name)
    owner = name[:cut]
    if "::" in owner or owner.endswith(">"):
        owner = "".join(_without(_GENERICS, owner).split())
    last = re.sub(r"(?<=.{9})\(.*|\s(?!\w)", "", " ".join(name[cut:].split()).replace("::", " "))
    return owner.replace("::", ".").strip(".:") + last


def imported(code: bytes) -> str:
    """Leading dots are kept, since they make it relative."""
    name = "".join(code.decode(errors="replace").replace("\\\n", "").split())
    name = _without(_GENERICS, name).removeprefix("global::").lstrip("\\:")
    return name.replace("::", ".").replace("\\", ".").replace("`", "")


def grouped(code: bytes) -> Iterator[tuple[str, str]]:
    """Each name of `a::{b, c::{self, d as e}}`, with its alias if it has one."""
    prefixes = [""]
    text = _COMMENT.sub("", code.decode(errors="replace"))
    for piece, mark in re.findall(r"([^{},;]*)([{},;]|$)", text):
        words = re.sub(r"^\s*(?:use\s+)?(?:(?:function|const)\s+)?", "", piece)
        path, *alias = re.split(r"\sas\s", words)
        name = (prefixes[-1] + imported(path.strip()[:LONGEST_CODE].encode()))[: LONGEST_NAME + 1]
        if mark == "{":
            prefixes.append(name)
        elif path.strip():
            yield name.removesuffix(".*").removesuffix(".self"), "".join(alias).strip()
        if mark == "}" and len(prefixes) > 1:
            prefixes.pop()


def start_of(text: bytes, word: int) -> int:
    """Where the dotted name begins whose last word begins here."""
    if text[word - 1 : word] not in b".:>\\":
        return word
    before = _BACKWARDS.match(text[max(word - LONGEST_NAME, 0) : word][::-1])
    return word - before.end() if before else word


def is_fit(name: str) -> bool:
    return 0 < len(name) <= LONGEST_NAME and name.isprintable()
