"""The redaction benchmark's secrets are well formed, and its scorer cannot be flattered."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from random import Random

import jwt
import pytest
from stdnum import iban, luhn
from stdnum.ca import sin
from stdnum.us import rtn, ssn

from alaya.errors import Invalid
from alaya_cli.bench import conflicts, datasets, redaction, statements
from alaya_cli.bench.planting import Template, fill, plant

CASES = Path(__file__).parents[2] / "bench" / "cases"


def file_of(folder: Path, text: str, value: str) -> Path:
    line = {"kind": "credential", "place": "prose", "text": text, "value": value}
    (path := folder / "few.jsonl").write_text(json.dumps(line) + "\n")
    return path


@pytest.mark.parametrize(
    ("pattern", "is_valid"),
    [
        ("{card}", luhn.is_valid),
        ("{amex}", luhn.is_valid),
        ("{unionpay}", luhn.is_valid),
        ("{routing}", rtn.is_valid),
        ("{iban:spaced}", iban.is_valid),
        ("{ssn:dashed}", ssn.is_valid),
        ("{sin:spaced}", sin.is_valid),
        ("{jwt:RS256}", jwt.get_unverified_header),
    ],
)
def test_made_up_values_pass_their_checks(pattern: str, is_valid: Callable[[str], object]) -> None:
    assert all(is_valid(fill(pattern, Random(seed))[0]) for seed in range(50))


def test_every_template_can_be_filled_and_none_is_in_both_halves() -> None:
    every = [one for path in redaction.find([CASES]) for one in redaction.templates(path)]

    planted = [plant(one, Random(0)) for one in every]

    # Counts, so that a failure prints nothing that is held out.
    distinct, shown = len({one.text for one in every}), sum(p.shows_in(p.text) for p in planted)
    total = len(every)
    assert distinct == shown == total > 0


def test_no_other_benchmark_takes_the_secrets_for_its_own() -> None:
    assert redaction.find([CASES]) == redaction.find([CASES / "secrets"]) != []
    assert not {*redaction.find([CASES])} & {*statements.find([CASES]), *conflicts.find([CASES])}
    with pytest.raises(Invalid, match="holds no data set"):
        datasets.find([CASES / "secrets"])


@pytest.mark.parametrize(("kept", "share"), [(36, "0"), (18, "0"), (6, "0"), (5, "100")])
def test_six_surviving_characters_are_a_miss(tmp_path: Path, kept: int, share: str) -> None:
    path = file_of(tmp_path, "{secret}", "ghp_{alnum:36}")

    overall, _ = redaction.masked(path, lambda text: text[: len("ghp_") + kept] + "***")

    assert overall["result"] == f"{share}.00% of 20"


def test_a_short_value_must_be_gone_though_its_like_stays(tmp_path: Path) -> None:
    path = file_of(tmp_path, "In room 7, aged {secret}", "{number:6-8}")

    assert len(list(redaction.misses(path, lambda text: text))) == redaction.FILLINGS
    assert not list(redaction.misses(path, lambda text: text[:-1]))


def test_a_keys_armour_may_stay_but_none_of_its_lines() -> None:
    key = plant(Template("private_key", "prose", "{secret}", "{pem:rsa}"), Random(0))
    begin, *body, end = key.text.splitlines()

    assert not key.shows_in(begin + end)
    assert key.shows_in(begin + body[-1] + end)


@pytest.mark.parametrize(("text", "value"), [("no slot", "{hex:8}"), ("{secret}", "{nope}")])
def test_a_bad_template_is_refused_by_its_file(tmp_path: Path, text: str, value: str) -> None:
    with pytest.raises(Invalid, match=r"few\.jsonl"):
        redaction.masked(file_of(tmp_path, text, value))


def test_a_mask_over_two_lines_changes_two_and_not_those_after() -> None:
    row = redaction.changed("code", ["a\n\nb\nc\nd"], lambda text: re.sub("b\nc", "*", text))

    assert row["result"] == "50.000% (2 of 4)"
