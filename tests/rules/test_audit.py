import io
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import assume, given
from hypothesis import strategies as st

from alaya import ids
from alaya.access import ALAYA, Actor
from alaya.errors import Invalid
from alaya.events import Entry
from alaya.events.envelope import Claim
from alaya.events.governance import PolicySet
from alaya.events.identity import KeyAdded, KeyRevoked
from alaya.signing import claims
from alaya_maintenance.audit import exports
from alaya_maintenance.rules import texts
from alaya_maintenance.rules.entries import SEALS, LogCheck
from alaya_maintenance.rules.findings import MOST
from alaya_maintenance.rules.texts import ERASED, LINKED, MASKED, STORED, WRITTEN, Fact, Heads

NOW = datetime(2026, 1, 1, tzinfo=UTC)
KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))
MEI = Actor("mei", "mei", "reviewer")


def stored(id, event=None, **fields):
    usual = {"workspace": "w", "service": "governance", "kind": "workspace", "key": "w"}
    fields = usual | {"time": NOW, "actor": MEI} | fields
    entry = Entry(id=str(id), events=(event or PolicySet(preset="solo"),), **fields)
    return f"alaya.log.{entry.aggregate}.{entry.key}", entry.encode()


def checked(log, against=None, resuming=None):
    check = LogCheck(io.BytesIO(), against, resuming)
    for seq, message in enumerate(log, 1):
        if message and seq > check.chain.position:
            check.add(seq, *message)
    check.finish(len(log))
    return check


def found(log, **options):
    return [(one.seq, one.kind) for one in checked(log, **options).findings.first()]


def sealed(log):
    check, log = checked(log), list(log)
    where = {"workspace": ids.SYSTEM, "key": ids.SYSTEM, "service": "maintenance", "kind": "seal"}
    while check.unsealed:
        seal = check.chain.seal()
        log.append(stored(seal.hash, seal, actor=ALAYA, **where))
    return log


def grown(*runs):
    log = []
    for run in runs:
        log = sealed([*log, *(stored(len(log) + number) for number in range(run))])
    return log


LOG = grown(5, 1, 6, 4)
PLACES = st.integers(0, len(LOG) - 2)  # The last is a seal, which nothing covers yet.


def test_a_sound_log_passes_and_a_seal_asks_for_no_other():
    assert (found(LOG), sealed(LOG)) == ([], LOG)


def test_a_seal_leaves_the_head_as_it_is_and_later_entries_still_lead_through_it():
    log = [stored(1), stored(2)]
    head = checked(log).head.hex()
    assert checked(sealed(log)).head.hex() == head
    later = checked(sealed([*sealed(log), stored(3)]), against=head)
    assert (later.against_seq, bool(later.findings)) == (2, False)
    assert later.head.hex() != head


@given(PLACES)
def test_an_altered_entry_is_named(at):
    subject, data = LOG[at]
    log = [*LOG[:at], (subject, data.replace(b"2026", b"2025")), *LOG[at + 1 :]]
    assert found(log) == [(at + 1, "altered")]


@given(PLACES, st.booleans())
def test_a_removed_entry_is_named_whether_or_not_the_rest_move_up(at, leaves_gap):
    assert found([*LOG[:at], *[None] * leaves_gap, *LOG[at + 1 :]])[0] == (at + 1, "removed")


@given(PLACES)
def test_an_inserted_entry_is_named(at):
    assert found([*LOG[:at], stored("forged"), *LOG[at:]])[0] == (at + 1, "inserted")


@given(PLACES, PLACES)
def test_of_two_swapped_entries_the_first_is_named(one, other):
    assume(one < other)
    log = list(LOG)
    log[one], log[other] = log[other], log[one]
    assert found(log)[0][0] == one + 1


def test_a_log_that_was_sealed_late_is_checked_as_exactly():
    log = sealed([stored(number) for number in range(2100)])
    assert [subject for subject, _ in log[2100:]] == [SEALS] * 3
    assert found([*log[:1500], *log[1501:]])[0] == (1501, "removed")
    assert found([*log[:2101], log[2102]]) == [(2102, "seal")]
    assert len(found([(subject, b"") for subject, _ in log])) == MOST


def test_a_seal_that_was_changed_is_blamed_and_not_the_entry_that_it_accuses():
    seal = json.loads(LOG[-1][1])
    seal["events"][0]["marks"] = seal["events"][0]["marks"][::-1]
    assert found([*LOG[:-1], (SEALS, json.dumps(seal).encode())]) == [(len(LOG), "seal")]


@pytest.mark.parametrize("log", [grown(5, 1, 7, 3), LOG[:-3], []], ids=["rewritten", "cut", "none"])
def test_only_a_kept_head_shows_a_log_that_was_rewritten_or_cut_short(log):
    assert found(log) == []
    assert found(log, against=checked(LOG).head.hex()) == [(None, "unknown_head")]
    assert found(log, against="0" * 64) == [(None, "unknown_head")]


def test_sealing_goes_on_from_the_latest_seal_only_if_that_still_holds():
    (seal,) = Entry.decode(LOG[-1][1], 0).events
    log = [*LOG, stored("new")]
    resumed = checked(log, resuming=(seal, len(LOG)))
    assert resumed.chain.seal() == checked(log).chain.seal()
    assert found([stored("forged"), *log], resuming=(seal, len(LOG) + 1))


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ((stored(1)[0], b"\xff{"), "unreadable"),
        ((stored(1)[0], b"[]"), "unreadable"),
        ((stored(1)[0], stored(1)[1].replace(b"policy.set", b"policy.sat")), "unreadable"),
        (("alaya.log.w.recall.workspace.w", stored(1)[1]), "misplaced"),
        (stored(1, service="recall"), "misplaced"),
    ],
)
def test_what_no_service_could_have_written_is_found_without_a_seal(message, kind):
    assert found([message]) == [(1, kind)]


def key(kind):
    event = kind(person="mei", key=claims.public(KEY))
    return stored(kind.TYPE, event, workspace=ids.SYSTEM, kind="token")


def signed(time=NOW, **fields):
    said = {"server": "local", "workspace": "w", "operation": "policy.set", "nonce": "n"}
    claim = Claim(time=int(time.timestamp()), terms={}, fields=(), words=(), **said)
    signature = claims.sign(KEY, claim)
    return stored(claims.command_of(signature), signature=signature, time=time, **fields)


def test_a_signature_must_be_genuine_and_by_a_key_that_the_log_held_then():
    added, revoked = key(KeyAdded), key(KeyRevoked)
    assert found([added, signed()]) == []
    assert found([added, revoked, signed(NOW + timedelta(seconds=1))]) == []  # It was on its way.
    for log in (
        [signed()],
        [added, signed(actor=Actor("bob", "bob", "reviewer"))],
        [added, signed(workspace="other")],
        [added, (signed()[0], signed()[1].replace(b'"terms":{}', b'"terms":{"a":[1]}'))],
        [added, revoked, signed(NOW + timedelta(hours=1))],
    ):
        assert found(log) == [(len(log), "signature")]


WROTE, AS_WRITTEN = Fact("t", WRITTEN, 1, "d0", "memory"), Fact("t", STORED, 1, "d0")
MASKING, AS_MASKED = Fact("t", MASKED, 5, "d1", revision=1), Fact("t", STORED, 2, "d1")
ERASING = Fact("t", ERASED, 7, about="memory")
TEXTS = {
    "as written": ([WROTE, AS_WRITTEN], "", "sound"),
    "altered": ([WROTE, AS_MASKED], "", (1, "text_altered")),
    "vouched for by a later entry": (
        [WROTE, Fact("t", WRITTEN, 3, "d1"), AS_MASKED],
        "",
        (1, "text_altered"),
    ),
    "missing": ([WROTE], "other", (1, "text_missing")),
    "erased": ([WROTE, ERASING], "memory", "erased"),
    "being erased, or never stored": ([WROTE], "memory", "erased"),
    "not yet erased": ([WROTE, AS_WRITTEN], "memory", "sound"),
    "erased by a later link": ([WROTE, Fact("t", LINKED, 2, about="a b")], "b", "erased"),
    "erased during the check": ([WROTE, AS_WRITTEN, ERASING._replace(seq=11)], "memory", "sound"),
    "erased and never forgotten": ([WROTE, ERASING], "", (7, "false_erasure")),
    "erased with another": ([WROTE, ERASING._replace(about="b")], "b", (7, "false_erasure")),
    "back after its erasure": ([WROTE, AS_WRITTEN, ERASING], "memory", (7, "text_returned")),
    "masked": ([WROTE, MASKING, AS_MASKED], "", "sound"),
    "masked, with both forms": ([WROTE, MASKING, AS_WRITTEN, AS_MASKED], "", "sound"),
    "masked during the check": ([WROTE, MASKING._replace(seq=11), AS_WRITTEN], "", "sound"),
    "revised during the check": ([WROTE, AS_WRITTEN, AS_MASKED._replace(seq=11)], "", "sound"),
    "unmasked again": ([WROTE, MASKING, AS_WRITTEN], "", (5, "text_altered")),
    "with a forged revision": ([WROTE, AS_WRITTEN, AS_MASKED], "", (1, "text_altered")),
    "an orphan": ([AS_WRITTEN], "", "orphan"),
    "written during the check": ([WROTE._replace(seq=11)], "", "unchecked"),
}


@pytest.mark.parametrize(("facts", "forgotten", "outcome"), TEXTS.values(), ids=TEXTS)
def test_a_text_is_judged_by_what_the_log_says_of_it(facts, forgotten, outcome):
    judged = texts.judge(facts, forgotten.__eq__, Heads(10, 10))
    assert (judged if isinstance(judged, str) else judged[:2]) == outcome


def lines(log):
    numbered = ((seq, *message) for seq, message in enumerate(log, 1))
    return [exports.heading(len(log)), *map(exports.line_of, numbered)]


def offline(lines, encoding="utf-8"):
    file = io.BufferedReader(io.BytesIO("".join(lines).encode(encoding)))
    return exports.check(file, "The file", None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_export_has_the_logs_head_however_it_was_saved(encoding):
    verdict = offline([line.replace("\n", "\r\n\r\n") for line in lines(LOG)], encoding)
    assert (verdict.ok, verdict.head) == (True, checked(LOG).head.hex())


def test_damage_to_an_export_is_named():
    whole = lines(LOG)
    for damaged, first in (
        (whole[:-2], (len(LOG) - 1, "removed")),
        ([*whole[:3], whole[3][:40] + "\n", *whole[4:]], (3, "unreadable")),
        ([*whole[:3], whole[4], whole[3], *whole[5:]], (3, "reordered")),
        ([*whole, lines([*LOG, stored("more")])[-1]], (len(LOG) + 1, "inserted")),
        (lines([*LOG, LOG[0]]), (len(LOG) + 1, "inserted")),
        (lines([*LOG, (SEALS, b"\xff")]), (len(LOG) + 1, "unreadable")),
    ):
        finding = offline(damaged).findings[0]
        assert (finding.seq, finding.kind) == first
    for other in ([], whole[1:], ['{"alaya_audit":2}'], ["[" * 100_000]):
        with pytest.raises(Invalid):
            offline(other)


def test_a_stored_log_of_format_1_passes():
    data = (Path(__file__).parent.parent / "fixtures/log-1.jsonl").read_bytes().splitlines()
    entries = (Entry.decode(one, 0) for one in data)
    subjects = (f"alaya.log.{entry.aggregate}.{entry.key}" for entry in entries)
    assert offline(lines(sealed(list(zip(subjects, data, strict=True))))).findings == []
