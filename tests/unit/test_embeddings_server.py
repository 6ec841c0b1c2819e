import pytest

from alaya.settings import Settings
from alaya_recall.meaning.server import Server
from tests.models import serving
from tests.support import free_port, refusal


def server_at(url, tmp_path, **more):
    return Server(Settings({"ALAYA_HOME": str(tmp_path), "ALAYA_EMBEDDINGS": url, **more}))


@pytest.mark.parametrize(
    ("given", "served"),
    [
        ("", "/v1/embeddings"),
        ("/v1/", "/v1/embeddings"),
        ("/v1/embeddings", "/v1/embeddings"),
        ("", "/api/embed"),
        ("/api/embed", "/api/embed"),
    ],
)
def test_either_api_is_found_and_vectors_keep_their_order(tmp_path, given, served):
    with serving(served) as models:
        server = server_at(models.url + given, tmp_path, ALAYA_EMBEDDINGS_MODEL="plain")
        dog, cat, puppy = server.embed_all(["dog", "cat", "puppy"])
    assert dog @ puppy == pytest.approx(1) and dog @ cat < 0.1


def test_a_secret_is_masked_before_it_is_sent_and_the_key_is_a_header(tmp_path):
    with serving("/v1/embeddings") as models:
        server = server_at(models.url, tmp_path, ALAYA_EMBEDDINGS_KEY="env:K", K="k1")
        server.embed_query("why does postgresql://app:hunter2secret@db/x fail")
    assert "hunter2secret" not in str(models.seen)
    assert (models.seen[-1]["input"][0][:8], models.seen[-1]["key"]) == ("why does", "Bearer k1")


def test_a_text_that_is_refused_holds_up_no_other(tmp_path):
    with serving("/v1/embeddings") as models:
        made = server_at(models.url, tmp_path).embed_all(["dog", "unembeddable", "cat"])
    assert [one is None for one in made] == [False, True, False]


def test_a_wrong_address_is_named_without_its_password(tmp_path):
    error = refusal(server_at, f"http://me:hunter2@127.0.0.1:{free_port()}", tmp_path)
    assert error.message == "The embeddings server did not answer (ConnectError)."
    with serving() as models:
        assert "status 404" in refusal(server_at, models.url, tmp_path).message
    assert "not a URL" in refusal(server_at, "http://127.0.0.1:port", tmp_path).message


@pytest.mark.parametrize(
    ("model", "query", "text"),
    [
        ("nomic-embed-text:v1.5", "search_query: dog", "search_document: dog"),
        ("multilingual-E5-large", "query: dog", "passage: dog"),
        ("text-embedding-3-small", "dog", "dog"),
    ],
)
def test_a_model_gets_the_prefixes_that_it_was_trained_with(tmp_path, model, query, text):
    with serving("/v1/embeddings") as models:
        server = server_at(models.url, tmp_path, ALAYA_EMBEDDINGS_MODEL=model)
        server.embed_query("dog")
        server.embed_all(["dog"])
    assert [one["input"] for one in models.seen[-2:]] == [[query], [text]]
