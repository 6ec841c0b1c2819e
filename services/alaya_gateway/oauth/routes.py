"""OAuth's routes. What answers them is loaded by the first request."""

from functools import cache, partial
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from alaya.reach import Reach
from alaya_gateway import sdk
from alaya_gateway.oauth import site
from alaya_gateway.oauth.grants import Grants

if TYPE_CHECKING:
    from alaya_gateway.oauth.endpoints import Endpoints

_METHODS = {
    f"{site.RESOURCE_METADATA}/mcp": ["GET"],
    site.RESOURCE_METADATA: ["GET"],  # Where some clients look first.
    site.SERVER_METADATA: ["GET"],
    site.REGISTRATION_PATH: ["POST"],
    site.AUTHORIZATION_PATH: ["GET", "POST"],
    site.CONSENT_PATH: ["GET", "POST"],
    site.TOKEN_PATH: ["POST"],
    site.REVOCATION_PATH: ["POST"],
}


def routes(reach: Reach, grants: Grants) -> list[Route]:
    @cache
    def endpoints() -> "Endpoints":
        from alaya_gateway.oauth.endpoints import Endpoints

        return Endpoints(reach, grants)

    async def serve(path: str, request: Request) -> Response:
        await sdk.loaded()
        return await endpoints().serve(path, request)

    return [Route(path, partial(serve, path), methods=some) for path, some in _METHODS.items()]
