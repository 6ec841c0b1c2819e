import pytest

from alaya.settings import Settings
from tests.support import refusal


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
