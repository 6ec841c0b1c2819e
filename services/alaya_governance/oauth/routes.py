"""Serving OAuth's operations."""

from alaya.runtime.routes import Routes

routes = Routes()
