"""Making a backup: the log up to one entry, and exactly the texts that it then calls for."""

import tempfile
from collections.abc import Iterator

from alaya.errors import Refused
from alaya.operations.copies import AT_ONCE
from alaya_maintenance.copies import fetching, inventory, lines
from alaya_maintenance.copies.fetching import Ask, Server
from alaya_maintenance.copies.inventory import Held, Inventory
from alaya_maintenance.copies.lines import Json, Progress
from alaya_maintenance.rules.entries import LogCheck


def make(ask: Ask, progress: Progress, report: Json) -> Iterator[bytes]:
    """`report` is filled in by the end."""
    return lines.written(lines.BACKUP, {}, _body(ask, progress, report))


def _body(ask: Ask, progress: Progress, report: Json) -> Iterator[Json]:
    """Nothing is locked. A text is stored before its entry and erased only after an entry says so,
    so one that has gone meanwhile is explained by the log's newer part, which is then taken too."""
    server = Server(ask, lambda done, total: progress(done, 2 * total), here=False)
    workspaces, texts, missing = set[str](), 0, dict[str, Held]()
    with tempfile.TemporaryFile() as trail, inventory.opened() as wanted:
        check = LogCheck(trail)
        while True:
            yield from _log(server, check, wanted, workspaces)
            unexplained, missing = missing, {}
            for some in wanted.uncopied(AT_ONCE):
                for one in some:
                    if unexplained.get(one.id) == one:
                        raise fetching.lost(one)
                missing |= {one.id: one for one in some}
                for one, data in server.texts(some):
                    wanted.copied([(one.id, one.digest)])
                    del missing[one.id]
                    texts += 1
                    yield {"text": one.id, "data": data.decode()}
                progress(wanted.written + texts, 2 * wanted.written)
            if not missing:
                break
    for workspace, key in server.keys(sorted(workspaces)).items():
        yield {"key": workspace, "data": key}
    report |= {"entries": server.position, "texts": texts, "head": check.head.hex()}


def _log(server: Server, check: LogCheck, wanted: Inventory, seen: set[str]) -> Iterator[Json]:
    for seq, subject, data in server.entries():
        entry, _ = check.add(seq, subject, data)
        if check.findings or not entry:
            break
        wanted.note(entry)
        seen.add(entry.workspace)
        yield {"seq": seq, "subject": subject, "data": data.decode()}
    else:
        check.finish(server.position)
    if check.findings:
        first = check.findings.first()[0]
        raise Refused(
            f"The log is damaged at entry {first.seq or 0:,}, so no backup was made. {first.why}",
            hint="Run `alaya audit verify`. Keep your earlier backups, and copy NATS's store.",
            code="LOG_DAMAGED",
        )
