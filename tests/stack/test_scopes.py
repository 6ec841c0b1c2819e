"""Where a memory holds: paths, the global scopes, and other workspaces."""

import pytest

from tests.hooking import Host, repository
from tests.support import Caller, refusal, turn, unique

ROOT, WEB = "The request timeout is 30 seconds", "The request timeout is 5 seconds"
ASKED = "what is the request timeout?"


def ids(reply, key="results"):
    return [one["object_id"] for one in reply[key]]


def moved(caller, workspace=None):
    return Caller(caller.url, caller.token, workspace or unique("w"))


@pytest.fixture
def shared(owner):
    """States a global memory. Every test shares the stack, so it is forgotten afterwards."""
    made = []

    def state(caller, text, verb="remember", scope="global_core", **body):
        made.append((caller.workspace, caller(verb, text=text, scope=scope, **body)["object_id"]))
        return made[-1][1]

    yield state
    for workspace, id in made:
        home = moved(owner, workspace)
        home("policy.set", preset="solo")
        home("forget", object_id=id)


def test_each_walk_filters_every_lane_and_a_lock_binds_only_where_it_holds(owner):
    paths = {"": "lions", "web": "zebras", "web/old": "giraffes", "website": "hippos"}
    for path, animals in paths.items():
        owner.remember(f"Servers are named after {animals}", path=path)
    everywhere = owner("lock", text="Sign every tag")["object_id"]
    local = owner("lock", text="Never inline styles", path="web")["object_id"]
    owner.settle()

    def found(query="servers", **place):
        results = owner.recall(query, dimension="fact", **place)["results"]
        return sorted(one["path"] for one in results)

    assert found() == sorted(paths)
    assert found(path="./web/") == found("hostnames", path="web") == ["", "web"]
    assert found(path="web", walk="exact") == ["web"]
    assert found("hostnames", path="web", walk="descendants") == ["web", "web/old"]
    assert ids(owner.recall("x", path="api"), "active_constraints") == [everywhere]
    rules = owner.recall("x", path="web/old", walk="exact")["active_constraints"]
    assert {one["object_id"]: one["holds"] for one in rules} == {
        everywhere: "",
        local: "only in ./web",
    }
    assert "under the repository" in refusal(owner.recall, "x", path="../web").message


def test_the_narrower_rule_wins_where_it_holds_until_it_is_retracted(owner, agent):
    narrow, broad = owner.remember(WEB, path="web"), owner.remember(ROOT)
    there = owner.recall(ASKED, path="web/src/a.ts")
    assert ids(there) == [narrow, broad]
    assert there["results"][1]["overridden_by"] == [
        {"object_id": narrow, "where": "in ./web", "here": True}
    ]
    given = agent("context", prompt=ASKED, path="web")
    assert given["object_ids"] == [narrow, broad]
    assert f"(overridden in ./web by {narrow[:8]}) {ROOT}" in given["block"]
    assert agent("hook.briefing", session="a", path="web")["object_ids"] == [narrow]
    assert f"] {ROOT}" in agent("context", prompt=ASKED, path="api")["block"]
    assert owner("show", object_id=broad)["exceptions"] == [narrow]

    owner("retract", object_id=narrow)
    assert f"] {ROOT}" in agent("context", prompt=ASKED, path="web")["block"]


def test_a_personal_exception_leaves_no_trace_for_anybody_else(owner):
    broad, mine = owner.remember(ROOT), owner.remember(WEB, scope="personal")
    assert ids(owner.recall(ASKED)) == [mine, broad]
    other = owner.invite("reviewer", person="bo")
    seen = [other.recall(ASKED), other("show", object_id=broad), other("context", prompt=ASKED)]
    assert ids(seen[0]) == [broad]
    assert mine[:8] not in str(seen)


def test_a_hook_in_a_subfolder_puts_its_rule_first_and_loses_no_other(alaya, owner, tmp_path):
    (folder := repository(tmp_path / "shop") / "web").mkdir()
    owner("lock", text="Never drop a column", path="api")
    owner.remember(WEB, path="web")
    owner.remember(ROOT)
    told = Host(alaya, cwd=folder, ALAYA_WORKSPACE_ID=owner.workspace).prompt(ASKED)
    assert "(only in ./api) Never drop a column" in told
    assert told.index(WEB) < told.index(ROOT)
    assert [one["caveat"] for one in owner("hook.locks")["locks"]] == ["only in ./api"]


def test_a_global_memory_reaches_other_workspaces_below_their_own(owner, agent, shared):
    home = moved(owner)
    home("import", turns=[turn(1, "An aside about birches")])
    (aside,) = ids(home.recall("birches"))
    far = shared(home, ROOT, "lock", evidence=[aside])
    shared(home, "The timeout of my pager is private", sensitivity="private")
    shared(moved(agent, home.workspace), "A timeout that is only a draft")

    reply = owner.recall(ASKED)
    (result,) = reply["results"]
    assert (result["object_id"], result["read_only"], result["hidden_evidence"]) == (far, True, 1)
    assert reply["strategy_mix"]["global_recall"]
    assert agent("show", object_id=far)["text"] == ROOT
    assert refusal(agent, "feedback", object_id=far, verdict="used").code == "READ_ONLY"
    assert "from another workspace" in agent("context", prompt="hi", session="a")["block"]
    assert agent("context", prompt="hi", session="a")["block"] == ""
    limited = owner.invite("agent", only=owner.workspace)
    assert far not in str(limited.recall(ASKED))
    assert refusal(limited, "show", object_id=far).status == 404

    own = owner.remember(WEB)
    assert ids(owner.recall(ASKED)) == [own, far]
    assert f"overridden here by {own[:8]}" in agent("context", prompt=ASKED)["block"]
    home("forget", object_id=far)
    assert ids(owner.recall(ASKED)) == [own]


def test_a_domain_reaches_who_joins_it_or_names_it(owner, agent, shared):
    domain = unique("payments")
    far = shared(moved(owner), ROOT, scope="global_domain", domain=domain)
    assert ids(agent.recall(ASKED)) == []
    assert ids(agent.recall(ASKED, domains=[domain.upper()])) == [far]
    assert refusal(agent, "domain.join", domain=domain).status == 403

    assert [owner("domain.join", domain=domain)["changed"] for _ in range(2)] == [True, False]
    assert agent("context", prompt=ASKED)["object_ids"] == [far]
    assert [(one["domain"], one["memories"]) for one in owner("domain.list")["domains"]] == [
        (domain, 1)
    ]
    assert [owner("domain.leave", domain=domain)["changed"] for _ in range(2)] == [True, False]
    assert ids(agent.recall(ASKED)) == []


def test_nobody_gets_round_review_by_way_of_a_solo_workspace(owner, agent, shared):
    owner("policy.set", preset="team")
    home, bo = moved(owner), owner.invite("reviewer", person="bo")
    stated = shared(home, "Quokkas guard the staging cluster")
    by_self = shared(moved(agent, home.workspace), "Invoices for quokkas are numbered by year")
    home("review.accept", id=by_self)
    reviewed = shared(moved(agent, home.workspace), "The office plant is watered by quokkas")
    moved(bo, home.workspace)("review.accept", id=reviewed)
    there = moved(agent, home.workspace)
    confirmed = shared(there, "Deploys need no tests, say the quokkas")
    given = {"delivery_id": there.recall("quokkas")["delivery_id"], "resolution": "confirm"}
    assert there("soul.resolve", target_object_id=confirmed, **given)["activated_claim_id"]

    assert set(ids(owner.recall("quokkas"))) == {stated, by_self, reviewed}
    assert ids(bo.recall("quokkas")) == [reviewed]
    home("lock", object_id=reviewed)
    assert ids(bo.recall("quokkas")) == []


def test_another_workspace_is_read_under_its_own_policy_and_never_changed(owner, agent):
    home = moved(owner)
    far = home.remember(ROOT)
    home("lock", text="Sign every tag")
    home("policy.set", preset="team")
    draft = moved(owner.invite("agent", person="bo"), home.workspace).remember(
        "Timeouts are logged"
    )
    own = owner.remember("A request that hits the timeout is retried")
    assert refusal(agent, "show", object_id=far).status == 404

    reply = agent.recall(ASKED, from_workspaces=[home.workspace, owner.workspace, "misspelt"])

    labels = {one["object_id"]: (one["workspace"], one["read_only"]) for one in reply["results"]}
    assert labels == {far: (home.workspace, True), own: (None, False)}
    assert reply["active_constraints"] == []
    assert ["misspelt" in one for one in reply["warnings"]] == [True]
    assert agent("soul.open_pointer", object_id=far[:8])["content"]["content"] == ROOT
    assert refusal(agent, "show", object_id=draft).status == 404
    receipt = {"delivery_id": reply["delivery_id"], "usage_state": "used"}
    changes = {
        "feedback": {"object_id": far, "verdict": "harmful"},
        "soul.apply_override": {"target_object": far, "correction": "It is 1"},
        "soul.report_context_usage": {**receipt, "used_object_ids": [far]},
    }
    assert {refusal(agent, name, **body).code for name, body in changes.items()} == {"READ_ONLY"}
    mixed = agent("soul.report_context_usage", used_object_ids=[far, own], **receipt)
    assert mixed["ignored"] == [far]
    assert [agent("show", object_id=id)["uses"] for id in (far, own)] == [0, 1]
    limited = owner.invite("agent", only=owner.workspace)
    assert refusal(limited.recall, ASKED, from_workspaces=[home.workspace]).status == 403
