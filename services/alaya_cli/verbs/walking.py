"""Walking the review queue at a terminal, with one key a decision."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from alaya.errors import AlayaError, Forbidden, Invalid, NotFound, Refused, TooLarge
from alaya.ids import short
from alaya_cli import terminal
from alaya_cli.client import Client, Json
from alaya_cli.formats import card, privacy, review
from alaya_cli.formats.changes import masked
from alaya_cli.keyboard import Keyboard
from alaya_cli.terminal import safe, say, styled

# A key's name in the prompt, and what it does.
_KEYS = {
    "1": ("keep this", "keep this memory, and retire the other; a lock passes to the one kept"),
    "2": ("keep the other", "keep the other memory, and retire this"),
    "3": ("both", "keep both: they do not conflict"),
    "a": ("accept", "accept it; a conflict that it has stays open, and comes next"),
    "r": ("reject", "reject it"),
    "R": ("reject+why", "type a reason, and reject it with Enter"),
    "s": ("skip", "leave it in the queue"),
    "d": ("defer", "take it out of the queue for a week"),
    "e": ("edit", "replace it with your own words; under `team`, those wait for another reviewer"),
    "w": ("why", "give a reason, which is recorded with your decision"),
    "t": ("assign", "assign it to a reviewer"),
    "b": ("back", "go back to the last item that still waits; a decision is not undone"),
    "q": ("quit", "stop here; so do Ctrl-C and Ctrl-D"),
    "?": ("help", "show this"),
}
_REWORDED = ("draft", "lock", "update", "evidence_refresh", "stale", "promotion", "dispute")
_REFUSALS = (Invalid, Forbidden, NotFound, Refused, TooLarge)
_ELSEWHERE = "closed meanwhile"


class _Quit(Exception):
    pass


class Walk:
    """An action returns what became of the item, or None to stay on it."""

    def __init__(self, client: Client, queued: list[str], on_change: Callable[[], None]) -> None:
        self._client, self._queue, self._on_change = client, queued, on_change
        self._keyboard = Keyboard()
        self._at = 0
        self._became: dict[str, str] = {}
        self._reasons: dict[str, str] = {}

    def run(self) -> None:
        try:
            with self._keyboard.held(), suppress(_Quit):
                while self._at < len(self._queue):
                    self._visit(self._queue[self._at])
        except EOFError:
            print()
        except KeyboardInterrupt:
            print()
            raise
        finally:
            self._sum_up()

    def _visit(self, id: str) -> None:
        """Each card is read afresh: other reviewers, and this one's decisions, change the queue."""
        at = self._at
        try:
            item = self._client.call("review.show", {"id": id})
        except (NotFound, Refused) as error:
            if id not in self._became or self._became[id] in ("skipped", "deferred", "assigned"):
                say(f"\n{error.message}", "dim")
                self._became[id] = _ELSEWHERE
            self._at += 1
            return
        print()
        card.show(item, f"[{at + 1}/{len(self._queue)}] ")
        became = None
        while became is None:
            try:
                became = self._act(self._choice(item), item)
            except _REFUSALS as error:
                if error.code in ("ALREADY_DECIDED", "RETIRED"):
                    say(f"Nothing was changed. {error.message}", "yellow")
                    became = "" if self._waiting(id) else _ELSEWHERE
                else:
                    say(f"{error.message} {error.hint}", "red")
        if became:  # Otherwise the walk was moved, or the card must be shown again.
            if became != "skipped" or id not in self._became:
                self._became[id] = became
            self._at += 1

    def _choice(self, item: Json) -> str:
        offered = _offered(item)
        while True:
            key = self._keyboard.key(_prompt(offered))
            if key is None:
                say("That was not one key, so it was ignored.", "dim")
            elif key == "?":
                terminal.table(("", ""), [(one, _KEYS[one][1]) for one in offered])
            elif key in offered or (key in "arR" and item["kind"] != "dispute"):
                return key  # Governance says why an item is not this reviewer's to decide.
            else:
                say("That key does nothing here. ? explains the keys.", "dim")

    def _act(self, key: str, item: Json) -> str | None:
        match key:
            case "a" | "r":
                return self._decide(item, "accept" if key == "a" else "reject")
            case "R":
                return (
                    self._decide(item, "reject")
                    if self._explain(item, "Nothing was changed.")
                    else None
                )
            case "1" | "2" | "3":
                return self._settle(item, key)
            case "s":
                return "skipped"
            case "d":
                reply = self._client.call("review.defer", self._about(item))
                say(review.deferral(reply), "green")
                return "deferred"
            case "e":
                return self._reword(item)
            case "w":
                if self._explain(item, "No reason is given."):
                    say("It goes with your decision.", "dim")
                return None
            case "t":
                return self._assign(item)
            case "b":
                return self._back()
        raise _Quit

    def _explain(self, item: Json, otherwise: str) -> bool:
        reason = self._keyboard.line("Reason: ", self._reasons.get(item["id"], ""))
        self._reasons[item["id"]] = reason
        if not reason:
            say(otherwise, "dim")
        return bool(reason)

    def _decide(self, item: Json, verdict: str) -> str | None:
        if item["kind"] == "erasure" and verdict == "accept":
            if not item["suggested_as"]:  # The garden's takes nothing else along.
                self._show_erasure(item["object_id"])
            say("This destroys the words for good.", "red")
            if self._keyboard.key("Erase them? [y/N] ") != "y":
                say("Nothing was erased.", "dim")
                return None
        reply = self._change(f"review.{verdict}", self._about(item))
        self._follow(item, reply)
        return _became(reply, reply["verdict"])

    def _show_erasure(self, id: str) -> None:
        preview = self._client.call("erasure.preview", {"object_id": id})
        privacy.preview({**preview, "needs_review": False})

    def _settle(self, item: Json, key: str) -> str | None:
        other = card.rival(item) or {}
        keep = {"1": item["object_id"], "2": other["object_id"], "3": "both"}[key]
        body = {**self._about(item), "id": other["review_id"], "keep": keep}
        reply = self._change("review.settle", body)
        if reply["verdict"] == "pending" or item["kind"] == "dispute":
            return _became(reply, "settled")
        if not (rest := self._waiting(item["id"])):
            self._follow(item, reply)
            return "rejected" if key == "2" else "accepted"
        if rest["conflicts"] or rest["is_yours"]:
            return ""
        item.update(rest)  # If accepting is refused, the keys must be those of what is left.
        return self._decide(item, "accept")  # Keeping a draft is accepting it.

    def _follow(self, item: Json, reply: Json) -> None:
        """A draft's disputes become items of their own once it is accepted."""
        if reply["verdict"] != "pending":
            disputes = [
                one["review_id"]
                for one in item["conflicts"]
                if one["object_id"] in reply["conflicts_with"] and one["standing"] != "draft"
                if one["review_id"] not in self._queue
            ]
            self._queue[self._at + 1 : self._at + 1] = disputes

    def _reword(self, item: Json) -> str | None:
        before = safe(item["text"]).replace("\t", " ")
        text = self._keyboard.line("Words: ", before)
        if text in ("", before.strip()):
            say("Nothing was changed.", "dim")
            return None
        reply = self._client.call("supersede", {"object_id": item["object_id"], "text": text})
        masked(reply)
        if reply["object_id"] == item["object_id"] and reply["standing"] == item["standing"]:
            say("Those are the same words, so nothing was changed.", "dim")
            return None
        if item["kind"] == "lock":  # New words alone would drop the request to bind.
            reply = self._client.call("lock", {"object_id": reply["object_id"]})
        self._on_change()
        name = short(reply["object_id"])
        if reply["review_id"]:
            say(
                f"Your wording is {name}, and waits for another reviewer. "
                "Until it is accepted, this item stays in the queue.",
                "yellow",
            )
        else:
            say(f"Reworded. {name} is {reply['standing']}.", "green")
            self._queue[self._at + 1 : self._at + 1] = reply["disputes"]
        return "reworded"

    def _assign(self, item: Json) -> str | None:
        if not (person := self._keyboard.line("Assign to: ")):
            say("Nothing was changed.", "dim")
            return None
        # Assigning sets both, so a deadline that can still be met is sent again.
        deadline = None if item["is_overdue"] else item["deadline"]
        body = {"id": item["id"], "person": person, "deadline": deadline}
        say(review.assignment(self._client.call("review.assign", body)), "green")
        return "assigned"

    def _back(self) -> str | None:
        for at in reversed(range(self._at)):
            id = self._queue[at]
            if self._became.get(id) not in ("accepted", "rejected") and self._waiting(id):
                self._at = at
                return ""
        say("Nothing before this still waits. `alaya retract ID` takes a memory back.", "dim")
        return None

    def _change(self, operation: str, body: Json) -> Json:
        reply = self._client.call(operation, body)
        say(review.outcome(reply), "yellow" if reply["verdict"] == "pending" else "green")
        self._on_change()
        return reply

    def _about(self, item: Json) -> Json:
        return {"id": item["id"], "reason": self._reasons.get(item["id"]) or None}

    def _waiting(self, id: str) -> Json | None:
        with suppress(NotFound, Refused):
            return self._client.call("review.show", {"id": id})
        return None

    def _sum_up(self) -> None:
        said = review.tally(Counter(self._became.values())) or "Nothing was decided."
        with suppress(AlayaError):
            left = self._client.call("review.pending", {"limit": 1})["total_count"]
            said += f" {left:,} still in the queue." if left else " The queue is empty."
        say(f"\n{said}", "bold")


def _became(reply: Json, done: str) -> str:
    return "short of a quorum" if reply["verdict"] == "pending" else done


def _offered(item: Json) -> list[str]:
    hidden = "" if card.rival(item) else "123"
    if item["kind"] == "dispute":
        hidden += "arR"
    elif item["is_yours"]:  # Rejecting a refresh retracts the memory, so there it is the change.
        hidden += "rR" if item["kind"] == "evidence_refresh" else "a13"
    if item["kind"] not in _REWORDED:
        hidden += "e"
    return [key for key in _KEYS if key not in hidden]


def _prompt(offered: list[str]) -> str:
    """Broken between keys, and never between a key and its name."""
    lines, used = [""], 0
    for key in offered:
        name = _KEYS[key][0]
        if used and (used + len(name) + 2 > terminal.width() or key == "a"):
            lines, used = [*lines, ""], 0
        lines[-1] += f"{styled(key, 'cyan')} {styled(name, 'dim')}  "
        used += len(name) + 4
    return "\n".join(["", *(line.rstrip() for line in lines), "> "])
