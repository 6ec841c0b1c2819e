"""Stands in for a server of models, which the tests cannot download."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from zlib import crc32

SYNONYMS = {"puppy": "dog"}


def vector(text, size):
    """A bag of words."""
    counts = [0.01] * size
    for word in re.findall(r"\w{3,}", text.lower()):
        counts[crc32(SYNONYMS.get(word, word).encode()) % size] += 1
    return counts


def verdict(verdict="accept", confidence=0.9, reason="It is clear, and will last.", **more):
    """A triage model's answer."""
    return json.dumps({"verdict": verdict, "confidence": confidence, "reason": reason, **more})


def reply(answer="It does.", used=(), drafts=()):
    """A chat model's answer."""
    return json.dumps({"answer": answer, "used": used, "drafts": drafts})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.seen.append({**body, "path": self.path, "key": self.headers["Authorization"]})
        server.answering.wait()
        texts = body.get("input", ())
        rows = [vector(text, 96 if body["model"] == "wide" else 64) for text in texts]
        if self.path not in server.paths:
            return self.send_error(404)
        if any("unembeddable" in text for text in texts):
            return self.send_error(500)
        if server.lacks_json_mode and "response_format" in body:
            return self.send_error(400)
        if "messages" in body and server.says is not None:
            says = server.says
            says = says(json.loads(body["messages"][-1]["content"])) if callable(says) else says
            if isinstance(says, int):
                return self.send_error(says)
            message = {"message": {"content": says}}
            reply = message if self.path == "/api/chat" else {"choices": [message]}
        elif "messages" in body:
            asked = json.loads(body["messages"][-1]["content"])
            agrees = asked.get("reference", "") in asked.get("answer", "")
            said = asked.get("recalled") or ("Yes." if agrees else "No.")
            reply = {"choices": [{"message": {"content": said}}]}
        elif self.path == "/api/embed":
            reply = {"embeddings": rows}
        else:
            reply = {"data": [{"index": n, "embedding": row} for n, row in enumerate(rows)][::-1]}
        self.send_response(200)
        self.end_headers()
        return self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(*paths):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.seen, server.answering = paths, [], threading.Event()
        # What a chat model answers, if not a judge's verdict: words, an HTTP status, or a function
        # from the question to either.
        server.says, server.lacks_json_mode = None, False
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.answering.set()
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.answering.set()
            server.shutdown()
