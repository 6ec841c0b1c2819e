"""A part of the graph, drawn. Each function takes the JSON of a `Subgraph`."""

from alaya_cli.drawing.languages import dot, mermaid
from alaya_cli.drawing.pages import page

__all__ = ["dot", "mermaid", "page"]
