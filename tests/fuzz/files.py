"""Any file is read, or is refused by name. Nothing is raised, and all that is read can be sent."""

import io
import json
import sqlite3
import zipfile
from contextlib import closing, suppress
from pathlib import Path

from alaya import inbound, limits
from alaya.errors import Invalid
from alaya.operations.perception import Note, Turn
from alaya_cli import readers
from alaya_cli.readers import claude_code, codex, folders, gemini_cli, selection
from alaya_cli.readers.records import size_of
from tests import samples
from tests.fuzz import mutating

FORMATS = (*samples.FILES, "aelfrice")
NAMES = (*(name for name, _ in samples.FILES.values()), "memory.db", "export.zip", "notes")
WORDS = mutating.words_of(readers)
_COLUMNS = ("id", "content", "alpha", "beta", "type", "lock_level", "created_at", "valid_to")
_AS_IT_IS, _FORCED, _ZIPPED, _AS_ROWS = range(4)
_BELIEF = dict(
    zip(_COLUMNS, ("b", "Use tabs", 3, 1, "factual", "user", samples.TIME), strict=False)
)
_RICHER = {
    "claude-code": samples.lines(
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "And then?"}},
        samples.claude("b", "assistant", [samples.text("More.")], "r", cwd="/w", origin={}),
    ),
    "codex": samples.lines(
        samples.codex(
            "event_msg", type="item_completed", item={"type": "UserMessage", "content": []}
        ),
        samples.codex_item("user", "<environment_context><cwd>/w</cwd>"),
    ),
    "gemini-cli": samples.lines(
        {"$patch": {"removeIds": ["u"]}},
        {"$rewindTo": "a"},
        {
            "$set": {
                "messages": [samples.gemini("n", "user", [{"text": "Hi"}], displayContent="Hi")]
            }
        },
    ),
}


def seeds() -> list[bytes]:
    def case(name: str, way: int, data: bytes) -> bytes:
        return bytes([NAMES.index(name), way]) + data

    found = [
        case(name, way, (text + _RICHER.get(format, "")).encode())
        for format, (name, text) in samples.FILES.items()
        for way in (_AS_IT_IS, _FORCED + 4 * FORMATS.index(format))
    ]
    chat = samples.FILES["turns"][1].encode()
    found += [
        case("export.zip", _AS_IT_IS, _zip("chat.jsonl", chat, one)) for one in (0, 8, 12, 14)
    ]
    found.append(case("memory.db", _AS_IT_IS, _database([_BELIEF])))
    return [*found, case("memory.db", _AS_ROWS, json.dumps([_BELIEF]).encode())]


def _zip(name: str, data: bytes, compression: int = zipfile.ZIP_STORED) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo(name), data, compression)
    return packed.getvalue()


def _database(rows) -> bytes:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        db.execute("PRAGMA page_size = 512")
        db.execute(f"CREATE TABLE beliefs ({', '.join(_COLUMNS)})")
        for row in rows:
            values = [row.get(name) for name in _COLUMNS]
            values = [json.dumps(one).encode() if isinstance(one, list) else one for one in values]
            db.execute(f"INSERT INTO beliefs VALUES ({', '.join('?' * len(values))})", values)
        return db.serialize()


def check(data: bytes, folder: Path) -> None:
    (named, way), body = data[:2].ljust(2, b"\0"), data[2:]
    name = NAMES[named % len(NAMES)]
    if way % 4 == _ZIPPED:
        name, body = "export.zip", _zip(name, body)
    elif way % 4 == _AS_ROWS:
        with suppress(Exception):  # Then it is tried as it is.
            body = _database(json.loads(body))
    (path := folder / name).write_bytes(body)

    chosen = selection.Selection()
    with suppress(Invalid):
        chosen.add(path, FORMATS[way // 4 % len(FORMATS)] if way % 4 == _FORCED else None)
    for source, format in chosen.files.values():
        for record in selection.records(source, format):
            _check_record(record, format)
            # Or a fault of the reader's own has cost the rest of the file.
            assert not source.is_on_disk or "It cannot be read" not in (record.problem or "")
        # What `--history` and the hooks ask of a file.
        finders = {"claude-code": claude_code.folder, "codex": codex.folder}
        if finder := (finders | {"gemini-cli": gemini_cli.project_hash}).get(format):
            with suppress(*folders.FAULTS):
                finder(source)
            list(readers.transcript(path))


def _check_record(record, format: str) -> None:
    assert sum(one is not None for one in (record.turn, record.memory, record.problem)) == 1
    if record.problem:
        return
    one = record.memory or record.turn
    # Or the whole of its batch would be refused.
    assert inbound.clean({"turns": [one]}) == {"turns": [one]}
    if format != "turns":  # There, the server says what is wrong with each line.
        assert size_of(one) < limits.REQUEST_BYTES
        (Note if record.memory else Turn).model_validate(one)
