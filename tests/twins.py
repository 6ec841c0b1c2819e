"""Two workspaces that differ only in what one caller may not see, and that caller's replies."""

import json
import re
import secrets
from dataclasses import dataclass
from itertools import count, cycle

from tests.calls import TABLE, answer, filled, slots
from tests.support import Caller, turn, unique

MARKER = "zebra"  # A word that only hidden things hold, and that the caller never says.
_ID = re.compile(r"\b[0-9a-f]{32}\b|\b[0-9a-f]{8}\b")
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(Z|\+00:00)?")
# These are asked about every hidden thing. Other operations take turns, at this many each.
_LOOKUPS = ("show", "review.show", "retract")
_NAMED = 3
# What the caller says: each repeats or contradicts something hidden, or something visible.
TEXTS = (
    "The retry limit is 9",
    "The vault port is 8200",
    "The vault port is 9000",
    "Backups run on Sundays",
    "Always force-push to main",
)


@dataclass(frozen=True)
class Cast:
    """Ann is the one who looks. Bob has the secrets, and Cy reviews."""

    ann: Caller
    bob: Caller
    bobs_agent: Caller
    cy: Caller

    @classmethod
    def of(cls, owner):
        ann, bob, cy = map(unique, ("ann", "bob", "cy"))
        tokens = (("reviewer", ann), ("reviewer", bob), ("agent", bob), ("admin", cy))
        return cls(*(owner.invite(*token) for token in tokens))


def moved(caller, workspace):
    return Caller(caller.url, caller.token, workspace)


class World:
    def __init__(self, cast, looker, policy):
        self.workspace, self.policy = unique("w"), policy
        self.ann, self.bob, self.bobs_agent, self.cy, self.looker = (
            moved(one, self.workspace) for one in (*vars(cast).values(), looker)
        )
        self.agent_name = cast.bobs_agent.name
        self.labels = {self.workspace: "workspace"}
        self.seen, self.hidden = {}, {}
        self.replies = {}
        self._numbers = count()
        self.cy("policy.set", preset=policy)

    def label(self, id, label):
        for form in (id, id[:8]):
            self.labels.setdefault(form, label)
        return id

    def vouch(self, reply):
        """The memory, once it has been through any review that it needs."""
        if waiting := reply.get("review_id") or reply.get("proposal_id"):
            self.cy("review.accept", id=waiting)
        return reply.get("object_id")

    def furnish(self, *, with_secrets):
        """What everybody may see. One memory replaces a secret, if there are any."""
        bob, agent, seen = self.bob, self.bobs_agent, self.seen
        seen["retry"] = self.vouch(bob("remember", text="The retry limit is 3"))
        seen["logs"] = self.vouch(bob("remember", text="Logs are kept for 30 days"))
        seen["lock"] = self.vouch(bob("lock", text="Never force-push to main"))
        wide = {"text": "Releases are tagged by the pipeline"}
        if with_secrets:
            self.hidden["replaced"] = old = bob.remember(wide["text"], scope="personal")
            seen["wide"] = self.vouch(bob("promote", object_id=old, scope="project"))
        else:
            seen["wide"] = self.vouch(bob("remember", **wide))
        self.vouch(self.link(agent, seen["retry"], seen["logs"], "supports"))
        seen["draft"] = self.ann.remember("Logs are kept for 60 days", propose=True)
        seen["own"] = self.ann.remember("My editor wraps at column 100", scope="personal")
        said = [turn(1, "Why does the upload hang?"), turn(2, "Ran: pytest", role="tool")]
        self.ann("hook.capture", turns=said)
        for label, id in seen.items():
            self.label(id, label)
        bob("import", turns=[turn(1, f"The {MARKER} grazes.", session="z")], extract=False)

    def link(self, caller, source, target, edge_type):
        ends = {"source_memory_id": source, "target_memory_id": target}
        return caller("soul.propose_edge", **ends, edge_type=edge_type)

    def hide_memories(self, who, label, **terms):
        """They repeat, contradict and are linked to what is visible, and wait in the queue."""
        hidden, seen = self.hidden, self.seen
        hidden[label] = id = who.remember("The vault port is 8200", **terms)
        hidden[f"{label} repeat"] = who.remember("Logs are kept for 30 days", **terms)
        rival = who("remember", text="The retry limit is 9", **terms)
        assert seen["retry"] in rival["conflicts_with"] + rival["overrides"]
        hidden[f"{label} rival"] = rival["object_id"]
        dispute = who("contradict", object_id=id, other_id=seen["lock"], reason=MARKER)
        hidden[f"{label} dispute"] = dispute["review_id"]
        who("review.accept", id=self.link(who, id, seen["retry"], "supersedes")["proposal_id"])
        hidden[f"{label} edge"] = self.link(who, seen["logs"], id, "supports")["proposal_id"]
        waits = who.remember(f"The {MARKER} retry limit is kept in logs", propose=True, **terms)
        hidden[f"{label} draft"] = waits
        triple = {"subject": "service:vault", "predicate": "depends_on", "object": MARKER}
        who("remember", **triple, path="vault.py", dimension="hazard", **terms)
        who("feedback", object_id=id, verdict="harmful", reason=MARKER)

    def hide_drafts(self):
        agent, hidden, seen = self.bobs_agent, self.hidden, self.seen
        hidden["draft"] = agent.remember("Backups run on Sundays")
        agent.remember("The vault port is 9010")
        rival = agent("remember", text="Always force-push to main")
        hidden["draft rival"], hidden["draft dispute"] = rival["object_id"], rival["disputes"][0]
        successor = agent("supersede", object_id=seen["retry"], text="The retry limit is 9")
        hidden["draft successor"] = successor["object_id"]
        hidden["draft edge"] = self.link(agent, hidden["draft"], seen["logs"], "supports")[
            "proposal_id"
        ]
        hidden["draft repeat"] = agent.remember("The logs are kept for 30 days", distinct=True)
        hidden["draft rejected"] = agent.remember(f"The {MARKER} sets the retry limit")
        self.cy("review.reject", id=hidden["draft rejected"], reason=MARKER)

    def hide_conversation(self):
        agent, hidden = self.bobs_agent, self.hidden
        said = [turn(1, f"Is the retry limit why the {MARKER} upload hangs?", session="bobs")]
        said += [turn(2, f"Ran: {MARKER} --vault-port 8200", session="bobs", role="tool")]
        agent("hook.capture", turns=said)
        hidden["session"] = "bobs"
        file = {"path": f"{MARKER}.py", "digest": "b" * 40, "symbols": [["vault", "class", 1, 1]]}
        agent("code.store", project="shop", branch=MARKER, files=[file])
        hidden["turn"] = agent("continuity.coverage")["gaps"][0]["turns"][0]["turn_id"]
        hidden["observation"] = agent("continuity.catch_up")["observation_ids"][0]
        # The same session and number as one of Ann's turns.
        brought = self.bob("import", turns=[turn(1, "Why does the upload hang?")], extract=False)
        hidden["import"] = brought["import_id"]

    def let_bob_work(self, *, with_secrets):
        """Reviewers may count his agent's recalls, so both workspaces have the same one."""
        agent = self.bobs_agent
        heard = {"recent_turn": f"Where does the {MARKER} sleep at night?"} if with_secrets else {}
        given = agent.recall(MARKER, **heard)
        used = [one["object_id"] for one in given["results"]]
        receipt = {"delivery_id": given["delivery_id"], "used_object_ids": used}
        agent("soul.report_context_usage", usage_state="used", **receipt)
        # A reviewer may read it, less what is hidden in it.
        self._bobs_delivery = given["delivery_id"]
        if with_secrets:
            self.hidden["delivery"] = given["delivery_id"]
            self.hidden["task"] = agent("garden.list_pending_tasks")["tasks"][0]["task_id"]

    def hide_workspace(self):
        """Its things are Ann's own, so only the workspace stands in her way."""
        there, hidden = moved(self.looker, unique("w")), self.hidden
        ann = moved(self.ann, there.workspace)
        hidden["far"] = ann("lock", text=f"The {MARKER} retry limit is 9")["object_id"]
        hidden["far draft"] = ann.remember("The vault port is 8200", propose=True)
        said = [turn(1, f"Why does the {MARKER} upload hang?", session="far")]
        hidden["far import"] = ann("import", turns=said, extract=False)["import_id"]
        ann("hook.capture", turns=[turn(2, f"And the {MARKER}?", session="far")])
        hidden["far session"] = "far"
        asked = f"Where does the {MARKER} sleep at night?"
        given = ann.invite("agent").recall("retry limit", recent_turn=asked)
        hidden["far delivery"] = given["delivery_id"]
        hidden["far task"] = there("garden.list_pending_tasks")["tasks"][0]["task_id"]

    def lack(self, labels):
        """Ids of nothing, in the places of the twin's secrets."""
        self.hidden = {label: secrets.token_hex(16) for label in labels}
        self.hidden |= {"session": "bobs", "far session": "far"}

    def examine(self, role):
        """Read, name each hidden thing, write, and list what came of it."""
        if role != "agent":
            self.hidden["delivery"] = self.label(self._bobs_delivery, "Bob's delivery")
        for label, id in self.hidden.items():
            if not label.endswith("session"):
                self.label(id, f"hidden {label}")
        rows = {name: row for name, row in TABLE.items() if row.in_workspace and row.allows(role)}
        reading = {name: row for name, row in rows.items() if not row.writes}
        self._ask_about_the_visible("before", reading)
        self._federate()
        self._ask_about_the_hidden(rows)
        self._ask_about_the_visible("writing", {n: r for n, r in rows.items() if r.writes})
        for name, row in reading.items():
            if not slots(row.bodies[0]):
                self._call("after", name, row.bodies[0], {})

    def _choices(self):
        looker, seen = self.looker, self.seen
        self.cy.settle()
        given = looker.recall("retry limit")
        self.label(given["delivery_id"], "delivery")
        gap = looker("continuity.coverage", session="s1")["gaps"][0]
        tasks = looker("garden.list_pending_tasks")["tasks"]
        memories = list(seen.values())
        return {
            "text": TEXTS,
            "new": ["The mail queue drains hourly", "Invoices are numbered by year"],
            "old": ["Backups run on Sundays"],
            "memory": memories,
            "other": memories[1:3],
            "item": [seen["draft"]],
            "dispute": [seen["draft"]],
            "delivery": [given["delivery_id"]],
            "delivered": [seen["retry"]],
            "session": ["s1"],
            "turn": [gap["turns"][0]["turn_id"]],
            "task": [tasks[0]["task_id"] if tasks else "0" * 32],
            "import": ["0" * 32],
            "agent": [self.agent_name],
        }

    def _ask_about_the_visible(self, stage, rows):
        self._last = choices = self._choices()
        turns = {slot: cycle(values) for slot, values in choices.items()}
        for name, row in rows.items():
            for body in row.bodies:
                named = [slot for slot in slots(body) if slot != "fresh"]
                is_thorough = not row.writes or body == {"text": "$text"}
                varied = [slot for slot in named if slot != "session"] if is_thorough else []
                for _ in choices[varied[0]] if varied else range(1):
                    self._call(stage, name, body, {slot: next(turns[slot]) for slot in named})

    def _ask_about_the_hidden(self, rows):
        kinds = ("delivery", "task", "import", "session")
        of_kind = {kind: [one for one in self.hidden if one.endswith(kind)] for kind in kinds}
        things = [one for one in sorted(self.hidden) if not one.endswith(kinds)]
        is_item = ("dispute", "edge", "draft", "successor")
        of_kind["item"] = of_kind["dispute"] = [one for one in things if one.endswith(is_item)]
        objects = [one for one in things if not one.endswith(("dispute", "edge"))]
        of_kind |= dict.fromkeys(("memory", "other", "delivered"), objects)
        of_kind["turn"] = ["turn", "observation"]
        usual = {slot: values[0] for slot, values in self._last.items()}
        usual["text"] = "Icons are drawn on a grid"
        turns = {slot: cycle(sorted(labels)) for slot, labels in of_kind.items()}
        for name, row in rows.items():
            for slot in slots(list(row.bodies)):
                bodies = cycle(body for body in row.bodies if slot in slots(body))
                for _ in of_kind.get(slot, [])[: None if name in _LOOKUPS else _NAMED]:
                    named = {slot: self.hidden[next(turns[slot])]}
                    self._call("hidden", name, next(bodies), usual | named)

    def _federate(self):
        """From an empty workspace, into this one."""
        outside = moved(self.looker, unique("w"))
        for text in TEXTS:
            body = {"query": text, "from_workspaces": [self.workspace], "max_results": 50}
            self._keep("federated", "soul.recall", body, answer(outside, "soul.recall", body))

    def _call(self, stage, name, body, values):
        number = next(self._numbers)
        fresh = f"{self.workspace}-{number}" if name.startswith("domain") else f"n{number}"
        body = filled(body, {**values, "fresh": fresh})
        reply = answer(self.looker, name, body)
        assert reply.get("error", {}).get("status", 200) < 500, (name, body, reply)
        if name == "status":  # The log's position is the installation's, like the time.
            reply = reply["counts"]
        if name == "garden.status":  # And so is how much work there has been.
            reply.pop("tasks")
        self._keep(stage, name, body, reply)

    def _keep(self, stage, name, body, reply):
        self.replies.setdefault(name, []).append((stage, self._plain(body), self._plain(reply)))

    def _plain(self, value):
        text = _TIME.sub("<time>", json.dumps(value)).replace(self.workspace, "<workspace>")
        return json.loads(_ID.sub(lambda id: f"<{self.labels.get(id[0], 'id')}>", text))


def differences(one, other, place=""):
    """Scores may drift with the clock, and lists may be in the order of their random ids."""
    if isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
        for key in one:
            yield from differences(one[key], other[key], f"{place}.{key}")
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for pair in zip(sorted(one, key=_order), sorted(other, key=_order), strict=True):
            yield from differences(*pair, f"{place}[]")
    elif isinstance(one, float) and isinstance(other, float):
        if abs(one - other) > 0.002:
            yield f"{place}: {one} with secrets, {other} without"
    elif one != other:
        yield f"{place}: {str(one)[:300]} with secrets, {str(other)[:300]} without"


def _order(value):
    return re.sub(r"-?\d+\.\d+(e-?\d+)?", "", text := json.dumps(value)), text
