"""Claude's export of conversations."""

from collections.abc import Iterator
from functools import partial

from alaya.speech import without_injected
from alaya_cli.readers.files import Source
from alaya_cli.readers.records import Json, Message, Record, attempt, each, needed, texts, turns

_ROLES = {"human": "user", "assistant": "assistant"}


def recognises(value: Json) -> bool:
    return "chat_messages" in value


def read(source: Source) -> Iterator[Record]:
    return each(source, _conversation)


def _conversation(line: int, conversation: Json) -> Iterator[Record]:
    for number, message in enumerate(needed(conversation, "chat_messages", list), 1):
        yield from attempt(line, message, partial(_message, conversation, number))


def _message(conversation: Json, number: int, line: int, message: Json) -> Iterator[Record]:
    if role := _ROLES.get(needed(message, "sender")):
        # `text` also has the model's thinking, and a notice in place of each tool call.
        blocks = list(filter(str.strip, texts(message.get("content"), "text")))
        text = without_injected("\n\n".join(blocks or texts(message.get("text"))))
        time = message.get("created_at") or conversation.get("created_at")
        said = Message(message.get("uuid") or f"turn-{number}", role, text, time)
        yield from turns(line, "claude", conversation.get("uuid") or "claude", said)
