import pytest

from alaya.operations.recall import Recall
from alaya.operations.shapes import validated
from tests.support import refusal


def read(**times):
    return validated(Recall, {"query": "x", **times}, hint="-")


@pytest.mark.parametrize(
    "given",
    ["2023-05-08", "20230508", 20230508, "2023-05-08T02:00+02:00", 1683504000, "1683504000000"],
)
def test_a_time_is_read_as_it_was_meant(given):
    assert read(since=given).since.isoformat() == "2023-05-08T00:00:00+00:00"


@pytest.mark.parametrize("given", ["2023", 2023, "01/02/2024", "yesterday", True, "0001-01-01"])
def test_an_unclear_time_is_refused(given):
    assert "`since`" in refusal(read, since=given).message


def test_until_a_date_includes_that_day():
    assert read(until="2023-05-08").until.isoformat() == "2023-05-08T23:59:59.999999+00:00"
