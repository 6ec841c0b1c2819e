"""The files and symbols that a text names, and which nodes of code a name can stand for."""

import re
from functools import lru_cache

FILE, SYMBOL = "file:", "symbol:"

_MOST, _READ, _LONGEST = 32, 8000, 300
_KINDS = "class|function|method|struct|interface|trait|enum|macro|constant|func|def|fn"
_URL = re.compile(r"\b\w{2,10}://\S+")
_TOKEN = re.compile(r"[\w$.@][\w$./:#@\\+-]*", re.ASCII)
_QUOTED = re.compile(r"`([^`\s(]{1,300})[^`\n]{0,300}`")
_CALLED = re.compile(r"(?<![\w.])([A-Za-z_]\w{1,99})\((?!e?s\))", re.ASCII)
# "The class Ledger" and "the Ledger class". A plain word after "function" is too often just that.
_OF_A_KIND = re.compile(
    rf"\b(?:{_KINDS}) ([A-Z]\w{{1,99}})|\b[Tt]he (\w{{2,99}}) (?:{_KINDS})\b", re.ASCII
)
_CODE = re.compile(
    r"[A-Za-z0-9]_|_[A-Za-z]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|\w/|\w{2}(?:\.|::|#)[A-Za-z_]"
    r"|\w\.[A-Za-z_]\w|^\w\.[ch]$|^\.\w{3}|^[A-Z][a-z]+file$"
)
_LINE = re.compile(r"(?::\d+(?:[:-]\d+)?|#L\d+(?:-L?\d+)?)$")
_TEST = re.compile(
    r"(?:^|/)(?:_*tests?_*/|specs?/|test_|conftest)|(?:[_.](?:test|spec)|Tests?)\.\w+$"
)
_INDEXES = ("__init__", "index", "mod")


def is_code(name: str) -> bool:
    """By its spelling alone."""
    return bool(_CODE.search(name)) and " " not in name


def plain(name: str) -> str:
    """Without quotes, brackets, a line's number, or the stop of its sentence."""
    name = name.strip().strip("`'\"").removesuffix("()").rstrip(".,:;?!#@+-")
    return _LINE.sub("", name).replace("\\", "/").removeprefix("./").removeprefix("@").rstrip("/")


def in_text(text: str) -> list[str]:
    text = _URL.sub(" ", text[:_READ])
    found = [one for one in _TOKEN.findall(text) if len(one) <= _LONGEST and is_code(one)]
    found += [*_QUOTED.findall(text), *_CALLED.findall(text)]
    found += [before or after for before, after in _OF_A_KIND.findall(text)]
    return list(dict.fromkeys(filter(None, map(plain, found))))[:_MOST]


def of_file(path: str) -> str:
    return FILE + path


def of_symbol(path: str, name: str) -> str:
    return f"{SYMBOL}{path}::{name}"


def parts_of(node: str) -> tuple[str, str]:
    """Its path, and its name there, which for a file is empty."""
    if node.startswith(FILE):
        return node[len(FILE) :], ""
    path, _, name = node[len(SYMBOL) :].partition("::")
    return path, name


def is_node(node: str) -> bool:
    return node.startswith((FILE, SYMBOL))


@lru_cache(maxsize=1 << 16)
def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


@lru_cache(maxsize=1 << 16)
def module_of(path: str) -> tuple[str, ...]:
    """`a/b.py` and `a/b/__init__.py` are both the module `a.b`."""
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0].removesuffix(".d") or name
    return (*folders, stem)[: -1 if stem in _INDEXES and folders else None]


def _dotted(name: str) -> list[str]:
    return name.replace("::", ".").replace("#", ".").split(".")


def keys(name: str) -> set[str]:
    """A name and each node that it fits have a key in common."""
    return {name.rpartition("/")[2], _dotted(name)[-1].rpartition(":")[2]}


def keys_of(node: str) -> tuple[str, ...]:
    path, name = parts_of(node)
    return (name.rpartition(".")[2],) if name else (path.rpartition("/")[2], module_of(path)[-1])


def fits(name: str, node: str) -> bool:
    """A name may leave out the start of a path, and the module or class before a symbol."""
    path, symbol = parts_of(node)
    if not symbol:
        if f"/{path}".endswith(f"/{name}"):
            return True
        wanted = tuple(name.split("/" if "/" in name else "."))
        return is_code(name) and module_of(path)[-len(wanted) :] == wanted
    file, _, rest = name.replace("#", "::").replace(":", "::", "::" not in name).partition("::")
    whole = (*module_of(path), *symbol.split("."))
    wanted = tuple(_dotted(rest if rest and f"/{path}".endswith(f"/{file}") else name))
    return whole[-len(wanted) :] == wanted
