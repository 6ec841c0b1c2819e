"""A workspace under `team` with no servers: the real rules decide, and the real projection keeps
the rows. Each move calls the rules as its route does."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from alaya.access import ALAYA, Actor, Viewer
from alaya.errors import NotFound
from alaya.events import Entry
from alaya.events import governance as gov
from alaya.events.envelope import read_event
from alaya.places import Place
from alaya.runtime.postgres.changes import merge
from alaya_governance import projection, tables
from alaya_governance.lookup import item_of, memory_of
from alaya_governance.rules import (
    pairs,
    queue,
    resolutions,
    reverting,
    statements,
    undoing,
    waiting,
)
from alaya_governance.rules.comparing import Neighbour
from alaya_governance.rules.pairs import Near, Placed
from alaya_governance.rules.state import Act, Memory, State

PEOPLE = [Actor(name, name, "reviewer") for name in ("ann", "bob", "cy")]
AGENTS = [Actor(f"{name}-bot", name, "agent") for name in ("ann", "bob")]
PLACES = [Place()] * 5 + [Place(path="api"), Place("personal")]
# A subject, a value and a wording. With one subject, the same value repeats and another conflicts.
TEXTS = [subject + value + wording for subject in "ab" for value in "123" for wording in "xy"]


@dataclass(frozen=True)
class Step:
    before: State
    act: Act
    events: list
    after: State
    item_id: str | None  # The item that was put to the actor, if any.
    kept: str | None
    approvers: set

    def changes(self):
        """Each memory whose standing or words changed, as it was and as it is."""
        both = ((self.before.memories.get(id), new) for id, new in self.after.memories.items())
        return [
            (old, new)
            for old, new in both
            if not old or (old.standing, old.text) != (new.standing, new.text)
        ]

    def waiting(self):
        return [item for item in self.after.items.values() if not item.verdict]

    def deciders(self):
        return self.approvers | ({self.act.actor.person} if self.act.actor.is_person else set())

    def askers(self):
        return {self.before.items[self.item_id].person} if self.item_id else set()


class Workspace:
    def __init__(self, quorum):
        self.state = State("team", terms=gov.PolicyTerms(quorum=quorum))
        self.places, self.approvals, self.log = {}, {}, []
        self._rows, self.timelines = {}, {}
        self._now = datetime(2026, 1, 1, tzinfo=UTC)

    def play(self, move, dice):
        self._now += timedelta(minutes=1)
        actor = dice.choice(PEOPLE if move in _FOR_PEOPLE else PEOPLE + AGENTS)
        self.act = Act(actor, self._now, self._now.isoformat(), actor.name)
        self.dice, self.viewer = dice, Viewer(actor, "team")
        self.item_id = self.kept = None
        before, events = self.state, move(self)
        # Counted here, so that the quorum is not taken on the rules' own word.
        approvers = self.approvals.setdefault((self.item_id, self.kept), set())
        if any(isinstance(event, gov.ItemApproved) for event in events):
            approvers.add(actor.person)
        self._project(events)
        self.log.append((move.__name__, actor.name, events))
        return Step(before, self.act, events, self.state, self.item_id, self.kept, set(approvers))

    def _project(self, events):
        place = {"id": "e", "workspace": "w", "service": "governance", "kind": "k", "key": "k"}
        act, state = self.act, self.state
        entry = Entry(
            **place, time=act.now, actor=act.actor, session=act.session, events=tuple(events)
        )
        memories, items, supports = dict(state.memories), dict(state.items), dict(state.supports)
        for change in (one for event in entry.events for one in projection.project(entry, event)):
            row = change.row
            if change.table is tables.moves:
                move = reverting.Move(act.command, read_event(row["event"]))
                self.timelines.setdefault(row["memory_id"], []).append(move)
            elif change.table is tables.supports:
                known = supports.get(row["memory_id"], {})
                supports[row["memory_id"]] = {**known, row["source"]: row["person"]}
            elif change.table in (tables.objects, tables.items):
                key = (change.table, row["id"])
                if change.action == "patch" and key not in self._rows:
                    continue
                (self._rows[key],) = merge([self._rows.get(key, change), change])
                is_item = change.table is tables.items
                kept, read = (items, item_of) if is_item else (memories, memory_of)
                kept[row["id"]] = read(self._rows[key].row)
        self.state = replace(state, memories=memories, items=items, supports=supports)

    def _pick(self, choices):
        if not choices:
            raise NotFound("There is none yet.", hint="Make another move.")
        return self.dice.choice(choices)

    def memory(self):
        """Mostly a live one, and more often one that binds."""
        seen = [one for one in self.state.memories.values() if pairs.sees(self.viewer, one)]
        live = [one for one in seen if one.is_live]
        return self._pick(seen[-3:] + live + 2 * [one for one in live if one.vouched])

    def placed(self):
        memory = self.memory()
        return Placed(memory, self.places[memory.id])

    def item(self, *kinds):
        """Mostly an open one, and more often one that has an approval."""
        seen = [
            item
            for item in self.state.items.values()
            if all(pairs.sees(self.viewer, self.state.memories[id]) for id in item.ends)
            and (not kinds or item.change.kind in kinds)
        ]
        open_ = [item for item in seen if not item.verdict]
        item = self._pick(seen[-1:] + open_ + 5 * [one for one in open_ if one.approvers])
        self.item_id = item.id
        return item

    def near(self, text):
        found = []
        for one in self.state.memories.values():
            if one.is_live and one.audience in self.viewer.audiences and one.text[0] == text[0]:
                is_same = one.text[1] == text[1]
                how = Neighbour(one.id, "duplicate" if is_same else "conflict", 0.9, not is_same)
                found.append(Near(one, self.places[one.id], how))
        return found

    def disputes_of(self, memory, text, *, as_lock):
        near = [one for one in self.near(text) if one.found.relation == "conflict"]
        paired = [one for one in self.state.items.values() if one.change.pair and as_lock]
        settled = {id for one in paired if memory.id in one.ends for id in one.ends}
        placed = Placed(memory, self.places[memory.id])
        return pairs.compared(self.state, self.act, placed, near, as_lock=as_lock, settled=settled)

    def before_locking(self, memory):
        can_lock = memory.standing in ("draft", "active")
        found = self.disputes_of(memory, memory.text, as_lock=True) if can_lock else []
        return found, self.state.after(self.act, found)

    def say(self, place, wanted="draft", old=None, text=None):
        act, text = self.act, text or self.dice.choice(TEXTS)
        way = self.dice.choice((queue.request, queue.request, queue.offer, queue.ask))
        draft = gov.MemoryDrafted(
            memory_id=act.new_id("memory"),
            text=text,
            scope=place.scope,
            confidence=0.5,
            supersedes=old and old.id,
        )
        new, near = Placed(Memory.drafted(draft, act), place), self.near(text)
        if not old and (twin := pairs.twin(self.viewer, new, near)):
            memory = twin.memory
            found, state = self.before_locking(memory) if wanted == "lock" else ([], self.state)
            terms = {"wanted": wanted, "way": way, "words": None if text == memory.text else text}
            return found + statements.restate(state, act, memory, **terms).events
        self.places[draft.memory_id], state = place, self.state
        replaced = [one.standing for one in state.replaced_by(new.memory)]
        as_lock = wanted == "lock" or "locked" in replaced
        found = pairs.compared(state.after(act, [draft]), act, new, near, as_lock=as_lock)
        return statements.state_memory(state, act, draft, found, wanted=wanted, way=way).events


def remember(at):
    return at.say(at.dice.choice(PLACES), at.dice.choice(("draft", "draft", "lock")))


def supersede(at):
    old = at.placed()
    statements.check_live(old.memory)
    return at.say(old.place, old=old.memory)


def widen(at):
    old = at.placed()
    statements.check_live(old.memory)
    return at.say(Place(), old=old.memory, text=old.memory.text) if old.place != Place() else []


def change_standing(at):
    memory = at.memory()
    kind = at.dice.choice(("lock", "lock", "unlock", "retraction", "erasure", "promotion"))
    found, state = at.before_locking(memory) if kind == "lock" else ([], at.state)
    return found + statements.change_standing(state, at.act, memory, kind).events


def propose_update(at):
    statements.check_live(memory := at.memory())
    named = {"item_id": at.act.new_id("item"), "object_id": memory.id}
    change = gov.ItemOpened(kind="update", text=at.dice.choice(TEXTS), **named)
    return queue.request(at.state, at.act, change).events


def propose_edge(at):
    terms = gov.EdgeTerms(type=at.dice.choice(("contradicts", "exception_to")), confidence=1)
    return statements.propose_edge(at.state, at.act, at.memory(), at.memory(), terms, None).events


def report_pair(at):
    report = at.dice.choice((pairs.contradict, pairs.merge))
    return report(at.state, at.act, at.placed(), at.placed(), None).events


def resolve(at):
    memory, later = at.memory(), at.act.now + timedelta(days=1)
    ways = [(resolutions.confirm,), (resolutions.reject, None), (resolutions.stale, None)]
    ruling, *more = at.dice.choice([*ways, ways[0], (resolutions.defer, later, None)])
    if ruling is resolutions.confirm and memory.id in at.state.items:
        at.item_id = memory.id
    return ruling(at.state, at.act, memory, *more).outcome.events


def decide(at):
    item, verdict = at.item(), at.dice.choice(("accepted",) * 4 + ("rejected",))
    memory, terms = at.state.memories[item.change.object_id], {}
    if item.change.kind == "update" and verdict == "accepted" and not item.verdict:
        found = at.disputes_of(memory, item.change.text, as_lock=False)
        terms = {"revised": item.change.text, "found": found}
    if item.change.kind == "dispute" and verdict == "accepted":
        at.kept = memory.id
    return queue.decide(at.state, at.act, item.id, verdict, **terms).events


def settle(at):
    item = at.item("dispute")
    at.kept = at.dice.choice((*item.ends, None))
    return queue.settle(at.state, at.act, item.id, at.state.memories.get(at.kept), None).events


def undo(at):
    memory = at.memory()
    if memory.person != at.act.actor.person or memory.standing not in ("draft", "active"):
        return []
    return undoing.take_back(at.state, at.act, memory, vouched=memory.vouched).events


def revert(at):
    decision = at.dice.choice(at.timelines[at.memory().id]).decision
    chosen = [
        (decision, id)
        for id, moves in at.timelines.items()
        if any(move.decision == decision for move in moves)
        and pairs.sees(at.viewer, at.state.memories[id])
    ]
    groups = reverting.plan(at.state.memories, at.timelines, chosen).groups
    lead, terms = at._pick(list(groups.items()))
    return undoing.put_back(at.state, at.act, lead, terms, None).events


def expire(at):
    item = at.item("draft", "lock", "edge")
    at.act = replace(at.act, actor=ALAYA)
    may_lapse = item.change.edge or item.id == item.change.object_id
    return waiting.expire(at.state, item) if may_lapse else []


# How often each is made. Agents reach `decide` and `settle` too, for the rules to refuse.
MOVES = {
    remember: 6,
    supersede: 3,
    widen: 1,
    change_standing: 4,
    propose_update: 1,
    propose_edge: 1,
    report_pair: 2,
    resolve: 3,
    decide: 22,
    settle: 4,
    undo: 0.5,
    revert: 3,
    expire: 0.5,
}
_FOR_PEOPLE = (undo, revert, expire)
