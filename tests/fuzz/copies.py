"""A backup, an export or an audit is taken whole, or refused before anything is sent.

The checksum is made after the damage, or no case would get past it.
"""

import gzip
import io
import json
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from alaya import events, inbound, operations
from alaya.errors import AlayaError
from alaya_cli.packing import Packed
from alaya_cli.readers import detection
from alaya_maintenance import copies
from alaya_maintenance.audit import exports
from alaya_maintenance.copies import importing, inventory, surveying
from alaya_maintenance.copies.lines import File
from tests.fuzz import mutating
from tests.support import ROOT

WORDS = mutating.words_of(copies, events)
_BACKUP, _WORKSPACE, _AUDIT = range(3)
_AS_IT_IS = 1  # In the second byte.
_ENTRIES = 4
_ANSWERS = {
    "audit.export": {"text": "{}\n", "through": 0, "entries": 0, "next": None},
    "people.list": {"people": []},
    "whoami": {"person": "owner"},
    "token.list": {"tokens": []},
    "transfer.check": {"known": [], "forgotten": []},
    "transfer.texts": {"masked": []},
    "transfer.entries": {"after": 1},
}


def _stored(name: str) -> list[dict]:
    data = (ROOT / "tests/fixtures" / name).read_bytes()
    return list(map(json.loads, (data if data[:1] == b"{" else gzip.decompress(data)).splitlines()))


def seeds() -> list[bytes]:
    def case(kind: int, lines: list[dict]) -> bytes:
        # An entry or a text is JSON in a string. It is opened, so that its fields are damaged too.
        opened = [
            one | {"data": json.loads(one["data"])} if "data" in one else one for one in lines
        ]
        return bytes([kind, 0]) + "".join(json.dumps(one) + "\n" for one in opened).encode()

    backup, audit = _stored("store-1.backup"), _stored("audit-1.jsonl.gz")
    log = backup[: 1 + _ENTRIES]
    texts = [one for one in backup if one.get("text", "-") in str(log[1:]).split('"')]
    found = [case(_BACKUP, log + texts)]
    found.append(case(_AUDIT, [audit[0] | {"entries": _ENTRIES}, *audit[1 : 1 + _ENTRIES]]))
    heading, *body, _ = _stored("workspace-1.jsonl")
    seen, lines = set(), []
    for line in body:  # Each entry that holds a type of event which no earlier one does.
        lines.append(line)
        if "entry" in line:
            types = {event["type"] for event in line["entry"]["events"]}
            found += [case(_WORKSPACE, [heading, *lines])] * (not types <= seen and len(lines) < 6)
            seen, lines = seen | types, []
    packed = gzip.compress(_closed(found[0][2:], _BACKUP), mtime=0)
    return [*found, bytes([_BACKUP, _AS_IT_IS]) + packed]


def _closed(body: bytes, kind: int) -> bytes:
    lines = []
    for line in body.splitlines():
        with suppress(ValueError, RecursionError, LookupError, TypeError):
            if isinstance((value := json.loads(line))["data"], dict):
                data = json.dumps(value["data"], separators=(",", ":"), ensure_ascii=False)
                line = json.dumps(value | {"data": data}).encode()
        lines.append(line.strip() + b"\n")
    whole = b"".join(lines)
    return whole + b'{"sha256": "%b"}\n' % sha256(whole).hexdigest().encode() * (kind != _AUDIT)


def check(data: bytes, folder: Path) -> bool:
    """Whether it was taken."""
    (kind, way), body = data[:2].ljust(2, b"\0"), data[2:]
    (path := folder / "copy").write_bytes(body if way & _AS_IT_IS else _closed(body, kind % 3))
    detection.is_a_copy(str(path))
    file, sent = File("copy", Packed("copy", lambda: io.FileIO(path), [], lambda: "x").open), []

    def ask(name: str, request: dict) -> dict:
        if (operation := operations.find(name)).effect != "reads":
            sent.append(name)
        operation.request.model_validate(inbound.clean(json.loads(json.dumps(request))))
        return _ANSWERS.get(name) or {"conversations": ["0" * 32] * len(request["sessions"])}

    try:
        if kind % 3 == _WORKSPACE:
            importing.run(ask, lambda *_: None, importing.Import(file, "w", {}, True, False))
        elif kind % 3 == _BACKUP:
            with inventory.opened() as wanted:
                surveying.of_backup(file, wanted)
        else:
            with file.open() as opened:
                return not exports.check(opened, "copy", None).findings
    except AlayaError as error:
        assert not sent, error
        return False
    return True
