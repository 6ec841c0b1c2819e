import os
import re
from fnmatch import fnmatch
from unittest.mock import patch

import pytest

from alaya import reach
from alaya.settings import Settings
from alaya_cli.embedded import last_up
from alaya_cli.home import CONTENTS, Home
from tests.support import ROOT, refusal


def settings(home, **env):
    return Settings({"ALAYA_HOME": str(home), **env})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_environment_wins_over_the_file(tmp_path, encoding):
    text = 'url = "http://file"\r\nembeddings = false\r\n'
    (tmp_path / "config.toml").write_bytes(text.encode(encoding))
    read = settings(tmp_path, ALAYA_URL="http://env")
    assert (read.url, read.embeddings, read.policy) == ("http://env", "off", "solo")


def test_a_secret_can_be_given_by_reference(tmp_path, monkeypatch):
    (tmp_path / "token").write_text("from a file\n")
    monkeypatch.setattr("keyring.get_password", lambda service, name: f"{service}/{name}")
    for value, secret in {
        f"file:{tmp_path}/token": "from a file",
        "env:OTHER": "from a variable",
        "keychain:work": "alaya/work",
        "plain": "plain",
    }.items():
        assert settings(tmp_path, ALAYA_TOKEN=value, OTHER="from a variable").token == secret
    missing = settings(tmp_path, ALAYA_TOKEN="env:NOTHING")
    assert "env:NOTHING" in refusal(lambda: missing.token).message


@pytest.mark.parametrize(("text", "says"), [("url = ", "not valid TOML"), ("uri = 1", "uri")])
def test_a_bad_file_is_named(tmp_path, text, says):
    (tmp_path / "config.toml").write_text(text)
    assert says in refusal(lambda: settings(tmp_path).url).message


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"PUBLIC_URL": "alaya.example"}, "ALAYA_PUBLIC_URL"),
        ({"PUBLIC_URL": "https://alaya.example/mcp"}, "ALAYA_PUBLIC_URL"),
        ({"PUBLIC_URL": "https://me:secret@alaya.example"}, "ALAYA_PUBLIC_URL"),
        ({"ALLOWED_HOSTS": "gateway,*"}, "ALAYA_ALLOWED_HOSTS"),
        ({"ALLOWED_ORIGINS": "*"}, "ALAYA_ALLOWED_ORIGINS"),
        ({"PROXY_HEADER": "X-User"}, "Only one"),
        ({"PROXY_HEADER": "X-User", "PROXY_ADDRESSES": "proxy"}, "ALAYA_PROXY_ADDRESSES"),
        ({"PROXY_HEADER": "X-User", "PROXY_ADDRESSES": "0.0.0.0/0"}, "every address"),
    ],
)
def test_a_bad_setting_of_the_gateways_is_named(tmp_path, given, says):
    env = {f"ALAYA_{name}": value for name, value in given.items()}
    assert says in refusal(reach.of, settings(tmp_path, **env)).message


@pytest.mark.parametrize(
    ("url", "host", "issuer"),
    [
        ("", "LocalHost:7411", "http://localhost:7411"),
        ("", "[::1]:7411", "http://[::1]:7411"),
        ("", "gateway:7411", None),
        ("HTTPS://Alaya.example:443/", "127.0.0.1:7411", "https://alaya.example"),
        ("http://alaya.example", "alaya.example", None),
    ],
)
def test_oauth_has_an_issuer_only_over_https_or_on_loopback(tmp_path, url, host, issuer):
    assert reach.of(settings(tmp_path, ALAYA_PUBLIC_URL=url)).issuer(host) == issuer


def test_a_proxy_is_known_by_its_network(tmp_path):
    (tmp_path / "config.toml").write_text('proxy_header = "U"\nproxy_addresses = ["192.0.2.0/30"]')
    peers = ("192.0.2.1", "::ffff:192.0.2.1", "192.0.2.4", "127.0.0.1", "")
    assert list(filter(reach.of(settings(tmp_path)).trusts, peers)) == list(peers[:2])


@pytest.mark.parametrize("switch", ["capture", "mirror_memory", "log_misses", "nats_fallback"])
def test_only_a_clear_yes_gives_a_consent(tmp_path, switch):
    def read(word):
        return getattr(settings(tmp_path, **{f"ALAYA_{switch.upper()}": word}), switch)

    assert [
        word for word in ("0", "n", "none", "disabled", "false ", "1", " True", "on") if read(word)
    ] == ["1", " True", "on"]


def test_a_service_is_handed_the_settings_as_they_were_read(tmp_path):
    (tmp_path / "config.toml").write_text(
        'extractors = ["a --x=1,2", "b"]\nrate_limit = 0\nlog_misses = true\nseal_seconds = 0.5'
    )
    ours = settings(tmp_path, ALAYA_CHAT_KEY="env:K", K="k1", ALAYA_ALLOWED_HOSTS="a, b")
    theirs = Settings({**ours.of_services(), "ALAYA_HOME": str(tmp_path / "elsewhere")})
    assert (theirs.extractors, theirs.allowed_hosts) == (["a --x=1,2", "b"], ["a", "b"])
    assert (theirs.rate_limit, theirs.log_misses, theirs.seal_seconds) == (0, True, 0.5)
    assert theirs.chat_key == "k1"
    (tmp_path / "config.toml").write_text("extractors = false")
    assert settings(tmp_path).extractors == []


@pytest.mark.parametrize(("given", "kept"), [({}, "team"), ({"ALAYA_POLICY": "solo"}, "solo")])
def test_a_start_without_the_policy_keeps_the_last_one(tmp_path, given, kept):
    home = Home(tmp_path)
    home.create()
    with patch.dict(os.environ, ALAYA_HOME=str(tmp_path), ALAYA_POLICY="team", clear=True):
        last_up.record(home, Settings())
    with patch.dict(os.environ, given, ALAYA_HOME=str(tmp_path), clear=True):
        last_up.keep_guards(home, now := Settings())
        assert (now.policy, now.privacy) == (kept, "personal")


def test_a_purge_knows_all_that_the_code_puts_in_a_home():
    at_the_top = re.compile(r'(?:home(?:\.path)?|= path) / "(\w[\w.-]*)"')
    sources = (
        one for one in (ROOT / "services/alaya_cli").rglob("*.py") if "bench" not in one.parts
    )
    named = {name for one in sources for name in at_the_top.findall(one.read_text())}
    assert {"extracted", "nats"} <= named
    assert [name for name in named if not any(fnmatch(name, one) for one in CONTENTS)] == []
