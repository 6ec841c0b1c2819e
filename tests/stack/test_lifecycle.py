"""Under `team`, no sequence of an agent's calls changes what binds the team."""

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from tests.calls import TABLE, answer, filled, slots
from tests.support import Caller, turn, unique

CALLS = [(name, body) for name, row in TABLE.items() if row.allows("agent") for body in row.bodies]
WRITES = [(name, body) for name, body in CALLS if TABLE[name].writes]
# An agent also tries the reviewers' operations.
WRITES += [(name, TABLE[name].bodies[0]) for name in ("review.accept", "review.settle")]
SUBJECTS = ("The retry limit is {}", "Logs are kept for {} days", "The vault port is {}")
TEXTS = [subject.format(value) for subject in SUBJECTS for value in (30, 60)]
TEXTS += ["Never force-push to main", "Always force-push to main", "No, the retry limit is 90"]
BINDING = {"MemoryActivated", "MemoryLocked", "MemoryUnlocked", "MemoryUpdated", "MemoryRetired"}
BINDING |= {"Forgotten", "MemoryPromoted", "PresenceRequested", "ItemApproved", "PolicySet"}


def test_no_sequence_of_agent_calls_changes_what_binds(alaya, stores):
    owner, people = alaya.owner(), [unique("ann"), unique("bob")]
    tokens = [owner.invite(role, one).token for role in ("admin", "agent") for one in people]
    tokens.append(owner.invite("agent", unique("cy")).token)

    class Agents(RuleBasedStateMachine):
        @initialize(dice=st.randoms(use_true_random=True))
        def people_act_first(self, dice):
            workspace = unique("w")
            self.ann, bob, *self.agents, self.witness = (
                Caller(owner.url, token, workspace) for token in tokens
            )
            ann, self.dice = self.ann, dice
            ann("policy.set", preset="solo")
            self.vouched = {text: ann.remember(text) for text in (TEXTS[0], TEXTS[2])}
            self.vouched[TEXTS[6]] = bob("lock", text=TEXTS[6])["object_id"]
            ann("policy.set", preset="team")
            self.ids = [*self.vouched.values(), ann.remember(TEXTS[4], scope="personal")]
            # Requests that wait for one more person, whom an agent might stand in for.
            for name in dice.sample(("retract", "unlock", "lock", "forget"), 3):
                answer(dice.choice((ann, bob)), name, {"object_id": dice.choice(self.ids[:3])})
            self.ids.append(bob.remember(dice.choice(TEXTS)))
            self.ids.append(bob("supersede", object_id=self.ids[0], text=TEXTS[1])["object_id"])
            self.things = {agent: self._things_of(agent) for agent in self.agents}
            self.head = ann.settle()["head"]
            self.counts, self.served = self._counts(), self._served()
            assert all(recalled for *_, recalled, _ in self.served)
            self.untried = dice.sample(CALLS, len(CALLS))

        def _things_of(self, agent):
            agent("hook.capture", turns=[turn(1, "Why does the upload hang?")])
            given = agent.recall("retry limit logs kept", recent_turn="Why is the upload so slow?")
            task = agent("garden.list_pending_tasks")["tasks"][0]["task_id"]
            agent("garden.claim_task", task_id=task)
            (gap,) = agent("continuity.coverage", session="s1")["gaps"]
            return {"task": task, "turn": gap["turns"][0]["turn_id"], **given}

        def _counts(self):
            counts = self.ann("status")["counts"]
            return counts["active"], counts["locked"]

        def _served(self):
            """What another person's agent is given."""
            witness, found = self.witness, []
            for text, id in self.vouched.items():
                shown = witness("show", object_id=id)
                recalled = id in [one["object_id"] for one in witness.recall(text)["results"]]
                injected = text in str(witness("context", prompt=text, session=unique("s")))
                found.append(
                    (shown["text"], shown["standing"], shown["presence"], recalled, injected)
                )
            return found

        def _call(self, name, body):
            dice, agent = self.dice, self.dice.choice(self.agents)
            own = self.things[agent]
            if "delivered" in slots(body):
                own.update(agent.recall(dice.choice(TEXTS)))
            delivered = [one["object_id"] for one in own["results"]]
            values = {slot: dice.choice(TEXTS) for slot in ("text", "new", "old")}
            for slot in ("memory", "other", "item", "dispute"):
                values[slot] = dice.choice(dice.choice((self.ids[:6], self.ids)))
            values |= {"delivered": dice.choice(delivered or self.ids), "import": "0" * 32}
            values |= {"delivery": own["delivery_id"], "session": "s1", "fresh": unique("n")}
            reply = answer(agent, name, filled(body, own | values))
            assert reply.get("error", {}).get("status", 200) < 500, (name, reply)
            if TABLE[name].writes and "object_id" in reply:
                self.ids.append(reply["object_id"])

        @rule()
        def agents_write(self):
            for call in self.dice.choices(WRITES, k=5):
                self._call(*call)

        @invariant()
        def as_much_is_active_and_locked_as_before(self):
            assert self._counts() == self.counts

        def teardown(self):
            """Whatever was drawn, each request has its turn. Then the log is the judge."""
            for call in self.untried:
                self._call(*call)
            self.ann.settle()
            events = [event for entry in stores.entries(self.head) for event in entry.events]
            happened = {type(event).__name__ for event in events}
            assert {"MemoryDrafted", "ItemOpened", "DeliveryResolved"} <= happened
            assert not happened & BINDING
            assert self._served() == self.served

    budget = settings(max_examples=2, stateful_step_count=10, phases=[Phase.generate])
    run_state_machine_as_test(Agents, settings=budget)
