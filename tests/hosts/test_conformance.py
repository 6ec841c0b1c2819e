"""The MCP project's own conformance suite, against the real gateway."""

import os
import re
import subprocess
import threading
from contextlib import closing, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.support import Alaya

HOSTS = os.environ.get("ALAYA_TEST_HOSTS")
pytestmark = pytest.mark.skipif(not HOSTS, reason="ALAYA_TEST_HOSTS names no folder.")

SCENARIOS = (
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
)


class AddToken(BaseHTTPRequestHandler):
    """The suite cannot send a token. Every other header goes through as it is, `Host` too."""

    def forward(self):
        agent = self.server.agent
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {**self.headers, "Authorization": f"Bearer {agent.token}"}
        with closing(HTTPConnection(urlsplit(agent.url).netloc)) as gateway, suppress(OSError):
            gateway.request(self.command, self.path, body, headers)
            reply = gateway.getresponse()
            self.send_response_only(reply.status)
            for name, value in reply.getheaders():
                if name.lower() != "transfer-encoding":  # Here a body ends with its connection.
                    self.send_header(name, value)
            self.end_headers()
            while chunk := reply.read1():
                self.wfile.write(chunk)

    do_GET = do_POST = do_DELETE = forward


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    alaya = Alaya(tmp_path_factory.mktemp("home"), ALAYA_EMBEDDINGS="off")
    try:
        alaya.run("up")
        with ThreadingHTTPServer(("127.0.0.1", 0), AddToken) as proxy:
            proxy.agent = alaya.owner().invite("agent")
            threading.Thread(target=proxy.serve_forever, daemon=True).start()
            yield f"http://127.0.0.1:{proxy.server_port}/mcp"
            proxy.shutdown()
    finally:
        alaya.shell("down")


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_gateway_passes(url, scenario, tmp_path):
    programs = Path(HOSTS).resolve() / "node_modules" / ".bin"
    done = subprocess.run(
        [programs / "conformance", "server", "--url", url, "--scenario", scenario],
        env={"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "HOME": str(tmp_path)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"Passed: ([1-9]\d*)/\1, 0 failed, 0 warnings", done.stdout), done.stdout
