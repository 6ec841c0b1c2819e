"""A scripted model on loopback, which speaks the APIs of Anthropic, OpenAI and Google."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support import unique

# The reply where no script has one, which is when a host asks for a summary to compact with.
COMPACTED = "Some work was done."
SUMMARY = f"<state_snapshot>{COMPACTED}</state_snapshot>"


class Step(NamedTuple):
    """One reply: words, a tool call, or both."""

    text: str = ""
    tool: str = ""
    arguments: dict | str = {}
    tokens: int = 100  # How full it says that the context is. A host compacts when that is high.


def strings(value):
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)
    elif isinstance(value, str):
        yield value


class Model:
    """A script is cued by words in a user's message, so a subagent can have its own."""

    def __init__(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        self.scripts, self.requests, self.tools = {}, [], set()

    def reply(self, body):
        messages = body.get("messages") or body.get("input") or body.get("contents") or []
        self.tools.update(strings(body.get("tools", ())))
        cue = next((cue for one in reversed(messages) for cue in self._cues(one)), "")
        self.requests.append((cue, "\n".join(strings(messages))))
        return self.scripts[cue].pop(0) if cue else Step(SUMMARY)

    def _cues(self, message):
        """A tool's call and its result may quote a subagent's task."""
        if message.get("role") == "user" or message.get("type") == "agent_message":
            parts = message.get("content") or message.get("parts") or []
            parts = [{"text": parts}] if isinstance(parts, str) else parts
            said = "\n".join(one.get("text") or one.get("encrypted_content", "") for one in parts)
            yield from (cue for cue, steps in self.scripts.items() if steps and cue in said)

    def read(self, cue):
        """The conversation as it was sent, at each request of this script."""
        return [text for cued, text in self.requests if cued == cue]


def _anthropic(step):
    usage = {"input_tokens": step.tokens, "output_tokens": 10}
    message = {"id": unique("msg_"), "type": "message", "role": "assistant", "model": "stand-in"}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": step.text})]
    blocks *= bool(step.text)
    if step.tool:
        call = {"type": "tool_use", "id": unique("toolu_"), "name": step.tool, "input": {}}
        arguments = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
        blocks.append((call, arguments))
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": "tool_use" if step.tool else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}


def _openai(step):
    response = {"id": unique("resp_")}
    yield {"type": "response.created", "response": response}
    if step.text:
        content = [{"type": "output_text", "text": step.text}]
        item = {"type": "message", "id": unique("msg_"), "role": "assistant", "content": content}
        yield {"type": "response.output_item.done", "item": item}
    if step.tool:
        namespace, _, name = step.tool.rpartition(".")
        item = {"call_id": unique("call_"), "name": name, "namespace": namespace or None}
        if isinstance(step.arguments, str):
            item |= {"type": "custom_tool_call", "input": step.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(step.arguments)}
        yield {"type": "response.output_item.done", "item": item}
    usage = {"input_tokens": step.tokens, "output_tokens": 10, "total_tokens": step.tokens + 10}
    yield {"type": "response.completed", "response": response | {"usage": usage}}


def _google_stream(step):
    """Words come in pieces, which the host must put together for its hooks."""
    half = len(step.text) // 2
    if half:
        yield {
            "candidates": [{"content": {"role": "model", "parts": [{"text": step.text[:half]}]}}]
        }
    yield _google(step._replace(text=step.text[half:]))


def _google(step):
    parts = [{"text": step.text}] * bool(step.text)
    parts += [{"functionCall": {"name": step.tool, "args": step.arguments}}] * bool(step.tool)
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": step.tokens, "totalTokenCount": step.tokens + 10},
    }


_STREAMS = {
    "/messages": _anthropic,
    "/responses": _openai,
    ":streamGenerateContent": _google_stream,
}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path, model = self.path.partition("?")[0], self.server.model
        if api := next((api for end, api in _STREAMS.items() if path.endswith(end)), None):
            self._send("text/event-stream", "".join(map(_framed, api(model.reply(body)))))
        elif path.endswith(":generateContent"):
            self._send("application/json", json.dumps(_google(model.reply(body))))
        else:
            self.send_error(404)

    def _send(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _framed(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.model = Model(server.server_port)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.model
        finally:
            server.shutdown()
