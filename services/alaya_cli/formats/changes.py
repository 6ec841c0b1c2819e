"""How stating or changing a memory reads in a terminal: what happened, why, and what is next."""

from collections.abc import Iterator
from contextlib import suppress

from alaya.errors import AlayaError
from alaya.ids import short
from alaya_cli import terminal
from alaya_cli.client import Client, Json
from alaya_cli.terminal import count, styled

# What waits, for each operation that these replies come from.
ASKS = {
    "remember": "It",
    "supersede": "It",
    "lock": "The lock",
    "unlock": "Unlocking it",
    "retract": "Retracting it",
    "forget": "Forgetting it",
    "promote": "The promotion",
    "merge": "The merge",
    "contradict": "The dispute",
}
_QUOTED = 160  # Characters of another memory: two lines.


class Change:
    """A reply holds ids. With a client, their words and the policy are looked up to explain it."""

    def __init__(
        self, operation: str, client: Client | None = None, request: Json | None = None
    ) -> None:
        self._operation, self._client, self._request = operation, client, request or {}

    def show(self, reply: Json) -> None:
        name, waits = short(reply["object_id"]), reply["review_id"]
        rivals = {id: self._ask("show", object_id=id) for id in reply.get("conflicts_with", ())}
        print(self._headline(name, reply))
        if like := reply.get("suggested_predicates"):
            terminal.note(f"Its predicate is not in the ontology. The nearest: {', '.join(like)}.")
        if self._operation == "retract" and not waits and self._client:
            said = self._ask("show", object_id=reply["object_id"]).get("text") or ""
            print(f"It read: {terminal.start_of(said, _QUOTED)}")
            print(styled(f"`alaya revert {name}` puts it back.", "dim"))
        twin = reply.get("duplicate_of")
        if twin and (words := self._ask("show", object_id=twin).get("text")):
            print(f"No second memory was made. It reads: {terminal.start_of(words, _QUOTED)}")
        for lead, id in self._related(reply):
            print(f"{lead} {_named(id, self._ask('show', object_id=id))}")
        for id, memory in rivals.items():
            print(styled(f"It conflicts with {_named(id, memory)}", "yellow"))
        locks = [id for id, one in rivals.items() if one.get("standing") == "locked"]
        is_opposed = bool(waits and locks and self._wants_a_lock(reply))
        if is_opposed:
            print(
                f"It was not locked: it opposes the lock {short(locks[0])}, and both cannot bind."
            )
        if reply.get("quarantined"):
            print(
                styled("It is held, out of recall and review, until a quarantine ends.", "yellow")
            )
            return masked(reply)
        if waits and self._operation != "contradict":
            known_as = "" if waits == reply["object_id"] else f", as {short(waits)}"
            print(f"{ASKS[self._operation]} waits in the review queue{known_as}.")
            if why := self._why(reply, is_opposed):
                print(why)
        both = "" if is_opposed else ", or both"
        for id, dispute in zip(rivals, reply.get("disputes", ()), strict=False):
            command = f"alaya review settle {short(dispute)} --keep {name}"
            print(styled(f"A reviewer settles it with `{command}` (or {short(id)}{both}).", "dim"))
        if waits and not rivals and self._client:
            print(
                styled(f"A reviewer decides it with `alaya review accept {short(waits)}`.", "dim")
            )
        asked = self._request.get("sensitivity") or "public"
        if "text" in self._request and reply.get("sensitivity", asked) != asked:
            said = f"It is {reply['sensitivity']}, for what it holds or rests on"
            terminal.note(
                f"{said}: only its owner sees it, and no agent is given this memory.", "yellow"
            )
        return masked(reply)

    def _headline(self, name: str, reply: Json) -> str:
        standing, waits = reply["standing"], reply["review_id"]
        now = "a " * (standing == "draft") + terminal.standing(standing)
        if self._operation == "merge" and not waits:
            return f"They are one memory now: {name}, which is {now}."
        if reply.get("duplicate_of"):
            return f"{name} already says this, and is {now}."
        if self._operation == "promote" and not waits and not reply["supersedes"]:
            return f"{name} is {now}, and marked as checked."
        is_unchanged = waits and self._operation in ("unlock", "retract", "forget")
        return f"{name} is {'still ' * bool(is_unchanged)}{now}."

    def _related(self, reply: Json) -> Iterator[tuple[str, str]]:
        is_draft = reply["standing"] == "draft"
        if reply.get("supersedes") and (is_draft or self._is_new) and not reply.get("duplicate_of"):
            yield "It would replace" if is_draft else "It replaces", reply["supersedes"]
        for id in reply.get("overrides", ()):
            yield f"Where it holds, it {'would override' if is_draft else 'overrides'}", id

    @property
    def _is_new(self) -> bool:
        """Otherwise, what the memory replaced is old news."""
        return self._operation != "unlock" and bool({"text", "scope", "domain"} & {*self._request})

    def _wants_a_lock(self, reply: Json) -> bool:
        if self._operation == "supersede" and reply["supersedes"]:
            return self._ask("show", object_id=reply["supersedes"]).get("standing") == "locked"
        return self._operation == "lock"

    def _changes_a_lock(self, reply: Json) -> bool:
        if self._operation in ("unlock", "retract", "forget"):
            return bool(reply["standing"] == "locked")
        return self._wants_a_lock(reply)

    def _why(self, reply: Json, is_opposed: bool) -> str:
        if self._request.get("propose"):
            return "You asked for a review."
        if not (policy := self._ask("policy.show")):
            return ""
        if policy["preset"] == "solo":
            return "" if is_opposed else "This is an agent's token, so a person must accept it."
        why = "The policy is `team`, so somebody else must accept it."
        if policy["quorum"] > 1 and self._changes_a_lock(reply):
            why += f" A change to the locks needs {count(policy['quorum'], 'reviewer')}."
        return why

    def _ask(self, operation: str, **body: str) -> Json:
        """The change was made, so a failure to explain it is no failure."""
        with suppress(AlayaError):
            if self._client:
                return self._client.call(operation, body)
        return {}


def _named(id: str, memory: Json) -> str:
    if not memory.get("text"):
        return f"{short(id)}."
    return f"{short(id)} ({memory['standing']}): {terminal.start_of(memory['text'], _QUOTED)}"


def masked(reply: Json) -> None:
    if kinds := reply.get("masked"):
        terminal.note(f"Masked before it was stored: {', '.join(kinds)}.", "yellow")
