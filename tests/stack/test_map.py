"""The bounded picture of a workspace, today and earlier."""

from tests.coding import SHOP, extract, write
from tests.gardening import RELEASE, later, tend, use


def memories(reply):
    return {one["id"]: one for one in reply["nodes"] if one["standing"]}


def ties(reply, kind):
    found = (one for one in reply["edges"] if one["kind"] == kind)
    return {(one["source"], one["predicate"], one["target"]): one["weight"] for one in found}


def test_a_map_has_memories_what_they_name_and_their_links(owner, stores, tmp_path):
    extract(owner, write(tmp_path, SHOP))
    fact = owner("remember", subject="service:checkout", predicate="uses", object="Redis")
    code = owner.remember("`charge_card` must be idempotent")
    owner("connect", object_id=code, other_id=fact["object_id"], edge_type="supports")
    owner.settle()
    head = stores.head()

    reply = owner("map")

    assert {one["author"] for one in memories(reply).values()} == {"owner"}
    assert {"service", "symbol"} <= {one["type"] for one in reply["nodes"]}
    assert ("entity:checkout", "uses", "entity:redis") in ties(reply, "stated")
    assert [*ties(reply, "linked")] == [(code, "supports", fact["object_id"])]
    assert len({one["group"] for one in reply["nodes"]}) == 2
    assert (reply["truncated"], stores.head()) == (False, head)


def test_a_limit_keeps_a_lock_and_whatever_is_named(owner):
    lock = owner("lock", text="Never deploy on a Friday")["object_id"]
    first, second, *_ = (owner.remember(text) for text in RELEASE)
    owner("connect", object_id=first, other_id=second)

    reply = owner("map", limit=1)

    assert ([*memories(reply)], reply["truncated"]) == ([lock], True)
    assert [*memories(owner("map", limit=0, including=[first, "nothing"]))] == [first]
    assert [*memories(owner("map", limit=0, around=[first]))] == [first, second]


def test_a_map_of_the_past_has_what_stood_then_but_nothing_forgotten(owner):
    kept, retracted, forgotten = (owner.remember(text) for text in RELEASE[:3])
    rivals = [
        owner("remember", subject="checkout", predicate="owned_by", object=name)["object_id"]
        for name in ("Ada", "Bo")
    ]
    owner.settle()
    then = later(0)
    owner("connect", object_id=kept, other_id=retracted)
    for id in (retracted, rivals[0]):
        owner("retract", object_id=id)
    owner("forget", object_id=forgotten)
    new = owner.remember(RELEASE[3])

    past, present = owner("map", as_of=then), owner("map")

    assert {*memories(past)} == {kept, retracted, *rivals}
    assert memories(past)[retracted]["standing"] == "active"
    assert [*ties(past, "linked")] == [(rivals[1], "contradicts", rivals[0])]
    assert ({*memories(present)}, ties(present, "linked")) == ({kept, new, rivals[1]}, {})
    assert owner("map", as_of="2020-01-01", including=[kept])["nodes"] == []


def test_nobody_is_shown_anothers_private_memory_or_deliveries(owner):
    shared = owner.remember(RELEASE[0])
    own = owner.remember("I cut each release from my laptop", scope="personal")
    given = owner.recall("release")["delivery_id"]
    other = owner.invite("reviewer", person="mei")

    for as_of in (None, later(0)):
        assert [*memories(other("map", around=[own], as_of=as_of))] == [shared]
    (mine,), (theirs,) = (one("deliveries")["deliveries"] for one in (owner, other))
    assert (mine["delivery_id"], {*mine["object_ids"]}) == (given, {shared, own})
    assert theirs["object_ids"] == [shared]
    assert owner("deliveries", until="2020-01-01")["deliveries"] == []


def test_weights_and_clusters_can_be_read_as_of_each_snapshot(owner, agent):
    members = [owner.remember(text) for text in RELEASE[:4]]
    for count in (3, 4):
        use(owner, "release", *members[:count], times=3)
        tend(owner)
    for id in members[:2]:
        owner("retract", object_id=id)
    tend(owner)
    times = owner("garden.snapshot")["times"][::-1]

    def clusters(time):
        reply = owner("garden.snapshot", memories=members, as_of=time)
        return [one["members"] for one in reply["clusters"]]

    assert [clusters(time) for time in times] == [[members[:3]], [members], []]
    pair = members[0], "used_with", members[1]
    assert [ties(owner("map", as_of=one), "learned")[pair] for one in times[:2]] == [0.3, 0.6]
    assert ties(agent("map", as_of=times[0]), "learned") == {}
