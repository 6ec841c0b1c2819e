"""Every page in a real browser, with markup in every field that is stored."""

import pytest
from playwright.sync_api import expect

from alaya_gateway.inspector.pages import ROUTES
from tests.browsing import MARKUP, Visitor, violations
from tests.oauth_support import App
from tests.support import signal, turn, unique, until


def said(words):
    return f"{words} {MARKUP}"


@pytest.fixture(scope="module")
def full(alaya):
    """The owner, an agent's name, and each page's address with its query."""
    owner = alaya.owner(unique("<img src=x>'"))
    made = owner("token.create", name=unique("o'bot' autofocus a"), role="agent")
    agent = type(owner)(owner.url, made["token"], owner.workspace, said("session"))
    App(owner.url, client_name="<img src=x>").sign_in(owner)

    heard = turn(MARKUP, said("From now on, never deploy on Fridays."), role="user")
    agent("hook.capture", turns=[heard | {"speaker": MARKUP, "session": MARKUP}])
    triple = {"subject": MARKUP, "predicate": "uses", "object": "Redis", "path": "<img src=x>"}
    id = owner.remember(said("The cache uses Redis\u202e"), evidence=[MARKUP], **triple)
    owner("lock", text=said("Never push to main"))
    rival = owner.remember(said("Invoices go out monthly"))
    owner("contradict", object_id=rival, other_id=id, reason=MARKUP)
    agent("connect", object_id=rival, other_id=id, reason=MARKUP)
    agent("supersede", object_id=rival, text=said("Invoices go out weekly"))
    agent("soul.emit_candidate_signal", **signal(said("Keep logs"), domain_tags=[MARKUP]))
    source = owner.remember(said("The vault is in Oslo"))
    owner.remember(said("Backups go north"), evidence=[source])
    delivery = agent.recall(said("cache Redis"))["delivery_id"]
    agent(
        "soul.report_context_usage", delivery_id=delivery, usage_state="used", used_object_ids=[id]
    )
    agent("feedback", object_id=id, verdict="harmful", reason=MARKUP)
    erasure = owner("forget", object_id=source, reason="<img src=x>")["erasure_id"]
    owner("garden.run")
    (session,) = owner("sessions")["sessions"]
    until(lambda: owner("health")["groups"])
    pages = {
        **{path: (path.split("/"), {}) for path in ROUTES if " " not in path},
        "memories/{id}": (["memories", id], {}),
        "memories/{id}/forget": (["memories", id, "forget"], {}),
        "review/{id}/erase": (
            ["review", agent("forget", object_id=rival)["review_id"], "erase"],
            {},
        ),
        "lab": (["lab"], {"prompt": said("cache Redis")}),
        "agents/one": (["agents", "one"], {"name": made["name"]}),
        "agents/sessions/{id}": (["agents", "sessions", session["session"]], {}),
        "audit/erasures/{id}": (["audit", "erasures", erasure], {}),
        "timeline": (["memories"], {"view": "timeline", "words": MARKUP}),
    }
    return owner, made["name"], pages


def test_each_page_shows_markup_as_text_and_can_be_used_by_anybody(full, tab):
    owner, _, pages = full
    page, quoting = tab(owner), set()
    for number, (name, (parts, query)) in enumerate(pages.items()):
        # They share their parts, so each part meets both schemes and both widths.
        page.emulate_media(color_scheme=("light", "dark")[number % 2])
        page.set_viewport_size({"width": (width := (1280, 390)[number // 2 % 2]), "height": 800})
        assert page.visit(*filter(None, parts), **query).status == 200, name
        foreign = page.locator(
            "img[src=x], script:not([src]), [autofocus]:not(textarea), .alert:visible"
        )
        assert foreign.all_text_contents() == [], name
        text = page.locator("body").text_content()
        quoting |= {name} if "<img src=x onerror" in text else set()
        assert owner.workspace in text and "\u202e" not in text, name
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        assert violations(page) == [], name
    assert quoting >= {"", "review", "memories", "memories/{id}", "lab", "health", "audit"}


def test_each_page_of_an_empty_workspace_is_whole(owner):
    visitor = Visitor(owner)
    for path in ROUTES:
        if not any(one in path for one in (" ", "{", "/one")):
            reply = visitor.get(*filter(None, path.split("/")))
            assert (reply.status_code, 'role="alert">' in reply.text) == (200, False), path


def test_an_agent_is_quarantined_a_finding_is_kept_and_the_log_is_checked(full, tab):
    owner, agent, _ = full
    page = tab(owner)
    page.visit("agents")
    page.get_by_role("button", name="New agent token").click()
    page.keyboard.type(unique("ci") + "\n")
    expect(page.locator("#secret")).to_be_visible()
    new = type(owner)(owner.url, page.locator("#secret input").input_value(), owner.workspace)
    assert new("whoami")["only"] == owner.workspace
    page.keyboard.press("Escape")

    page.locator("#records").get_by_role("link", name=agent).click()
    page.get_by_role("button", name="Quarantine").click()
    page.keyboard.type("It read a bad issue\n")
    expect(page.get_by_role("button", name="Lift the quarantine")).to_be_visible()
    (held,) = owner("quarantine.list")["agents"]
    assert (held["agent"], held["reason"]) == (agent, "It read a bad issue")

    page.visit("health")
    page.get_by_role("button", name="Keep").click()
    expect(page.get_by_role("heading", name="Nothing needs a look")).to_be_visible()

    page.visit("audit")
    page.get_by_label("A head from an earlier check").fill("nonsense")
    page.get_by_role("button", name="Verify the log").click()
    expect(page.locator("#verdict")).to_contain_text("64 hexadecimal digits")
    page.get_by_label("A head from an earlier check").clear()
    page.get_by_role("button", name="Verify the log").click()
    expect(page.locator("#verdict")).to_contain_text("The log is sound")
