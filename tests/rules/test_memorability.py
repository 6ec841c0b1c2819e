import pytest

from alaya_governance.rules.memorability import Choice, choose

OTHERS = {"x": "Invoices are numbered per legal entity.", "y": "日志保留三十天"}


def against(old, new, **options):
    return choose(new, {**OTHERS, "old": old}, **options)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Squash commits before merging.", "please squash the commits before merging"),
        ("Never log tokens.", "don't log tokens!"),
        ("Run `make lint` first.", "Always run make lint first"),
        ("注释用中文写。", "注释都用中文写"),
    ],
)
def test_a_repeat_is_skipped(old, new):
    assert against(old, new) == Choice("skip", "old")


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
        ("可以直接改表", "不可以直接改表"),
    ],
)
def test_a_difference_of_number_name_negation_or_order_is_never_skipped(old, new):
    assert against(old, new).action != "skip"
    assert against(new, old).action != "skip"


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
def test_another_value_or_a_reversal_updates(old, new):
    assert against(old, new) == Choice("update", "old")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The read timeout is 5 seconds.", "The write timeout is 9 seconds."),
        ("Port 80 is closed.", "Port 443 is closed."),
        ("Shard 1 holds the archive.", "Shard 2 holds the archive."),
        ("The API is public.", "The API is versioned."),
        ("The worker uses Redis.", "The worker uses Postgres."),
        ("Never log tokens.", "Never log passwords."),
        ("Use black.", "Never use yapf."),
        ("Use black.", ""),
        ("", "?!"),
    ],
)
def test_what_can_hold_beside_a_memory_is_stored(old, new):
    assert against(old, new) == Choice("store")


def test_a_correction_updates_only_what_it_is_plainly_about():
    old = "Avatars are resized by the upload worker."
    new = "Avatars are resized by the CDN on request."

    assert against(old, new) == Choice("store")
    assert against(old, new, corrects=True) == Choice("update", "old")
    assert against(old, "Videos are resized by the CDN.", corrects=True) == Choice("store")


def test_a_repeat_of_one_memory_does_not_update_another():
    known = {"a": "The retry limit is 3.", "b": "The retry limit is 5."}

    assert choose("the retry limit is 5", known) == Choice("skip", "b")
    assert choose("The retry limit is 7.", known) == Choice("store")


def test_long_texts_that_differ_only_at_the_end_are_not_repeats():
    start = "Rotate the signing keys. " * 200

    assert choose(start + "Use RSA.", {"old": start + "Use EdDSA."}).action != "skip"
