"""Where pages are. Each address names its workspace, so that a tab never acts on another."""

from urllib.parse import quote, unquote, urlencode

ROOT = "/inspector"
STATIC = f"{ROOT}/static"


def slug(workspace: str) -> str:
    """With `~` for `%`, since servers and proxies decode a slash, and browsers drop `..`."""
    quoted = quote(workspace, safe="").replace("~", "%7E").replace("%", "~")
    return quoted if quoted.strip(".") else quoted.replace(".", "~2E")


def workspace_of(slug: str) -> str:
    return unquote(slug.replace("~", "%"))


def of(workspace: str, /, *parts: str, **query: object) -> str:
    path = "/".join([ROOT, "w", slug(workspace), *(quote(part, safe="") for part in parts)])
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
    return f"{path}?{given}" if given else path
