"""Reading a running Alaya's log and texts through its gateway, as an admin."""

import base64
import secrets
from collections.abc import Callable, Iterator, Sequence

from alaya.batching import batched
from alaya.errors import Refused, Unavailable
from alaya.operations import audit
from alaya.operations.copies import AT_ONCE, READ_TEXTS
from alaya.runtime.jetstream.streams import Stored
from alaya_maintenance.audit import exports
from alaya_maintenance.copies.inventory import Held
from alaya_maintenance.copies.lines import Json, Progress

Ask = Callable[[str, Json], Json]


class Server:
    def __init__(self, ask: Ask, progress: Progress, *, here: bool) -> None:
        """`here` keeps to the workspace in which `ask` calls."""
        self._ask, self._progress, self._here = ask, progress, here
        self._copy = {"copy_id": secrets.token_hex(16)}
        self.position = 0

    def entries(self) -> Iterator[Stored]:
        """From where the last call ended, up to what is now the head."""
        request: Json = {"after": self.position, "here": self._here}
        rest, is_first = "", True
        while True:
            piece = self._ask(audit.EXPORT.name, request)
            *lines, rest = (rest + piece["text"]).split("\n")
            for line in lines[is_first:]:
                if not (stored := exports.read_line(line)):
                    raise Unavailable("The server's log cannot be read.", hint="Upgrade Alaya.")
                yield stored
            self._progress(piece["through"], piece["entries"])
            if not piece["next"]:
                self.position = piece["entries"]
                return
            request, is_first = {"cursor": piece["next"], "here": self._here}, False

    def texts(self, wanted: Sequence[Held]) -> Iterator[tuple[Held, bytes]]:
        """Those that are still there."""
        while some := wanted[:AT_ONCE]:
            asked = [(one.id, one.digest) for one in some]
            reply = self._ask(READ_TEXTS.name, {**self._copy, "texts": asked})
            given = reply["texts"]
            yield from ((one, base64.b64decode(given[one.id])) for one in some if one.id in given)
            wanted = wanted[reply["through"] :]

    def keys(self, workspaces: Sequence[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for some in batched(workspaces, AT_ONCE):
            found |= self._ask(READ_TEXTS.name, {**self._copy, "keys": some})["keys"]
        return found


def lost(text: Held) -> Refused:
    return Refused(
        f"The text {text.id} is missing from the store or was changed, and nobody forgot it.",
        hint="Run `alaya audit verify`. Keep your earlier backups, which may still hold it.",
        code="STORE_DAMAGED",
    )
