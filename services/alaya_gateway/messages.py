"""Reading a request's body, and answering in Alaya's shape."""

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from alaya import limits
from alaya.errors import AlayaError, Invalid, TooLarge, Unauthenticated

_DRAINED = 32 * limits.REQUEST_BYTES


async def body(request: Request, limit: int = limits.REQUEST_BYTES) -> bytes:
    """Reads on past the limit, keeping nothing: a client that is cut off never sees the reason."""
    chunks, size = [], 0
    try:
        async for chunk in request.stream():
            size += len(chunk)
            if size <= limit:
                chunks.append(chunk)
            elif size > _DRAINED:
                break
    except ClientDisconnect:
        raise Invalid("The request was cut short.", hint="Send it again.") from None
    if size > limit:
        raise TooLarge(f"The request is larger than {limit:,} bytes.", hint="Send less at once.")
    return b"".join(chunks)


def json(data: bytes) -> Response:
    return Response(data, media_type="application/json")


def failure(error: AlayaError, challenge: str = "Bearer") -> Response:
    headers = {"WWW-Authenticate": challenge} if isinstance(error, Unauthenticated) else {}
    if error.retry_after is not None:
        headers["Retry-After"] = str(error.retry_after)
    return JSONResponse(error.as_json(), error.status, headers)
