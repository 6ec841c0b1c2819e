"""What holds for every text and every masking."""

from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alaya.redaction import Masking, blanked, redact, redact_json
from alaya.redaction.scanning import Span
from alaya.redaction.settling import chosen, settled
from alaya.vocabulary import Personal, Treatment

BODY = "Zq8Lw3Xv7Tn2" * 3
SECRETS = [
    *("ghp_" + BODY, "AKIA" + "Q7" * 8, f"eyJ{BODY}.e30.{BODY}", BODY, "Tr0ub4dor", "7", "123"),
    *("4111" + "1111" * 3, "4111" + " 1111" * 3, "536-90" + "-4399", "130 692 544", "021000021"),
    *("DE89 3704 0044" + " 0532 0130 00", "-----BEGIN PRIVATE" + " KEY-----", "8岁", "12/27"),
]
DETAILS = [
    *(
        "mei@example.com",
        "+1 415 555 2671",
        "5552671",
        "13812345678",
        "12 Elm Street",
        "1990-04-12",
    ),
    *(
        "$120,000",
        "95k",
        "diabetes",
        "I have asthma",
        "dob 4/12/1990",
        "salary: 88000",
        "中山路8号",
    ),
]
CUES = [
    *("password", "password=", "token: ", "Bearer ", "db://app:", "cvv ", "routing ", "account "),
    *("bank ", "ssn ", "my son is ", "-year-old", "my dog ", "call me at ", "born on ", "密码是"),
    *("my salary is ", "I make ", " a year", "I have ", "ssh ", "id=", "mysql -p", "我儿子"),
]
MARKS = ["[masked:card]", "[masked:email]", "[phone:0123456789ab]", "[compensation:50k-100k]"]
GLUE = [*" \n\"'=:,.@-/[]()x1，", "[masked:", " and ", "\\n"]

texts = st.lists(st.sampled_from(SECRETS + DETAILS * 2 + CUES + MARKS + GLUE), max_size=14).map(
    "".join
)
maskings = st.fixed_dictionaries(
    dict.fromkeys(get_args(Personal), st.sampled_from(get_args(Treatment)))
).map(lambda treatments: Masking(treatments, b"key"))
quick = settings(max_examples=250, derandomize=True, deadline=None, database=None)


@quick
@given(texts, maskings)
def test_redacting_again_changes_nothing(text, masking):
    once = redact(text, None, masking)
    found = set()
    assert redact(once, found, masking) == once == redact(once)
    assert not found
    assert redact(redact(text), None, masking) == once


@quick
@given(texts, maskings, maskings)
def test_every_masking_has_the_same_blanked_form(text, first, second):
    once = redact(text, None, first)
    assert blanked(once) == blanked(redact(text)) == blanked(redact(once, None, second))


@settings(quick, max_examples=80)
@given(
    st.dictionaries(st.sampled_from(["password", "dob", "name", "value"]) | texts, texts), maskings
)
def test_redacting_json_again_changes_nothing(value, masking):
    once = redact_json(value, set(), "", masking)
    assert redact_json(once, set(), "", masking) == once
    assert len(once) == len(value)


def first_letter(text: str) -> list[Span]:
    return [(0, 1, "credential")] if text.startswith("a") else []


@pytest.mark.parametrize(("text", "masked"), [("aab", 2), ("a" * 50 + "b", 51)])
def test_a_secret_bared_by_a_mask_is_masked_and_an_endless_chain_is_masked_whole(text, masked):
    spans = settled(text, first_letter)
    assert sum(end - start for start, end, _ in spans) == masked
    assert len(spans) <= 5


def test_an_allowed_detail_is_given_up_if_a_mark_would_hide_it_from_a_later_masking():
    def both(text: str) -> list[Span]:
        return [(0, 1, "email"), (2, 3, "phone")] if text == "e p" else []

    assert chosen("e p", {"email"}, lambda _: [], both) == both("e p")
