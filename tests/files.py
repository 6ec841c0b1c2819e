"""Backups and exports, as files that a test can change."""

import gzip
import json
from hashlib import sha256

from tests.support import ROOT

BACKUP = ROOT / "tests/fixtures/store-1.backup"
EXPORT = ROOT / "tests/fixtures/workspace-1.jsonl"


def newer_audit(folder):
    path = folder / "audit.jsonl"
    path.write_bytes(gzip.decompress((ROOT / "tests/fixtures/audit-1.jsonl.gz").read_bytes()))
    return path


def lines_of(path):
    """Without the checksum."""
    data = path.read_bytes()
    data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    return [json.loads(line) for line in data.splitlines()[:-1]]


def signed_off(lines):
    """With a checksum that holds, made as docs/reference/formats.md says."""
    body = "".join(json.dumps(line) + "\n" for line in lines).encode()
    return body + json.dumps({"sha256": sha256(body).hexdigest()}).encode() + b"\n"
