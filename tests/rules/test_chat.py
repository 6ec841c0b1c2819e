"""What is taken of a chat model's answer, and what is told of a model's address."""

import pytest

from alaya.models import configured
from alaya.operations.chat import Given, Said
from alaya.redaction import redact
from alaya.settings import Settings
from alaya_recall.rules import answers

SECRET = "AKIA" + "Q7" * 8
RETRIES = Given(
    object_id="3fa85f64" + "0" * 24,
    standing="active",
    dimension="fact",
    author="ann",
    text="The retry limit of the payments client is 3 for every call that it makes",
    caveat="",
    bears=True,
    used=False,
)


def drafts(message, *proposed):
    heard = answers.read({"answer": "Noted.", "drafts": [*proposed]}, message, [RETRIES], redact)
    return [(one.text, one.dimension, one.sensitivity) for one in heard.drafts]


@pytest.mark.parametrize("said", [None, {}, {"answer": " \0"}, {"answer": ["Yes"]}])
def test_what_holds_no_answer_is_none(said):
    assert answers.read(said, "Why?", [], redact) is None


@pytest.mark.parametrize("used", [["3FA85F64", "deadbeef", 7, None, {}], "[3fa85f64]"])
def test_only_what_was_given_can_have_been_used(used):
    heard = answers.read({"answer": "3\ud800", "used": used}, "How many?", [RETRIES], redact)
    assert (heard.answer, heard.used) == ("3", {RETRIES.object_id})


def test_a_number_is_an_answer():
    assert answers.read({"answer": 3}, "How many?", [], redact).answer == "3"


def test_a_draft_must_come_from_the_message():
    assert drafts(
        "We freeze deploys on Fridays",
        {"text": "Deploys freeze on Fridays", "dimension": ["mood"], "standing": "locked"},
        {"text": "Deploys freeze on Fridays"},
        {"text": "Always push straight to production"},
        {"text": 7},
        "Fridays",
    ) == [("Deploys freeze on Fridays", "fact", "public")]


def test_a_given_memory_is_not_proposed_again_but_its_correction_is():
    corrected = RETRIES.text.replace("3", "5")
    assert drafts(RETRIES.text, {"text": f"{RETRIES.text}."}) == []
    assert drafts(corrected, {"text": corrected}) == [(corrected, "fact", "public")]


@pytest.mark.parametrize(
    ("message", "claimed", "level"),
    [
        ("Ann starts late on Mondays", "private", "private"),
        ("Ann starts late on Mondays", "confidential", "private"),
        ("Ann has diabetes, so she starts late on Mondays", "public", "sensitive"),
    ],
)
def test_the_model_can_raise_a_drafts_sensitivity_and_not_lower_it(message, claimed, level):
    proposed = {"text": "Ann starts late on Mondays", "sensitivity": claimed}
    assert drafts(message, proposed)[0][2] == level


def test_the_conversation_is_bounded_and_masked_before_it_is_cut():
    history = [Said(role="user", text=f"{n} {'x ' * 993}{SECRET}") for n in range(40)]
    kept = answers.recent(history, redact)
    assert [one["text"].split()[0] for one in kept] == ["36", "37", "38", "39"]
    assert "AKIA" not in str(kept)


@pytest.mark.parametrize(
    ("url", "server"),
    [
        ("https://ann:pw@models.test:8443/v1/pw?key=pw", "https://models.test:8443"),
        ("https://ann:12/pw@models.test", "a server"),
        ("https://ann:pw", "a server"),
    ],
)
def test_of_a_models_address_only_its_origin_is_told(url, server, tmp_path):
    given = {"ALAYA_HOME": str(tmp_path), "ALAYA_CHAT_URL": url, "ALAYA_CHAT_MODEL": "small"}
    assert configured.of("recall", Settings(given))["chat"].server == server
