"""The frame of every page that the gateway serves. A page loads nothing and runs no script."""

import base64
import hashlib
from collections.abc import Iterable
from functools import cache
from html import escape
from pathlib import Path

from starlette.responses import HTMLResponse, Response

from alaya.errors import AlayaError

_FRAME = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title} · Alaya</title>
<style>{style}</style>
</head>
<body>
<header class="brand">Alaya</header>
<main>{content}</main>
</body>
</html>
"""


class Html(str):
    """Markup. Any other string is text, and is escaped on its way in."""


def html(template: str, /, **values: object) -> Html:
    """The template must be a literal. Its attributes must be in quotes."""
    return Html(template.format_map({name: _markup(value) for name, value in values.items()}))


def joined(parts: Iterable[object]) -> Html:
    return Html("".join(map(_markup, parts)))


def _markup(value: object) -> str:
    return value if isinstance(value, Html) else escape(str(value))


@cache
def _style() -> tuple[Html, str]:
    style = Path(__file__).with_name("pages.css").read_text(encoding="utf-8")
    return Html(style), base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()


def page(title: str, content: Html, status: int = 200) -> Response:
    style, digest = _style()
    # No `form-action`: browsers hold it against the redirect that follows a form, too.
    policy = (
        f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; frame-ancestors 'none'"
    )
    headers = {
        "Content-Security-Policy": policy,
        "X-Frame-Options": "DENY",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",  # With `no-referrer`, a form's Origin would be null.
        "Cache-Control": "no-store",
    }
    return HTMLResponse(html(_FRAME, title=title, style=style, content=content), status, headers)


def alert(error: AlayaError) -> Html:
    """An error's words, with what they put in backticks set as code."""
    parts = f"{error.message} {error.hint}".split("`")
    text = joined(
        html("<code>{part}</code>", part=part) if number % 2 else part
        for number, part in enumerate(parts)
    )
    return html('<p class="alert" role="alert">{text}</p>', text=text)


def trouble(title: str, error: AlayaError, more: str = "") -> Response:
    content = html("<h1>{title}</h1>{alert}{more}", title=title, alert=alert(error), more=more)
    return page(title, content, error.status)
