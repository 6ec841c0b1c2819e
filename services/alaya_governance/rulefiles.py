"""Serving the rules that a repository keeps as files."""

from alaya.runtime.routes import Routes

routes = Routes()
