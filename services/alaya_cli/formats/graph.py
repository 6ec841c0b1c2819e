"""How the graph's replies read in a terminal."""

from collections.abc import Callable, Mapping

from alaya.ids import short
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.terminal import count, one_line, start_of, styled, wrapped

_WORDS = 70  # Characters of a memory, where it stands for a node.
_VERDICTS = {"SUFFICIENT": "green", "CONTRADICTORY": "red", "INSUFFICIENT": "red"}


def _name(node: Json) -> str:
    if node["standing"]:
        return f"{short(node['id'])} “{start_of(node['name'], _WORDS)}”"
    return one_line(node["name"])


def _about(node: Json) -> str:
    kind = node["kind"] if node["type"] == "symbol" else node["type"]
    stale = "stale" * node["stale"]
    return ", ".join(filter(None, [kind, node["standing"], stale, node["place"]]))


def _edge(edge: Json, nodes: Mapping[str, Json]) -> str:
    source, target = (_name(nodes[edge[end]]) for end in ("source", "target"))
    how = one_line(edge["predicate"] + (f" ({edge['role']})" if edge["role"] else ""))
    said_in = edge["memory_id"] not in (None, edge["source"], edge["target"])
    notes = [
        edge["place"] and one_line(edge["place"]),
        said_in and short(edge["memory_id"]),
        "draft" * (edge["standing"] == "draft"),
        f"{edge['confidence']:.2f}" * (edge["confidence"] < 0.9),
    ]
    aside = styled(" · ".join(one for one in notes if one), "dim")
    return f"{source} {styled(how, 'cyan')} {target}  {aside}".rstrip()


def subgraph(reply: Json) -> None:
    nodes = {one["id"]: one for one in reply["nodes"]}
    linked = {edge[end] for edge in reply["edges"] for end in ("source", "target")}
    for id, node in nodes.items():
        if id in reply["start"] or id not in linked:
            print(f"{styled(_name(node), 'bold')}  {styled(_about(node), 'dim')}")
    for edge in sorted(reply["edges"], key=lambda one: (bool(one["memory_id"]), one["predicate"])):
        print(f"  {_edge(edge, nodes)}")
    if reply["note"] and not reply["edges"]:
        print(terminal.safe(reply["note"]))
    if reply["truncated"]:
        terminal.note("There is more. Raise --limit, or narrow it.")


def mapped(reply: Json) -> None:
    nodes = {one["id"]: one for one in reply["nodes"]}
    memories = [one for one in nodes.values() if one["standing"]]
    if not memories:
        print("There is no memory to show. `alaya remember TEXT` adds one.")
        return
    rows = [(_name(o), o["standing"], one_line(o["author"]), f"{o['uses']:,}") for o in memories]
    terminal.table(("Memory", "Standing", "Author", "Uses"), rows)
    edges = (
        f"{_name(nodes[o['source']])} {styled(one_line(o['predicate']), 'cyan')} "
        f"{_name(nodes[o['target']])}  {styled(format(o['weight'], '.2f'), 'dim')}"
        for o in reply["edges"]
    )
    _section("Edges", list(edges))
    if reply["truncated"]:
        terminal.note("There is more. Raise --limit.")


def handed(reply: Json) -> None:
    if not reply["deliveries"]:
        print("Nothing has been delivered yet.")
        return
    rows = [
        (short(o["delivery_id"]), one_line(o["agent"]), " ".join(map(short, o["object_ids"])))
        for o in reply["deliveries"]
    ]
    terminal.table(("Delivery", "To", "Given"), rows)


def chain(reply: Json) -> None:
    nodes = {one["id"]: one for one in reply["nodes"]}
    for edge in reply["edges"]:
        print(_edge(edge, nodes))
    if reply["found"]:
        terminal.note(
            f"{count(reply['hops'], 'hop')}; the weakest has confidence {reply['confidence']:.2f}."
        )
    if reply["note"]:
        print(terminal.safe(reply["note"]))


def listed(reply: Json) -> None:
    if not reply["total_count"]:
        print("No such node. `alaya search NAME` suggests names, and `alaya extract .` adds code.")
        return
    rows = [(o["type"], _name(o), o["place"] or "") for o in reply["nodes"]]
    terminal.table(("Type", "Name", "Where"), rows)
    kinds = ", ".join(f"{number:,} {type}" for type, number in reply["counts"].items())
    terminal.note(f"{len(rows):,} of {reply['total_count']:,}: {kinds}.")


def communities(reply: Json) -> None:
    for one in reply["communities"]:
        size = styled(count(one["size"], "member"), "dim")
        print(f"{styled(start_of(one['name'], _WORDS), 'bold')}  {size}")
        print(*(f"  {_name(member)}" for member in one["members"]), "", sep="\n")
    if not reply["total_count"]:
        print("Nothing is linked yet. `alaya extract .` adds the code, and `alaya connect` a link.")
    elif reply["total_count"] > len(reply["communities"]):
        terminal.note(f"{len(reply['communities']):,} of {reply['total_count']:,}. Raise --limit.")


def predicates(reply: Json) -> None:
    def forms(one: Json) -> str:
        parts = (("also", "aliases"), ("reversed", "inverses"), ("covers", "covers"))
        return "; ".join(f"{word} {', '.join(one[key])}" for word, key in parts if one[key])

    rows = [(one["name"], one["holds"], forms(one)) for one in reply["predicates"]]
    terminal.table(("Predicate", "Holds", ""), rows)
    print(f"\nAn entity may have a type, as in person:Ada: {', '.join(reply['entity_types'])}.")


def connected(reply: Json) -> None:
    if reply["review_id"]:
        print(f"The link waits for review, as {short(reply['review_id'])}.")
    else:
        print(f"Linked, as {short(reply['edge_id'])}.")


def reasoned(reply: Json) -> None:
    nodes = {one["id"]: one for one in reply["nodes"]}
    print(styled(reply["verdict"], _VERDICTS.get(reply["verdict"], "yellow")), reply["summary"])
    _section(
        "From", [f"{_name(nodes[id])}  {styled(_about(nodes[id]), 'dim')}" for id in reply["start"]]
    )
    _section("Hops", [f"{one['depth']}  {_edge(one, nodes)}" for one in reply["hops"]])
    impasses = (
        f"{styled(one['kind'].replace('_', ' '), 'yellow')}, for a {one['role']}: "
        f"{one_line(one['summary'])}\n    {styled(one['next_step'], 'dim')}"
        for one in reply["impasses"]
    )
    _section("Impasses", list(impasses))
    updates = (
        f"alaya feedback {short(one['object_id'])} {one['verdict']}  "
        + styled(f"# {one['reason']}", "dim")
        for one in reply["suggested_updates"]
    )
    _section("Suggested", list(updates))


def _section(title: str, lines: list[str]) -> None:
    if lines:
        print(f"\n{styled(title, 'bold')}", *(f"  {line}" for line in lines), sep="\n")


def wondered(reply: Json) -> None:
    _section("Known", [f"{_name(one)}  {styled(_about(one), 'dim')}" for one in reply["known"]])
    print("\n" * bool(reply["known"]) + styled("To look into", "bold"))
    for axis in reply["axes"]:
        print(wrapped(axis["question"], "  "))
        task = f" Task {short(axis['task_id'])}." if axis["task_id"] else ""
        print(styled(f"    {axis['why']}{task}", "dim"))
    if reply["expires_at"]:
        print("\nAsk your agent to take these from garden_list_pending_tasks, within a week.")
    for warning in reply["warnings"]:
        terminal.note(warning, "yellow")


FORMATS: dict[str, Callable[[Json], None]] = {
    "nodes": listed,
    "search": subgraph,
    "expand": subgraph,
    "map": mapped,
    "deliveries": handed,
    "path": chain,
    "communities": communities,
    "predicates": predicates,
    "connect": connected,
    "reason": reasoned,
    "wonder": wondered,
}
