"""Memories that notice when the code moves."""

import pytest

from alaya.operations.exporting import Note
from alaya_cli.obsidian.notes import write as write_note
from tests.coding import PAY, SHOP, commit, extract, write
from tests.hooking import Host, git, repository
from tests.support import unique, until

WITHOUT_REFUNDS = PAY.partition("def refund_all")[0]
REWRITTEN = WITHOUT_REFUNDS + "def refund_all(receipts):\n    queue.put(receipts)\n    return []\n"
REFUNDS = "refund_all must only run at night"


@pytest.fixture
def shop(owner, tmp_path):
    folder = repository(tmp_path / "shop")
    commit(folder, SHOP)
    extract(owner, folder)
    return folder


def moved(caller, id):
    caller.settle()
    return [(o["fate"], o["node"], o["commit"]) for o in caller("show", object_id=id)["anchors"]]


def inbox(caller):
    groups = caller("health", kind="stale_code")["groups"]
    return {one["object_id"]: one["why"] for group in groups for one in group["findings"]}


def test_a_deletion_flags_the_memory_with_the_commit_that_did_it(owner, shop):
    id, other = (
        owner.remember(REFUNDS, dimension="hazard"),
        owner.remember("charge_card adds a fee"),
    )
    culprit = commit(shop, {"shop/pay.py": WITHOUT_REFUNDS})
    commit(shop, {"shop/pay.py": WITHOUT_REFUNDS + "# Later.\n"})
    extract(owner, shop)

    assert moved(owner, id) == [("deleted", "symbol:shop/pay.py::refund_all", culprit)]
    said = f"refund_all was deleted in commit {culprit[:12]}"
    assert inbox(owner) == {id: f"{said}."}
    notes = {one["object_id"]: Note(**one) for one in owner("export.notes")["notes"]}
    assert f"May be stale\n> {said}." in write_note(notes[id], {}) and not notes[other].stale
    found = owner.recall("when do refunds run at night?")["results"][0]
    assert (found["stale"], found["standing"]) == (True, "active")
    assert [one["summary"] for one in found["staged_warnings"]] == [f"It may be stale: {said}."]
    assert f"(stale: {said})" in owner("context", prompt="run refund_all now")["block"]
    assert culprit[:12] in str(owner("why", object_id=id)["history"])
    assert moved(owner, other) == []

    commit(shop, {"shop/pay.py": PAY})
    extract(owner, shop)
    assert (moved(owner, id), inbox(owner)) == ([], {})


def test_a_rewrite_flags_it_until_it_is_kept_and_a_small_edit_does_not(owner, shop):
    id = owner.remember(REFUNDS)
    commit(shop, {"shop/pay.py": PAY.replace('one["time"]', 'one["date"]')})
    extract(owner, shop)
    assert moved(owner, id) == []

    write(shop, {"shop/pay.py": REWRITTEN})
    of_the_new = owner.remember("Whatever refund_all is given goes on a queue")
    culprit = commit(shop, {})
    extract(owner, shop)
    assert moved(owner, id) == [("rewritten", "symbol:shop/pay.py::refund_all", culprit)]
    assert moved(owner, of_the_new) == []

    assert owner("keep", object_id=id)["cleared"] == ["stale_code"]
    assert (owner("show", object_id=id)["stale"], inbox(owner)) == (False, {})

    again = commit(shop, {"shop/pay.py": PAY})
    extract(owner, shop)
    assert moved(owner, id) == [("rewritten", "symbol:shop/pay.py::refund_all", again)]
    assert set(inbox(owner)) == {id, of_the_new}


def test_small_edits_add_up_to_a_rewrite(owner, shop):
    id, text = owner.remember("charge_card adds a fee"), PAY
    edits = (("* 3", "* 4"), ("amount + fee", "fee + amount"), ("/charges", "/pay"))
    made = [commit(shop, {"shop/pay.py": (text := text.replace(*one))}) for one in edits]
    extract(owner, shop)
    assert moved(owner, id) == [("rewritten", "symbol:shop/pay.py::charge_card", made[1])]


def test_what_a_syntax_error_hides_is_deleted_only_if_it_does_not_come_back(owner, shop):
    id = owner.remember(REFUNDS)
    culprit = commit(shop, {"shop/pay.py": WITHOUT_REFUNDS + "def (:\n"})
    extract(owner, shop)
    assert moved(owner, id) == []
    commit(shop, {"shop/pay.py": WITHOUT_REFUNDS})
    extract(owner, shop)
    assert moved(owner, id) == [("deleted", "symbol:shop/pay.py::refund_all", culprit)]


def test_what_was_said_of_a_branchs_code_still_holds_once_that_is_merged(owner, shop):
    old = owner.remember(REFUNDS)
    git(shop, "checkout", "-b", "queue")
    write(shop, {"shop/pay.py": REWRITTEN})
    new = owner.remember("Whatever refund_all is given goes on a queue")
    commit(shop, {})
    for step in (("status",), ("checkout", "main"), ("merge", "--no-ff", "-m", "Merge", "queue")):
        git(shop, *step)
        extract(owner, shop)
    assert (moved(owner, new), list(inbox(owner))) == ([], [old])


def test_renames_are_followed_to_the_end(owner, shop):
    of_file = owner.remember("Never log in shop/pay.py", dimension="hazard")
    of_symbol = owner.remember(REFUNDS)
    of_folder = owner.remember("Write plain English", path="docs")
    commit(shop, {"shop/pay.py": None, "shop/billing.py": PAY})
    last = commit(shop, {"shop/billing.py": PAY.replace("refund_all", "give_back")})
    commit(shop, {"docs/deploy.md": None, "manual/deploy.md": SHOP["docs/deploy.md"]})
    extract(owner, shop, under="docs")
    extract(owner, shop)

    assert moved(owner, of_file)[0][:2] == ("renamed", "file:shop/billing.py")
    assert moved(owner, of_symbol) == [("renamed", "symbol:shop/billing.py::give_back", last)]
    assert moved(owner, of_folder)[0][:2] == ("renamed", "file:manual")
    assert inbox(owner) == {}
    assert owner.texts("give_back")[0] == REFUNDS
    assert owner("hook.editing", paths=["shop/billing.py"])["object_ids"] == [of_file]

    gone = commit(shop, {"shop/billing.py": None})
    extract(owner, shop)
    assert moved(owner, of_symbol) == [("deleted", "symbol:shop/billing.py::give_back", gone)]
    assert set(inbox(owner)) == {of_file, of_symbol}


def test_without_git_a_rename_is_known_by_its_content(owner, tmp_path):
    extract(owner, write(tmp_path, SHOP))
    kept, lost = (
        owner.remember("shop/pay.py talks to the bank"),
        owner.remember("See docs/deploy.md"),
    )
    extract(owner, write(tmp_path, {"shop/pay.py": None, "bank.py": PAY, "docs/deploy.md": None}))
    assert moved(owner, kept) == [("renamed", "file:bank.py", None)]
    assert moved(owner, lost) == [("deleted", "file:docs/deploy.md", None)]


def test_an_unmerged_branch_stales_it_only_for_its_person(owner, shop):
    id, bob = owner.remember(REFUNDS), owner.invite("reviewer", unique("bob"))
    git(shop, "checkout", "-b", "no-refunds")
    culprit = commit(shop, {"shop/pay.py": WITHOUT_REFUNDS})
    assert extract(bob, shop)["own"] == 1

    assert moved(bob, id) == [("deleted", "symbol:shop/pay.py::refund_all", culprit)]
    assert "only in your checkout of no-refunds" in inbox(bob)[id]
    assert (moved(owner, id), inbox(owner)) == ([], {})
    assert [one("nodes", name="refund_all")["total_count"] for one in (owner, bob)] == [1, 0]

    git(shop, "checkout", "main")
    extract(bob, shop)
    assert moved(bob, id) == []

    git(shop, "merge", "no-refunds")
    extract(bob, shop)
    assert moved(owner, id) == [("deleted", "symbol:shop/pay.py::refund_all", culprit)]


def test_an_agents_commit_is_noticed_with_no_extraction(alaya, owner, tmp_path):
    shop = repository(tmp_path / "shop")
    commit(shop, SHOP)
    id, host = owner.remember(REFUNDS), Host(alaya, cwd=shop, ALAYA_WORKSPACE_ID=owner.workspace)
    culprit = commit(shop, {"shop/pay.py": WITHOUT_REFUNDS})
    host.ran("git commit -am Change")
    assert until(lambda: moved(owner, id)) == [
        ("deleted", "symbol:shop/pay.py::refund_all", culprit)
    ]


def test_before_an_edit_the_hook_offers_the_files_hazards_and_rules(alaya, owner, agent, shop):
    hazard = owner.remember("charge_card is not idempotent", dimension="hazard")
    rule = owner.remember("Amounts are in cents", dimension="constraint", path="shop")
    others = [
        owner.remember("shop/pay.py was written in spring"),
        owner.remember("Escape every field in shop/web.py", dimension="constraint"),
        agent.remember("Always retry in shop/pay.py", dimension="constraint"),
    ]
    host = Host(alaya, cwd=shop / "docs", ALAYA_WORKSPACE_ID=owner.workspace)

    def edit(path):
        said = host.reads("PreToolUse", tool_name="Edit", tool_input={"file_path": str(path)})
        return [id for id in (hazard, rule, *others) if id[:8] in said]

    assert edit(shop / "shop/pay.py") == [hazard, rule]
    assert edit(shop / "shop/pay.py") == edit(shop.parent / "shop.py") == []
    assert edit(shop / "shop/web.py") == [others[1]]
