"""Rendering any page that the gateway serves. A template escapes all that it is given."""

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse, Response

from alaya.controls import safe
from alaya.errors import AlayaError
from alaya_gateway.filters import FILTERS

STATIC = Path(__file__).with_name("static")
# No `form-action`: browsers hold it against the redirect that follows a consent, too.
LOADS_NOTHING = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'"


TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=lambda value: safe(value) if type(value) is str else value,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= FILTERS
TEMPLATES.tests["error"] = lambda value: isinstance(value, AlayaError)


def render(template: str, values: dict[str, Any], policy: str, status: int = 200) -> Response:
    headers = {
        "Content-Security-Policy": policy,
        "X-Frame-Options": "DENY",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",  # With `no-referrer`, a form's Origin would be null.
        "Cache-Control": "no-store",
    }
    return HTMLResponse(TEMPLATES.get_template(template).render(values), status, headers)


@cache
def _style() -> tuple[Markup, str]:
    style = "".join((STATIC / name).read_text("utf-8") for name in ("theme.css", "card.css"))
    return Markup(style), base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()


def card(template: str, status: int = 200, **values: Any) -> Response:
    """A page that loads nothing, and runs no script."""
    style, digest = _style()
    policy = f"{LOADS_NOTHING}; style-src 'sha256-{digest}'; img-src data:"
    return render(template, {**values, "style": style}, policy, status)


def trouble(title: str, error: AlayaError, back: tuple[str, str] | None = None) -> Response:
    """`back` is a link: its address and its words."""
    return card("trouble.html", error.status, title=title, error=error, back=back)
