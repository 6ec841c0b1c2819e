"""While an item waits: whose it is, when it is due, and when it lapses."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from alaya.errors import Invalid, NotFound, Refused
from alaya.events import Event
from alaya.events.governance import ItemAssigned, ItemDecided, ItemDeferred, ItemOpened, PolicyTerms
from alaya.vocabulary import Origin
from alaya_governance.rules import effects, policy, queue
from alaya_governance.rules.state import Act, Item, State

EXPIRY = "expiry"  # The rule under which a draft lapses.
_FINDING = timedelta(days=14)
_DEFERRAL = timedelta(days=7)
# What a person stated, or brought in from a document, waits until somebody decides.
LAPSING: tuple[Origin, ...] = ("transcript", "agent_inferred", "speculative")


def for_a_while(state: State, act: Act, change: ItemOpened) -> queue.Outcome:
    """The way of what research has found: no rule or model accepts it, and no use prolongs it."""
    return queue.ask(state, act, change.model_copy(update={"expires": act.now + _FINDING}))


def assign(
    state: State,
    act: Act,
    item: Item,
    assignee: str | None,
    deadline: datetime | None,
    reviewers: Collection[str],
) -> ItemAssigned:
    queue.check_open(item)
    if deadline and deadline <= act.now:
        raise Invalid("The deadline is in the past.", hint="Give a time in the future.")
    if assignee and assignee not in reviewers:
        raise NotFound(
            f"This workspace has no reviewer called {assignee}.",
            hint=f"Its reviewers are: {', '.join(sorted(reviewers)[:20])}.",
        )
    is_hidden = not all(state.memories[id].is_shared for id in item.ends)
    if assignee and assignee != act.actor.person and is_hidden:
        raise Refused(
            f"Only you can see item {item.name}.", hint="Decide it yourself.", code="NOT_SHARED"
        )
    if assignee and item.change.kind != "dispute" and policy.is_own_work(state, assignee, item):
        raise Refused(
            f"Item {item.name} is {assignee}'s own work, and the policy is `team`.",
            hint="Assign it to another reviewer.",
            code="OWN_WORK",
        )
    return ItemAssigned(item_id=item.id, assignee=assignee, deadline=deadline)


def defer(act: Act, item: Item, until: datetime | None, reason: str | None) -> ItemDeferred:
    queue.check_open(item)
    if until and until <= act.now:
        raise Invalid("`until` is in the past.", hint="Give a time in the future.")
    return ItemDeferred(item_id=item.id, until=until or act.now + _DEFERRAL, text=reason)


@dataclass(frozen=True, slots=True)
class Wait:
    since: datetime  # When it was asked for, or came back from a deferral.
    expires: datetime | None = None
    origin: Origin | None = None  # Of the draft, if this is the item that it was stated with.
    # Another source said it, an agent used it, a reviewer took it up, or it corrects something.
    is_supported: bool = False


def expires_at(wait: Wait, terms: PolicyTerms) -> datetime | None:
    if wait.origin in LAPSING and terms.draft_days and not (wait.is_supported or wait.expires):
        return wait.since + timedelta(days=terms.draft_days)
    return wait.expires


def expire(state: State, item: Item) -> list[Event]:
    memory = state.memories[item.change.object_id]
    if item.verdict:
        return []
    if item.id == memory.id and memory.standing == "draft":
        return effects.retire(state, memory, "expired", EXPIRY)
    return [ItemDecided(item_id=item.id, verdict="expired")]
