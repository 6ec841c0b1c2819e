from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from alaya import times
from alaya.operations.recall import Recall
from alaya.operations.shapes import validated
from alaya_cli import parser
from tests.support import refusal


def read(**times):
    return validated(Recall, {"query": "x", **times}, hint="-")


@pytest.mark.parametrize(
    "given",
    ["2023-05-08", "20230508", 20230508, "2023-05-08T02:00+02:00", 1683504000, "1683504000000"],
)
def test_a_time_is_read_as_it_was_meant(given):
    assert read(since=given).since.isoformat() == "2023-05-08T00:00:00+00:00"


@pytest.mark.parametrize("given", ["2023", 2023, "01/02/2024", "soon", True, "0001-01-01"])
def test_an_unclear_time_is_refused(given):
    assert "`since`" in refusal(read, since=given).message


def test_until_a_date_includes_that_day():
    assert read(until="2023-05-08").until.isoformat() == "2023-05-08T23:59:59.999999+00:00"


NOW = datetime(2026, 3, 31, 12, tzinfo=UTC)
BERLIN = ZoneInfo("Europe/Berlin")


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("2 days ago", "2026-03-29T12:00"),
        ("  An HOUR  ago ", "2026-03-31T11:00"),
        ("90s ago", "2026-03-31T11:58:30"),
        ("1 month ago", "2026-02-28T12:00"),
        ("in 2 weeks", "2026-04-14T12:00"),
        ("now", "2026-03-31T12:00"),
        ("yesterday", "2026-03-29T22:00"),
        ("2026-01-31", "2026-01-30T23:00"),
        ("2026-07-01 09:30", "2026-07-01T07:30"),
        ("2026-07-01T09:30:00z", "2026-07-01T09:30"),
        ("2026-07-01 09:30 UTC", "2026-07-01T09:30"),
        ("2026-10-25T02:30+01:00", "2026-10-25T01:30"),
    ],
)
def test_a_time_with_no_offset_is_in_the_readers_zone(given, meant):
    assert times.read(given, NOW, BERLIN) == datetime.fromisoformat(f"{meant}Z")


@pytest.mark.parametrize(
    "given",
    [
        *("01/02/2026", "1.2.26", "03-04-2026 10:00", "14:00", "3pm", "last Friday", "monday"),
        *("2026-03", "last week", "3d", "2 days", "5m ago", "in 2 days ago"),
        *("2026-10-25T02:30", "2026-03-29T02:30"),  # The clocks go back, and forward.
    ],
)
def test_an_ambiguous_time_is_said_to_be(given):
    with pytest.raises(ValueError, match="ambiguous"):
        times.read(given, NOW, BERLIN)


@pytest.mark.parametrize(
    "given", ["", "2026-02-30", "999999 years ago", "in 999999 weeks", "9" * 14, "٢ days ago"]
)
def test_what_is_no_time_is_refused_with_a_way_to_write_one(given):
    with pytest.raises(ValueError, match=r"write it as|the year must"):
        times.read(given, NOW, BERLIN)


def test_the_command_line_sends_the_moment_that_was_meant():
    args = parser.parse(["diff", "2026-01-31T09:30+02:00", "2026-02-01"])
    assert args.in_since == "2026-01-31T07:30:00+00:00"
    assert datetime.fromisoformat(args.in_until).astimezone().time() == datetime.max.time()
