"""Playing the story through the real operations."""

import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from alaya.errors import Unavailable
from alaya_cli.client import Client, Json
from alaya_cli.demo import story
from alaya_cli.home import write

TOKEN_DAYS = 7
_CALLER, _GARDEN = "you", "(alaya)"
_Item = TypeVar("_Item")


def fill(
    caller: Client, clock: Path | None = None, progress: Callable[[int, int], object] | None = None
) -> Json:
    """Fills an admin's empty workspace, and counts what is then in it. `clock` is the file that
    the services go by, if they do."""
    script, now = story.read("week"), datetime.now().astimezone()
    steps = list(story.timed(script["days"], now))
    week = _Week(caller, clock, now)
    try:
        week.move_to(steps[0][0])
        caller.call("policy.set", {"preset": "team"})
        week.hire(script["people"], script["agents"])
        for done, (start, length, step) in enumerate(steps, 1):
            week.play(start, length, **step)
            if progress:
                progress(done, len(steps))
    finally:
        week.move_to(datetime.now().astimezone())
    return {
        "workspace": caller.workspace,
        "people": 1 + len(script["people"]),
        "agents": len(script["agents"]),
        "memories": sum(caller.call("garden.status")["presence"].values()),
        **week.counts,
        "waiting": caller.call("review.pending", {"limit": 1})["total_count"],
        "findings": caller.call("health")["total_count"],
        "paths": caller.call("garden.paths")["total_count"],
        "clusters": caller.call("garden.clusters")["total_count"],
    }


class _Week:
    def __init__(self, caller: Client, clock: Path | None, today: datetime) -> None:
        self.counts = Counter[str]()
        self._caller, self._clock, self._today = caller, clock, today
        self._time, self._length = today, timedelta()
        self._memories, self._work = story.read("memories"), story.read("work")
        self._clients = {_CALLER: caller}
        self._person_of = {_CALLER: _CALLER}
        self._named: dict[str, str] = {}  # What each "@name" stands for.
        self._items: dict[str, str] = {}  # The review item that each named step opened.
        self._unreviewed: dict[str, str] = {}  # Items for the next `review`, with their people.

    def move_to(self, moment: datetime) -> None:
        self._time = moment
        if self._clock:
            write(self._clock, moment.isoformat(), synced=False)

    def hire(self, people: dict[str, str], agents: dict[str, list[str]]) -> None:
        me, suffix = self._caller.call("whoami"), self._free_suffix()
        self._named[_CALLER] = me["person"]
        expires = self._today + timedelta(days=TOKEN_DAYS)
        if me["expires"]:  # No token may outlive its maker's.
            expires = min(expires, datetime.fromisoformat(me["expires"]))
        limits = {"only": self._caller.workspace, "expires": expires.isoformat()}
        for who, (name, person) in ({k: [v, k] for k, v in people.items()} | agents).items():
            self._named[who], self._person_of[who] = f"{name}-{suffix}", person
            role = "reviewer" if who in people else "agent"
            whose = {"name": self._named[who], "role": role, "person": self._named[person]}
            token = self._caller.call("token.create", whose | limits)["token"]
            self._clients[who] = Client(self._caller.url, token, self._caller.workspace)

    def _free_suffix(self) -> str:
        """A person's name is taken for good, on the whole server."""
        taken = {one["person"][-4:] for one in self._caller.call("people.list")["people"]}
        while (suffix := os.urandom(2).hex()) in taken:
            pass
        return suffix

    def play(
        self, start: datetime, length: timedelta, do: str, who: str = _CALLER, **given: Any
    ) -> None:
        self.move_to(start)
        self._length = length
        name = given.pop("as", None)
        routines: dict[str, Callable[..., Json | None]] = {
            "state": self._state,
            "link": self._link,
            "review": self._review,
            "accept": self._accept,
            "talk": self._talk,
            "work": self._do_tasks,
            "garden": self._garden,
        }
        reply = routines[do](who, **given) if do in routines else self._call(who, do, given)
        if name and reply:
            self._note(name, reply)

    def _call(self, who: str, operation: str, body: Json, session: str = "") -> Json:
        client = copy(self._clients[who])
        client.session = session
        return client.call(operation, {field: self._meant(one) for field, one in body.items()})

    def _meant(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._meant(one) for one in value]
        if isinstance(value, str) and value.startswith("@"):
            return self._named[value[1:]]
        if isinstance(value, str) and re.fullmatch(r"\+\d+d", value):
            return (self._today + timedelta(days=int(value[1:-1]))).isoformat()
        return value

    def _note(self, name: str, reply: Json) -> None:
        self._named[name] = reply.get("object_id") or reply["signal_id"]
        self._items[name] = reply.get("review_id") or self._named[name]

    def _in_turn(self, items: Sequence[_Item]) -> Iterator[_Item]:
        """Spreads them over the step's time."""
        start = self._time
        for place, item in enumerate(items):
            self.move_to(start + self._length * place / len(items))
            yield item

    def _state(self, _: str, topic: str) -> None:
        for name, (who, dimension, text, *more) in self._in_turn([*self._memories[topic].items()]):
            if more or self._person_of[who] == who:
                body = {"text": text, "dimension": dimension, **dict(*more)}
                self._note(name, self._call(who, "remember", body))
            else:  # Only a signal carries tags.
                signal = {"signal_kind": "potential_claim", "object_kind": dimension}
                said = {"raw_payload": {"distilled_fact": text}, "domain_tags": [topic]}
                body = signal | said | {"confidence": 0.8}
                self._note(name, self._call(who, "soul.emit_candidate_signal", body))
            self._unreviewed[self._items[name]] = self._person_of[who]

    def _link(self, who: str, links: list[list[str]]) -> None:
        for source, kind, target in self._in_turn(links):
            body = {"object_id": f"@{source}", "edge_type": kind, "other_id": f"@{target}"}
            if item := self._call(who, "connect", body)["review_id"]:
                self._unreviewed[item] = who

    def _review(self, who: str) -> None:
        """Accepts what `state` and `link` have left, but for this person's own."""
        others = [item for item, person in self._unreviewed.items() if person != who]
        self._decide(who, "accept", others)
        for item in others:
            del self._unreviewed[item]

    def _accept(self, who: str, names: list[str]) -> None:
        for name in names:
            self._call(who, "review.accept", {"id": self._items[name]})

    def _decide(self, who: str, verdict: str, items: list[str], reason: str | None = None) -> None:
        if items:
            self._call(who, "review.decide", {"verdict": verdict, "ids": items, "reason": reason})

    def _talk(self, who: str, session: str) -> Json | None:
        """Gives the first draft that was drawn from it."""
        before = {one["id"] for one in self._waiting(self._named[who])}
        for place, said in self._in_turn([*enumerate(self._work["talks"][session])]):
            name, text = said if isinstance(said, list) else (None, said)
            turn = {
                "id": f"{session}:{place + 1}",
                "session": session,
                "speaker": "assistant" if place % 2 else "user",
                "time": self._time.isoformat(),
                "text": text,
            }
            self._call(who, "hook.capture", {"turns": [turn]}, session)
            self.counts["turns"] += 1
            if name:
                self._named[name] = turn["id"]
        self._settle()
        return next(
            (one for one in self._waiting(self._named[who]) if one["id"] not in before), None
        )

    def _waiting(self, author: str) -> list[Json]:
        items: list[Json] = self._caller.call("review.pending", {"author": author})["items"]
        return items

    def _do_tasks(self, who: str, session: str, tasks: list[str], receipts: bool = True) -> None:
        """A hook gives the session its first context, and the agent then searches for itself."""
        for place, task in self._in_turn([*enumerate(tasks)]):
            prompt, *helpful = self._work["tasks"][task]
            wanted = {self._named.get(name) for name in helpful}
            if place == 0:
                reply = self._call(who, "context", {"prompt": prompt, "session": session}, session)
                given = {id: id for id in reply["object_ids"]}
            else:
                reply = self._call(who, "soul.recall", {"query": prompt, "max_results": 5}, session)
                given = {one["object_id"]: one["source"]["ref"] for one in reply["results"]}
            self.counts["deliveries"] += 1
            if receipts and given:
                used = [id for id, turn in given.items() if wanted & ({id, turn} - {None})]
                receipt = {
                    "delivery_id": reply["delivery_id"],
                    "usage_state": "used" if used else "not_applicable",
                    "used_object_ids": used,
                }
                self._call(who, "soul.report_context_usage", receipt, session)
                self.counts["receipts"] += 1

    def _garden(self, who: str, leave: int = 0) -> None:
        """Runs it, and decides its proposals, which would otherwise crowd the queue. Deciding can
        lead to more of them."""
        while True:
            while not self._call(who, "garden.run", {})["done"]:
                pass
            if not (proposals := self._waiting(_GARDEN)[leave:]):
                return
            links = [one["id"] for one in proposals if one["suggested_as"] == "path"]
            others = [one["id"] for one in proposals if one["id"] not in links]
            self._decide("lead", "accept", links)
            self._decide("lead", "reject", others, "They read better apart.")

    def _settle(self) -> None:
        deadline = time.monotonic() + self._caller.timeout
        while self._caller.call("status")["services"]["governance"]["backlog"]:
            if time.monotonic() > deadline:
                raise Unavailable(
                    "Governance has not drawn the demo's drafts yet.", hint="Run `alaya doctor`."
                )
            time.sleep(0.02)
