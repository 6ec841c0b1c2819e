import re
from typing import get_args

import pytest

from alaya import ids
from alaya.redaction import Masking, blanked, has_personal_marks, readable, redact, redact_json
from alaya.vocabulary import Personal

KINDS = get_args(Personal)
MASKED = Masking(dict.fromkeys(KINDS, "mask"))
TOKENS = Masking(dict.fromkeys(KINDS, "token"), b"key")

DETAILS = {
    "email": [
        "Write to «mei.lin+ops@mail.example.co.uk».",
        "Author: Mei <«mei@example.com»>",
        "邮箱是«13812345678@qq.com»，谢谢",
        "ssh is down, so ask «mei@example.com»",
    ],
    "phone": [
        "Ring «+44 20 7946 0958» today",
        "It is «(415) 555-2671».",
        "or «415.555.2671»",
        "call me at «5552671»",
        '"phone": "«4155552671»"',
        "找«13812345678»就行",
        "座机：«010-62345678»",
    ],
    "address": [
        "Ship it to «1600 Maple Avenue, Apt 4B, Springfield, IL 62704» please",
        "She is at «221B Baker Street».",
        "i live at «12 elm street» now",
        "«PO Box 1234»",
        "我住在«北京市海淀区中关村大街27号3号楼502室»。",
    ],
    "birth_date": [
        "DOB: «04/12/1990»",
        "I was born on «April 12th, 1990».",
        "her birthday is «12 April»",
        '"dateOfBirth": "«1990-04-12»"',
        "我的生日是«1990年4月12日»",
    ],
    "compensation": [
        "My salary is «$120,000».",
        "I make «120k» a year",
        "Priya earns about «€95.000» at Acme",
        "she is paid «$45»/hour",
        "they offered me «$150k»",
        "salary: «120000»",
        "I got a «$10k» raise",
        "我的年薪是«50万»",
    ],
    "health": [
        "I have «type 2 diabetes and asthma».",
        "My wife is «pregnant», so I am out in May",
        "Tom was diagnosed with «ADHD» last year",
        "she was diagnosed with «sarcoidosis» in March",
        "I'm taking «50mg of sertraline».",
        "I go to «therapy» on Tuesdays",
        "he had «knee surgery»",
        "she needs «surgery»",
        "my «migraines» are back",
        "我最近确诊了«抑郁症»",
    ],
}
ORDINARY = [
    "The kid in the JWT is 1. The number of students in the class is 12.",
    "As a 10-year-old, battle-tested project, it is slow. Call Tom, at 5. Tested by Sarah (M1).",
    "git@github.com:acme/api.git, pkg@1.2.3, @scope/pkg, logo@2x.png and a @ b",
    "ssh -i key.pem deploy@build.example.com; scp a bob@host.example.com:/tmp",
    "https://bob@git.example.com/repo",
    "at 1700000000, 1700000000000 and 2024-03-15 10:00:00 +0800 on 192.168.100.1234",
    "the diff is +1200 -300, and x = +12.34567890",
    "Step 2 Google Drive sync, 3 Way Merge, and 5 ways to close",
    "The project was born in 2019, and the release is on 2024-04-12.",
    "The budget is $120,000, the plan costs $45 per month, and I paid $300 a year for it.",
    "It makes $50k a month. We raised $2m. The average salary is $90,000. raise 404",
    "I made 30k requests, and the salary column has 1200 rows",
    "Add a health check, diagnose the bug, and find the symptom of a leak in healthy pods.",
    "The leak was diagnosed with valgrind. I diagnosed with strace.",
    "We build an app for people with diabetes. I have diabetes data in my cancer model.",
    "The patient table has a pregnancy flag. If she has asthma, show the form.",
    "我们的糖尿病管理系统有健康检查，坐地铁走这条线路2号口",
]


@pytest.mark.parametrize(("kind", "case"), [(k, one) for k in DETAILS for one in DETAILS[k]])
def test_a_detail_is_masked_only_when_the_masking_says_so(kind, case):
    text, found = re.sub("[«»]", "", case), set()
    assert redact(text) == redact(text, None, Masking({kind: "allow"})) == text
    assert readable(text, KINDS) == {kind}
    tokened = redact(text, found, Masking({kind: "token"}))
    assert re.sub(rf"\[{kind}:[0-9a-f]{{12}}\]", "«»", tokened) == re.sub("«.*»", "«»", case)
    assert found == {kind}
    assert blanked(text) == blanked(tokened) == re.sub("«.*»", f"[masked:{kind}]", case)
    assert has_personal_marks(tokened) and not readable(tokened, KINDS)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_holds_no_detail(text):
    assert redact(text, None, MASKED) == text
    assert not readable(text, KINDS)


@pytest.mark.parametrize(
    ("one", "same", "other"),
    [
        ("Mei@Example.com", "mei@example.com", "mai@example.com"),
        ("+1 415 555 2671", "(415) 555-2671", "(415) 555-2672"),
        ("找+86 138 1234 5678", "找13812345678", "找13812345679"),
        ("12 Elm Street", "12 ELM ST", "13 Elm Street"),
        ("dob 1990-04-12", "dob April 12, 1990", "dob 1990-12-04"),
        ("salary $120,000", "salary 120k", "salary 121k"),
        ("I have ADHD", "I have adhd", "I have OCD"),
    ],
)
def test_equal_values_get_one_token_however_they_are_written(one, same, other):
    assert redact(one, None, TOKENS) == redact(same, None, TOKENS) != redact(other, None, TOKENS)


def test_a_token_is_derived_with_the_key():
    digits = ids.derive("email", "mei@example.com", key=b"key")[:12]
    assert redact("mei@example.com", None, TOKENS) == f"[email:{digits}]"


@pytest.mark.parametrize(
    ("amount", "bracket"),
    [("$120,000", "100k-150k"), ("$45", "25-50"), ("30万", "300k-500k"), ("$2.5m", "1m+")],
)
def test_masked_pay_is_a_bracket_that_can_still_be_read(amount, bracket):
    masked = redact(f"salary: {amount}", None, MASKED)
    assert masked == f"salary: [compensation:{bracket}]" == redact(masked, None, TOKENS)
    assert readable(masked, KINDS) == {"compensation"}
    assert not readable(masked, ["health"])


def test_a_secrets_mask_is_no_personal_mark():
    assert not has_personal_marks("[masked:card] and [email:someone]")


def test_a_key_names_a_detail():
    person = {"salary": 120000, "dob": "1990-04-12", "address": "127.0.0.1:80", "health": "ok"}
    assert redact_json(person, set()) == person
    assert redact_json(person, set(), masking=MASKED) == person | {
        "salary": "[compensation:100k-150k]",
        "dob": "[masked:birth_date]",
    }
