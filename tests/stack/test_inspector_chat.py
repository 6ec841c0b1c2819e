"""The chat page, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.browsing import MARKUP, violations
from tests.models import reply


@pytest.fixture
def model(chat_server):
    usual = chat_server.says
    yield chat_server
    chat_server.says = usual


def say(page, message):
    before = page.locator(".reply").count()
    page.get_by_label("Your message").fill(message)
    page.keyboard.press("Enter")
    expect(page.locator(".reply")).to_have_count(before + 1)
    return page.locator(".reply").last


def drafts(owner):
    shown = (owner("show", object_id=one["object_id"]) for one in owner("review.pending")["items"])
    return sorted((one["text"], one["sensitivity"], one["origin"]) for one in shown)


def test_a_conversation_shows_its_memories_and_asks_before_keeping_what_is_private(
    owner, tab, model
):
    memory = owner.remember(text := f"We deploy from the release branch {MARKUP}")
    page = tab(owner)
    page.visit("chat")

    model.says = reply(MARKUP, used=[memory])
    answer = say(page, f"which branch do we deploy from? {MARKUP}")
    expect(answer.locator(".answer")).to_have_text(MARKUP)
    assert answer.get_by_role("link", name=text).get_attribute("href").endswith(memory)
    assert owner("trust")["used"] == 1

    said = ("Deploys freeze on Fridays", "Ann starts late on Mondays", "Ann dislikes the rota")
    proposed = [{"text": one, "sensitivity": "private" * ("Ann" in one)} for one in said]
    model.says = lambda asked: reply(asked["conversation"][-1]["text"], drafts=proposed)
    answer = say(page, ". ".join(said))
    expect(answer.locator(".answer")).to_have_text(MARKUP)
    expect(answer).to_contain_text("1 memory given and not used")
    expect(answer.get_by_text("In the review queue")).to_be_visible()
    public = (said[0], "public", "agent_inferred")
    assert drafts(owner) == [public]
    assert violations(page) == []

    answer.get_by_role("button", name="Keep as a private draft").first.click()
    expect(answer).to_contain_text("Kept as a draft")
    answer.get_by_role("button", name="Discard").click()
    expect(answer).to_contain_text("Nothing was kept")
    assert drafts(owner) == [(said[1], "private", "agent_inferred"), public]

    model.says = 500
    answer = say(page, "which branch do we deploy from?")
    for part in ("status 500", "ALAYA_CHAT_URL", "Recalled 1 memory"):
        expect(answer).to_contain_text(part)
