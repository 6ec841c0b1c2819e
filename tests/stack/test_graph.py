"""Structure, questions to the graph, reasoning and research."""

from contextlib import suppress
from datetime import datetime, timedelta

import pytest

from alaya import ids
from alaya_recall.graph import loading
from tests.coding import SHOP, edges, extract, write
from tests.gardening import later
from tests.support import refusal, signal, turn, unique


@pytest.fixture
def shop(owner, tmp_path):
    extract(owner, write(tmp_path, SHOP))
    return tmp_path


def triple(caller, subject, predicate, object, **more):
    return caller("remember", subject=subject, predicate=predicate, object=object, **more)


def test_a_predicate_says_whether_a_second_value_conflicts(owner):
    first = triple(owner, "service:checkout", "depends on", "Redis")
    assert owner("show", object_id=first["object_id"])["text"] == "checkout depends on Redis"
    assert triple(owner, "checkout", "depends_on", "Postgres")["conflicts_with"] == []
    assert triple(owner, "redis", "dependency_of", "Checkout")["duplicate_of"] == first["object_id"]

    ada = triple(owner, "checkout", "owned_by", "person:Ada")["object_id"]
    assert triple(owner, "person:Bo", "owns", "checkout")["conflicts_with"] == [ada]
    assert triple(owner, "search", "owned_by", "person:Ada")["conflicts_with"] == []


def test_an_unknown_predicate_gets_suggestions(owner):
    assert "depends_on" in refusal(triple, owner, "a", "depnds_on", "b").hint
    assert "depends_on" in refusal(owner, "search", predicate="dependz").hint
    assert "tests" in triple(owner, "a", "testifies", "b")["suggested_predicates"]
    assert edges(owner("search", predicate="testifies")) == {("a", "testifies", "b")}
    assert "`predicate`" in refusal(owner, "remember", subject="a", object="b").message


def test_a_secret_is_not_kept_as_a_participant(owner, stores):
    secret = unique("hunter")
    reply = owner(
        "remember", predicate="configured", participants={"db": "orders", "password": secret}
    )
    assert reply["masked"]
    owner.settle()
    assert stores.sql(f"SELECT id FROM alaya_recall.words WHERE body::text LIKE '%{secret}%'") == []


def test_people_projects_topics_and_goals_are_nodes(owner):
    triple(owner, "person:Ada", "works_on", "project:Atlas")
    triple(owner, "Atlas", "about", "topic:search")
    owner.remember("Ship search by spring", dimension="goal")
    found = {(one["type"], one["name"]) for one in owner("nodes")["nodes"]}
    me = ("person", owner("whoami")["person"])
    goal = ("goal", "Ship search by spring")
    assert found == {me, goal, ("person", "Ada"), ("project", "Atlas"), ("topic", "search")}


def test_a_path_keeps_to_its_hops_predicates_and_floor_and_crosses_a_hyperedge(owner, agent):
    triple(owner, "checkout", "requires", "orders")
    owner(
        "remember",
        predicate="migrated",
        participants={"what": "orders", "to": "Postgres", "by": "Ada"},
    )
    triple(agent, "Postgres", "runs_on", "big-iron")

    def hops(target, **terms):
        return owner("path", source="checkout", target=target, **terms)["hops"]

    found = owner("path", source="checkout", target="Postgres")
    assert [(one["predicate"], one["role"]) for one in found["edges"]] == [
        ("requires", None),
        ("migrated", "what"),
        ("migrated", "to"),
    ]
    assert (found["hops"], hops("big-iron"), hops("big-iron", max_hops=2)) == (2, 3, None)
    assert hops("big-iron", min_confidence=0.7) is None
    assert (hops("orders", predicates=["depends_on"]), hops("Ada", predicates=["depends_on"])) == (
        1,
        None,
    )
    assert hops("orders", direction="inbound") is None
    assert refusal(owner, "path", source="checkout", target="nowhere").status == 404


def test_connect_links_at_once_only_for_who_could_state_alone(owner, agent):
    one, other, third = map(owner.remember, ("Deploys are on Monday", "Tea is free", "Logs rotate"))
    assert (
        owner("connect", object_id=one, other_id=other, edge_type="contradicts")["review_id"]
        is None
    )
    assert agent("connect", object_id=one, other_id=third)["review_id"]
    owner("policy.set", preset="team")
    assert owner("connect", object_id=other, other_id=third)["review_id"]
    assert edges(owner("search", query="what contradicts tea is free")) == {
        ("Deploys are on Monday", "contradicts", "Tea is free")
    }
    assert len(owner("expand", node=one[:8], hops=3)["edges"]) == 1


def test_what_breaks_finds_callers_tests_and_the_decisions_about_them(owner, shop):
    decision = "We chose to keep on_submit synchronous"
    owner.remember(decision, dimension="decision")
    owner.remember("refund_all runs at night")
    owner.remember("Break long lines before you change anything else")
    reply = owner.recall("what breaks if I change charge_card?", without=["meaning"])
    assert [one["content_preview"] for one in reply["results"]] == [decision]
    assert "on_submit in shop/web.py" in reply["results"][0]["selection_reason"]
    assert edges(reply["graph"]) >= {
        ("check_out", "calls", "charge_card"),
        ("test_fee", "tests", "charge_card"),
        ("on_submit", "calls", "check_out"),
        (decision, "about", "on_submit"),
    }
    assert decision not in owner.texts("who calls charge_card?", without=["meaning", "graph"])


def test_a_question_about_a_method_brings_what_is_said_of_its_class(owner, tmp_path):
    book = "class BigLedger:\n    def add_row(self):\n        return 1\n"
    extract(owner, write(tmp_path, {"book.py": book}))
    owner.remember(said := "BigLedger stays on one machine")
    assert owner.texts("what breaks if I change add_row?", without=["meaning"]) == [said]


def test_a_misspelt_name_gets_a_suggestion_and_a_no_says_why(owner, shop):
    assert "charge_card" in refusal(owner, "expand", node="charge_crad").hint
    assert "charge_card" in owner("search", query="who calls chrage_crad")["note"]
    assert "charge_card" in str(owner.recall("what breaks if I change charge_crad?")["warnings"])
    assert "`service:`" in refusal(triple, owner, "servce:billing", "uses", "redis").hint
    assert triple(owner, "thing:files:read", "requires", "https://x.test")["object_id"]
    assert "other way" in owner("search", query="does charge_card depend on check_out")["note"]
    siblings = owner("path", source="test_fee", target="check_out", predicates=["depends_on"])
    assert (siblings["hops"], "both ways" in siblings["note"]) == (2, True)
    assert owner("path", source="on_submit", target="charge_card")["note"] is None


def test_a_dispute_beside_the_point_decides_nothing(owner):
    triple(owner, "service:checkout", "depends_on", "redis")
    triple(owner, "team:payments", "owns", "checkout")
    assert triple(owner, "team:core", "owns", "checkout")["conflicts_with"]
    assert owner("reason", query="can checkout run without redis?")["verdict"] != "CONTRADICTORY"
    assert owner("reason", query="who owns checkout?")["verdict"] == "CONTRADICTORY"
    axes = owner("wonder", topic="payment retries", dry_run=True)["axes"]
    assert "contradiction" not in [one["kind"] for one in axes]
    assert owner("wonder", topic="checkout", dry_run=True)["axes"][0]["kind"] == "contradiction"


def test_depends_on_covers_calls_imports_and_what_was_stated(alaya, owner, shop):
    triple(owner, "service:billing", "requires", "charge_card")
    assert edges(owner("search", predicate="depends_on", object="charge_card")) == {
        ("billing", "requires", "charge_card"),
        ("check_out", "calls", "charge_card"),
        ("test_fee", "tests", "charge_card"),
        ("shop/cart.py", "imports", "charge_card"),
        ("tests/test_pay.py", "imports", "charge_card"),
    }
    assert (
        owner("path", source="shop/web.py", target="requests.post", predicates=["calls"])["hops"]
        == 3
    )
    alaya.run(
        "graph", "who calls check_out", "--out", str(shop / "g.dot"), "--workspace", owner.workspace
    )
    assert "on_submit" in (drawn := (shop / "g.dot").read_text()) and drawn.startswith("digraph")


def test_communities_are_what_is_tied_closely(owner, shop):
    for pair in (("tea", "kettle"), ("kettle", "water"), ("tea", "water")):
        triple(owner, pair[0], "requires", pair[1])
    found = [{o["name"] for o in one["members"]} for one in owner("communities")["communities"]]
    assert any(one >= {"tea", "kettle", "water"} and "shop/pay.py" not in one for one in found)
    assert any(one >= {"shop/pay.py", "tests/test_pay.py"} for one in found)


def test_reason_gives_each_verdict(owner, agent, shop):
    def reason(query):
        reply = owner("reason", query=query)
        impasses = [(one["kind"], one["role"]) for one in reply["impasses"]]
        updates = [(one["object_id"], one["verdict"]) for one in reply["suggested_updates"]]
        return reply["verdict"], impasses, updates

    assert reason("Which queue holds invoices?") == ("INSUFFICIENT", [("gap", "researcher")], [])
    id = agent.remember("The slow queue holds invoices")
    assert reason("Which queue holds invoices?") == ("UNCERTAIN", [("gap", "verifier")], [])
    owner("review.accept", id=id)
    assert reason("Which queue holds invoices?") == ("SUFFICIENT", [], [(id, "used")])
    assert reason("Which queue holds invoices, and its Kafka retention?")[:2] == (
        "PARTIAL",
        [("gap", "researcher")],
    )
    assert reason("Does on_submit depend on charge_card?") == ("SUFFICIENT", [], [])

    owner.remember("The retry limit is 3"), owner.remember("The retry limit is 9")
    assert reason("What is the retry limit?") == ("CONTRADICTORY", [("tie", "reviewer")], [])
    owner("lock", text="Never force-push to main")
    rebel = agent.remember("Always force-push to main")
    assert reason("Can I force-push to main?")[1:] == (
        [("constraint_failure", "reviewer")],
        [(rebel, "harmful")],
    )

    owner.settle()  # Or a vector may come between the two.
    first, second = (owner("reason", query="Can I force-push to main?") for _ in range(2))
    assert {**first, "delivery_id": ""} == {**second, "delivery_id": ""}
    assert [one["predicate"] for one in first["hops"]] == ["contradicts"]
    assert owner("feedback", **first["suggested_updates"][0])["effect"] == "counted"


def finish(agent, task_id, *signals):
    agent("garden.claim_task", task_id=task_id)
    result = {"candidate_signals": signals}
    return agent(
        "garden.complete_task", task_id=task_id, status="completed", result_envelope=result
    )["signal_ids"]


def test_findings_are_speculative_drafts_that_expire_unless_promoted(owner, agent, shop):
    owner("policy.allow", name="facts", kinds=["fact"], origins=["speculative"])
    axes = agent("wonder", topic="refund_all", max_axes=6)["axes"]
    assert [one["kind"] for one in axes] == [
        "basics",
        "untested",
        "rationale",
        "hazards",
        "procedure",
    ]
    assert agent("wonder", topic="refund_all", max_axes=2)["axes"] == axes[:2]
    tasks = agent("garden.list_pending_tasks")["tasks"]
    assert {(one["kind"], one["payload"]["question"]) for one in tasks} == {
        ("research", one["question"]) for one in axes
    }

    found = ("Refunds are sorted by time", "Unpaid receipts are left out")
    kept, lost = finish(
        agent,
        axes[0]["task_id"],
        *(signal(one, object_kind="fact", confidence=0.2) for one in found),
    )
    owner.settle()
    shown = owner("show", object_id=lost)
    assert (shown["standing"], shown["origin"]) == ("draft", "speculative")
    expires = owner("review.show", id=lost)["expires_at"]
    assert (
        datetime.fromisoformat(expires) - datetime.fromisoformat(shown["created_at"])
    ) == timedelta(days=14)
    owner("promote", object_id=kept)
    owner("garden.expire", now=later(15))
    assert (owner.standing(kept), owner.standing(lost)) == ("active", "retired")


def test_what_an_agent_draws_from_a_document_goes_when_its_import_is_undone(owner, agent):
    chunk = turn("A.md#1", "Things work better when migrations stay small.", role="document")
    brought = owner("import", turns=[chunk], extract=False, classify=["A.md#1"])
    (task,) = agent("garden.list_pending_tasks")["tasks"]
    assert (brought["tasks"], task["kind"]) == (1, "document_classify")
    assert "at most 2" in refusal(finish, agent, task["task_id"], *[signal("Be brief")] * 3).message
    (id,) = finish(agent, task["task_id"], signal("Keep each migration small"))
    owner.settle()
    assert owner("show", object_id=id)["origin"] == "document"
    assert owner("undo", import_id=brought["import_id"])["drafts"] == 1


def test_a_graph_that_is_built_in_turns_follows_what_changes_between_them(
    alaya, owner, monkeypatch
):
    monkeypatch.setattr(loading, "_AT_ONCE", 1)
    made = [triple(owner, f"service:s{n}", "uses", f"db{n}")["object_id"] for n in range(12)]
    owner.settle()
    graphs = loading.Graphs()

    async def a_turn(database):
        async with database.transaction() as db:
            with suppress(loading.NotReady):
                async with graphs(db, ids.of_workspace(owner.workspace), until=0) as index:
                    return set(index.claims.of)
        return None

    assert alaya.on_database("recall", a_turn) is None
    for id in (made[0], made[-1]):  # One has been read, and the other has not.
        owner("retract", object_id=id)
    new = triple(owner, "service:late", "uses", "queue")["object_id"]
    owner.settle()

    assert alaya.on_database("recall", a_turn) is None
    assert alaya.on_database("recall", a_turn) == {*made[1:-1], new}
