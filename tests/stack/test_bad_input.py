import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from alaya import ids
from alaya.errors import AlayaError
from alaya.operations import OPERATIONS
from tests.support import refusal, signal, turn


@pytest.fixture(autouse=True)
def no_projector_stops(owner):
    yield
    assert {one["state"] for one in owner.settle()["services"].values()} == {"ready"}


def post(caller, operation, data, **headers):
    headers = {
        "Authorization": f"Bearer {caller.token}",
        "Alaya-Workspace": caller.workspace,
        **headers,
    }
    encoded = {name: value.encode() for name, value in headers.items()}
    return caller.request("POST", f"/v1/{operation}", data, encoded)


@pytest.mark.parametrize(
    ("data", "status", "says"),
    [
        (b'{"text": ', 400, "not valid JSON"),
        (b'{"text": "\xff"}', 400, "not UTF-8"),
        (b"[]", 400, "JSON object"),
        (b"", 400, "`text` is missing"),
        (b'{"text": ""}', 400, "`text` is empty"),
        (b'{"text": " \\n"}', 400, "blank"),
        (b'{"text": 7}', 400, "valid string"),
        (b'{"text": NaN}', 400, "not finite"),
        (b'{"text": "x", "author": "root"}', 400, "`author` is not a known field"),
        (b'{"text": "x", "dimension": "mood"}', 400, "'preference'"),
        (b"[" * 100_000, 400, "nested"),
        (b'{"text": ' + b"[" * 40 + b"]" * 40 + b"}", 400, "nested"),
        (b'{"text": "%b"}' % (b"x" * 20_000), 413, "16384"),
        (b'{"text": "%b"}' % (b"x" * 9_000_000), 413, "2,000,000"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_is_told_what_is_wrong(owner, data, status, says):
    got, reply = post(owner, "remember", data)
    assert got == status
    assert says in reply["error"]["message"]
    assert reply["error"]["hint"]


def test_a_nul_or_half_a_surrogate_costs_only_that_character(owner):
    assert post(owner, "remember", b'{"text": "heron \\u0000 and \\ud83d egret"}')[0] == 200
    assert owner.texts("egret \0\ud83d") == ["heron \ufffd and \ufffd egret"]


@pytest.mark.parametrize(
    "name", ["a.b > *", "工作区", "'; DROP SCHEMA public; --", "../..", "system"]
)
def test_any_workspace_name_is_only_a_name(alaya, name):
    here = alaya.owner(name)
    here.remember(f"The heron of {name}")
    assert here.texts("heron") == [f"The heron of {name}"]


@pytest.mark.parametrize("id", ["0" * 32, "ffff", "abc", "%", "not an id", "a.b > *", "\0"])
def test_an_unknown_id_is_not_found(owner, id):
    owner.remember("Something, so that a wildcard would match")
    for operation, body in {
        "show": {"object_id": id},
        "forget": {"object_id": id},
        "supersede": {"object_id": id, "text": "x"},
        "review.accept": {"id": id},
        "soul.explore_graph": {"memory_id": id},
        "soul.report_context_usage": {"delivery_id": id, "usage_state": "skipped"},
        "garden.complete_task": {"task_id": id, "status": "failed"},
    }.items():
        assert refusal(owner.call, operation, body).code == "NOT_FOUND"


@pytest.mark.usefixtures("unembedded")
def test_an_ambiguous_short_id_is_refused(owner, stores):
    # Ids are random. Of 1,500, two share four digits in all but one run in thirty million.
    owner("import", turns=[turn(n, f"Fact {n}") for n in range(1000)], extract=False)
    owner("import", turns=[turn(n, f"Fact {n}") for n in range(1000, 1500)], extract=False)
    owner.settle()
    ((shared,),) = stores.sql(
        "SELECT left(id, 4) FROM alaya_governance.objects "
        f"WHERE workspace = '{ids.of_workspace(owner.workspace)}' "
        "GROUP BY 1 HAVING count(*) > 1 LIMIT 1"
    )
    assert "More than one" in refusal(owner, "forget", object_id=shared).message


def test_a_token_is_required_on_loopback_too(owner):
    for path in ("/v1/status", "/mcp"):
        for headers in ({}, {"Authorization": b"Bearer wrong"}, {"Authorization": b"Basic \xff"}):
            status, reply = owner.request("POST", path, b"{}", headers)
            assert (status, reply["error"]["code"]) == (401, "UNAUTHENTICATED")
    assert [owner.request("GET", path)[0] for path in ("/healthz", "/readyz")] == [200, 200]
    described = owner.request("GET", "/openapi.json")[1]["paths"]
    assert set(described) == {f"/v1/{operation.name}" for operation in OPERATIONS}
    assert "soul.recall" in refusal(owner.call, "soul.recal").hint


def test_a_bad_line_is_named_and_the_rest_is_kept(alaya, owner, tmp_path):
    lines = [
        json.dumps(turn(1, "first", role="assistant")),
        "{broken",
        "",
        json.dumps({"id": "3", "session": "s", "speaker": "Ada"}),
        json.dumps(turn(4, "when?", time="last Tuesday")),
        json.dumps(turn(5, "x" * 1_200_000)),
        json.dumps(turn(6, "x" * 3_000_000)),
        json.dumps(turn(7, "nul \0 and half \ud83d")),
        "[1]",
        json.dumps(turn(8, "torn"))[:-9],
    ]
    file = tmp_path / "chat.jsonl"
    file.write_text("\n".join(lines))
    args = ("import", str(file), "--workspace", owner.workspace)

    first = alaya.run(*args)

    assert (first["imported"], first["skipped"]) == (2, 7)
    assert first["by_role"] == {"user": 1, "assistant": 1}
    assert [problem["line"] for problem in first["problems"]] == [2, 4, 5, 6, 7, 9, 10]
    again = alaya.shell(*args)
    assert "Skipped line 4: `text` is missing." in again.stderr
    assert "Imported 0 turns" in again.stdout
    assert owner("status")["counts"]["evidence"] == 2


def test_a_very_long_turn_is_stored_whole_and_found_by_its_last_words(owner):
    text = "The build log scrolls on and on. " * 11_000 + "Then the heron landed."
    assert owner("import", turns=[turn(1, text)])["imported"] == 1
    (result,) = owner.recall("heron")["results"]
    assert result["content_preview"].endswith("the heron landed.")
    assert len(result["content_preview"]) < 900
    assert owner("show", object_id=result["object_id"])["text"] == text
    owner("forget", object_id=result["object_id"])


AWKWARD = st.recursive(
    st.sampled_from(
        [None, True, -1, 0.5, 2**70, "", "\0", "\ud800", "%s {} \\", "0001-01-01T00:00+05:00"]
    ),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("distilled_fact"), inner),
    max_leaves=3,
)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_no_awkward_field_is_a_fault_of_the_server(owner, data):
    id = owner.remember("A memory to aim at")
    valid = {
        "remember": {"text": "x"},
        "import": {"turns": [turn(1, "x")]},
        "soul.recall": {"query": "memory"},
        "review.pending": {},
        "soul.list_pending_edge_proposals": {},
        "soul.emit_candidate_signal": signal("x"),
        "soul.apply_override": {"target_object": id, "correction": "x"},
        "soul.propose_memory_update": {
            "target_object_id": id,
            "proposed_changes": {"confidence": 0.5},
            "reason": "x",
        },
    }
    operation = data.draw(st.sampled_from([one for one in OPERATIONS if one.name in valid]))
    field = data.draw(st.sampled_from(list(operation.request.model_fields)))
    try:
        owner.call(operation.name, {**valid[operation.name], field: data.draw(AWKWARD)})
    except AlayaError as error:
        assert error.status < 500, error.message
