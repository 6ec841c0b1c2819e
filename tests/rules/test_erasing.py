import logging

import pytest

from alaya import privacy
from alaya.privacy import PrivacyTerms
from alaya.runtime.telemetry.logs import Wordless
from alaya_governance.rules import erasing
from alaya_maintenance.rules import receipts


@pytest.mark.parametrize(
    ("reason", "words", "betrays"),
    [
        ("It was said in the wrong chat", "The door code is 4417", False),
        ("4417 must go", "The door code is 4417", True),
        ("Remove WALRUS", "The password was walrus_1", True),
        ("Zorblaxings leaked", "The host is zorblaxing01.internal", True),
        ("Because Zed is gay", "Zed is gay.", True),
        ("不要再提小明", "王小明住在这里", True),
        ("写错了", "王小明住在这里", False),
    ],
)
def test_a_reason_betrays_the_words_if_it_shares_a_telling_one(reason, words, betrays):
    assert erasing.betrays(reason, [words]) is betrays


def test_two_readings_of_a_sentence_repeat_each_other_and_its_neighbour_does_not():
    assert erasing.repeats("The vault port is 8200", "Vault listens on port 8200")
    assert not erasing.repeats("The vault port is 8200", "Always use pnpm in this repo")


def test_a_query_or_a_note_goes_if_an_unusual_word_would_live_on_in_it_alone():
    staying = {
        "query": {"text": "who owns zorblaxes?", "messages": []},
        "note": {"notes": "Found ZORBLAXING"},
        "plain": {"reason": "The cluster is wrong"},
        "shared": {"reason": "It is about Kubernetes"},
        "memory": {"text": "We run Kubernetes"},
    }
    said = "The Kubernetes cluster is named Zorblaxing"
    assert erasing.remnants(said, staying) == ["query", "note"]


def test_a_short_statement_has_no_copies():
    assert erasing.as_phrase("Use tabs.") is None
    assert erasing.as_phrase("The  Gate code is 4417.") == "the gate code is 4417"


def test_the_stricter_of_a_workspaces_and_a_persons_terms_holds():
    ours = PrivacyTerms(treatments={"phone": "allow"}, turn_days=90)
    own = PrivacyTerms(treatments={"email": "mask", "health": "allow"})
    chosen = privacy.treatments("regulated", ours, own)
    assert [chosen[kind] for kind in ("email", "phone", "health")] == ["mask", "allow", "mask"]
    assert privacy.turn_days(ours, own) == 90
    assert privacy.turn_days(ours, PrivacyTerms(turn_days=7)) == 7


def states(*parts):
    return {store.name: store.state for store in receipts.stores(parts)}


def test_a_receipt_claims_a_store_only_once_every_part_has_left_it():
    all_tables = frozenset(("perception", "governance", "recall"))
    done = receipts.Progress(True, all_tables, True, (), False)
    begun = receipts.Progress(True, frozenset(["governance"]), False, (), False)
    assert set(states(done).values()) == {"cleared"}
    cleared = [name for name, state in states(done, begun).items() if state == "cleared"]
    assert cleared == ["text store", "governance's tables"]
    recycled = receipts.Progress(True, all_tables, True, ("wal_recycled",), False)
    assert states(done, recycled)["write-ahead log"] == "not_cleared"


@pytest.mark.parametrize(("message", "values"), [("Bad request %s", ("walrus",)), ("walrus", ())])
def test_a_librarys_log_line_and_any_exception_lose_their_words(message, values):
    try:
        raise ValueError("wal" + "rus")
    except ValueError as error:
        fault = (type(error), error, error.__traceback__)
    record = logging.LogRecord("asyncio", logging.ERROR, "loop.py", 7, message, values, fault)
    line = Wordless("core").format(record)
    assert ("loop.py:7" in line, "ValueError" in line, "walrus" in line) == (True, True, False)
