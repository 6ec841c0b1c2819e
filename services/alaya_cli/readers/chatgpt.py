"""ChatGPT's export: each conversation is a tree, of which one branch was kept."""

import re
from collections.abc import Iterator
from functools import partial

from alaya.speech import without_injected
from alaya_cli.readers.files import Source
from alaya_cli.readers.records import Json, Message, Record, attempt, each, needed, time_of, turns

# A named thing is marked up like a citation, but its name is part of the sentence.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*", ?"([^"\ue200]*)"[^\ue200\ue201]*\ue201')
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue20f]|【[\\d:]+†[^【】]*】")


def recognises(value: Json) -> bool:
    return isinstance(value.get("mapping"), dict) and (
        "current_node" in value or "create_time" in value or "title" in value
    )


def read(source: Source) -> Iterator[Record]:
    return each(source, _conversation)


def _conversation(line: int, conversation: Json) -> Iterator[Record]:
    nodes = needed(conversation, "mapping", dict)
    branch: dict[str, Json] = {}
    id = conversation.get("current_node", "")
    if id not in nodes:
        id = max(reversed(nodes), key=lambda id: _created(nodes[id]), default=None)
    while isinstance(nodes.get(id), dict) and id not in branch:
        branch[id] = nodes[id]
        id = nodes[id].get("parent")
    for id, node in reversed(branch.items()):
        if node.get("message"):
            yield from attempt(line, node["message"], partial(_message, conversation, id))


def _created(node: object) -> str:
    message = node.get("message") if isinstance(node, dict) else None
    return (isinstance(message, dict) and time_of(message.get("create_time"))) or ""


def _message(conversation: Json, id: str, line: int, message: Json) -> Iterator[Record]:
    role, content = needed(message, "author", dict).get("role"), message.get("content") or {}
    if (
        role in ("user", "assistant")
        and message.get("recipient") in ("all", None)
        and content.get("content_type") in ("text", "multimodal_text")
        and not (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    ):
        parts = [part for part in content.get("parts") or () if isinstance(part, str) and part]
        text = without_injected(_CITATION.sub("", _ENTITY.sub(r"\1", "\n".join(parts))))
        names = (conversation.get(key) for key in ("id", "conversation_id", "create_time"))
        time = message.get("create_time") or conversation.get("create_time")
        session = next(filter(None, names), "chatgpt")
        yield from turns(line, "chatgpt", session, Message(id, role, text, time))
