"""A made-up but valid log of any length, written straight to a throwaway home's NATS.

Each round of 2,000 events is an import of 1,000 turns in one entry, 100 memories that are drafted
and activated (every second one signed), 600 deliveries of 8 objects, and 200 receipts.
"""

import asyncio
import hashlib
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import accumulate, chain
from typing import Any

import nats
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic_core import to_json

from alaya import ids
from alaya.access import Actor
from alaya.events import Entry, Event, TextRef, identity
from alaya.events.envelope import Claim, Signature
from alaya.events.governance import MemoryActivated, MemoryCompared, MemoryDrafted
from alaya.events.perception import TurnCaptured
from alaya.events.recall import Delivered, ReceiptGiven
from alaya.runtime import log, texts
from alaya.runtime.jetstream import bus
from alaya.runtime.texts import Text, Texts
from alaya.signing import claims, words
from alaya.vocabulary import ServiceName

WORKSPACE = "long"
ROUND = 2000  # Events.
OWNER = Actor("owner", "owner", "admin")
SIGNER = Actor("mei", "mei", "reviewer")
AGENTS = tuple(Actor(f"agent-{number}", "owner", "agent") for number in range(5))

_OBJECTS = 8  # In a delivery.
_SESSION = 20  # Turns in a conversation, and deliveries in a session.
_SPAN = timedelta(days=90)  # It ends now.
_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
_VOCABULARY = 20_000


@dataclass
class Made:
    """What was written, so that a benchmark has something to ask about."""

    events: int = 0
    entries: int = 0
    texts: int = 0
    memories: list[str] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)  # Theirs.
    kinds: Counter[str] = field(default_factory=Counter)


def fill(
    nats_url: str, events: int, workspace: str = WORKSPACE, *, with_a_rule: bool = False
) -> Made:
    """Append that many events, or one more. The URL's user must be free to write every subject,
    as the one from `Stack.ensure_servers` is. Nothing else may write to the workspace meanwhile."""
    return asyncio.run(_fill(nats_url, [_Writer(workspace, events, with_a_rule)]))[0]


def fill_with_memories(nats_url: str, count: int) -> Made:
    """With no turns. One in ten has a neighbour, and there is a receipt for every twenty."""
    return fill_workspaces(nats_url, [WORKSPACE], count)[0]


def fill_workspaces(nats_url: str, names: Sequence[str], count: int) -> list[Made]:
    """Each with so many memories, as above. They take turns, a few hundred memories at a time."""
    return asyncio.run(_fill(nats_url, [_MemoryWriter(name, count) for name in names]))


async def _fill(nats_url: str, writers: Sequence["_Writer"]) -> list[Made]:
    nc = await nats.connect(nats_url, allow_reconnect=False)
    try:
        await bus.ensure_streams(nc)
        in_turn = zip(*(writer.rounds() for writer in writers), strict=True)
        for entries, stored in chain.from_iterable(in_turn):
            await Texts(nc).store(stored)
            await bus.publish(nc, [log.message_of(entry) for entry in entries])
    finally:
        await nc.close()
    return [writer.made for writer in writers]


class _Writer:
    def __init__(self, workspace: str, events: int, with_a_rule: bool) -> None:
        self.made = Made()
        self._rules = int(with_a_rule)  # The first memory then comes with every delivery.
        self._workspace, self._wanted = ids.of_workspace(workspace), events
        self._draw = draw = random.Random(workspace)
        self._start = datetime.now(UTC) - _SPAN
        self._key = Ed25519PrivateKey.from_private_bytes(bytes(32))
        self._words = [
            "".join(draw.choices(_SYLLABLES, k=draw.randint(2, 4))) for _ in range(_VOCABULARY)
        ]
        self._zipf = list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))
        self._uses = Counter[str]()
        self._stored: list[Text] = []

    def rounds(self) -> Iterator[tuple[list[Entry], list[Text]]]:
        """Each fits in one atomic batch."""
        while self.made.events < self._wanted:
            entries, self._stored = [], []
            for entry in self._round(min(ROUND, self._wanted - self.made.events)):
                entries.append(entry)
                self.made.events += len(entry.events)
                self.made.kinds.update(event.TYPE for event in entry.events)
                if self.made.events >= self._wanted:
                    break
            self.made.entries += len(entries)
            self.made.texts += len(self._stored)
            yield entries, self._stored

    def _round(self, size: int) -> Iterator[Entry]:
        if not self.made.events:
            added = identity.KeyAdded(person=SIGNER.person, key=claims.public(self._key))
            where = {"workspace": ids.SYSTEM, "key": identity.subject_of(SIGNER.person)}
            yield self._entry("governance", SIGNER, [added], kind=identity.KIND, **where)
        yield self._import(max(size // 2, 1))
        for step in range(max(size // 20, 1)):
            yield self._memory(signed=step % 2 == 1)
            for number in range(6):
                yield (delivery := self._delivery())
                if number % 3 == 0:
                    yield self._receipt(delivery)

    def _id(self) -> str:
        return f"{self._draw.getrandbits(128):032x}"

    def _now(self) -> datetime:
        return self._start + _SPAN * (self.made.events / self._wanted)

    def _sentence(self, shortest: int, longest: int) -> str:
        length = self._draw.randint(shortest, longest)
        return " ".join(self._draw.choices(self._words, cum_weights=self._zipf, k=length)) + "."

    def _text(self, about: str, said: dict[str, Any], **more: Any) -> TextRef:
        """Not by `texts.prepare`: made-up words need no masking, which would take most time."""
        data = to_json({"format": texts.FORMAT, "salt": self._id(), "words": said, **more})
        text = Text(self._id(), hashlib.sha256(data).hexdigest(), data, said, frozenset())
        self._stored.append(text)
        return TextRef(id=text.id, about=(about,), digest=text.digest)

    def _entry(self, service: ServiceName, actor: Actor, events: list[Event], **more: Any) -> Entry:
        session = str(self.made.kinds[Delivered.TYPE] // _SESSION)
        usual: dict[str, Any] = {
            "id": self._id(),
            "workspace": self._workspace,
            "kind": "workspace",
            "key": self._workspace,
            "time": self._now(),
            "session": ids.of_session(actor.name, self._workspace, session),
            "trace": f"00-{self._id()}-{self._id()[:16]}-03",
        }
        return Entry(service=service, actor=actor, events=tuple(events), **usual | more)

    def _import(self, size: int) -> Entry:
        import_id, now, turns, refs = self._id(), self._now(), list[Event](), []
        for number in range(size):
            id, is_user = self._id(), number % 2 == 0
            session = f"{import_id[:8]}-{number // _SESSION}"
            said = {"speaker": "Ada" if is_user else "Claude", "ref": id[:8], "session": session}
            refs.append(self._text(id, {"text": self._sentence(10, 70), **said}))
            turn = TurnCaptured(
                text=refs[-1].id,
                evidence_id=id,
                import_id=import_id,
                conversation=ids.derive(session),
                role="user" if is_user else "assistant",
                said_at=now,
                said=self._id(),
            )
            turns.append(turn)
        return self._entry("perception", OWNER, turns, texts=refs)

    def _memory(self, *, signed: bool) -> Entry:
        said, more, salts = self._sentence(6, 16), dict[str, Any](), dict[str, Any]()
        command = self._id()
        if signed:
            salt = self._id()
            digest = words.digest(salt, "text", said)
            more["signature"] = signature = self._sign(digest)
            command, salts = claims.command_of(signature), {"salts": [salt]}
            salts["signed"] = {salt: digest}
        id = ids.derive(command, "memory")
        ref = self._text(id, {"text": said}, **salts)
        self.made.memories.append(id)
        self.made.sentences.append(said)
        events: list[Event] = [
            MemoryDrafted(memory_id=id, text=ref.id, confidence=0.9),
            MemoryActivated(memory_id=id, rule="solo.person"),
        ]
        reply = {"object_id": id, "standing": "active", "duplicate_of": None, "conflicts_with": ()}
        actor = SIGNER if signed else OWNER
        return self._entry(
            "governance", actor, events, id=command, texts=[ref], reply=reply, **more
        )

    def _sign(self, digest: str) -> Signature:
        claim = Claim(
            server="local",
            workspace=self._workspace,
            operation="remember",
            nonce=self._id(),
            time=int(self._now().timestamp()),
            terms={},
            fields=("text",),
            words=(digest,),
        )
        return claims.sign(self._key, claim)

    def _delivery(self) -> Entry:
        memories = self.made.memories
        objects = self._draw.sample(memories, min(len(memories), _OBJECTS))
        agent = AGENTS[self.made.kinds[Delivered.TYPE] // _SESSION % len(AGENTS)]
        rules = tuple(memories[: self._rules])
        made = Delivered(
            delivery_id=self._id(), objects=tuple(objects), constraints=rules, ranker=1
        )
        return self._entry("recall", agent, [made], kind="delivery")

    def _receipt(self, of: Entry) -> Entry:
        (delivery,) = of.events
        assert isinstance(delivery, Delivered)
        used = delivery.objects[:2]
        self._uses.update(used)
        uses = {id: self._uses[id] for id in used}
        given = ReceiptGiven(delivery_id=delivery.delivery_id, usage="used", used=used, uses=uses)
        reply = {"delivery_id": delivery.delivery_id, "status": "recorded"}
        return self._entry("recall", of.actor, [given], session=of.session, reply=reply)


class _MemoryWriter(_Writer):
    _BLOCK, _EVENTS = 20, 44  # Memories, and the events that come with so many.

    def __init__(self, workspace: str, count: int) -> None:
        super().__init__(workspace, count // self._BLOCK * self._EVENTS, with_a_rule=False)

    def _round(self, size: int) -> Iterator[Entry]:
        for _ in range(max(size // 2 // self._EVENTS, 1)):
            for number in range(self._BLOCK):
                entry = self._memory(signed=False)
                if number % 10 == 9:
                    earlier, id = self.made.memories[-2:]
                    compared = MemoryCompared(memory_id=id, neighbours=(earlier,))
                    entry = entry.model_copy(update={"events": (*entry.events, compared)})
                yield entry
            yield (delivery := self._delivery())
            yield self._receipt(delivery)
