"""Each page asks its operations, and names its template. None holds a rule."""

from alaya_gateway.inspector.pages import (
    agents,
    audit,
    chat,
    documents,
    graph,
    health,
    lab,
    memories,
    overview,
    review,
    settings,
)

_MODULES = (
    overview,
    review,
    memories,
    lab,
    graph,
    agents,
    health,
    audit,
    documents,
    chat,
    settings,
)
ROUTES = {address: handler for module in _MODULES for address, handler in module.ROUTES.items()}
