"""Errors, in the one shape that HTTP, MCP and the command line all report.

A message names the thing and the reason, and the hint says what to do next. Neither ever quotes
remembered text.
"""

from typing import Any


class AlayaError(Exception):
    """A failure with a stable code for programs and a next step for people."""

    status = 500
    code = "INTERNAL"

    def __init__(
        self, message: str, *, hint: str, code: str | None = None, retry_after: int | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.retry_after = retry_after  # Seconds. With it, nothing was done, so a retry is safe.
        if code:
            self.code = code

    def as_json(self) -> dict[str, Any]:
        wait = {} if self.retry_after is None else {"retry_after": self.retry_after}
        return {"error": {"code": self.code, "message": self.message, "hint": self.hint, **wait}}


class Invalid(AlayaError):
    status = 400
    code = "VALIDATION"


class Unauthenticated(AlayaError):
    status = 401
    code = "UNAUTHENTICATED"


class Forbidden(AlayaError):
    status = 403
    code = "FORBIDDEN"


class NotFound(AlayaError):
    """Unknown, or hidden from this caller: the two must look alike."""

    status = 404
    code = "NOT_FOUND"


class Refused(AlayaError):
    """A rule does not allow this in the present state."""

    status = 409
    code = "REFUSED"


class TooLarge(AlayaError):
    status = 413
    code = "TOO_LARGE"


class TooFast(AlayaError):
    """The caller is past a rate, or has too much waiting."""

    status = 429
    code = "TOO_FAST"


# Its code when the caller has no valid token either, so that waiting will not help.
TOO_MANY_FAILURES = "TOO_MANY_FAILURES"


class Unavailable(AlayaError):
    """A part is down. A write that ends this way may or may not have been recorded."""

    status = 503
    code = "UNAVAILABLE"
    idempotency_key: str | None = None  # Set by `alaya.client`: with it, the write can be repeated.


START_HINT = "Start it with `alaya up`, or run `alaya doctor` to see why it stopped."


def from_json(status: int, body: dict[str, Any]) -> AlayaError:
    """Rebuild an error that crossed a wire."""
    kind = next((kind for kind in AlayaError.__subclasses__() if kind.status == status), AlayaError)
    error = body["error"]
    wait = error.get("retry_after")
    return kind(error["message"], hint=error["hint"], code=error["code"], retry_after=wait)
