import json
from pathlib import Path

from alaya_cli.main import main
from tests.support import turn


def exported(caller, **body):
    return {one["object_id"]: one for one in caller("export.notes", **body)["notes"]}


def links(note):
    return [(one["type"], one["target_id"]) for one in note["links"]]


def test_it_gives_what_is_live_with_the_links_among_it(owner, agent, stores):
    rule = owner("lock", text="Never retry a charge twice")["object_id"]
    cause = owner.remember("The bank bills duplicates")
    rival = owner.remember("Invoices are sent on Mondays")
    private = owner.remember("My desk is by the window", sensitivity="private")
    owner("retract", object_id=owner.remember("Deploys are on Fridays"))
    owner("import", turns=[turn(1, "Did that charge go through?")])
    draft = agent("supersede", object_id=rival, text="Invoices are sent daily")["object_id"]
    edge = {"source_memory_id": cause, "target_memory_id": rule, "edge_type": "supports"}
    agent("soul.propose_edge", **edge)
    assert links(exported(owner)[cause]) == []
    owner("soul.batch_review_edge_proposals", verdict="accept", filter={"edge_type": "supports"})
    owner("contradict", object_id=cause, other_id=rival)
    head = owner.settle()["head"]

    notes = exported(owner)
    assert set(notes) == set(exported(agent, private=True)) == {rule, cause, rival, draft}
    assert links(notes[cause]) == [("disputes", rival), ("supports", rule)]
    assert links(notes[draft]) == [("would_supersede", rival)]
    assert private in exported(owner, private=True)
    assert list(exported(owner, limit=1)) == [rule]
    assert owner("export.notes", limit=1)["left_out"] == 3
    assert exported(owner, since="tomorrow") == {}
    near = exported(owner, around="retry a charge")
    assert {id: links(one) for id, one in near.items()} == {rule: [], cause: [("supports", rule)]}
    assert list(exported(owner, after=min(notes))) == sorted(notes)[1:]
    assert [one for one in stores.entries(head) if "Delivered" in str(one.events)] == []

    owner("quarantine", agent=agent.name)
    assert draft not in exported(owner)


def test_the_next_export_removes_what_was_retracted(owner, tmp_path, monkeypatch, capsys):
    def export(*flags):
        line = ["export", str(tmp_path), "--format", "obsidian", "--workspace", owner.workspace]
        assert main([*line, "--json", *flags]) == 0
        return json.loads(capsys.readouterr().out)

    given = {"HOME": tmp_path, "URL": owner.url, "TOKEN": owner.token}
    for name, value in given.items():
        monkeypatch.setenv(f"ALAYA_{name}", str(value))
    id = owner.remember("We deploy from the release branch")
    folder = Path(export()["folder"])
    (note,) = folder.glob("*.md")
    assert folder == tmp_path / "Alaya" / owner.workspace
    assert f"id: {json.dumps(id)}" in note.read_text()

    line = ["export", str(tmp_path), "--format", "obsidian", "--workspace", owner.workspace]
    assert main([*line, "--around", "zzzqq"]) != 0 and note.exists()
    capsys.readouterr()

    owner("retract", object_id=id)
    assert export("--dry-run")["changes"] == [{"file": note.name, "action": "remove"}]
    assert note.exists()
    export()
    assert list(folder.iterdir()) == []
