import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alaya_governance.rules import comparing
from alaya_governance.rules.comparing import Odds
from tests.support import ROOT

SURE_IT_REPEATS = {"old": Odds(0, 1, 0)}


def against(old, new, opinions=None, **options):
    """Without `opinions`, by words alone."""
    found = comparing.judge(comparing.weigh(new, {"old": old}), opinions or {}, **options)
    return found[0] if found else None


def relation(old, new, opinions=None, **options):
    return (found := against(old, new, opinions, **options)) and found.relation


def cases(name):
    lines = (ROOT / "bench/cases/pairs" / name).read_text().splitlines()
    return [json.loads(line) for line in lines]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Squash commits before merging.", "please squash the commits before merging"),
        ("Never log tokens.", "don't log tokens!"),
        ("Run `make lint` first.", "Always run make lint first"),
        ("Sessions expire after an hour.", "sessions expire after 60 minutes"),
        ("注释用中文写。", "注释都用中文写"),
    ],
)
def test_a_repeat_is_a_duplicate(old, new):
    assert relation(old, new) == relation(new, old) == "duplicate"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The retry limit is 3.", "The retry limit is 3.5."),
        ("The offset is 5.", "The offset is -5."),
        ("Pass -v to the runner.", "Pass -V to the runner."),
        ("The table is called user.", "The table is called users."),
        ("The key is userId.", "The key is userid."),
        ("Compare with ==", "Compare with ==="),
        ("Write it in C.", "Write it in C++."),
        ("Keep coverage > 80%", "Keep coverage < 80%"),
        ("Log tokens.", "Never log tokens."),
        ("Stop the worker.", "Avoid the worker."),
        ("web imports core", "core imports web"),
        ("Use tabs.", "Use tabs in Makefiles."),
        ("The default branch is main.", "The default branch is master."),
        ("Back up before migrating.", "Back up after migrating."),
        ("Copy from staging to prod.", "Copy from prod to staging."),
        ("Contacts sync from the CRM to billing.", "Contacts sync out of billing, into the CRM."),
        ("Missing readings are stored as null.", "When a reading is missing, we store a zero."),
        ("Hotfixes may skip review.", "Hotfixes may not skip review."),
        ("可以直接改表", "不可以直接改表"),
        ("OK: force push on branches", "No: force push on branches"),
        ("The cron is 0 3 * * *", "The cron is 0 * 3 * *"),
        ("Ignore dist", "Ignore !dist"),
        ("The pod limit is 500m", "The pod limit is 500M"),
        ("Dates are yyyy-MM-dd", "Dates are YYYY-mm-DD"),
        ("Don't always mock the database", "Don't mock the database"),
        ("A PR needs a lead and a tester", "A PR needs a lead or a tester"),
        ("Round prices up", "Round prices down"),
        ("Telemetry is opt-in", "Telemetry is opt-out"),
        ("Return None on a miss", "Return False on a miss"),
        ("Pin numpy<2", "Pin numpy<=2"),
        ("Only deploy on Friday", "Deploy on Friday"),
        ("金额向上取整", "金额向下取整"),
        ("Rotate the keys. " * 200 + "Use RSA.", "Rotate the keys. " * 200 + "Use EdDSA."),
    ],
    ids=lambda text: text[:30],
)
def test_no_opinion_merges_what_differs_in_number_name_negation_or_order(old, new):
    for opinions in (None, SURE_IT_REPEATS):
        assert relation(old, new, opinions) != "duplicate"
        assert relation(new, old, opinions) != "duplicate"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Retry limit is 3", "The retry limit is 5."),
        ("Sessions expire after 30 minutes.", "sessions expire after two hours"),
        ("POOL_SIZE is 10", "POOL_SIZE=20"),
        ("Use black.", "Never use black."),
        ("We use black.", "We no longer use black."),
        ("Tracing is enabled in staging.", "Tracing is disabled in staging."),
        ("The queue is RabbitMQ.", "The queue is SQS."),
        ("Fixtures live in tests/data.", "Fixtures live in testdata/."),
        ("Prefer tabs over spaces.", "Prefer spaces over tabs."),
        ("Ids are integers.", "Ids are opaque strings, not integers."),
        ("重试次数是 3", "重试次数是 5"),
    ],
)
def test_another_value_or_a_reversal_is_a_conflict_that_displaces(old, new):
    found = against(old, new)
    assert (found.relation, found.displaces) == ("conflict", True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The read timeout is 5 seconds.", "The write timeout is 9 seconds."),
        ("Shard 1 holds the archive.", "Shard 2 holds the archive."),
        ("Rule 1: never touch module 1", "Rule 2: never touch module 2"),
        ("The API is public.", "The API is versioned."),
        ("Never log tokens.", "Never log passwords."),
        ("Use black.", "Never use yapf."),
        ("Names have at least 3 letters.", "Names have at most 30 letters."),
        ("Use black.", ""),
        ("", "?!"),
    ],
)
def test_what_can_hold_beside_a_memory_is_neither(old, new):
    assert relation(old, new) not in ("conflict", "duplicate")


def test_a_piece_of_a_path_is_too_little_in_common_for_a_dispute():
    old = "verify_digest has to be used for every signature check"
    assert relation(old, "tests/signing/tests.py must not sleep") != "conflict"


def test_words_alone_do_not_merge_opposites_that_change_places():
    old = "Swiping left archives a message; swiping right deletes it."
    assert relation(old, "Swipe right to archive a message, left to delete it.") != "duplicate"


def test_a_correction_displaces_only_what_it_is_plainly_about():
    old = "Avatars are resized by the upload worker."
    assert against(old, "Avatars are resized by the CDN on request.", corrects=True).displaces
    assert not against(old, "Avatars are resized by the CDN on request.").displaces
    assert not against(old, "Videos are resized by the CDN.", corrects=True).displaces
    owned = against("Billing is written in Go", "No, billing is owned by Ops", corrects=True)
    assert not (owned and owned.displaces)


def test_a_correction_that_names_the_old_value_displaces_that_one():
    known = {"five": "The retry limit is 5", "seven": "The retry limit is 7"}
    pairs = comparing.weigh("No, the retry limit is 9, not 7", known)
    found = comparing.judge(pairs, {}, corrects=True)
    assert {(one.id, one.displaces) for one in found} == {("five", False), ("seven", True)}


def test_the_models_opinion_decides_a_pair_that_it_has_read():
    pair = ("Every change needs a review.", "typo changes can go in unseen")
    odds = {"conflict": Odds(0.9, 0, 0.1), "related": Odds(0, 0, 1)}
    for expected, opinion in odds.items():
        assert (relation(*pair, {"old": opinion}) or "related") == expected


def test_the_model_is_asked_about_a_few_and_never_about_what_is_plain():
    known = {f"other {n}": f"Shard 1 never has over {n} spare replicas" for n in range(4, 12)}
    known |= {"plain": "Shard 1 has 2 replicas"}
    known |= {"repeat": "shard 1 has 3 replicas.", "series": "Shard 2 has 3 replicas"}
    asked = comparing.doubtful(comparing.weigh("Shard 1 has 3 replicas", known))
    assert [id.split()[0] for id in asked] == ["other"] * 3


def test_rivals_find_each_other_with_no_word_in_common():
    assert set(comparing.terms("Use black")) & set(comparing.terms("yapf, always"))
    assert not set(comparing.terms("Use black")) & set(comparing.terms("pnpm, always"))


def test_the_weights_still_fit_the_signs():
    """A change to the signs or the word lists needs `make fit-pairs`."""
    seen = Counter((one["label"], relation(one["a"], one["b"])) for one in cases("dev-2.jsonl"))
    assert seen["conflict", "conflict"] >= 100  # Of 160 with each label.
    assert seen["compatible", "conflict"] <= 24
    assert seen["duplicate", "duplicate"] >= 12
    assert seen["conflict", "duplicate"] == 0


WORDS = [
    "not",
    "never",
    "3",
    "-1.5",
    "h",
    "10:30",
    "at most",
    "min",
    "then",
    "不",
    "十",
    "点",
    "X_Y",
]
TEXTS = st.text(max_size=40) | st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join)


@given(TEXTS, TEXTS)
def test_any_two_texts_compare_the_same_in_either_order(first, second):
    assert relation(first, second) == relation(second, first)
    assert all(isinstance(one, str) for one in comparing.weigh(first, {"": second})[""].legible)


def test_the_model_alone_opens_no_dispute_over_one_shared_word():
    pairs = comparing.weigh("Force-pushing to main is fine", {"old": "We deploy from main"})
    (found,) = comparing.judge(pairs, {"old": comparing.Odds(0.96, 0.02, 0.02)})
    assert found.relation == "unsure"
