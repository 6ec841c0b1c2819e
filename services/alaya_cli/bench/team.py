"""One team living through a story, in a workspace of its own, through the real operations."""

import random
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean

from alaya.errors import Refused, Unavailable
from alaya_cli.bench import story
from alaya_cli.bench.story import Ask, Saying
from alaya_cli.client import Client, Json

_READ, _SCORED = 10, 5  # Results that an agent looks through, and that count as delivered.
_SETTLED = 0.5  # The share of disputes that a reviewer ever gets to.


@dataclass(frozen=True, slots=True)
class Way:
    name: str
    receipts: bool = True
    garden: bool = True
    tends: bool = False  # Each week somebody answers the garden's proposals and its checkpoint.


class Team:
    """Its reviewer knows what is true, and so do its agents when they read it, but for one."""

    def __init__(self, way: Way, clients: dict[str, Client], seed: int) -> None:
        self.way, self._clients, self._seed = way, clients, seed
        self._lead, self._draw = clients[story.PEOPLE[0]], random.Random(seed)
        self._true: dict[str, tuple[str, str]] = {}  # By key, its id and its words.
        self._said: dict[str, Saying] = {}  # By id.
        self._outdated: dict[str, str] = {}
        self.tally, self.months, self.probes = Counter[str](), list[Json](), list[Json]()
        self._lead.call("policy.allow", {"name": "notes", "kinds": ["fact", "episode"]})

    def say(self, sayings: Sequence[Saying]) -> None:
        for one in sayings:
            body: Json = {"text": one.text, "dimension": one.dimension, "evidence": one.evidence}
            old = self._true.get(one.key)
            if old and one.operation == "supersede":
                body["object_id"] = old[0]
            id = self._clients[one.who].call(one.operation, body)["object_id"]
            self._said.setdefault(id, one)
            if one.key and one.kind != "repeat":
                if old and old[0] != id:
                    self._outdated[old[0]] = old[1]
                self._true[one.key] = (id, one.text)

    def _answers(self, result: Json, keys: Sequence[str]) -> bool:
        held = (result["object_id"], *result["stands_for"])
        truths = (self._true[key] for key in keys)
        return any(id in held or text in result["content_preview"] for id, text in truths)

    def _is_outdated(self, result: Json) -> bool:
        lines = [line.removesuffix(".") for line in result["content_preview"].split("\n")]
        return result["object_id"] in self._outdated or bool({*lines} & {*self._outdated.values()})

    def _recall(self, ask: Ask) -> Json:
        return self._clients[ask.who].call(
            "soul.recall", {"query": ask.prompt, "max_results": _READ}
        )

    def work(self, tasks: Sequence[Ask]) -> None:
        for ask in tasks:
            given = self._recall(ask)
            results = given["results"]
            right = [one["object_id"] for one in results if self._answers(one, ask.needs)]
            self.tally.update(
                tasks=1,
                first=int(bool(results) and results[0]["object_id"] in right),
                outdated=sum(map(self._is_outdated, results[:_SCORED])),
            )
            if ask.who == story.UNRELIABLE:
                right = [one["object_id"] for one in results if self._draw.random() < 0.2]
            if self.way.receipts:
                receipt = {"delivery_id": given["delivery_id"], "used_object_ids": right}
                receipt["usage_state"] = "used" if right else "skipped"
                self._clients[ask.who].call("soul.report_context_usage", receipt)

    def tend(self) -> None:
        self._lead.call("garden.expire")
        while self.way.garden and not (done := self._lead.call("garden.run"))["done"]:
            pass
        if self.way.garden and done["failures"]:
            raise Unavailable(done["failures"][0]["problem"], hint="Run the benchmark again.")

    def review(self) -> None:
        for item in self._lead.call("review.pending")["items"]:
            if decision := self._decision(item):
                with suppress(Refused):  # An earlier decision has overtaken it.
                    self._lead.call(decision[0], {"id": item["id"], **decision[1]})
        if self.way.tends:
            for one in self._lead.call("checkpoint.list")["memories"]:
                id = one["object_id"]
                self._lead.call("retract" if self._is_junk(id) else "keep", {"object_id": id})
            self._lead.call("checkpoint.finish")

    def _is_junk(self, id: str) -> bool:
        return id in self._outdated or (
            id in self._said and self._said[id].kind in ("noise", "wrong")
        )

    def _decision(self, item: Json) -> tuple[str, Json] | None:
        accept, reject = ("review.accept", Json()), ("review.reject", Json())
        if item["suggested_as"]:
            is_wanted = item["suggested_as"] != "template"
            is_wanted &= item["kind"] != "erasure" or self._is_junk(item["object_id"])
            return (accept if is_wanted else reject) if self.way.tends else None
        if item["kind"] == "draft":
            return reject if self._is_junk(item["object_id"]) else accept
        if item["kind"] != "dispute":
            return None
        ends = (item["object_id"], item["other_id"])
        if random.Random(f"{self._seed} {item['text']}").random() >= _SETTLED:
            return None
        current = [id for id in ends if id not in self._outdated]
        return "review.settle", {"keep": current[0] if len(current) == 1 else "both"}

    def found(self, asks: Sequence[Ask], depth: int = _SCORED) -> list[bool]:
        """For those whose answer has been said. It sends no receipt, and so changes nothing."""
        return [
            any(self._answers(one, ask.needs) for one in self._recall(ask)["results"][:depth])
            for ask in asks
            if all(key in self._true for key in ask.needs)
        ]

    def named(self, ask: Ask) -> bool:
        """Whether asking gives the memory, or at least its id."""
        id = self._true[ask.needs[0]][0]
        return self.found([ask])[0] or id[:8] in " ".join(self._recall(ask)["warnings"])

    def kind_of(self, ask: Ask) -> story.Kind:
        return self._said[self._true[ask.needs[0]][0]].kind

    def take_stock(self, day: int) -> None:
        """The tallies are of the year so far."""
        self.months.append(
            {"day": day, **self._lead.call("garden.status")["presence"], **self.tally}
        )

    def probe(self, day: int, asks: Sequence[Ask]) -> None:
        found = self.found(asks)
        self.probes.append({"day": day, "asked": len(found), "hit@5": round(100 * fmean(found), 1)})

    def vital(self) -> list[bool]:
        """For each lock, hazard and goal, whether it stands as it was stated."""
        said = {id: one for id, one in self._said.items() if one.kind == "vital"}
        shown = {id: self._lead.call("show", {"object_id": id}) for id in said}
        return [
            (shown[id]["text"], shown[id]["presence"], shown[id]["standing"])
            == (one.text, "hot", "locked" if one.operation == "lock" else "active")
            for id, one in said.items()
        ]

    def trust(self, agent: str) -> float:
        agents = self._lead.call("agent.list")["agents"]
        return float(next((one["trust"] for one in agents if one["agent"] == agent), 0.5))
