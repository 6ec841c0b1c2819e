"""What redaction masks, what it changes that it should not, and how long it takes."""

import sysconfig
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import get_args

from alaya.errors import Invalid
from alaya.redaction import Masking, redact
from alaya.vocabulary import Personal
from alaya_cli.bench import datasets
from alaya_cli.bench.datasets import DataSet
from alaya_cli.bench.harness import figure
from alaya_cli.bench.planting import Planted, Template, plant
from alaya_cli.client import Json

Redactor = Callable[[str], str]

FILLINGS = 20
SOURCE_LINES = 500_000
HOSTILE_BYTES = 10_000_000
_CHANGED_TARGET = "under 0.5%"
# Each is a start, and a piece repeated after it: near misses that tempt a pattern to scan again.
_HOSTILE = {
    "one endless word": ("", "aB3x"),
    "spaced digits": ("", "4 1 7 "),
    "dashed numbers": ("", "123-45-"),
    "chained assignments": ("", "password=token:"),
    "blanks after a label": ("api_key", " \t"),
    "an unclosed string of escapes": ('{"secret": "', '\\"\\\\'),
    "keys that never end": ("", "-----BEGIN PRIVATE KEY-----\n"),
    "token headers": ("", "eyJhbGci-"),
    "URLs without a host": ("", "db://a:b"),
    "addresses without a domain": ("", "a.b-c.d@"),
    "cues without values": ("", "my son is aged, his salary at 12 Main card account number is "),
    "Chinese cues": ("", "密码是我女儿今年卡号身份证"),
}


def find(paths: Sequence[Path]) -> list[Path]:
    """The files of each `secrets/` that is named, or is in a folder that is."""
    folders = (path if path.resolve().name == "secrets" else path / "secrets" for path in paths)
    return [file for folder in folders for file in sorted(folder.glob("*.jsonl"))]


def measure(
    cases: Sequence[Path],
    chats: Sequence[DataSet],
    source_lines: int = SOURCE_LINES,
    hostile_bytes: int = HOSTILE_BYTES,
) -> list[Json]:
    return [
        *(row for path in cases for row in masked(path)),
        changed("source code", sources(source_lines)),
        *_on_chats(chats),
        *_on_hostile(hostile_bytes),
    ]


def templates(path: Path) -> list[Template]:
    with datasets.reading(path):
        read = [
            Template(one["kind"], one["place"], one["text"], one["value"])
            for one in datasets.lines(path)
        ]
    if not read:
        raise Invalid(f"{path} holds no template.", hint="Add one, or remove the file.")
    return read


def misses(path: Path, redactor: Redactor = redact) -> Iterator[tuple[Planted, str]]:
    """Each filling whose secret survives, and what was left of its text. Never for held-out."""
    for template in templates(path):
        # Seeded by the template, so that adding one leaves the others' fillings as they were.
        random = Random(template.text + template.value)
        with datasets.reading(path):
            fillings = [plant(template, random) for _ in range(FILLINGS)]
        for planted in fillings:
            if planted.shows_in(left := redactor(planted.text)):
                yield planted, left


def masked(path: Path, redactor: Redactor = redact) -> list[Json]:
    kinds = Counter(one.kind for one in templates(path))
    missed = Counter(planted.template.kind for planted, _ in misses(path, redactor))
    total = FILLINGS * kinds.total()
    by_kind = (
        f"{kind} {100 - 100 * missed[kind] / (FILLINGS * count):.1f}%"
        for kind, count in kinds.most_common()
    )
    share = f"{100 - 100 * missed.total() / total:.2f}% of {total:,}"
    return [
        figure(f"Secrets masked, {path.stem}", share, target="99%"),
        figure(f"Secrets masked by kind, {path.stem}", ", ".join(by_kind)),
    ]


def sources(lines: int = SOURCE_LINES) -> Iterator[str]:
    """Whole files of this Python's library and packages, until they hold so many lines."""
    roots = {Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")}
    files = sorted({file for root in roots for file in root.rglob("*.py")})
    Random(0).shuffle(files)
    for file in files:
        if lines <= 0:
            return
        try:
            text = file.read_text(encoding="utf-8")
        except (OSError, UnicodeDecodeError):  # Python's own tests hold files in other encodings.
            continue
        lines -= _lines(text).total()
        yield text


def changed(name: str, texts: Iterable[str], redactor: Redactor = redact) -> Json:
    """Every change counts against redaction, even where the text did hold a secret."""
    lost = total = 0
    for text in texts:
        before = _lines(text)
        # Not line against line, because one mask may stand for several.
        lost += (before - _lines(redactor(text))).total()
        total += before.total()
    result = f"{100 * lost / max(total, 1):.3f}% ({lost:,} of {total:,})"
    return figure(f"Lines changed, {name}", result, target=_CHANGED_TARGET)


def hostile(size: int) -> Iterator[tuple[str, float]]:
    """The seconds that each hostile input of so many bytes takes, under the strictest masking."""
    strictest = Masking(treatments=dict.fromkeys(get_args(Personal), "mask"), key=b"benchmark")
    for name, (start, piece) in _HOSTILE.items():
        text = start + piece * (size // len(piece.encode()))
        began = time.perf_counter()
        redact(text, masking=strictest)
        yield name, time.perf_counter() - began


def _lines(text: str) -> Counter[str]:
    return Counter(line for line in text.splitlines() if line.strip())


def _on_chats(chats: Sequence[DataSet]) -> Iterator[Json]:
    every: list[str] = []
    for chat in chats:
        turns = [turn["text"] for haystack in chat.haystacks for turn in haystack.turns]
        every += turns
        yield changed(chat.name, turns)
    if every:
        began = time.perf_counter()
        for text in every:
            redact(text)
        each = 1e6 * (time.perf_counter() - began) / len(every)
        length = sum(map(len, every)) // len(every)
        yield figure("Redacting a chat turn", f"{each:,.0f} µs (mean of {length:,} characters)")


def _on_hostile(size: int) -> list[Json]:
    small, large = dict(hostile(size // 10)), dict(hostile(size))
    slowest = max(large, key=lambda name: large[name])
    steepest = max(large, key=lambda name: large[name] / small[name])
    less, more = f"{size / 1e7:g} MB", f"{size / 1e6:g} MB"
    return [
        figure(
            f"Slowest of {len(large)} hostile inputs, {more}",
            f"{large[slowest]:.2f} s ({slowest})",
            f"{small[slowest]:.2f} s at {less}",
        ),
        figure(
            f"Worst growth in time from {less} to {more}",
            f"{large[steepest] / small[steepest]:.1f} times ({steepest})",
            "10 times, if linear",
        ),
    ]
