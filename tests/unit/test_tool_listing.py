import json

import pytest
from jsonschema import Draft202012Validator

from alaya import operations
from alaya.access import Actor
from alaya.errors import Invalid, NotFound, Refused
from alaya.operations import listing
from alaya.operations.shapes import validated
from alaya_gateway import loading
from tests.mcp_support import SIXTEEN
from tests.support import refusal

ROLES = ("agent", "reviewer", "admin")


def names(role, loaded=()):
    return {tool["name"] for tool in listing.listed(role, loaded)}


def test_an_agent_is_listed_the_sixteen_the_everyday_verbs_and_the_loader():
    everyday = {"remember", "lock", "unlock", "supersede", "retract", "forget", "show"}
    assert names("agent") >= SIXTEEN | everyday | {"review_pending", "load_tools"}
    assert names("reviewer") - names("agent") == {"review_accept", "review_reject"}


@pytest.mark.parametrize("role", ROLES)
def test_beyond_the_sixteen_a_role_can_load_only_what_it_may_call(role):
    for name in names(role, listing.groups(role)) - {"load_tools"}:
        operation = operations.find(name)
        if not Actor("", "", role).holds(operation.role):
            assert name in SIXTEEN
            assert "reviewer's token" in operation.description


def test_the_default_list_is_under_5000_tokens():
    # With spaces, which is its dearest form, o200k_base takes a token for each 3.7 characters.
    assert len(json.dumps({"tools": listing.listed("agent")})) / 3.7 < 5000


def test_the_loader_names_each_group():
    (loader,) = (tool for tool in listing.listed("agent") if tool["name"] == "load_tools")
    assert all(f"{group} (" in loader["description"] for group in listing.groups("agent"))


def test_a_listed_schema_is_valid_and_keeps_what_is_required():
    for operation in listing.offered("admin"):
        full = operation.input_schema
        slim = listing.slim(full)
        Draft202012Validator.check_schema(slim)
        assert slim.get("required") == full.get("required")
        assert set(slim.get("required", ())) <= set(slim["properties"])


def test_slimming_drops_nulls_and_far_bounds_but_no_field_that_is_named_like_them():
    text = {"anyOf": [{"type": "string", "maxLength": 9}, {"type": "null"}], "default": None}
    ratio = {"type": "number", "minimum": 0, "maximum": 1}
    either = {"anyOf": [{"type": "string"}, {"type": "integer", "maximum": 9}, {"type": "null"}]}
    fields = {"default": text, "format": {"type": "array", "items": ratio}, "either": either}

    assert listing.slim({"properties": fields, "additionalProperties": False}) == {
        "properties": {
            "default": {"type": "string"},
            "format": {"type": "array", "items": ratio},
            "either": {"anyOf": [{"type": "string"}, {"type": "integer"}]},
        }
    }


def test_a_tool_that_takes_something_away_is_never_hinted_to_be_harmless():
    hints = {tool["name"]: tool.get("annotations") for tool in listing.listed("admin")}
    assert hints["soul_recall"] == {"readOnlyHint": True}
    assert hints["remember"]["destructiveHint"] is False
    assert [hints[name] for name in ("forget", "retract", "review_accept")] == [None] * 3


@pytest.mark.parametrize(
    ("arguments", "kind", "says"),
    [
        ({}, Invalid, "`group` is missing"),
        ({"group": "health", "arguments": {"limit": 1}}, Invalid, "`tool` is missing"),
        ({"group": ["health"]}, Invalid, "`group`"),
        ({"group": "nothing"}, NotFound, "no group"),
        ({"tool": "nothing"}, NotFound, "no operation"),
        ({"tool": "load_tools"}, NotFound, "cannot load itself"),
        ({"tool": "forget"}, Invalid, "in no group"),
        ({"tool": "token_create"}, Invalid, "in no group"),
    ],
)
def test_the_loader_refuses_with_a_way_on(arguments, kind, says):
    with pytest.raises(kind, match=says) as refused:
        loading.read(arguments, "admin")
    assert refused.value.hint


def test_the_loader_takes_blanks_for_fields_left_out():
    request = loading.read({"group": "health", "tool": "", "arguments": {}}, "agent")
    assert (request.group, request.tool) == ("health", None)


def test_an_error_names_tools_as_they_are_listed():
    error = Refused("review.accept is not for a.b.", hint="Run `alaya show 3fa85f64` to see why.")
    told = listing.in_tool_words(error)
    assert told.message == "review_accept is not for a.b."
    assert told.hint == "Call show with the object_id 3fa85f64 to see why."
    assert "soul_recall" in listing.in_tool_words(refusal(operations.find, "search_memory")).hint


def test_a_missing_choice_is_named_with_its_values():
    error = refusal(validated, operations.find("feedback").request, {"object_id": "3fa8"}, "hint")
    assert error.message == "`verdict` is missing (one of: used, harmful)."
