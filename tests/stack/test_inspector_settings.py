"""The settings page, in a real browser."""

from playwright.sync_api import expect

from tests.browsing import violations
from tests.support import unique


def save(page, part, said):
    page.locator(part).get_by_role("button", name="Save").click()
    expect(page.locator("#toasts")).to_contain_text(said)
    expect(page.locator("footer .primary")).to_have_count(0)


def test_an_admin_changes_each_setting(owner, tab):
    memory = owner.remember("Ask ann@acme.io about the ledger")
    page = tab(owner)
    page.visit("settings")
    assert violations(page) == []
    assert "chat-key" not in page.content()

    page.get_by_label("Team", exact=False).first.check()
    page.get_by_label("Reviewers for").fill("2")
    save(page, "#policy", "policy is saved")
    page.locator("#allow-opener").click()
    page.get_by_label("Name, as").fill("Ann's terms")
    page.get_by_label("glossary").check()
    page.keyboard.press("Enter")
    expect(page.locator("#rules")).to_contain_text("Accepts glossary.")
    policy = owner("policy.show")
    assert (policy["preset"], policy["quorum"], len(policy["rules"])) == ("team", 2, 1)
    page.get_by_role("button", name="Remove").click()
    expect(page.locator("#rules")).to_contain_text("No rules")

    page.locator("#ours").get_by_label("Preset").select_option("regulated")
    save(page, "#ours", "terms are saved")
    expect(page.locator("#mine")).to_contain_text("The workspace’s token holds.")
    page.locator("#scan").click()
    expect(page.locator("#scanned")).to_have_text("1 text would be masked: email in 1.")
    page.get_by_role("button", name="Mask them").click()
    expect(page.locator("#toasts")).to_contain_text("They are masked")
    owner("privacy.set", preset="personal")
    assert "acme" not in owner("show", object_id=memory)["text"]

    page.reload()
    expect(page.locator("[value=official_api]")).to_be_disabled()
    page.locator("[value=local_heuristics]").check()
    save(page, "#compute", "compute mode is saved")
    page.locator("#embeddings [value=off]").check()
    save(page, "#embeddings", "choice is saved")
    assert owner("extraction.show")["mode"] == "local_heuristics"
    assert owner("embeddings.show")["embeddings"] == "off"


def test_a_reviewer_sees_every_setting_and_changes_only_their_own(owner, tab):
    reviewer = owner.invite("reviewer", unique("ann"))
    page = tab(reviewer)
    page.visit("settings")
    for part in ("#policy", "#rules", "#ours", "#embeddings", "#compute"):
        expect(page.locator(part)).to_contain_text("Only an admin can change this")
        expect(page.locator(part).locator(":is(input, select, button):enabled")).to_have_count(0)

    page.locator("#mine").get_by_label("Health").select_option("mask")
    save(page, "#mine", "terms are saved")

    health = [one("privacy.show")["treatments"]["health"] for one in (reviewer, owner)]
    assert health == ["mask", "allow"]
