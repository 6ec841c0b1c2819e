"""An export: a heading, then a line for each entry with its bytes just as they are stored."""

import base64
import io
import json
from collections.abc import Callable, Iterator
from typing import IO

from nats.aio.client import Client
from pydantic_core import from_json

from alaya.encodings import encoding_of
from alaya.errors import Invalid
from alaya.events import Entry
from alaya.operations.audit import Piece, Verdict
from alaya.runtime.jetstream import bus, streams
from alaya.runtime.jetstream.streams import Stored
from alaya_maintenance.audit import checking
from alaya_maintenance.rules.texts import Heads

FORMAT = 1
_NAME = "alaya_audit"
_LONGEST = 64_000_000  # Characters in a line: several times the largest entry, with its escapes.
_AGAIN = "Name a file that `alaya audit export` wrote."


def line_of(stored: Stored) -> str:
    seq, subject, data = stored
    try:
        body = {"data": data.decode()}
    except UnicodeDecodeError:  # Only damage, which the export must show as it is.
        body = {"base64": base64.b64encode(data).decode()}
    return json.dumps({"seq": seq, "subject": subject, **body}, separators=(",", ":")) + "\n"


def heading(last: int) -> str:
    return json.dumps({_NAME: FORMAT, "entries": last}, separators=(",", ":")) + "\n"


async def piece(nc: Client, cursor: str | None, start: int = 0, workspace: str = "") -> Piece:
    """A piece may end inside a line, since the largest entry would not fit in a reply."""
    head = await bus.last_sequence(nc, bus.LOG_STREAM)
    subject = f"alaya.log.{workspace}.>" if workspace else ""
    last, after, given = map(int, cursor.split(".")) if cursor else (head, start, 0)
    if not after <= last <= head:
        raise Invalid("That cursor is not of this log.", hint="Start again without one.")
    parts, room = [] if cursor else [heading(last)], nc.max_payload // 3  # It is escaped again.
    async with streams.read(nc, bus.LOG_STREAM, after, last, subject) as batches:
        async for batch in batches:
            for stored in batch:
                line = line_of(stored)[given:]
                parts.append(line[:room])
                if len(line) > room:
                    next = f"{last}.{after}.{given + room}"
                    return Piece(text="".join(parts), next=next, through=after, entries=last)
                after, given, room = stored[0], 0, room - len(line)
    return Piece(text="".join(parts), next=None, through=last, entries=last)


def check(
    file: "io.BufferedReader",
    name: str,
    against: str | None,
    watch: Callable[[Entry], None] | None = None,
) -> Verdict:
    encoding = encoding_of(file.peek(4)[:4])
    lines = _lines(io.TextIOWrapper(file, encoding, errors="replace"))
    last = _read_heading(next(lines, (0, ""))[1], name)
    with checking.begun(against) as check:
        log, batch = check.log, list[Stored]()
        check.watch, size = watch, 0
        for number, line in lines:
            if stored := read_line(line):
                batch.append(stored)
                size += len(line)
            if not stored or size > 1_000_000:
                check.add(batch)
                batch, size = [], 0
            if not stored:
                why = f"Line {number:,} of the file is cut short, or is not a line of an export."
                log.findings.add(log.chain.position + 1, "unreadable", why)
            elif stored[0] > last:
                why = f"The export's heading says that it ends at entry {last:,}."
                log.findings.add(stored[0], "inserted", why)
        check.add(batch)
        check.finish(last)
        return check.verdict(check.ledger.judge(Heads(last, None))[0], None)


def _lines(file: IO[str]) -> Iterator[tuple[int, str]]:
    numbered = enumerate(iter(lambda: file.readline(_LONGEST), ""), 1)
    return ((number, line) for number, line in numbered if not line.isspace())


def _read_heading(line: str, name: str) -> int:
    try:
        found = from_json(line)
    except ValueError:
        found = None
    match found:
        case {"alaya_audit": int(format)} if format > FORMAT:
            raise Invalid(f"A newer Alaya exported {name}.", hint="Upgrade Alaya to read it.")
        case {"alaya_audit": int(), "entries": int(last)} if 0 <= last < 2**63:
            return last
    why = "its first line is not an export's heading" if line else "it is empty"
    raise Invalid(f"{name} is not an audit export: {why}.", hint=_AGAIN)


def read_line(line: str) -> Stored | None:
    try:
        match from_json(line):
            case {"seq": int(seq), "subject": str(subject), **body} if 0 < seq < 2**63:
                match body:
                    case {"data": str(data)}:
                        return seq, subject, data.encode()
                    case {"base64": str(data)}:
                        return seq, subject, base64.b64decode(data)
    except ValueError:
        pass
    return None
