"""Asking a server that speaks OpenAI's chat API, or Ollama's, for one JSON object."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from alaya.errors import Unavailable
from alaya.redaction import redact_json

if TYPE_CHECKING:
    from ssl import SSLContext

_TIMEOUT = 60.0  # For the whole answer. Ollama loads its model on the first call.
_LONGEST = 1_000_000  # Bytes. A model that says more is not going to stop.
_WINDOW = 8192  # Tokens. Ollama's default may be 4,096, and it cuts a longer prompt in silence.
_OPENAI, _OLLAMA = "/chat/completions", "/api/chat"

_without_json_mode: set[tuple[str, str]] = set()


@dataclass(frozen=True, slots=True)
class Chat:
    purpose: str  # As in its settings' names: ALAYA_<PURPOSE>_URL.
    url: str = field(repr=False)
    model: str
    key: str | None = field(default=None, repr=False)
    timeout: float = _TIMEOUT

    @property
    def hint(self) -> str:
        prefix = f"ALAYA_{self.purpose.upper()}"
        return f"Check {prefix}_URL, {prefix}_MODEL and {prefix}_KEY."

    def failure(self, what: str) -> Unavailable:
        return Unavailable(f"The {self.purpose} server {what}.", hint=self.hint)

    async def ask(self, instructions: str, data: Mapping[str, Any]) -> dict[str, Any] | None:
        """None if the answer holds no object. Users' words go only in `data`, which is masked."""
        said = json.dumps(redact_json(dict(data), set()), ensure_ascii=False)
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": said}]
        if (self.url, self.model) not in _without_json_mode:
            try:
                return _object_in(await self._post(messages, in_json=True))
            except Refusal as error:
                if error.answered != 400 or urlsplit(_endpoint(self.url)).path.endswith(_OLLAMA):
                    raise
        # LM Studio, for one, has no JSON mode without a schema. The instructions ask for JSON too.
        answer = await self._post(messages, in_json=False)
        _without_json_mode.add((self.url, self.model))
        return _object_in(answer)

    async def _post(self, messages: list[dict[str, str]], *, in_json: bool) -> bytes:
        import httpx2  # It is large, and rarely wanted.

        body: dict[str, Any] = {"model": self.model, "messages": messages, "stream": False}
        answer = bytearray()
        try:
            url = _endpoint(self.url)
            if urlsplit(url).path.endswith(_OLLAMA):
                body |= {"format": "json", "options": {"num_ctx": _WINDOW}}
            elif in_json:
                body["response_format"] = {"type": "json_object"}
            is_far = urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1")
            client = httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {self.key}"} if self.key else None,
                trust_env=is_far,
                verify=_trusted(is_far),
                timeout=None,  # It would start again with each byte.
            )
            async with (
                asyncio.timeout(self.timeout),
                client,
                client.stream("POST", url, json=body) as response,
            ):
                if response.status_code != 200:
                    raise Refusal(self, response.status_code)
                async for piece in response.aiter_bytes():
                    answer += piece
                    if len(answer) > _LONGEST:
                        return b""
        except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError, ValueError) as error:
            why = type(error).__name__  # Its message may hold the URL's password.
            raise self.failure(f"did not answer ({why})") from None
        return bytes(answer)


class Refusal(Unavailable):
    def __init__(self, chat: Chat, status: int) -> None:
        failure = chat.failure(f"answered with status {status}")
        super().__init__(failure.message, hint=failure.hint)
        self.answered = status

    @property
    def is_busy(self) -> bool:
        """It asks for patience, which says nothing against the question."""
        return self.answered == 429


@cache
def _trusted(by_environment: bool) -> "SSLContext":
    """Reading the certificates holds up the whole process for tens of milliseconds."""
    import httpx2

    return httpx2.create_ssl_context(trust_env=by_environment)


def _endpoint(url: str) -> str:
    """For the URL of an endpoint, of an API's root, or of a server. Ollama has `/v1` too."""
    parts = urlsplit(url)
    path = parts.path.rstrip("/")
    if not path.endswith((_OPENAI, _OLLAMA)):
        path = f"{path}/chat" if path == "/api" else f"{path or '/v1'}{_OPENAI}"
    return parts._replace(path=path).geturl()


def _object_in(answer: bytes) -> dict[str, Any] | None:
    try:
        reply = json.loads(answer)
        content = (reply.get("message") or reply["choices"][0]["message"])["content"]
        # Some models put a fence or their reasoning around it, whatever they are asked.
        content = content.rpartition("</think>")[2]
        return dict(json.loads(content[content.index("{") : content.rindex("}") + 1]))
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        return None
