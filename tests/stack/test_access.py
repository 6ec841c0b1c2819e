from tests.support import refusal, turn, unique


def test_under_team_a_draft_needs_another_persons_review(owner, agent):
    owner("policy.set", preset="team")
    colleague, their_agent = owner.invite("reviewer", "c"), owner.invite("agent", "c")
    id = owner.remember("Squash before merging")
    assert refusal(owner, "review.accept", id=id).code == "OWN_WORK"
    assert (agent.texts("squash"), their_agent.texts("squash")) == (["Squash before merging"], [])
    assert refusal(their_agent, "show", object_id=id).status == 404
    assert their_agent("review.pending")["total_count"] == 0
    colleague("review.accept", id=id)
    assert their_agent.texts("squash") == ["Squash before merging"]


def test_each_caller_sees_only_what_is_for_them(alaya, owner, agent):
    owner("import", turns=[turn(1, "heron turn")])
    owner.remember("heron shared")
    owner.remember("heron personal", scope="personal")
    private = owner.remember("heron private", sensitivity="private")
    owner.settle()
    stranger = owner.invite("admin", "stranger")

    def seen(caller):
        return {text.removeprefix("heron ") for text in caller.texts("heron")}

    assert seen(owner) == {"turn", "shared", "personal", "private"}
    assert seen(agent) == {"turn", "shared", "personal"}
    assert seen(stranger) == {"shared"}
    assert seen(alaya.owner()) == set()
    assert stranger("status")["counts"] == {"evidence": 0, "draft": 0, "active": 1, "locked": 0}
    for caller in (agent, stranger, alaya.owner()):
        assert refusal(caller, "show", object_id=private).status == 404
        assert refusal(caller, "forget", object_id=private).status == 404
    assert stranger("remember", text="heron private")["duplicate_of"] is None


def test_a_revoked_token_stops_at_once(owner, agent):
    assert agent("status")
    owner("token.revoke", name=agent.name)
    assert refusal(agent, "status").status == 401
    assert agent.name not in [token["name"] for token in owner("token.list")["tokens"]]


def test_a_limited_token_stays_in_its_workspace(owner):
    limited = owner.invite("admin", only=owner.workspace)
    child = limited.invite("agent")
    assert child.remember("Here it may write")
    assert refusal(limited, "rebuild").status == 403
    assert refusal(limited, "token.revoke", name="owner").status == 404
    child.workspace = "elsewhere"
    assert refusal(child, "remember", text="Not here").status == 403


def test_a_retried_token_request_returns_the_same_token(owner):
    body = {"name": unique("bot"), "role": "agent"}
    assert owner.call("token.create", body, key="t") == owner.call("token.create", body, key="t")
    assert refusal(owner.call, "token.create", body).code == "NAME_TAKEN"
