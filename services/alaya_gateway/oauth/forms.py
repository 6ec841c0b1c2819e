"""Reading the parameters of a request that anybody may send, and refusing it as the RFCs do."""

import re
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Message, Receive

from alaya import limits
from alaya.errors import AlayaError, Invalid
from alaya_gateway import messages

_FIELDS = 64
_FORM = "application/x-www-form-urlencoded"
_NOT_IN_DESCRIPTIONS = re.compile(r'[^ -~]|["\\]')  # RFC 6749, section 5.2.


async def read(request: Request, *, is_json: bool = False) -> tuple[dict[str, str], Request]:
    """The parameters, and a request whose body can still be read."""
    data = await messages.body(request, limits.FORM_BYTES)
    unread = Request(request.scope, replayed(data, request.receive))
    if is_json:
        return {}, unread
    if request.method != "POST":
        data = request.scope["query_string"]
    elif request.headers.get("content-type", "").partition(";")[0].strip() != _FORM:
        raise Invalid("The body is not a form.", hint=f"Send it as {_FORM}.")
    try:
        pairs = parse_qsl(data.decode("ascii"), True, errors="strict", max_num_fields=_FIELDS)
    except ValueError:
        raise Invalid(
            "The parameters cannot be read.", hint=f"Send at most {_FIELDS}, in URL-encoded UTF-8."
        ) from None
    given = dict(pairs)
    # RFC 8707 lets `resource` be repeated, and some clients add it to a URL that has it.
    if len(given) < len(pairs) - max(pairs.count(("resource", given.get("resource", ""))) - 1, 0):
        raise Invalid("A parameter is given twice.", hint="Send each once.")
    return given, unread


def replayed(data: bytes, then: Receive) -> Receive:
    """For a body that has been read, and is to be read again."""
    unread: list[Message] = [{"type": "http.request", "body": data}]

    async def receive() -> Message:
        return unread.pop() if unread else await then()

    return receive


def failure(error: AlayaError, code: str) -> Response:
    if error.status in (429, 500, 503):
        code = "server_error" if error.status == 500 else "temporarily_unavailable"
    description = _NOT_IN_DESCRIPTIONS.sub("'", f"{error.message} {error.hint}")
    body = {"error": code, "error_description": description}
    wait = {} if error.retry_after is None else {"Retry-After": str(error.retry_after)}
    return JSONResponse(body, error.status, {"Cache-Control": "no-store", **wait})
