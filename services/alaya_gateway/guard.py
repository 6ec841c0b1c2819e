"""The checks on `Host` and `Origin`, which every request passes first.

The one stops a page that points its own name at this server, and the other a page that calls it.
"""

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from alaya.errors import AlayaError, Forbidden
from alaya.reach import Reach, host_of
from alaya_gateway import messages

# A load balancer calls these by an address that nobody knows beforehand, and they hold no secret.
PROBES = ("/healthz", "/readyz")


class Misdirected(Forbidden):
    status = 421
    code = "UNKNOWN_HOST"


class Guard:
    def __init__(self, app: ASGIApp, reach: Reach) -> None:
        self._reach = reach
        self._app = app
        if reach.origins:
            self._app = CORSMiddleware(
                app,
                allow_origins=sorted(reach.origins),
                allow_methods=["GET", "POST", "DELETE"],
                allow_headers=["*"],
                expose_headers=["Mcp-Session-Id", "WWW-Authenticate", "Retry-After"],
            )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope["path"], Headers(scope=scope))
        await (messages.failure(refusal) if refusal else self._app)(scope, receive, send)

    def _refusal(self, path: str, headers: Headers) -> AlayaError | None:
        host = ",".join(headers.getlist("host"))  # Two of them make no name.
        if path not in PROBES and not self._reach.serves(host):
            name = host_of(host)
            return Misdirected(
                f"This server does not answer to the name {name}."
                if name
                else "The request has no valid Host header.",
                hint="On the server, set ALAYA_PUBLIC_URL to the URL that clients use, such as "
                f"https://{name or 'alaya.example.com'}. Further names go in ALAYA_ALLOWED_HOSTS.",
            )
        if not all(self._reach.welcomes(origin, host) for origin in headers.getlist("origin")):
            return Forbidden(
                "Pages from that origin may not call this server.",
                hint="If it is yours, add it to ALAYA_ALLOWED_ORIGINS on the server.",
                code="UNKNOWN_ORIGIN",
            )
        return None
