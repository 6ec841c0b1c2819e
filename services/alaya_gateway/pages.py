"""Rendering any page that the gateway serves. A template escapes all that it is given."""

import base64
import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse, Response

from alaya import ids, times
from alaya.controls import safe
from alaya.errors import AlayaError

_QUOTED = re.compile("([0-9a-f]{8}) “([^“”]*)”")
STATIC = Path(__file__).with_name("static")
# No `form-action`: browsers hold it against the redirect that follows a consent, too.
LOADS_NOTHING = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'"


def _coded(words: str) -> Markup:
    """Alaya's own words, with what they put in backticks set as code."""
    return Markup().join(
        Markup("<code>{}</code>").format(part) if number % 2 else part
        for number, part in enumerate(safe(words).split("`"))
    )


def _quoting(sentence: str) -> Iterator[tuple[str, ...]]:
    """An event's sentence in pieces: Alaya's words, and then a memory's id and start, if any."""
    pieces = [*_QUOTED.split(sentence), "", ""]
    return zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)


def _count(number: int, noun: str = "", plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 or not noun else plural or noun + 's'}".strip()


TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=lambda value: safe(value) if type(value) is str else value,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "coded": _coded,
    "short": ids.short,
    "age": times.age,
    "count": _count,
    "quoting": _quoting,
}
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
