"""Signing in, reviewing and forgetting, in a real browser."""

from playwright.sync_api import expect

from alaya_cli.verbs.inspecting import link
from tests.browsing import address, violations
from tests.support import turn, unique, until

DRAFTS = (
    "Invoices are numbered by year",
    "The cache lives in Redis",
    "Logs are kept for thirty days",
    "Search runs on the replica",
    "Thumbnails are made by a worker",
)
# In the page, so that the browser's own interception need not be switched on in mid-test.
HOLD_THE_NEXT_DECISION = """() => {
    const { send } = XMLHttpRequest.prototype;
    XMLHttpRequest.prototype.send = function (body) {
        if (!body?.includes("verdict")) return send.call(this, body);
        XMLHttpRequest.prototype.send = send;
        window.release = () => send.call(this, body);
    };
}"""


def statement(page):
    return page.locator("article:visible .statement")


def told(page, words):
    expect(page.locator("#toasts")).to_contain_text(words)


def queued(agent):
    """In the queue's order."""
    return [agent.remember(text) for text in DRAFTS]


def test_signing_in_and_out(owner, tab):
    page = tab(owner)
    page.context.clear_cookies()
    page.goto(link(owner)["url"])
    assert page.url == address(owner)
    expect(page.get_by_text("This workspace is empty")).to_be_visible()
    assert page.evaluate("document.cookie") == ""
    page.keyboard.type("gm")
    expect(page.get_by_role("heading", name="No memories yet")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in to the Inspector")).to_be_visible()
    page.faults[:] = [one for one in page.faults if "401" not in one]


def test_the_queue_is_reviewed_from_the_keyboard(owner, agent, tab):
    ids = queued(agent)
    page = tab(owner)
    page.visit("review")
    expect(statement(page)).to_have_text(DRAFTS[0])
    page.keyboard.type("ard")  # Faster than the server answers.
    told(page, "Deferred")
    assert [owner.standing(id) for id in ids[:3]] == ["active", "retired", "draft"]
    assert [one["id"] for one in owner("review.pending", deferred=True)["items"]] == [ids[2]]
    expect(statement(page)).to_have_text(DRAFTS[3])

    page.keyboard.type("uu")
    # In one go: the second key is too early to be meant for any item.
    page.evaluate(
        """[..."ua"].forEach((key) =>
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })))"""
    )
    expect(statement(page)).to_have_text(DRAFTS[0])
    assert [one["id"] for one in owner("review.pending")["items"]] == ids

    page.keyboard.type("jR")
    page.keyboard.type("Only on staging\n")
    told(page, "Rejected")
    assert owner("show", object_id=ids[1])["reason"] == "Only on staging"

    page.keyboard.press("e")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("Logs are kept for ninety days\n")
    told(page, "Reworded")
    assert owner.texts("logs kept") == ["Logs are kept for ninety days"]
    page.keyboard.press("o")  # Looking at a memory costs no undo.
    expect(page.get_by_text("Waiting for review")).to_be_visible()
    page.go_back()
    page.keyboard.press("u")
    expect(statement(page)).to_have_text(DRAFTS[2])

    page.keyboard.type("xjx")
    expect(page.locator("#batch")).to_contain_text("2 selected")
    assert violations(page) == []
    page.keyboard.press("a")
    told(page, "Accepted 2")
    assert [owner.standing(id) for id in ids] == ["draft", "retired", "active", "active", "draft"]
    page.keyboard.type("Xr")
    expect(page.get_by_role("heading", name="The queue is empty")).to_be_visible()
    expect(page.locator("#waiting")).to_be_hidden()


def test_a_refresh_is_shown_though_a_later_one_has_begun(owner, agent, tab):
    page = tab(owner)
    page.visit("review")
    # A hidden page does not follow the feed.
    page.evaluate("() => { Object.defineProperty(document, 'hidden', { value: true }) }")
    agent.remember(DRAFTS[0])
    shown = page.evaluate(
        """async () => {
            const { src } = document.querySelector("script[type=module]");
            const { refresh } = await import(new URL("live.js", src));
            await Promise.race([refresh(), refresh()]);
            return document.querySelector(".statement")?.textContent;
        }"""
    )
    assert shown == DRAFTS[0]


def test_a_draft_is_shown_with_its_turn_and_its_conflict(owner, agent, tab):
    owner.remember("The payment client timeout is 10 seconds")
    passage = "We decided that the payment client timeout is 30 seconds."
    said = f"I read the logs this morning. {passage} Now look at the flaky test."
    agent("hook.capture", turns=[turn(1, said, role="user")])
    (item,) = until(lambda: owner("review.pending")["items"])
    page = tab(owner)
    page.visit("review")
    expect(page.locator("blockquote")).to_have_text(said)
    expect(page.locator("blockquote mark")).to_have_text(passage)
    expect(page.locator(".sides").first).to_contain_text("10 seconds")

    first, second = (agent.remember(f"The vault port is {port}") for port in (8200, 9000))
    owner("review.decide", verdict="accept", ids=[item["id"], first, second])
    page.locator(".queue li", has_text="dispute").get_by_role("link").click()
    expect(page.locator("article:visible .sides a.words")).to_have_text(
        ["The vault port is 9000", "The vault port is 8200"]
    )
    expect(page.locator("article:visible .sides mark")).to_have_text(["9000", "8200"])
    page.keyboard.press("2")
    told(page, "Kept the other")
    assert [owner.standing(id) for id in (first, second)] == ["active", "retired"]


def test_two_reviewers_race(owner, agent, tab):
    ids = queued(agent)
    owner("policy.set", preset="team")
    ann, bob = (owner.invite("reviewer", unique(name)) for name in ("ann", "bob"))
    anns, bobs = tab(ann), tab(bob)
    for page in (anns, bobs):
        page.visit("review")
        expect(statement(page)).to_have_text(DRAFTS[0])

    # Bob is reading the item that Ann decides. It stays before him, and his key decides nothing.
    anns.keyboard.press("a")
    expect(bobs.locator("article:visible")).to_contain_text(f"already accepted by {ann.name}")
    bobs.keyboard.type("rj")
    expect(statement(bobs)).to_have_text(DRAFTS[1])
    assert [owner.standing(id) for id in ids[:2]] == ["active", "draft"]

    # His decision is on its way when hers arrives.
    bobs.evaluate(HOLD_THE_NEXT_DECISION)
    bobs.keyboard.press("a")
    expect(statement(bobs)).to_have_text(DRAFTS[2])
    anns.keyboard.press("r")
    told(anns, "Rejected")
    bobs.evaluate("release()")
    told(bobs, f"already rejected by {ann.name}")
    assert owner.standing(ids[1]) == "retired"
    bobs.keyboard.press("u")
    told(bobs, "nothing to undo")

    # Ann's undo needs no second reviewer, and the item comes back to both.
    anns.keyboard.type("uu")
    for page in (anns, bobs):
        expect(page.locator(".queue li:visible")).to_have_count(5)
    assert {owner.standing(id) for id in ids} == {"draft"}


def test_a_memory_is_corrected_and_then_forgotten(owner, tab):
    marker = unique("zq")
    id = owner.remember("The door code is on the whiteboard")
    page = tab(owner)
    page.visit("memories", id)

    def through_dialog(name, **fields):
        page.get_by_role("button", name=name, exact=True).click()
        for field, value in fields.items():
            page.locator(f"dialog[open] [name={field}]").fill(value)
        page.get_by_role("dialog").get_by_role("button", name=name).click()

    through_dialog("Promote", domain="a/b")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("domain")
    page.keyboard.press("Escape")
    through_dialog("Lock")
    expect(page.get_by_role("button", name="Unlock")).to_be_visible()
    through_dialog("Supersede", text=f"The door word is {marker}")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"The door word is {marker}")
    told(page, "Superseded")
    new = page.url.rpartition("/")[2]
    assert (owner.standing(id), owner.standing(new)) == ("retired", "locked")

    page.get_by_role("link", name="Forget").click()
    expect(page.locator("#going")).to_contain_text(marker)
    assert owner.standing(new) == "locked"
    page.get_by_role("button", name="Forget for good").click()
    expect(page.get_by_role("heading", name="Where the words were kept")).to_be_visible()
    assert violations(page) == []
    assert owner("show", object_id=new)["text"] is None
    for parts in ((), ("audit",), ("memories", new), ("memories", id)):
        page.visit(*parts)
        assert marker not in page.content()
