"""Questions to the graph of memories, entities and code. Browsing it appends nothing."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from alaya.operations.shapes import In, Label, NotBlank, Operation, Out, Ratio, Reply, Request, Text
from alaya.vocabulary import NodeType, Standing

Named = Annotated[Label, NotBlank, Field(description="A node's id or name, or a memory's id.")]
_Predicates = Annotated[
    list[Label], Field(max_length=32, description="Only these, and what they cover.")
]
_Floor = Annotated[Ratio, Field(description="Leave out edges that are less sure than this.")]
_Direction = Annotated[
    Literal["outbound", "inbound", "both"], Field(description="Which way edges are followed.")
]


class Node(Reply):
    id: str
    type: NodeType
    name: str = Field(description="Of a memory, the start of its words.")
    kind: str | None = Field(None, description="A symbol's, a file's language, or a dimension.")
    place: str | None = Field(None, description="Of a symbol, its file and line.")
    standing: Standing | None = Field(None, description="Of a memory.")
    stale: bool = False


class Edge(Reply):
    source: str
    predicate: str
    target: str
    confidence: float
    standing: Standing = Field(description="Code is `evidence`.")
    role: str | None = Field(None, description="The target's, in a statement with participants.")
    memory_id: str | None = Field(None, description="The memory that states it.")
    place: str | None = Field(None, description="The file and line that show it.")


class Subgraph(Reply):
    nodes: list[Node]
    edges: list[Edge] = []
    start: list[str] = Field([], description="The nodes that were named, or that match.")
    truncated: bool = Field(False, description="There is more than the limit let through.")
    note: str | None = Field(None, description="How it was read, or why there is nothing.")


class ListNodes(Request):
    """List the graph's nodes: people, projects, topics, goals, other entities, files, symbols."""

    name: Label | None = Field(None, description="Only those whose name holds this.")
    type: NodeType | None = Field(None, description="Only those of this type.")
    limit: int = Field(50, ge=1, le=1000, description="The most nodes to list.")
    offset: int = Field(0, ge=0, le=10**9, description="How many to pass over.")


class Nodes(Reply):
    nodes: list[Node]
    total_count: int
    counts: dict[str, int] = Field(description="By type.")


class Search(Request):
    """Ask the graph a question, such as "who calls X" or "what contradicts X"; find nodes by their
    words; or match edges by subject, predicate and object."""

    query: Text | None = Field(None, description="A question, or a few words.")
    subject: Label | None = Field(None, description="Edges from this.")
    predicate: Label | None = Field(None, description="Edges of this kind, or one that it covers.")
    object: Label | None = Field(None, description="Edges to this.")
    min_confidence: _Floor = 0
    limit: int = Field(50, ge=1, le=1000, description="The most nodes to return.")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.query) == bool(self.subject or self.predicate or self.object):
            raise ValueError("Give either `query`, or some of `subject`, `predicate` and `object`")
        return self


class Expand(Request):
    """List what is a few edges from a file, a symbol, an entity or a memory, nearest first."""

    node: Named
    hops: int = Field(1, ge=1, le=6, description="How far to go.")
    predicates: _Predicates = []
    direction: _Direction = "both"
    min_confidence: _Floor = 0
    limit: int = Field(50, ge=1, le=1000, description="The most nodes to return.")


class FindPath(Request):
    """Find a shortest chain of edges between two nodes."""

    source: Named
    target: Named
    max_hops: int = Field(6, ge=1, le=12, description="The longest chain to look for.")
    predicates: _Predicates = []
    direction: _Direction = "both"
    min_confidence: _Floor = 0


class Chain(Subgraph):
    """Its nodes and edges are in order."""

    found: bool
    hops: int | None = Field(description="A statement with participants is one hop.")
    confidence: float | None = Field(description="That of its weakest edge.")


class Communities(Request):
    """List the groups of files, entities and memories that are tied most closely."""

    predicates: _Predicates = []
    min_confidence: _Floor = 0
    limit: int = Field(20, ge=1, le=200, description="The most groups to list.")
    members: int = Field(10, ge=1, le=200, description="The most members to list of each.")


class Community(Reply):
    name: str
    size: int
    members: list[Node] = Field(description="The most central first.")


class Groups(Reply):
    communities: list[Community] = Field(description="The largest first.")
    total_count: int


class Graph(Request):
    """Get the part of the graph around a question, a name or a few words, to draw it."""

    query: Text = Field(description="A question, a name, or a few words.")
    hops: int = Field(1, ge=0, le=6, description="How far to go from a name, or from words.")
    predicates: _Predicates = []
    min_confidence: _Floor = 0
    limit: int = Field(40, ge=1, le=1000, description="The most nodes to draw.")


class ListPredicates(Request):
    """List the ontology: each predicate, its aliases, what it covers, and if it holds one value."""


class Predicate(Reply):
    name: str
    holds: Literal["one", "many"]
    aliases: list[str]
    inverses: list[str] = Field(description="These say the same from the other end.")
    covers: list[str]


class Ontology(Reply):
    predicates: list[Predicate]
    entity_types: list[str]


def _reads(
    name: str, request: type[In], reply: type[Out], example: str, *positional: str
) -> Operation[In, Out]:
    return Operation(
        name,
        request,
        reply,
        "recall",
        group="graph",
        effect="reads",
        positional=positional,
        flags={"predicates": "--predicate"},
        example=example,
        patience=55,  # It may have to build the graph. Clients wait for a minute.
    )


NODES = _reads("nodes", ListNodes, Nodes, "--type person", "name")
SEARCH = _reads("search", Search, Subgraph, '"who calls charge_card"', "query")
EXPAND = _reads("expand", Expand, Subgraph, "src/payments.py --hops 2", "node")
PATH = _reads("path", FindPath, Chain, "checkout redis --predicate depends_on", "source", "target")
COMMUNITIES = _reads("communities", Communities, Groups, "--limit 5")
GRAPH = _reads("graph", Graph, Subgraph, "PaymentClient --out payments.html", "query")
PREDICATES = _reads("predicates", ListPredicates, Ontology, "")
OPERATIONS = (NODES, SEARCH, EXPAND, PATH, COMMUNITIES, GRAPH, PREDICATES)
