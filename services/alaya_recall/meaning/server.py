"""Embeddings from a server that speaks OpenAI's API, or Ollama's."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import httpx2
import numpy as np

from alaya import ids
from alaya.errors import Unavailable
from alaya.redaction import redact
from alaya.settings import Settings
from alaya_recall.rules.corpus import Numbers
from alaya_recall.rules.meaning import Embedded, unit

_OPENAI, _OLLAMA = "/v1/embeddings", "/api/embed"
_OLLAMA_PORT = 11434
_QUERY_TIMEOUT = 2.0
_BATCH_TIMEOUT = 30.0  # Ollama loads its model on the first call.
_BUSY = (429, 503)
# What these families were trained to find before a query, and before a text. No server adds it.
_PREFIXES = {
    "nomic-embed": ("search_query: ", "search_document: "),
    "e5-": ("query: ", "passage: "),
}
_HINT = "Check ALAYA_EMBEDDINGS, ALAYA_EMBEDDINGS_MODEL and ALAYA_EMBEDDINGS_KEY."


class _Status(Unavailable):
    def __init__(self, status: int) -> None:
        super().__init__(f"The embeddings server answered with status {status}.", hint=_HINT)
        self.answered = status


class Server:
    def __init__(self, settings: Settings) -> None:
        key = settings.embeddings_key
        try:
            url = urlsplit(settings.embeddings)
            paths = _paths(url.path.rstrip("/"), url.port)
        except ValueError:
            raise Unavailable("ALAYA_EMBEDDINGS is not a URL.", hint=_HINT) from None
        self._client = httpx2.Client(
            headers={"Authorization": f"Bearer {key}"} if key else None,
            trust_env=url.hostname not in ("localhost", "127.0.0.1", "::1"),
        )
        self._size = 0
        for path in paths:
            self._url = url._replace(path=path).geturl()
            is_ollama = path.endswith(_OLLAMA) or url.port == _OLLAMA_PORT
            usual = "nomic-embed-text" if is_ollama else "text-embedding-3-small"
            self._model = settings.embeddings_model or usual
            try:
                (sample,) = self._ask(
                    ["A server that cannot embed should fail now."], _BATCH_TIMEOUT
                )
                break
            except _Status as error:
                if error.answered not in (404, 405) or path == paths[-1]:
                    raise
        self._size = len(sample)
        families = (both for name, both in _PREFIXES.items() if name in self._model.lower())
        self._asking, self._storing = next(families, ("", ""))
        # With the address: a server that holds one model may ignore the name that it is given.
        model = self._storing + self._model
        self.name = ids.short(ids.derive(url.hostname or "", url.port or 0, model, self._size))

    def embed_all(self, texts: Sequence[str]) -> list[Numbers | None]:
        """None for a text that the server refuses, which must not hold up the others."""
        if not texts:
            return []
        said = [self._storing + (redact(one).strip() or ".") for one in texts]
        for _ in range(2):  # A passing fault spares them the second time.
            try:
                return list(self._ask(said, _BATCH_TIMEOUT))
            except _Status as error:
                if error.answered in _BUSY:
                    raise
                self._ask(["Is it these texts, or every text?"], _BATCH_TIMEOUT)
        return [self.embed_all([text])[0] for text in texts] if len(texts) > 1 else [None]

    def embed_query(self, query: str) -> Embedded:
        return Embedded([""], self._ask([self._asking + redact(query)], _QUERY_TIMEOUT))

    def _ask(self, texts: list[str], timeout: float) -> Numbers:
        try:
            response = self._client.post(
                self._url, json={"model": self._model, "input": texts}, timeout=timeout
            )
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            why = type(error).__name__  # Its message may hold the URL's password.
            raise Unavailable(
                f"The embeddings server did not answer ({why}).", hint=_HINT
            ) from None
        if response.status_code != 200:
            raise _Status(response.status_code)
        try:
            rows = np.array(_vectors(response.json()), np.float32)
        except (AttributeError, KeyError, TypeError, ValueError):
            rows = np.zeros(0, np.float32)
        expected = (len(texts), self._size or rows.shape[-1])
        if rows.shape != expected or not rows.size or not np.isfinite(rows).all():
            raise Unavailable("The embeddings server did not return fitting vectors.", hint=_HINT)
        return unit(rows)


def _paths(given: str, port: int | None) -> list[str]:
    """The endpoints to try, for the URL of an endpoint, of an API's root, or of a server."""
    if given.endswith(("/embeddings", _OLLAMA)):
        return [given]
    if given:
        return [
            f"{given}/embeddings",
            f"{given}{_OPENAI}",
            f"{given.removesuffix('/api')}{_OLLAMA}",
        ]
    return [_OLLAMA, _OPENAI] if port == _OLLAMA_PORT else [_OPENAI, _OLLAMA, "/embeddings"]


def _vectors(reply: Any) -> Any:
    if "data" not in reply:
        return reply["embeddings"]
    return [one["embedding"] for one in sorted(reply["data"], key=lambda one: one.get("index", 0))]
