"""The Auditor's findings, and what people are shown of the garden."""

from tests.gardening import RELEASE, tend, unsourced, use
from tests.support import turn, unique
from tests.terminals import at_terminal


def inbox(caller):
    return {group["kind"]: group["findings"] for group in caller("health")["groups"]}


def test_each_finding_is_settled_by_its_first_action(owner):
    source, gone = owner.remember("The cluster has three nodes"), owner.remember("Disks are small")
    stale = owner.remember("Quorum survives one loss", evidence=[source])
    broken = owner.remember("Logs are trimmed weekly", evidence=[gone])
    owner("retract", object_id=source)
    owner("forget", object_id=gone)
    orphan = unsourced(owner, "The kettle is on the third floor")
    old = owner.remember("Reports are built by the cron host each night")
    new = owner.remember("Reports are built by a queue worker when sales ask")
    use(owner, "how are reports built", new, times=3)
    owner("import", turns=[turn(1, "Did the quokka hang the uploader again?")], extract=False)
    said = owner.recall("quokka")["results"][0]["object_id"]
    use(owner, "quokka", said, times=3)
    tend(owner, 3)
    found = inbox(owner)
    assert {kind: [one["object_id"] for one in some] for kind, some in found.items()} == {
        "stale_evidence": [stale],
        "broken_pointer": [broken],
        "passed_over": [old],
        "recurring": [said],
        "orphan": [orphan],
    }
    assert "quokka" in found["recurring"][0]["text"]
    assert "recurring" not in inbox(owner.invite("reviewer", unique("bob")))
    for (finding,) in found.values():
        action = finding["actions"][0]
        needed = dict.fromkeys(action["needs"], "The quokka hangs the uploader")
        owner(action["operation"], **action["input"], **needed)
    assert owner("health")["total_count"] == 0
    assert owner("review.pending", kind="evidence_refresh")["items"] == []
    tend(owner)
    assert owner("garden.status")["findings"] == 0


def test_a_check_runs_out_and_keeping_renews_it(owner):
    id = owner.remember("Invoices are numbered by year", dimension="procedure")
    owner("promote", object_id=id)
    tend(owner, 80)
    assert inbox(owner) == {}
    tend(owner, 85)
    assert list(inbox(owner)) == ["verification_expiring"]
    assert owner("keep", object_id=id)["cleared"] == ["verification_expiring"]
    tend(owner, 80)
    assert inbox(owner) == {}


def test_the_verbs_read_well(alaya, owner):
    def said(*args):
        done = alaya.shell(*args, "--workspace", owner.workspace)
        assert done.returncode == 0, done.stderr
        return done.stdout

    members = [owner.remember(text) for text in RELEASE[:3]]
    use(owner, "release", *members)
    rare = owner.remember("Ships sail at dawn \x1b[2J")
    unsourced(owner, "The kettle is on the third floor")
    tend(owner, 3)
    assert "alaya retract" in said("health")
    assert "used  " in said("garden", "paths")
    assert "3 memories" in said("garden", "clusters")
    assert "No active memory" in said("stale")
    listed = said("stale", "--older-than", "0", "--cold-for", "0")
    assert (rare[:8] in listed, "\x1b" in listed) == (True, False)
    tend(owner, 200)
    assert "never held, and due" in said("garden")
    assert f"alaya keep {rare[:8]}" in said("checkpoint")
    assert "hot again" in said("keep", rare[:8])
    assert "next is due in 7 d" in said("checkpoint", "finish")
    assert not owner("health")["checkpoint_due"]


def test_the_checkpoint_takes_one_key_a_memory(alaya, owner):
    ids = [owner.remember(text) for text in RELEASE[:4]]
    tend(owner, 200)
    with at_terminal(alaya, owner, "checkpoint") as terminal:
        assert RELEASE[0] in terminal.read("[q]uit ")
        for key in "xkrl":
            terminal.press(key, "[q]uit ")
        assert "1 kept, 1 retracted, 1 locked, 1 skipped." in terminal.end("s")
    assert [owner.standing(id) for id in ids] == ["active", "retired", "locked", "active"]
    agenda = owner("checkpoint.list")
    assert ([one["object_id"] for one in agenda["memories"]], agenda["due"]) == (ids[3:], False)
