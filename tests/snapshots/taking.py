"""The snapshot of the code as it is."""

import argparse
import inspect
import json
import socket
import types
import typing
from unittest.mock import patch

from starlette.applications import Starlette

from alaya import settings
from alaya.operations import OPERATIONS, listing
from alaya.vocabulary import Role
from alaya_cli import catalogue, parser
from alaya_gateway import openapi, web
from tests.snapshots import Snapshot

ROLES = typing.get_args(Role)
_BOUNDS = {
    **dict.fromkeys(("maxLength", "maxItems", "maxProperties", "maximum"), "max"),
    **dict.fromkeys(("minLength", "minItems", "minProperties", "minimum"), "min"),
    "exclusiveMaximum": "below",
    "exclusiveMinimum": "above",
}
_KINDS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}
_KINDS |= {"array": "list", "object": "dict", "null": "null"}


def everything() -> Snapshot:
    verbs = of_parser(parser.build(catalogue.verbs()))
    return {**of_operations(OPERATIONS), **of_server(), **verbs, **of_client()}


def of_operations(operations) -> Snapshot:
    found: Snapshot = {}
    for one in operations:
        found[f"has {one.name}"] = {
            "for": {*ROLES[ROLES.index(one.role) :], *["read-only"] * (one.effect == "reads")},
            **({"tool": {one.tool_name}} if one.tool else {}),
        }
        for side, model, mode in (
            ("in", one.request, "validation"),
            ("out", one.reply, "serialization"),
        ):
            schema = model.model_json_schema(mode=mode)
            _facts(schema, f"{side} {one.name}", schema.get("$defs", {}), found, ())
    return found


def _facts(shape, place, models, found, above) -> set[str]:
    """Of one value. What it holds goes into `found`, by path, since a model may be renamed."""
    shape = shape if isinstance(shape, dict) else {}
    if ref := shape.get("$ref"):
        model = models[ref.rpartition("/")[2]]
        return {"dict"} if ref in above else _facts(model, place, models, found, (*above, ref))

    def member(name, inner, *more):
        facts = _facts(inner, f"{place} {name}", models, found, above)
        found.setdefault(place, {}).setdefault(name, set()).update(facts, more)

    facts = {f"{name}:{shape[key]}" for key, name in _BOUNDS.items() if key in shape}
    facts |= {f"{key}:{shape[key]}" for key in ("format", "pattern") if key in shape}
    if options := shape.get("anyOf") or shape.get("oneOf"):
        return facts.union(*(_facts(one, place, models, found, above) for one in options))
    if values := shape.get("enum") or ("const" in shape and [shape["const"]]):
        return {f"'{value}" for value in values}
    if "properties" in shape:
        found.setdefault(place, {})
        for name, inner in shape["properties"].items():
            member(name, inner, *["!"] * (name in shape.get("required", ())))
        if place.startswith("in ") and shape.get("additionalProperties") is not False:
            member("*", {})
    elif isinstance(shape.get("additionalProperties"), dict):
        member("*", shape["additionalProperties"])
    for number, inner in enumerate(shape.get("prefixItems", ())):
        member(f"[{number}]", inner)
    kind = _KINDS.get(shape.get("type"), "any")
    if "items" in shape:  # On the list's own line: most hold one plain kind.
        items = _facts(shape["items"], f"{place}[]", models, found, above)
        facts |= {f"[]{fact}" for fact in items}
    return {kind, *facts}


def of_server() -> Snapshot:
    given = settings.Settings({"ALAYA_HOME": "/-", "ALAYA_NATS_URL": "nats://127.0.0.1"})
    with socket.socket() as unbound, patch.object(web, "Starlette", wraps=Starlette) as made:
        web.Gateway(given, unbound)
    routes = made.call_args.kwargs["routes"]
    document = json.loads(openapi.document())
    headers = next(iter(document["paths"].values()))["post"]["parameters"]
    found = {
        "has routes": {
            route.path: set(getattr(route, "methods", None) or ()) - {"HEAD"}
            for route in routes
            if not route.path.startswith("/inspector/w/")  # The Inspector's pages call these.
        },
        "has headers": {one["name"]: set() for one in headers},
        "has settings": {key: set() for key in settings.KEYS},
    }
    for role in ROLES:
        found[f"has tools of {role}"] = {tool["name"]: set() for tool in listing.listed(role)}
    for group in listing.groups("admin"):
        tools = listing.in_group("admin", group)
        found[f"has tools in {group}"] = {tool["name"]: set() for tool in tools}
    return found


def of_parser(command: argparse.ArgumentParser) -> Snapshot:
    members: dict[str, set[str]] = {}
    found = {f"verb {command.prog}": members}
    for action in command._actions:
        if isinstance(action, argparse._SubParsersAction):
            for inner in action.choices.values():
                found |= of_parser(inner)
            continue
        is_many = action.nargs in ("*", "+") or isinstance(action, argparse._AppendAction)
        is_required = action.required and action.nargs != "*"
        kind = {int: "int", float: "float", catalogue.JSON: "json"}.get(action.type, "str")
        facts = {f"'{one}" for one in action.choices or ()} or {kind}
        facts = {"switch"} if action.nargs == 0 else facts
        facts |= {*["!"] * is_required, *["many"] * is_many}
        if not action.option_strings:
            place = sum(not name.startswith("-") for name in members)
            members[action.dest.removeprefix("in_").upper()] = {*facts, f"at:{place}"}
        is_usual = action.dest in ("help", "json", "workspace") and " " in command.prog
        for flag in () if is_usual else action.option_strings:  # One parser class adds those.
            members[flag] = facts
    return found


def of_client() -> Snapshot:
    from alaya import client
    from alaya.client import shapes

    classes = [name for name, one in vars(shapes).items() if typing.is_typeddict(one)]
    return {
        "has alaya.client": {name: set() for name in client.__all__},
        "has alaya.client.shapes": {name: set() for name in classes},
        **of_class(client.Client),
    }


def of_class(kind: type) -> Snapshot:
    returns: dict[str, set[str]] = {}
    found = {f"has {kind.__name__}": returns}
    for name, function in inspect.getmembers(kind, inspect.isfunction):
        if name == "__init__" or not name.startswith("_"):
            signature = inspect.signature(function)
            returns[name] = _named(signature.return_annotation)
            found[f"call {kind.__name__}.{name}"] = {
                one.name: _named(one.annotation)
                | {*["!"] * (one.default is one.empty)}
                | {*[f"at:{place}"] * (one.kind != one.KEYWORD_ONLY)}
                for place, one in enumerate([*signature.parameters.values()][1:])
            }
    return found


def _named(annotation) -> set[str]:
    """Only its outermost kinds: what is inside them is the operation's, which has its own lines."""
    origin = typing.get_origin(annotation)
    if origin in (typing.Union, types.UnionType):
        return set().union(*map(_named, typing.get_args(annotation)))
    if origin is typing.Literal:
        return {"choice"}
    return {getattr(origin or annotation, "__name__", str(annotation)).replace("NoneType", "None")}
