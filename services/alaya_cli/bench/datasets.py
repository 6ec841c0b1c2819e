"""Reading benchmark data: Alaya's own formats, and LoCoMo's and LongMemEval's files."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from alaya import inbound
from alaya.encodings import encoding_of
from alaya.errors import Invalid
from alaya_cli.client import Json
from alaya_cli.readers import turnfile
from alaya_cli.readers.files import Source

_HINT = (
    "Give a folder of N.turns.jsonl and N.questions.jsonl, a folder with memories.jsonl and "
    "prompts.jsonl, or LoCoMo's or LongMemEval's JSON file."
)
_LOCOMO_KINDS = {1: "multi-hop", 2: "temporal", 3: "inference", 4: "single-hop"}
_TIMES = ("%I:%M %p on %d %B, %Y", "%Y/%m/%d (%a) %H:%M")


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    evidence: frozenset[str]  # Empty for a prompt that needs nothing.
    kind: str
    answer: str | None = None
    asked_at: str | None = None


@dataclass(frozen=True, slots=True)
class Haystack:
    """What one workspace holds, in the turn format, and what it is asked."""

    turns: Sequence[Json]
    questions: Sequence[Question]


@dataclass(frozen=True, slots=True)
class DataSet:
    name: str
    haystacks: Sequence[Haystack]
    unasked: bool = False  # Its turns are memories, and its questions are prompts for `context`.


def find(paths: Sequence[Path]) -> list[DataSet]:
    """Each path is a data set, or a folder of them."""
    found: list[DataSet] = []
    for path in paths:
        if not path.exists():
            raise Invalid(f"There is no {path}.", hint=_HINT)
        if path.is_file():
            sets = [_published(path)]
        elif own := _folder(path, found):
            sets = [own]
        else:
            sets = [one for inner in sorted(path.iterdir()) if (one := _folder(inner, found))]
        if not sets:
            raise Invalid(f"{path} holds no data set.", hint=_HINT)
        found += sets
    return found


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise Invalid(f"A record in {path} has no {error}.", hint=_HINT) from None
    except (AttributeError, OverflowError, TypeError, ValueError) as error:
        raise Invalid(f"{path} is not in a known format: {error}.", hint=_HINT) from None


def lines(path: Path) -> list[Json]:
    read = list(turnfile.read(Source.at(path)))
    if bad := next((line for line in read if line.problem), None):
        raise Invalid(f"Line {bad.line} of {path}: {bad.problem}", hint="Fix or remove it.")
    return [line.turn for line in read]


def _folder(folder: Path, earlier: Sequence[DataSet]) -> DataSet | None:
    name = folder.resolve().name
    if (prompts := folder / "prompts.jsonl").is_file():
        memories = _turns(folder / "memories.jsonl", session="", speaker="")
        return DataSet(name, [Haystack(memories, _questions(prompts, "prompt", "relevant"))], True)
    haystacks = []
    # `beam-more` may hold only questions, about the turns of a set `beam` that was named before.
    base = next((one for one in earlier if name.startswith(f"{one.name}-")), None)
    for number, asked in enumerate(sorted(folder.glob("*.questions.jsonl"))):
        said = asked.with_name(asked.name.replace(".questions.", ".turns."))
        borrows = base and not said.exists() and number < len(base.haystacks)
        turns = base.haystacks[number].turns if base and borrows else _turns(said)
        haystacks.append(Haystack(turns, _questions(asked, "question", "evidence")))
    return DataSet(name, haystacks) if haystacks else None


def _turns(path: Path, **defaults: str) -> list[Json]:
    with reading(path):
        given = [{**defaults, **line} for line in lines(path)]
        required = ("id", "session", "speaker", "text")
        return [
            {"time": None, **one, **{key: _text(one[key]) for key in required}} for one in given
        ]


def _questions(path: Path, text: str, evidence: str) -> list[Question]:
    questions = []
    with reading(path):
        for line in lines(path):
            cited = line[evidence]
            refs = frozenset(map(str, cited if isinstance(cited, list) else [cited]))
            kind: Any = line.get("kind") or line.get("category")
            kind = _LOCOMO_KINDS.get(kind, kind) or (
                "one turn" if len(refs) == 1 else "several turns"
            )
            answer = None if line.get("answer") is None else str(line["answer"])
            if refs or text == "prompt":
                questions.append(Question(_text(line[text]), refs, str(kind), answer))
    if not questions:
        raise Invalid(f"{path} has no question with evidence.", hint=_HINT)
    return questions


def _published(path: Path) -> DataSet:
    data = path.read_bytes()
    with reading(path):
        records: Any = inbound.parse(data.decode(encoding_of(data)), str(path))
        made = [_locomo(one) if "conversation" in one else _longmemeval(one) for one in records]
    if not (haystacks := [one for one in made if one.questions]):
        raise Invalid(f"{path} has no question with evidence.", hint=_HINT)
    return DataSet(path.stem, haystacks)


def _locomo(sample: Json) -> Haystack:
    """Without category 5, whose questions have no answer."""
    chat = sample["conversation"]
    sessions = sorted((key for key in chat if re.fullmatch(r"session_\d+", key)), key=_number)
    turns = [
        {
            "id": turn["dia_id"],
            "session": session,
            "speaker": turn["speaker"],
            "time": _time(chat.get(f"{session}_date_time")),
            "text": f"{_text(turn['text'])} {turn.get('blip_caption') or ''}".strip(),
        }
        for session in sessions
        for turn in chat[session]
    ]
    questions = [
        Question(
            _text(one["question"]), refs, _LOCOMO_KINDS[int(one["category"])], str(one["answer"])
        )
        for one in sample["qa"]
        # A few entries name several turns in one string.
        if (refs := frozenset(re.findall(r"D\d+:\d+", json.dumps(one.get("evidence")))))
        and int(one["category"]) in _LOCOMO_KINDS
    ]
    return Haystack(turns, questions)


def _longmemeval(record: Json) -> Haystack:
    """Without the questions that test abstention."""
    turns, evidence = [], set()
    parts = (record[f"haystack_{key}"] for key in ("session_ids", "dates", "sessions"))
    for session, date, said in zip(*parts, strict=True):
        for number, turn in enumerate(said):
            id, role = f"{session}:{number}", turn["role"]
            fields = {"speaker": role, "role": role, "time": _time(date), "text": turn["content"]}
            turns.append({"id": id, "session": session, **fields})
            if turn.get("has_answer"):
                evidence.add(id)
    question = Question(
        _text(record["question"]),
        frozenset(evidence),
        record["question_type"],
        str(record["answer"]),
        _time(record.get("question_date")),
    )
    has_answer = evidence and not str(record["question_id"]).endswith("_abs")
    return Haystack(turns, [question] if has_answer else [])


def _number(session: str) -> int:
    return int(session.rpartition("_")[2])


def _text(value: object) -> str:
    if not isinstance(value, str | int):
        raise TypeError(f"{json.dumps(value)[:40]} stands where text should")
    return str(value)


def _time(text: str | None) -> str | None:
    if not text:
        return None
    for layout in _TIMES:
        with suppress(ValueError):
            return datetime.strptime(text.strip(), layout).replace(tzinfo=UTC).isoformat()
    return datetime.fromisoformat(text).isoformat()
