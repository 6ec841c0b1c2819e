"""Damage that gets past a JSON parser, and damage that does not."""

import ast
import json
from collections.abc import Iterator
from pathlib import Path
from random import Random

HEAD = 2
ODD = (
    *(None, True, False, 0, -1, 0.5, 1e308, 10**30, 10**400, float("nan"), float("inf")),
    *("", " ", "\0", "\ud800", "a\udfffb", "\ufeff", "²", "1.2.3", "x" * 300, "é" * 5000),
    *("0001-01-01T00:00+05:00", "9999-12-31T23:59-05:00", "user", "assistant", "gemini"),
    *([], {}, [None], [[]], [{}], [1], {"": None}, {"type": []}, {"type": "text", "text": 1}),
    json.loads("[" * 40 + "]" * 40),
    json.loads("[" * 600 + "]" * 600),
)
_BYTES = (
    b"\0",
    b"\xff",
    b"\n",
    b"\r",
    b'"',
    b"\\",
    b"{",
    b"[",
    b"}",
    b",",
    b"\xef\xbb\xbf",
    b"\x1a",
)
_ENCODINGS = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-8-sig", "cp1252")


def mutated(data: bytes, random: Random, words: list[str]) -> bytes:
    """`words` are keys and values that the reader knows."""
    head, body = data[:HEAD].ljust(HEAD, b"\0"), data[HEAD:]
    if random.random() < 0.2:
        head = random.choice((head[:1] + random.randbytes(1), random.randbytes(HEAD)))
    changed = _in_json(body, random, words) if random.random() < 0.75 else None
    return head + (_in_bytes(body, random) if changed is None else changed)


def each_field(data: bytes, news) -> Iterator[bytes]:
    """The case with each of these values in each of its places. Nothing if it is not JSON."""
    try:
        values = _values(data[HEAD:])
    except ValueError:
        return
    for holder, key in list(_places(values, 0)):
        old = holder[key]
        for holder[key] in news:
            yield data[:HEAD] + _lines(values)
        holder[key] = old


def _values(body: bytes) -> list:
    try:
        return [json.loads(body)]
    except ValueError:
        return [json.loads(line) for line in body.splitlines()]


def _lines(values: list) -> bytes:
    return "".join(json.dumps(value) + "\n" for value in values).encode()


def _in_json(body: bytes, random: Random, words: list[str]) -> bytes | None:
    try:
        values = _values(body)
        if not (places := list(_places(values, 0))):
            return None
        holder, key = random.choice(places)
        other, other_key = random.choice(places)
        new = random.choice((random.choice(ODD), random.choice(words), other[other_key]))
        new = json.loads(json.dumps(new))
        match random.randrange(6):
            case 0:
                del holder[key]
            case 1 | 2 if isinstance(holder, dict):
                holder[random.choice(words)] = new
            case 1:
                holder.append(new)
            case 3 if isinstance(holder[key], str) and isinstance(new, str):
                holder[key] += new
            case _:
                holder[key] = new
        return _lines(values)
    except (ValueError, RecursionError):
        return None


def _places(value, depth):
    if depth < 10 and isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key], depth + 1)


def _in_bytes(body: bytes, random: Random) -> bytes:
    start = random.randint(0, len(body))
    end = min(start + random.choice((0, 1, 4, 40)), len(body))
    match random.randrange(7):
        case 0:
            return body[:start]
        case 1:
            return body[:start] + body[end:]
        case 2:
            return body[:start] + body[start:end] * random.choice((2, 200)) + body[end:]
        case 3:
            return body.decode(errors="replace").encode(random.choice(_ENCODINGS), "replace")
        case 4:
            return body[:start] + random.choice(_BYTES) + body[end:]
    return body[:start] + random.randbytes(end - start) + body[end:]


def words_of(*packages) -> list[str]:
    """The short strings in their source, so that a new format's keys are tried with no more ado."""
    files = (file for one in packages for file in Path(one.__file__).parent.glob("*.py"))
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_bytes())))
    texts = (node.value for node in nodes if isinstance(node, ast.Constant))
    return sorted({one for one in texts if isinstance(one, str) and len(one) < 30})
