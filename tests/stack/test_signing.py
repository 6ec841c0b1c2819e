"""Signed writes, and what a server that lies about them cannot hide."""

import json
import stat
from argparse import Namespace
from copy import deepcopy
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from alaya import ids
from alaya.events import governance as gov
from alaya.operations.memories import REMEMBER, Remember
from alaya.privacy import PrivacyTerms
from alaya.runtime.jetstream import bus
from alaya.settings import Settings
from alaya.signing import authorship, claims, words
from alaya_cli import keys
from alaya_cli.invocation import Invocation
from alaya_cli.verbs.keys import read_log
from tests.gardening import prune, with_a_capsule
from tests.support import Alaya, refusal, turn, unique

SECRET = "AKIA" + "Q7" * 8


def keyed(owner, role="admin"):
    person, key = owner.admit(name := unique("p"), role=role), Ed25519PrivateKey.generate()
    person("key.add", key=claims.public(key))
    person.signer = partial(keys.header, key, "test")
    person.key, person.pins = key, {name: {claims.public(key): datetime.now(UTC)}}
    return person


@dataclass
class Log:
    """What a server gave, which a test may then alter."""

    workspace: str
    entries: list
    texts: dict
    held: list
    pins: dict

    @classmethod
    def of(cls, person):
        return cls(ids.of_workspace(person.workspace), *read_log(person), person.pins)

    def check(self):
        return authorship.check(self.workspace, self.entries, self.texts, self.pins, self.held)

    def signing(self, operation):
        signed = (one for one in self.entries if one.signature)
        return next(one for one in signed if one.signature.claim.operation == operation)

    def alter(self, operation, **changes):
        entry = self.signing(operation)
        self.entries[self.entries.index(entry)] = entry.model_copy(update=changes)

    def alter_events(self, operation, **changes):
        events = [
            one.model_copy(update={k: v for k, v in changes.items() if hasattr(one, k)})
            for one in self.signing(operation).events
        ]
        self.alter(operation, events=tuple(events))

    def add(self, operation, event):
        self.alter(operation, events=(*self.signing(operation).events, event))

    def reword(self, operation, **said):
        self.texts[self.signing(operation).texts[0].id].words.update(said)


@pytest.fixture(scope="module")
def week(alaya):
    """One of each signed operation."""
    me = keyed(alaya.owner())
    bot, known = me.invite("agent"), {}
    me.remember(f"The uploader signs in with {SECRET} ", dimension="procedure", path="./api/")
    known["other"] = me.remember("Avatars are square")
    for rule in ("Reviews need two people", "reviews need two people."):
        draft = bot.remember(rule)
    me("lock", text=rule)
    me("unlock", text=rule)
    me("lock", object_id=draft[:8].upper())
    new = me("supersede", object_id=draft, text="Any change is read by three")["object_id"]
    me("promote", object_id=new, reason="Seen in the settings")
    me("promote", object_id=me.remember("Dates are ISO", scope="personal"), scope="project")
    drafts = [bot.remember(text) for text in ("Fonts load late", "Queues drain", "Ships sail")]
    known["erasure"] = bot("forget", object_id=drafts[0])["review_id"]
    me("review.assign", id=drafts[0], deadline="2999-01-01")
    me("review.accept", id=drafts[0][:8], reason="True")
    me("review.defer", id=drafts[1], reason="Later")
    me("review.reject", id=drafts[2])
    more = [bot.remember(text) for text in ("Lunch is at noon", "The office has a red door")]
    me("review.decide", verdict="accept", ids=more)
    dispute = me("contradict", object_id=more[0], other_id=more[1])["review_id"]
    me("review.settle", id=dispute, keep=more[0][:8])
    cats, lunch = me.remember("Cats are welcome"), me.remember("Lunch is at noon")
    me(
        "review.settle",
        id=me("contradict", object_id=cats, other_id=lunch)["review_id"],
        keep="both",
    )
    edge = {"source_memory_id": more[0], "target_memory_id": new, "edge_type": "supports"}
    me("review.accept", id=me("soul.propose_edge", **edge, confidence=0.9)["proposal_id"])
    change = {"proposed_changes": {"content": "Lunch is at one"}, "reason": "It moved"}
    update = me("soul.propose_memory_update", target_object_id=more[0], **change)["proposal_id"]
    me("soul.review_memory_proposal", proposal_id=update, verdict="accept")
    narrow = me.remember("Stamps are blue", path="web")
    for text, path in (("Stamps are red", None), ("Stamps are pink", ".")):
        narrow = me("supersede", object_id=narrow, text=text, path=path)["object_id"]
    me.remember("Envelopes are brown", path="")
    me("retract", object_id=me.remember("Ink is dear", domain=unique("d")), reason="No more")
    me("merge", object_id=more[0], other_id=me.remember("Bikes go in the yard"))
    me("retract", object_id=me.remember("Rain is purple"), reason="It is not")
    for predicate in ("depends_on", "relies on"):
        triple = me("remember", subject="service:web", predicate=predicate, object="redis")
    me("connect", object_id=triple["object_id"], other_id=cats, edge_type="supports", reason="So")
    me("feedback", object_id=new, verdict="used")
    me("import", turns=[turn(1, "From now on always squash commits", role="user")])
    me("policy.allow", name="terms", kinds=["glossary"], min_trust=0.8)
    me("policy.disallow", name="terms")
    me("agent.trust", agent=bot.name, score=1)
    me("policy.set", preset="team", quorum=2)
    me.settle()
    return Log.of(me), known


def test_what_a_person_really_did_is_all_verified(week):
    log, _ = week
    report = log.check()
    assert report.findings == []
    assert sum(report.verified.values()) == sum(bool(one.signature) for one in log.entries) > 25
    assert SECRET not in repr(log)


def _swap(log, known):
    accept, reject = log.signing("review.accept"), log.signing("review.reject")
    log.entries.remove(accept)
    log.alter("review.reject", signature=accept.signature, id=accept.id, time=reject.time)


def _another_item(log, known):
    id = log.signing("review.accept").events[0].item_id
    decided = gov.ItemDecided(item_id=known["erasure"], verdict="accepted")
    log.alter("review.accept", events=(decided, gov.Forgotten(object_id=id, rule="review")))


def _edit_claim(log, known):
    signature = log.signing("policy.set").signature
    claim = signature.claim.model_copy(update={"terms": {"preset": ["solo"], "quorum": [2]}})
    log.alter("policy.set", signature=signature.model_copy(update={"claim": claim}))
    log.alter_events("policy.set", preset="solo")


def _own_key(log, known):
    claim = log.signing("retract").signature.claim
    log.alter("retract", signature=claims.sign(Ed25519PrivateKey.generate(), claim))


def _as_a_rule(log):
    log.entries.remove(log.signing("remember"))  # The next one named no dimension.
    log.alter_events("remember", dimension="constraint")


LIES = {
    "changes the words": lambda log, _: log.reword("remember", text="Uploads are public"),
    "changes the path": lambda log, _: log.reword("remember", path="web"),
    "drops the path": lambda log, _: log.reword("remember", path=""),
    "adds a path": lambda log, _: log.reword("supersede", path="web"),
    "adds a domain": lambda log, _: log.reword("remember", domain="payments"),
    "widens a replacement": lambda log, _: log.alter_events("supersede", scope="global_core"),
    "makes a fact a rule": lambda log, _: _as_a_rule(log),
    "changes the reason": lambda log, _: log.reword("retract", reason="Spite"),
    "changes the scope": lambda log, _: log.alter_events("remember", scope="global_core"),
    "changes the dimension": lambda log, _: log.alter_events("remember", dimension="hazard"),
    "changes a memory's id": lambda log, _: log.alter_events("remember", memory_id="0" * 32),
    "changes the preset": lambda log, _: log.alter_events("policy.set", preset="solo"),
    "changes another term": lambda log, _: log.alter_events(
        "policy.set", terms=gov.PolicyTerms(quorum=2, triage_floor=0.5)
    ),
    "changes the verdict": lambda log, _: log.alter_events("review.reject", verdict="accepted"),
    "changes the target": lambda log, k: log.alter_events("retract", memory_id=k["other"]),
    "locks other words": lambda log, k: log.alter_events("lock", memory_id=k["other"]),
    "keeps the other side": lambda log, _: log.add(
        "review.settle",
        gov.MemoryRetired(
            memory_id=log.signing("merge").signature.claim.terms["object_id"][0],
            how="retracted",
            rule="review",
        ),
    ),
    "adds a lock": lambda log, k: log.add(
        "review.accept", gov.MemoryLocked(memory_id=k["other"], rule="review")
    ),
    "moves a signature": _swap,
    "decides another item of that memory": _another_item,
    "edits the claim": _edit_claim,
    "signs it itself": _own_key,
    "replays it": lambda log, _: log.entries.append(log.signing("unlock")),
    "replays it under a new id": lambda log, _: log.alter("unlock", id="0" * 32),
    "holds it back": lambda log, _: log.alter("unlock", time=datetime.now(UTC) + timedelta(1)),
    "moves it to another workspace": lambda log, _: log.alter("unlock", workspace="0" * 32),
}


@pytest.mark.parametrize("lie", LIES)
def test_a_server_is_caught_when_it(week, lie):
    log = deepcopy(week[0])
    LIES[lie](log, week[1])
    assert "forged" in {finding.level for finding in log.check().findings}


def test_hiding_a_key_and_stripping_its_signatures_gains_nothing(week):
    log = week[0]
    stripped = [entry.model_copy(update={"signature": None}) for entry in log.entries]
    later = {name: dict.fromkeys(its, datetime.now(UTC)) for name, its in log.pins.items()}
    report = replace(log, entries=stripped, held=[], pins=later).check()
    assert not report.ok
    assert {one.seq for one in report.findings} == {e.seq for e in log.entries if e.signature}


def test_the_server_refuses_a_bad_signature_and_records_a_good_one_once(owner):
    me = keyed(owner)
    sign, body = me.signer, {"text": "Caches are warmed at dawn"}
    header = sign(me.workspace, "remember", body)
    late = claims.Header.model_validate_json(header).model_copy(update={"time": 1})
    request = claims.claim_of(late, ids.of_workspace(me.workspace), REMEMBER, Remember(**body))
    for bad in (
        sign(me.workspace, "remember", {"text": "Other words"}),
        sign("elsewhere", "remember", body),
        keys.header(Ed25519PrivateKey.generate(), "test", me.workspace, "remember", body),
        late.model_copy(update={"value": claims.sign(me.key, request).value}).model_dump_json(),
    ):
        me.signer = lambda *_, bad=bad: bad
        assert refusal(me, "remember", **body).code == "BAD_SIGNATURE"
    me.signer = lambda *_: "{"
    assert refusal(me, "remember", **body).status == 400

    me.signer = lambda *_: header
    assert me("remember", **body) == me("remember", **body)
    me.signer = sign
    assert len(Log.of(me).entries) == 1
    me("key.revoke")
    assert refusal(me, "remember", text="After the end").code == "BAD_SIGNATURE"
    me.signer = None
    assert refusal(me, "key.add", key=claims.public(me.key)).code == "KEY_REVOKED"


def test_a_digest_confirms_no_guess_once_the_words_are_forgotten(owner, stores):
    me, said = keyed(owner), "The door code is four four one"
    before, texts_before = stores.head(), stores.head(bus.TEXT_STREAM)
    id = me.remember(said)
    me("lock", text=said)

    def confirmed():
        stored = [
            json.loads(one.data)
            for one in stores.stream(bus.TEXT_STREAM, texts_before)
            if ".words." in one.subject
        ]
        salts = [salt for record in stored for salt in record.get("salts", ())]
        digests = [
            d for e in stores.entries(before) if e.signature for d in e.signature.claim.words
        ]
        return words.is_signed("text", said, salts, digests)

    assert confirmed()
    me("forget", object_id=id, reason="A secret")
    me.settle()
    assert not confirmed()
    assert not any(b"door code" in one.data for one in stores.stream(bus.LOG_STREAM, before))
    report = Log.of(me).check()
    assert (report.findings, report.forgotten) == ([], 2)


def test_entries_show_nothing_that_the_reader_may_not_see(owner):
    me, other = keyed(owner), keyed(owner)
    shared = me.remember("Builds are nightly")
    mine = me.remember("I dislike the builds", scope="personal")
    secret = me.remember("I am leaving", sensitivity="sensitive")
    me("import", turns=[turn(1, "Between us")])
    me.remember("Builds take an hour", evidence=[mine])
    seen = json.dumps(other("key.entries"))
    assert shared in seen
    assert not any(hidden in seen for hidden in (mine, secret, "Between", "dislike"))
    assert secret not in json.dumps(me.invite("admin", sensitivity="private")("key.entries"))


def test_a_long_log_is_read_in_pages(owner):
    me = keyed(owner)
    long = {"target_object_id": me.remember("Short"), "reason": "Longer"}
    for number in range(10):
        me("soul.propose_memory_update", proposed_changes={"content": f"{number:-<60000}"}, **long)
    assert me("key.entries")["next"]
    report = Log.of(me).check()
    assert (report.findings, sum(report.verified.values())) == ([], 11)


def test_a_key_travels_and_a_teammate_checks_it(alaya, owner, tmp_path):
    name, file = unique("p"), str(tmp_path / "key.pem")
    desk, laptop = (
        Alaya(
            tmp_path / home,
            ALAYA_URL=owner.url,
            ALAYA_TOKEN=owner.invite("reviewer", name).token,
            ALAYA_WORKSPACE_ID=owner.workspace,
        )
        for home in ("desk", "laptop")
    )
    public = desk.run("key", "create")["key"]
    desk.run("key", "export", file, ALAYA_KEY_PASSPHRASE="open")
    for path in (desk.home.signing_key, tmp_path / "key.pem"):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
    laptop.run("remember", "Before the key came")
    assert "passphrase" in laptop.fails("key", "import", file)["message"]
    assert laptop.run("key", "import", file, ALAYA_KEY_PASSPHRASE="open")["key"] == public
    laptop.run("remember", "Tea is free")
    settings = Settings(laptop.env | {"ALAYA_TOKEN": owner.invite("agent", name).token})
    assert Invocation(Namespace(), settings).client.signer is None

    checking = ("key", "verify", "--key", f"{name}={public}", "--workspace", owner.workspace)
    done = alaya.shell(*checking, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["verified"]) == (1, {name: 1})
    assert [finding["level"] for finding in report["findings"]] == ["unsigned"]
    assert alaya.run(*checking, "--since", datetime.now(UTC).isoformat())["ok"]


def test_what_the_server_infers_is_unproven_and_never_called_forged(owner):
    me, other = keyed(owner), keyed(owner)
    bot = me.invite("agent")
    bot.remember("The retry limit is 5")
    me.remember("The limit on retries is 5")
    me.remember("The retry limit is 7")
    me.remember("Correction: the retry limit is 9, not 7")
    me("lock", text="Use tabs for indentation")
    me.remember("Use spaces for indentation", path="web")
    me.remember("Ask first", propose=True)
    bot.remember("Walls are green")
    bot.remember("Walls are washed weekly")
    found = me.recall("walls")
    first, second = (one["object_id"] for one in found["results"][:2])
    resolve = partial(me, "soul.resolve", delivery_id=found["delivery_id"])
    resolve(target_object_id=first, resolution="confirm")
    resolve(target_object_id=first, resolution="correct", correction="Walls are blue")
    resolve(target_object_id=first, resolution="defer", defer_until="2999-01-01")
    resolve(target_object_id=first, resolution="stale")
    resolve(target_object_id=second, resolution="reject", reason="No")
    said = [turn(1, "From now on always rebase before merging", role="user")]
    me("undo", import_id=me("import", turns=said)["import_id"])
    doubted = me("lock", text="Doors stay shut", propose=True)["review_id"]
    for operation in ("review.defer", "review.accept", "review.reject"):
        me(operation, id=doubted)
        me("review.undo", id=doubted)

    me("policy.set", preset="team", quorum=2)
    me.remember("Branches are deleted after a merge", scope="personal")
    # Its dispute with a personal memory hides this entry from the other reviewer.
    other("review.accept", id=me.remember("Branches are never deleted after a merge"))
    item = other.invite("agent")("lock", text="Nobody deploys alone")["review_id"]
    for reviewer in (me, keyed(owner)):
        reviewer("review.accept", id=item)
    me.settle()

    for reader in (me, other):
        report = replace(Log.of(reader), pins=me.pins | other.pins).check()
        assert report.ok, report.findings
        assert any("correction" in finding.why for finding in report.findings)


def test_signatures_hold_through_masking_a_scan_and_forgetting_by_phrase(owner):
    me = keyed(owner)
    me.remember("Invoices go to bo@example.org")
    me("privacy.set", preset="regulated")
    me.remember("Ask mei@example.org about parking")
    assert Log.of(me).check().findings == []

    me("forget", phrase="parking", reason="Out of date")
    assert me("privacy.scan")["changed"] == 1
    report = Log.of(me).check()
    assert (report.ok, {one.level for one in report.findings}) == (True, {"unproven"})

    me("lock", text="Tell ops@example.org of each deploy")
    log = Log.of(me)
    log.reword("lock", text="Tell [masked:email] nothing")
    assert not log.check().ok
    log.reword("lock", text="Tell eve@example.org of each deploy")
    assert not log.check().ok
    log = Log.of(me)
    log.alter_events("privacy.set", terms=PrivacyTerms(preset="regulated", turn_days=0.001))
    assert not log.check().ok


def test_what_a_capsule_does_beside_a_signed_change_is_no_forgery(owner):
    person = keyed(owner)
    _, members = with_a_capsule(person)
    prune(person, members[:1])
    person("retract", object_id=members[1])
    person("forget", object_id=members[2])
    person("keep", object_id=members[3])
    person.settle()
    assert "forged" not in str(found := Log.of(person).check())
    assert "memory.updated" in str(found)
