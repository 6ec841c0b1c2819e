"""`deploy/nginx.conf`, in a real nginx, and `deploy/alaya.service`."""

import asyncio
import shutil
import ssl
import subprocess
from pathlib import Path

import httpx2
import pytest

from alaya.operations.listing import LOADER
from tests.mcp_support import HELLO
from tests.support import COMMAND, ROOT, Caller, free_port, refusal, until

pytestmark = pytest.mark.long


def needs(program):
    return shutil.which(program) or pytest.skip(f"Install {program}.")


@pytest.fixture
def behind_nginx(fresh, tmp_path):
    nginx, port = needs("nginx"), free_port()
    alaya = fresh(ALAYA_EMBEDDINGS="off", ALAYA_PUBLIC_URL=f"https://localhost:{port}")
    upstream = alaya.run("up")["url"]
    files = ["-keyout", tmp_path / "privkey.pem", "-out", tmp_path / "fullchain.pem"]
    name = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run([needs("openssl"), "req", "-x509", "-noenc", *files, *name], check=True)
    site = (ROOT / "deploy/nginx.conf").read_text().replace("/etc/ssl/alaya", str(tmp_path))
    site = site.replace("http://127.0.0.1:7411", upstream).replace("443", f"127.0.0.1:{port}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    spills = "".join(f"{kind}_temp_path spill;" for kind in kinds)
    (tmp_path / "nginx.conf").write_text(f"pid pid; events {{}} http {{ {spills}\n{site} }}")
    command = [nginx, "-p", tmp_path, "-e", "stderr", "-c", "nginx.conf", "-g", "daemon off;"]
    with subprocess.Popen(command) as server:
        try:
            until((tmp_path / "pid").exists)
            yield alaya, f"https://localhost:{port}", tmp_path / "fullchain.pem"
        finally:
            server.terminate()


def test_calls_oauth_and_mcps_stream_pass_through_nginx(behind_nginx, fresh):
    alaya, url, certificate = behind_nginx
    token = alaya.home.owner_token()
    mate = fresh("mate", ALAYA_URL=url, ALAYA_TOKEN=token, SSL_CERT_FILE=str(certificate))
    assert mate.run("remember", "Through TLS")["standing"] == "active"
    assert refusal(Caller(url, token, "w"), "status").status == 503  # It is not trusted here.

    async def use(http):
        metadata = (await http.get("/.well-known/oauth-protected-resource/mcp")).json()
        assert metadata["resource"] == f"{url}/mcp"
        large = await http.post("/v1/remember", json={"text": "x" * 3_000_000})
        assert large.json()["error"]["code"] == "TOO_LARGE"

        opened = await http.post("/mcp", json=HELLO)
        http.headers["Mcp-Session-Id"] = opened.headers["Mcp-Session-Id"]
        await http.post("/mcp", json={"jsonrpc": "2.0", "method": "notifications/initialized"})
        async with http.stream("GET", "/mcp") as stream:
            load = {"name": LOADER, "arguments": {"group": "review"}}
            await http.post("/mcp", json=HELLO | {"method": "tools/call", "params": load})
            lines = stream.aiter_lines()
            while "tools/list_changed" not in await anext(lines):
                pass
            await asyncio.to_thread(alaya.run, "down")
            assert not any([line.startswith("data") async for line in lines])  # A clean end.

    async def host():
        headers = {"Authorization": f"Bearer {token}"}
        headers["Accept"] = "application/json, text/event-stream"
        trust = ssl.create_default_context(cafile=certificate)
        async with httpx2.AsyncClient(
            base_url=url, headers=headers, verify=trust, timeout=60
        ) as it:
            await use(it)

    asyncio.run(host())


def test_systemd_accepts_the_unit(tmp_path):
    (tmp_path / ".local/bin").mkdir(parents=True)
    (tmp_path / ".local/bin/alaya").symlink_to(Path(COMMAND))
    command = [needs("systemd-analyze"), "--user", "verify", ROOT / "deploy/alaya.service"]
    env = {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
