"""Small files in the shapes that other tools write."""

import json
import sqlite3

TIME = "2026-03-02T09:30:00.000Z"


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def claude(uuid, role, content, reply=None, **fields):
    message = {"role": role, "content": content, "id": reply}
    record = {"type": role, "uuid": uuid, "sessionId": "s-claude", "timestamp": TIME}
    return {**record, "message": message, **fields}


def text(words, kind="text"):
    return {"type": kind, "text": words}


def codex(kind, **payload):
    return {"timestamp": TIME, "type": kind, "payload": payload}


def codex_item(role, *words):
    kind = "output_text" if role == "assistant" else "input_text"
    return {"type": "message", "role": role, "content": [text(one, kind) for one in words]}


def gemini(id, kind, content, **fields):
    return {"id": id, "timestamp": TIME, "type": kind, "content": content, **fields}


def gemini_header(**fields):
    return {"sessionId": "s-gemini", "projectHash": "0" * 64, "startTime": TIME, **fields}


def chatgpt_node(parent, role, *parts, kind="text", **fields):
    content = {"content_type": kind, "parts": list(parts)}
    message = {"author": {"role": role}, "content": content, "recipient": "all", **fields}
    return {"parent": parent, "message": message}


def chatgpt(id, *said):
    nodes = {"0": {"parent": None, "message": None}}
    for number, words in enumerate(said):
        nodes[str(number + 1)] = chatgpt_node(str(number), ("user", "assistant")[number % 2], words)
    return {"id": id, "create_time": 1772443800.5, "mapping": nodes, "current_node": str(len(said))}


def claude_ai(id, *said):
    messages = [
        {"uuid": f"m{n}", "sender": ("human", "assistant")[n % 2], "text": words, "content": []}
        for n, words in enumerate(said)
    ]
    return {"uuid": id, "created_at": TIME, "chat_messages": messages}


def aelfrice(path, *beliefs, more_columns=""):
    """Left open, so that its rows are only in the write-ahead log."""
    db = sqlite3.connect(path, isolation_level=None)
    db.execute("PRAGMA journal_mode = WAL")
    columns = "id, content, alpha DEFAULT 3.0, beta DEFAULT 1.0, type, lock_level, created_at"
    db.execute(f"CREATE TABLE beliefs ({columns}{more_columns})")
    for belief in beliefs:
        marks = ", ".join("?" * len(belief))
        db.execute(
            f"INSERT INTO beliefs ({', '.join(belief)}) VALUES ({marks})", [*belief.values()]
        )
    return db


ASKED, ANSWERED = "Where is the café\u2028迁移?", "In the basement."
FILES = {
    "turns": (
        "chat.jsonl",
        lines(
            {"id": "1", "session": "s", "speaker": "Ada", "text": ASKED},
            {"id": "2", "session": "s", "speaker": "assistant", "text": ANSWERED},
        ),
    ),
    "claude-code": (
        "s-claude.jsonl",
        lines(claude("u", "user", ASKED), claude("a", "assistant", [text(ANSWERED)], "r")),
    ),
    "codex": (
        "rollout-1.jsonl",
        lines(
            codex("session_meta", id="s-codex"),
            codex("response_item", **codex_item("user", ASKED)),
            codex("event_msg", type="user_message", message=ASKED),
            codex("event_msg", type="agent_message", message=ANSWERED),
            codex("response_item", **codex_item("assistant", ANSWERED)),
        ),
    ),
    "gemini-cli": (
        "session-1.jsonl",
        lines(gemini_header(), gemini("u", "user", ASKED), gemini("a", "gemini", ANSWERED)),
    ),
    "chatgpt": ("conversations-000.json", json.dumps([chatgpt("c", ASKED, ANSWERED)], indent=2)),
    "claude-ai": ("conversations.json", json.dumps([claude_ai("d", ASKED, ANSWERED)])),
    "mem0": (
        "mem0.json",
        json.dumps(
            {"results": [{"id": "a", "memory": "Likes tea"}, {"id": "b", "memory": "喜欢用 pnpm"}]},
            indent=1,
        ),
    ),
    "mcp-memory": (
        "memory.json",
        lines(
            {
                "type": "entity",
                "name": "Shop",
                "entityType": "app",
                "observations": ["Runs on Fly"],
            },
            {"type": "relation", "from": "Shop", "to": "Stripe", "relationType": "depends_on"},
        ),
    ),
    "claude-memory": (
        "testing.md",
        "---\nname: Tests\ntype: feedback\n---\n\nNever mock the database.\nIt hid a bug.\n",
    ),
    "document": ("notes.md", "发布说明\n第二行\n\n# Deploys\n\nWe ship on Tuesdays.\n"),
}
