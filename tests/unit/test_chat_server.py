import asyncio

import pytest

from alaya.models.chat import Chat, Refusal
from tests.models import serving


def ask(url):
    return asyncio.run(Chat("chat", url, "small").ask("Answer in JSON.", {"text": "Why?"}))


def test_a_server_with_no_json_mode_is_asked_again_without_it():
    with serving("/v1/chat/completions") as models:
        models.says, models.lacks_json_mode = '```json\n{"answer": 4}\n```', True
        assert ask(models.url) == ask(models.url) == {"answer": 4}
    assert ["response_format" in one for one in models.seen] == [True, False, False]


def test_ollama_is_told_how_much_to_read():
    with serving("/api/chat") as models:
        models.says = "{}"
        ask(f"{models.url}/api")
    assert models.seen[0]["options"] == {"num_ctx": 8192}


@pytest.mark.parametrize(("status", "is_busy"), [(429, True), (401, False)])
def test_a_rate_limit_is_told_from_a_fault(status, is_busy):
    with serving("/v1/chat/completions") as models, pytest.raises(Refusal) as refused:
        models.says = status
        ask(models.url)
    assert (refused.value.is_busy, len(models.seen)) == (is_busy, 1)
