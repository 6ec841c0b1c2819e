"""The Inspector's addresses: signing in, the pages, their operations, and their static files."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from alaya import inbound, operations
from alaya.controls import safe
from alaya.errors import AlayaError, Invalid, NotFound, Unauthenticated
from alaya.operations.oauth import SIGN_IN_PATH
from alaya.operations.review import PENDING
from alaya.runtime.failures import explain
from alaya.runtime.telemetry import tracing
from alaya_gateway import messages, pages
from alaya_gateway.inspector import addresses
from alaya_gateway.inspector.browsers import Browsers, check_outlasts_nothing, csrf_of
from alaya_gateway.inspector.pages import ROUTES
from alaya_gateway.inspector.visit import Handler, Page, Visit, zone_of

_POLICY = (
    f"{pages.LOADS_NOTHING}; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_YEAR = 365 * 86_400
_RECENT = 8  # Workspaces.
_NO_STORE = {"Cache-Control": "no-store"}
_TITLES = {403: "Not allowed", 404: "Not found", 503: "A part of Alaya is down"}

_Endpoint = Callable[[Browsers, Request], Awaitable[Response]]


class _Static(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # Asked for again each time, so that no module outlives an upgrade.
        response.headers.update({"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"})
        return response


def routes(browsers: Browsers) -> list[BaseRoute]:
    def route(path: str, endpoint: _Endpoint, method: str = "GET") -> Route:
        async def serve(request: Request) -> Response:
            with tracing.request("inspector", request.path_params.get("operation")):
                try:
                    return await endpoint(browsers, request)
                except Exception as error:
                    return _refusal(request, explain(error, "serving the Inspector"))

        return Route(path, serve, methods=[method])

    def page(address: str, handler: Handler) -> Route:
        method, _, path = address.rpartition(" ")
        return route(f"{here}/{path}".rstrip("/"), partial(_page, path, handler), method or "GET")

    here = f"{addresses.ROOT}/w/{{workspace}}"
    return [
        Mount(addresses.STATIC, _Static(directory=pages.STATIC)),
        Route("/", lambda _: RedirectResponse(addresses.ROOT, 303)),
        route(addresses.ROOT, _home),
        route(SIGN_IN_PATH, _sign_in),
        route(f"{here}/sign-out", _sign_out, "POST"),
        route(f"{here}/zone", _set_zone, "POST"),
        route(f"{here}/v1/{{operation}}", _operation, "POST"),
        *(page(address, handler) for address, handler in ROUTES.items()),
        page("{rest:path}", _nowhere),
    ]


def _refusal(request: Request, error: AlayaError) -> Response:
    if request.method == "POST":
        return JSONResponse(error.as_json(), error.status, _NO_STORE)
    is_stranger = isinstance(error, Unauthenticated)
    return pages.trouble("Sign in to the Inspector" if is_stranger else _title(error), error)


def _title(error: AlayaError) -> str:
    return _TITLES.get(error.status, "That did not work")


def _recent(browsers: Browsers, request: Request) -> list[str]:
    """Those that links have opened in this browser. The server knows no workspace by its name."""
    slugs = browsers.cookie(request, "workspaces").split("|")
    return [addresses.workspace_of(slug) for slug in slugs if slug]


async def _home(browsers: Browsers, request: Request) -> Response:
    workspace = next(iter(_recent(browsers, request)), "default")
    await browsers.caller(request, workspace)
    return RedirectResponse(addresses.of(workspace), 303, _NO_STORE)


async def _sign_in(browsers: Browsers, request: Request) -> Response:
    if request.method == "HEAD":  # Whatever checks links must not spend one.
        return Response(headers=_NO_STORE)
    workspace = request.query_params.get("workspace") or "default"
    response = RedirectResponse(addresses.of(workspace), 303, _NO_STORE)
    await browsers.sign_in(request, response, request.query_params.get("code", ""))
    recent = list(dict.fromkeys([workspace, *_recent(browsers, request)]))[:_RECENT]
    browsers.keep(request, response, "workspaces", "|".join(map(addresses.slug, recent)), _YEAR)
    return response


async def _sign_out(browsers: Browsers, request: Request) -> Response:
    await _visit(browsers, request)
    await browsers.sign_out(request, response := JSONResponse({}, headers=_NO_STORE))
    return response


async def _set_zone(browsers: Browsers, request: Request) -> Response:
    minutes = str((await _visit(browsers, request)).body.get("minutes"))
    browsers.keep(request, response := JSONResponse({}), "zone", minutes[:5], _YEAR)
    return response


async def _visit(browsers: Browsers, request: Request) -> Visit:
    data = await messages.body(request) if request.method == "POST" else b""
    workspace = addresses.workspace_of(request.path_params["workspace"])
    caller = await browsers.caller(request, workspace)
    body = inbound.parse(data, "The request") if data.strip() else {}
    if not isinstance(body, dict):
        raise Invalid("Expected a JSON object.", hint="Reload the page.")
    query = {name: one.strip() for name, one in request.query_params.items() if one.strip()}
    now, zone = browsers.settings.now(), zone_of(browsers.cookie(request, "zone"))
    return Visit(browsers.dispatcher, caller, now, zone, request.path_params, query, body)


async def _operation(browsers: Browsers, request: Request) -> Response:
    """In MCP's shape: a refusal is an answer, and no fault for the browser's console."""
    visit = await _visit(browsers, request)
    answer: dict[str, Any]
    try:
        operation = operations.find(visit.path["operation"])
        check_outlasts_nothing(operation, visit.body)
        reply = await visit.call(operation, visit.body)
        answer = {"ok": True, "output": json.loads(safe(reply.decode()))}
    except Exception as error:
        answer = {"ok": False, **explain(error, "passing on a request").as_json()}
    return JSONResponse(answer, headers=_NO_STORE)


async def _nowhere(_: Visit) -> Page:
    raise NotFound("The Inspector has no such page.", hint="Choose one from the menu.")


async def _page(path: str, handler: Handler, browsers: Browsers, request: Request) -> Response:
    visit = await _visit(browsers, request)

    async def filled() -> tuple[Page, int]:
        try:
            return await handler(visit), 200
        except Exception as error:
            problem = explain(error, "filling in a page")
        return Page("failure.html", _title(problem), {"error": problem}), problem.status

    (page, status), queue = await asyncio.gather(filled(), visit.attempt(PENDING, limit=0))
    frame = {
        "visit": visit,
        "title": page.title,
        "section": path.partition("/")[0],
        "waiting": 0 if isinstance(queue, AlayaError) else queue.total_count,
        "csrf": csrf_of(visit.caller),
        "others": {
            name: addresses.of(name)
            for name in _recent(browsers, request)
            if name != visit.workspace
        },
        "static": addresses.STATIC,
    }
    return pages.render(page.template, frame | page.values, _POLICY, status)
