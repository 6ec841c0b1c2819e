"""How texts and queries are read: terms, dates, and whether two statements are one."""

from datetime import date

import numpy as np
import pytest

from alaya_recall.rules import gist, likeness, prompts, question
from alaya_recall.rules.calibration import SENTENCES, Calibration
from alaya_recall.rules.meaning import unit

FRIDAY = date(2026, 3, 13)


def shared(text, query):
    return set(gist.of(text).terms.split()) & set(question.read(query, None).terms)


@pytest.mark.parametrize(
    ("text", "query", "term"),
    [
        ("Call reserve_seat() first", "reserveSeat", "reserveseat"),
        ("Call reserve_seat() first", "seats", "seat"),
        ("Raise HTTPException", "exceptions", "except"),
        ("We write JavaScript", "javascript", "javascript"),
        ("See api/billing/webhooks.py.", "webhooks.py", "webhooks.py"),
        ("Review api/billing", "api/billing/money.py", "api/billing"),
        ("Pass --dry-run", "`--dry-run`", "--dry-run"),
        ("It means ERR-42", "err_42", "err42"),
        (
            "MissingGreenlet means lazy loading",
            "sqlalchemy.exc.MissingGreenlet:",
            "missinggreenlet",
        ),
        ("The core is C++", "c++", "c++"),
        ("Cafe\u0301 Zu\u0308rich", "zurich", "zurich"),
        ("ＡＰＩの認証トークン", "api", "api"),
        ("ＡＰＩの認証トークン", "認証", "認証"),
        ("배포는 금요일에 하지 않는다", "금요일", "금요"),
        ("Ο καφές", "καφες", "καφες"),
        ("ภาษาไทยง่าย", "ไทย", "ไท"),
        ("She bought two", "buy 2", "buy"),
    ],
)
def test_a_query_finds_a_text_however_either_is_written(text, query, term):
    assert term in shared(text, query)


def test_words_that_only_look_alike_share_no_term():
    assert shared("The core is C++", "C#") == shared("कुत्ता", "किताब") == set()


def test_the_ask_of_a_long_prompt_is_its_prose_and_its_last_error():
    log = [f"2026-01-05T09:{n}:00Z INFO worker=3 took={n}ms" for n in range(60)]
    prompt = "\n".join(
        ["Look at this.", *log, "E42: write failed on /dev/sda1", *log, "Who owns it?"]
    )
    assert prompts.ask(prompt) == "Look at this.\nWho owns it?\nE42: write failed on /dev/sda1"
    assert len(question.read("deadbeef" * 100_000, None).terms) < 5


def test_the_case_of_a_short_flag_counts():
    assert "-v" in shared("Pass -v", "-v") - shared("Pass -V", "-v")


@pytest.mark.parametrize(
    ("query", "period"),
    [
        ("what happened on 8 May, 2023?", "2023-05-08 to 2023-05-08"),
        ("the release of Sep 3rd 2024", "2024-09-03 to 2024-09-03"),
        ("plans in February 2024", "2024-02-01 to 2024-02-29"),
        ("trips in june", "2026-06-01 to 2026-06-30, in any year"),
        ("the outage of 2025-11-02", "2025-11-02 to 2025-11-02"),
        ("2024年3月15日的决定", "2024-03-15 to 2024-03-15"),
        ("what did we do last week?", "2026-03-02 to 2026-03-08"),
        ("what did I say three days ago?", "2026-03-10 to 2026-03-10"),
        ("who was here last Friday?", "2026-03-06 to 2026-03-06"),
        ("what was agreed 4 months ago?", "2025-11-01 to 2025-11-30"),
        ("trips in 2024", "2024-01-01 to 2024-12-31"),
        ("born on 29 February", "2024-02-29 to 2024-02-29, in any year"),
        ("may I deploy today?", "None"),
        ("port 2024 on 31 February", "None"),
        ("what was there in 0000-01-01, or 999 years ago", "1027-01-01 to 1027-12-31"),
    ],
)
def test_the_period_that_a_query_names(query, period):
    assert str(question.read(query, FRIDAY).period) == period


def statement(text):
    read = gist.of(text)
    stems = read.passages.split()[: read.length]
    return likeness.Statement.of(stems, read.values.split(), bool(read.traits & gist.NEGATED))


@pytest.mark.parametrize(
    ("first", "second", "how"),
    [
        ("Never deploy on Fridays", "Do not deploy on a Friday", "same"),
        ("We use yarn for package management", "Our package manager is yarn", "same"),
        ("The pool size is 3", "We raised the pool size to five", "differs"),
        ("Use black", "Never use black", "differs"),
        ("The host is Heroku", "The host is now Render", "differs"),
        ("Seed before migrating", "Seed after migrating", "differs"),
        ("We prefer Redis over RabbitMQ", "We prefer RabbitMQ over Redis", "differs"),
        ("Use black for formatting", "Use ruff for formatting", "parallel"),
        ("We deploy from main", "We deploy from staging", "parallel"),
        ("We deploy from main", "Deploys happen on Tuesdays", None),
        ("We deploy from main", "We deploy on Tuesdays", None),
        ("Caching is enabled in tests", "Caching is disabled in tests", "parallel"),
        ("Prod is Postgres 15", "Staging is Postgres 16", None),
        ("Prod runs Postgres", "Staging runs Postgres", None),
        ("Team A owns search", "Team B owns search", None),
        ("Releases are cut by Dana", "Dana cuts the releases", "same"),
        ("Alert when disk is < 10%", "Alert when disk is > 10%", "differs"),
        ("It needs requests >= 2.0", "It needs requests <= 2.0", "differs"),
        ("The offset is +2", "The offset is -2", "differs"),
        ("The fee is $20", "The fee is €20", "differs"),
        ("Tests may use the network", "Tests must use the network", "differs"),
        ("All routes need auth", "Some routes need auth", "differs"),
        ("Copy data from staging to prod", "Copy data to staging from prod", "differs"),
        ("Port 80 is open on the balancer", "Port 443 is open on the balancer", "parallel"),
        ("The timeout is 5 s", "The timeout is 5 m", None),
        ("Service A calls service B", "Service B calls service A", None),
        ("Use -v for detail", "Use -V for detail", None),
    ],
)
def test_words_decide_whether_statements_are_one_even_at_the_highest_cosine(first, second, how):
    assert likeness.between(statement(first), statement(second), 1) == how
    assert likeness.between(statement(second), statement(first), 1) == how


def test_a_model_whose_cosines_are_all_high_is_read_like_any_other():
    plain = unit(np.random.default_rng(0).normal(size=(len(SENTENCES), 64)))
    plain[-6:] = unit(plain[-6:] + plain[:6])
    crowded = unit(np.hstack((plain, np.full((len(plain), 1), 2))))
    assert (crowded @ crowded.T).min() > 0.7
    calibrated = [Calibration.of(one)(one @ one.T) for one in (plain, crowded)]
    assert calibrated[0] == pytest.approx(calibrated[1], abs=1e-4)


@pytest.mark.parametrize(
    ("query", "asks"),
    [
        ("what is still pending?", True),
        ("list our open goals", True),
        ("what should I work on next?", True),
        ("还有什么没做", True),
        ("list the pending migrations", False),
        ("open it", False),
        ("修改目标服务器地址", False),
    ],
)
def test_only_a_query_with_no_topic_of_its_own_asks_for_the_goals(query, asks):
    assert question.read(query, None).asks_for_goals == asks


def test_the_end_of_one_endless_sentence_is_part_of_the_ask():
    assert prompts.ask(f"{'and so on ' * 200}who owns billing").endswith("who owns billing")
