"""A Gemini CLI session: a log of changes to a list of messages, or in older files the list."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from alaya_cli.readers import values
from alaya_cli.readers.files import Source
from alaya_cli.readers.records import Json, Message, Record, attempt, each, spoken, texts, turns

_ROLES = {"user": "user", "gemini": "assistant"}
# The summary at a compaction, and the replies that the host writes in the model's name.
_SCRIPTED = (
    "<state_snapshot>",
    "Got it. Thanks for the context!",
    "Got it. Thanks for the additional context!",
)


def recognises(value: Json) -> bool:
    if "sessionId" in value and ("projectHash" in value or "messages" in value):
        return True
    return value.get("type") in ("user", "gemini") and {"id", "content"} <= value.keys()


def project_hash(source: Source) -> str | None:
    """The SHA-256 of the folder that the session ran in, which it does not name."""
    header = next((one.value for one in values.read(source)), None)
    return str(header.get("projectHash")) if isinstance(header, dict) else None


def read(source: Source) -> Iterator[Record]:
    session = _Session()
    yield from each(source, session.apply)
    if session.header.get("kind") != "subagent":
        name = session.header.get("sessionId") or source.path.stem
        for line, message in session.messages.values():
            yield from turns(line, "gemini-cli", name, message)


class _Session:
    def __init__(self) -> None:
        self.header: Json = {}
        self.messages: dict[str, tuple[int, Message]] = {}

    def apply(self, line: int, record: Json) -> Iterator[Record]:
        if "$rewindTo" in record:
            while record["$rewindTo"] in self.messages:
                self.messages.popitem()
        elif "$patch" in record:
            # Its other changes are to tool output, and to what the model is shown.
            if removed := record["$patch"].get("removeIds"):
                self._compact(set(removed))
        elif "type" in record:
            self._add(line, record)
        else:
            change = record.get("$set", record)
            self.header.update(change.items())
            if isinstance(change.get("messages"), list):
                self.messages.clear()
                for message in change["messages"]:
                    yield from attempt(line, message, self._add)

    def _add(self, line: int, record: Json) -> None:
        """A message with no words is held too, since a rewind may name it."""
        id = str(record.get("id") or f"turn-{len(self.messages) + 1}")
        role, text = _ROLES.get(record.get("type", ""), ""), ""
        if role == "user":
            # `content` has files and commands expanded, and `displayContent` is as typed.
            typed = "\n".join(texts(record.get("displayContent")))
            typed_blocks = [typed] if typed.strip() else _before_files(texts(record.get("content")))
            text = spoken(role, typed_blocks)
        elif role:
            text = spoken(role, ["".join(texts(record.get("content")))])
        if text.lstrip().startswith(("?", *_SCRIPTED) if role == "user" else _SCRIPTED):
            text = ""
        self.messages[id] = line, Message(id, role, text, record.get("timestamp"))

    def _compact(self, removed: set[str]) -> None:
        """What left the model's context was still said, so it stays. The part that the host keeps
        is written again under new ids, and those copies go."""
        gone = [self.messages[id][1] for id in removed if id in self.messages]
        originals = Counter((one.role, one.text) for one in gone)
        latest = (one for _, one in reversed(self.messages.values())) if gone else ()
        for one in list(takewhile(lambda one: one.id not in removed, latest)):
            if originals[one.role, one.text] > 0:
                originals[one.role, one.text] -= 1
                self.messages[one.id] = 0, one._replace(text="")


def _before_files(blocks: list[str]) -> list[str]:
    """The files that a prompt names with `@` follow it, in blocks of their own."""
    starts = (n for n, text in enumerate(blocks) if "--- Content from referenced files" in text)
    return blocks[: next(starts, len(blocks)) + 1]
