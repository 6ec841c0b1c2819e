from datetime import UTC, datetime, timedelta

import pytest

from alaya_perception.rules import tasks, triage
from tests.support import refusal

NOW = datetime(2026, 1, 1, tzinfo=UTC)
DAY = timedelta(days=1)


@pytest.mark.parametrize(
    ("kind", "object_kind", "confidence", "evidence", "verdict"),
    [
        ("claim", "hazard", 0.5, 0, "draft"),
        ("preference", "Preference", 0.9, 0, "draft"),
        ("claim", "hazard", 0.49, 0, "evidence"),
        ("claim", "hazard", 0.39, 0, "deferred"),
        ("claim", "hazard", 0.39, 1, "evidence"),
        ("conflict", "fact", 0.29, 1, "deferred"),
        ("claim", "mood", 0.9, 1, "evidence"),
        ("handoff", "fact", 0.9, 1, "evidence"),
        ("synthesis", "fact", 0.9, 1, "evidence"),
        ("synthesis", "fact", 0.9, 2, "draft"),
    ],
)
def test_triage(kind, object_kind, confidence, evidence, verdict):
    found = triage.triage(
        f"potential_{kind}", object_kind, confidence, evidence=evidence, has_statement=True
    )
    assert found.triage == verdict


def test_a_statement_comes_from_the_first_field_that_has_words():
    assert (
        triage.statement({"distilled_fact": " ", "excerpt": "a\n b", "matched_text": "c"}) == "a b"
    )
    assert triage.statement({"distilled_fact": 7}) is None
    assert len(triage.statement({"excerpt": "x" * 900})) == 500


def test_a_task_can_be_taken_once_its_lease_has_lapsed_and_until_it_expires():
    held = tasks.Task("t", NOW + DAY, "first", NOW + tasks.LEASE)
    assert tasks.claim(held, "second", NOW) is None
    assert tasks.claim(held, "second", NOW + tasks.LEASE).until == NOW + 2 * tasks.LEASE
    assert tasks.claim(held, "first", NOW + DAY) is None


def test_a_retry_must_repeat_the_same_result():
    done = tasks.Task("t", NOW + DAY, "first", NOW, result="a")
    assert tasks.is_retry(done, "first", "a")
    assert refusal(tasks.is_retry, done, "first", "b").code == "ALREADY_COMPLETED"
