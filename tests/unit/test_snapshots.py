"""Nothing that was released is broken, and the check would notice."""

import argparse
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any, Literal

import pytest
from pydantic import ConfigDict, Field, create_model

from alaya.operations.shapes import Operation, Reply, Request
from tests import snapshots
from tests.snapshots import taking
from tests.snapshots.__main__ import record
from tests.snapshots.comparing import breaks


@pytest.fixture(scope="module")
def now():
    return taking.everything()


def test_nothing_that_was_released_is_broken(now):
    assert breaks(snapshots.read(snapshots.FILE.read_text(encoding="utf-8")), now) == []


def test_recording_takes_an_addition_and_refuses_a_break(now, tmp_path):
    (file := tmp_path / "released.txt").write_text("has routes -> /mcp\n")
    assert record(file, now) is None
    assert snapshots.read(file.read_text()) == now

    for place, name in {
        "has routes": "/token",
        "has tools of agent": "soul_recall",
        "has headers": "Idempotency-Key",
        "has settings": "token",
        "has alaya.client": "TooFast",
        "out soul.recall results[] source": "ref",
        "verb alaya import": "--dry-run",
        "call Client.recall": "max_results",
    }.items():
        less = {**now, place: {key: one for key, one in now[place].items() if key != name}}
        assert f"{place} {name}: it is gone" in record(file, less)
    assert snapshots.read(file.read_text()) == now


def operation(takes=None, gives=None, **changes):
    request = create_model("In", __base__=Request, **takes or {})
    one = Operation("do.it", request, create_model("Out", __base__=Reply, **gives or {}), "recall")
    return taking.of_operations([replace(one, **changes)])


def inner(name="Inner", extra="forbid", **fields):
    return create_model(name, __config__=ConfigDict(extra=extra), **fields)


def bounded(kind, **bounds):
    return Annotated[kind, Field(**bounds)]


def check(old, new, says):
    found = breaks(old, new)
    assert any(says in one for one in found) if says else found == [], found


# In each pair the first is the wider, so the other way round is an addition.
@pytest.mark.parametrize(
    ("wide", "narrow", "says"),
    [
        ({"a": (str, "")}, {}, "a: it is gone"),
        ({"a": (str, "")}, {"a": str}, "now required"),
        ({"a": str | None}, {"a": str}, "no longer takes null"),
        ({"a": float}, {"a": int}, "no longer takes float"),
        ({"a": Any}, {"a": str}, "no longer takes any"),
        ({"a": bounded(str, max_length=9)}, {"a": Literal["x"]}, "no longer takes str"),
        ({"a": Literal["x", "y"]}, {"a": Literal["x"]}, "no longer takes 'y"),
        ({"a": list[Literal["x", "y"]]}, {"a": list[Literal["x"]]}, "items, it no longer takes 'y"),
        ({"a": bounded(str, max_length=10)}, {"a": bounded(str, max_length=9)}, "max 9"),
        ({"a": list[str]}, {"a": bounded(list[str], max_length=9)}, "max 9"),
        ({"a": bounded(int, ge=0)}, {"a": bounded(int, ge=1)}, "min 1"),
        ({"a": float}, {"a": bounded(float, gt=0)}, "above 0"),
        ({"a": str}, {"a": bounded(str, pattern="^(a|b) =$")}, "pattern"),
        ({"a": str}, {"a": datetime}, "format date-time"),
        ({"a": dict[str, float]}, {"a": dict[str, int]}, "a *: it no longer takes float"),
        ({"a": inner(extra="ignore", b=str)}, {"a": inner(b=str)}, "a *: it is gone"),
        ({"a": list[inner(b=(str, ""))]}, {"a": list[inner("Other", b=str)]}, "a[] b: it is now"),
        ({"a": (inner(b=str), None)}, {}, "a: it is gone"),
    ],
)
def test_an_input_may_widen_and_not_narrow(wide, narrow, says):
    stored = snapshots.read(snapshots.written(operation(narrow)))
    check(operation(wide), stored, says)
    check(stored, operation(wide), None)


@pytest.mark.parametrize(
    ("more", "less", "says"),
    [
        ({"a": str}, {}, "a: it is gone"),
        ({"a": str}, {"a": (str, "")}, "may now be absent"),
        ({"a": str}, {"a": str | None}, "may now be null"),
        ({"a": int}, {"a": float}, "may now be float"),
        ({"a": datetime}, {"a": str}, "no longer a date-time"),
        ({"a": Literal["x", "y"]}, {"a": Literal["x"]}, "never 'y"),
        ({"a": list[str]}, {"a": list[str | int]}, "items, it may now be int"),
        ({"a": list[inner(b=str, c=int)]}, {"a": list[inner(b=str)]}, "a[] c: it is gone"),
    ],
)
def test_an_output_may_promise_more_and_not_less(more, less, says):
    check(operation(gives=more), operation(gives=less), says)
    check(operation(gives=less), operation(gives=more), None)


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ({}, {"takes": {"a": str}}, "new, and required"),
        ({"takes": {"a": (str, "")}}, {"takes": {"b": (str, "")}}, "a: it is gone"),
        ({"gives": {"a": str}}, {"gives": {"a": int}}, "may now be int"),
        ({}, {"name": "do.that"}, "do.it: it is gone"),
        ({}, {"tool": False}, "tool: it is gone"),
        ({}, {"role": "reviewer"}, "lost agent"),
        ({"effect": "reads"}, {}, "lost read-only"),
        ({"role": "admin", "tool": False}, {}, None),
    ],
)
def test_an_operation_keeps_its_names_and_its_callers(old, new, says):
    check(operation(**old), operation(**new), says)


def verb(*arguments, name="do"):
    root = argparse.ArgumentParser(prog="alaya")
    command = root.add_subparsers().add_parser(name)
    for flag, options in arguments:
        command.add_argument(flag, **options)
    return taking.of_parser(root)


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (verb(), verb(name="make"), "alaya do: it is gone"),
        (verb(("--a", {})), verb(("--b", {})), "--a: it is gone"),
        (verb(("--a", {})), verb(("--a", {"required": True})), "now required"),
        (verb(), verb(("a", {})), "new, and required"),
        (verb(("a", {}), ("b", {})), verb(("b", {}), ("a", {})), "moved"),
        (verb(("--a", {})), verb(("--a", {"type": int})), "no longer takes str"),
        (verb(("--a", {"choices": "xy"})), verb(("--a", {"choices": "x"})), "takes 'y"),
        (verb(("--a", {"action": "store_true"})), verb(("--a", {})), "takes switch"),
        (verb(("--a", {"action": "append"})), verb(("--a", {})), "takes many"),
        (verb(("a", {})), verb(("a", {"nargs": "*"}), ("--b", {})), None),
        (verb(("--a", {"choices": "x"})), verb(("--a", {"choices": "xy"})), None),
    ],
)
def test_a_verb_keeps_its_flags(old, new, says):
    check(old, new, says)


@pytest.mark.parametrize(
    ("new", "says"),
    [
        ("make(self, a: str, *, b: int = 0) -> str", "Client.do: it is gone"),
        ("do(self, c: str, *, b: int = 0) -> str", "a: it is gone"),
        ("do(self, *, a: str, b: int = 0) -> str", "moved"),
        ("do(self, a: str, *, b: int) -> str", "now required"),
        ("do(self, a: int, *, b: int = 0) -> str", "no longer takes str"),
        ("do(self, a: str, *, b: int = 0) -> int", "lost str"),
        ("do(self, a: str | None = None, b: float = 0, *, c: int = 0) -> str", None),
    ],
)
def test_a_method_keeps_its_signature(new, says):
    def client(signature):
        exec(f"class Client:\n def {signature}: ...", made := {})
        return taking.of_class(made["Client"])

    check(client("do(self, a: str, *, b: int = 0) -> str"), client(new), says)
