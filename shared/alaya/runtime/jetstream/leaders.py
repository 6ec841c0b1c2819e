"""Asking JetStream, and believing only a stream's present leader.

In a cluster a follower may lag, and a leader that is cut off goes on answering for up to 20 s,
while the others elect a new one after 4. Either would miss an acknowledged write, or a revocation.
So an answer counts only while the leader has lately heard from a majority.
"""

import asyncio
import base64
import json
import math
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from pydantic_core import from_json, to_json

from alaya.errors import START_HINT, Unavailable

Json = dict[str, Any]
Stored = tuple[int, bytes]  # A sequence and a body.
Answer = TypeVar("Answer")

TIMEOUT = 5.0
LEASE = 3.0  # Seconds. A follower waits at least 4 after the leader's last word before it stands.
_RESEND = 0.5  # A question that went to a lost node is never answered.
_CALL_AGAIN = 2.0
_PAUSE = 0.1
_FEW = 2
_IN_FLIGHT = 40 << 20  # Bytes, and a third more in base64. At 64 MB unread, NATS hangs up.
_JUST_NOW = 0.2
_NO_LEADER = (10008, 10118)  # "Temporarily unavailable", and "stream is offline".
_NO_MESSAGE = 10037

# Until when, for each stream, only one node can take itself for the leader.
_leases: WeakKeyDictionary[Client, dict[str, float]] = WeakKeyDictionary()


def unreachable() -> Unavailable:
    return Unavailable("NATS is not running, or cannot be reached.", hint=START_HINT)


def _leaderless() -> Unavailable:
    return Unavailable(
        "NATS has no leader that a majority of its nodes follows.",
        hint="An election takes up to 10 s. If it lasts, see that two of the three nodes run.",
    )


def check_connected(nc: Client) -> None:
    if not nc.is_connected:
        raise unreachable()


def is_clustered(nc: Client) -> bool:
    return "cluster" in nc._server_info


def is_cut_off(nc: Client) -> bool:
    """Whether this node named no other when it greeted the connection."""
    return len(nc._server_info.get("connect_urls") or ()) == 1


def lease(info: Json) -> float:
    """From a stream's info: for how many seconds more its sender is sure to be the only leader."""
    if (copies := info["config"]["num_replicas"]) == 1:
        return math.inf
    cluster = info.get("cluster") or {}
    leader, others = cluster.get("leader"), cluster.get("replicas") or ()
    if not leader or any(one["name"] == leader for one in others):
        return 0.0  # A follower lists every node but itself.
    silences = sorted(one["active"] / 1e9 for one in others if one.get("active"))
    needed = copies // 2
    return max(LEASE - silences[needed - 1], 0.0) if len(silences) >= needed else 0.0


def unrivalled(info: Json) -> float:
    """From the leader's info: for how many seconds more no other node can even think that it leads.
    One that has been silent may be an earlier leader, which has yet to hear of this one."""
    others = (info.get("cluster") or {}).get("replicas") or ()
    silence = max((one.get("active", 0) / 1e9 or math.inf for one in others), default=0)
    return max(LEASE - float(silence), 0.0)


def all_follow(info: Json) -> bool:
    """Whether every replica is in step with the leader, and has only just said so."""
    others = (info.get("cluster") or {}).get("replicas") or ()
    return all(one["current"] and 0 < one.get("active", 0) / 1e9 < _JUST_NOW for one in others)


async def ask(
    nc: Client, api: str, body: Json | None = None, trusted: Callable[[Json], bool] = bool
) -> Json:
    """For what is safe to ask twice. A refusal is returned, under `error`."""
    subject, data = f"$JS.API.{api}", json.dumps(body).encode() if body else b""
    if not is_clustered(nc):
        check_connected(nc)
        return dict(json.loads((await nc.request(subject, data, TIMEOUT)).data))
    answer: asyncio.Future[Json] = asyncio.get_running_loop().create_future()

    async def attempt() -> None:
        with suppress(nats.errors.Error):
            reply = json.loads((await nc.request(subject, data, TIMEOUT)).data)
            error = reply.get("error")
            is_final = error.get("err_code") not in _NO_LEADER if error else trusted(reply)
            if is_final and not answer.done():
                answer.set_result(reply)

    attempts: list[asyncio.Task[None]] = []
    try:
        async with asyncio.timeout(TIMEOUT):
            while not answer.done():
                if nc.is_connected:
                    attempts.append(asyncio.create_task(attempt()))
                    await asyncio.wait(attempts[-1:], timeout=_RESEND)
                if not answer.done():
                    await asyncio.wait([answer], timeout=_PAUSE)
    except TimeoutError:
        check_connected(nc)
        raise _leaderless() from None
    finally:
        for task in attempts:
            task.cancel()
    return answer.result()


async def resent(
    nc: Client, send: Callable[[], Coroutine[Any, Any, Answer]], timeout: float
) -> Answer:
    """A call to a service. On a cluster it is sent again while it has no answer, since it may have
    gone to a copy that hangs, or through a node that is lost. It keeps its id, so is done once."""
    if not is_clustered(nc):
        return await send()
    first = asyncio.create_task(send())
    pending = {first}
    try:
        async with asyncio.timeout(timeout):
            while True:
                done, pending = await asyncio.wait(
                    pending, timeout=_CALL_AGAIN, return_when=asyncio.FIRST_COMPLETED
                )
                for attempt in done:
                    error = attempt.exception()
                    # Only the first can say that nobody took it.
                    if not error or (attempt is first and not isinstance(error, TimeoutError)):
                        return attempt.result()
                await asyncio.sleep(_PAUSE if done else 0)
                while not nc.is_connected:  # noqa: ASYNC110
                    await asyncio.sleep(_PAUSE)
                pending.add(asyncio.create_task(send()))
    finally:
        for attempt in pending:
            attempt.cancel()


def checked(reply: Json) -> Json:
    if "error" in reply:
        raise Unavailable(f"NATS says: {reply['error'].get('description')}.", hint=START_HINT)
    return reply


async def info(nc: Client, stream: str, counting: str | None = None) -> Json:
    """It holds every write that was acknowledged before the call."""
    body = {"subjects_filter": counting} if counting else None
    if not is_clustered(nc):
        return checked(await ask(nc, f"STREAM.INFO.{stream}", body))
    asked = asyncio.get_running_loop().time()
    reply = checked(await ask(nc, f"STREAM.INFO.{stream}", body, lambda one: lease(one) > 0))
    _leases.setdefault(nc, {})[stream] = asked + unrivalled(reply)
    return reply


def distrust(nc: Client) -> None:
    """The next node may have another idea of who leads."""
    _leases.pop(nc, None)


def _window(nc: Client) -> int:
    """How many answers may be on their way at once, if each is as large as a message can be."""
    return max(_IN_FLIGHT // nc.max_payload, 1)


async def gathered(
    nc: Client,
    questions: Sequence[tuple[str, bytes]],
    timeout: float,
    then: Callable[[], Awaitable[object]] | None = None,
) -> dict[int, list[bytes]]:
    """The answers that come in time, by their question's place; and any more that come during
    `then`. They share one subscription, since a task for each is most of a read's cost."""
    inbox, answers, done = nc.new_inbox(), dict[int, list[bytes]](), asyncio.Event()
    unasked = deque(enumerate(questions))

    async def ask_next() -> None:
        if unasked:
            place, (subject, data) = unasked.popleft()
            await nc.publish(subject, data, reply=f"{inbox}.{place}")

    async def take(answer: Msg) -> None:
        its = answers.setdefault(int(answer.subject[len(inbox) + 1 :]), [])
        its.append(answer.data)
        if len(answers) == len(questions):
            done.set()
        elif len(its) == 1:
            await ask_next()

    subscription = await nc.subscribe(f"{inbox}.*", cb=take)
    try:
        for _ in range(_window(nc)):
            await ask_next()
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await done.wait()
        unasked.clear()  # No question may come after that of `then`.
        if then:
            await then()
            while subscription.pending_msgs:  # noqa: ASYNC110
                await asyncio.sleep(0)
    finally:
        with suppress(nats.errors.Error):
            await subscription.unsubscribe()
    return answers


def _has_no_rival(nc: Client, stream: str) -> bool:
    until = _leases.get(nc, {}).get(stream, 0)
    return not is_clustered(nc) or until > asyncio.get_running_loop().time()


def _stored(reply: Json) -> Stored | None:
    if reply.get("error", {}).get("err_code") == _NO_MESSAGE:
        return None
    stored = checked(reply)["message"]
    return stored["seq"], base64.b64decode(stored.get("data", ""))


async def message(nc: Client, stream: str, **which: int | str) -> Stored | None:
    """By `seq`, `last_by_subj`, or `next_by_subj` from `seq`."""
    return (await messages(nc, stream, [which]))[0]


async def messages(nc: Client, stream: str, wanted: Sequence[Json]) -> list[Stored | None]:
    """The same for many. A subject is taken to be empty only on the present leader's word."""
    found = await _answers(nc, stream, wanted)
    for place, which in enumerate(wanted):
        if found[place] is None and "last_by_subj" in which and is_clustered(nc):
            found[place] = await _despite_a_miss(nc, stream, which)
    return found


async def _despite_a_miss(nc: Client, stream: str, which: Json) -> Stored | None:
    """A question can reach a deposed leader alone, and a text that it lacks would pass for erased.
    The stream's info counts a subject's messages, and names its sender in the same answer."""
    deadline = asyncio.get_running_loop().time() + TIMEOUT
    while (await info(nc, stream, which["last_by_subj"]))["state"].get("subjects"):
        if stored := (await _answers(nc, stream, [which]))[0]:
            return stored
        if asyncio.get_running_loop().time() > deadline:
            raise _leaderless()
        await asyncio.sleep(_PAUSE)
    return None


async def _answers(nc: Client, stream: str, wanted: Sequence[Json]) -> list[Stored | None]:
    if wanted and not _has_no_rival(nc, stream):
        await info(nc, stream)
    if _has_no_rival(nc, stream):
        found = await _first_answers(nc, stream, wanted)
        if _has_no_rival(nc, stream):
            return found
    return await _newest_answers(nc, stream, wanted)


async def _first_answers(nc: Client, stream: str, wanted: Sequence[Json]) -> list[Stored | None]:
    """Whatever is not answered at once is asked for by itself."""
    found = await _asked(nc, stream, dict(enumerate(wanted))) if len(wanted) > _FEW else {}
    while rest := [place for place in range(len(wanted)) if place not in found][: _window(nc)]:
        asking = [ask(nc, f"STREAM.MSG.GET.{stream}", wanted[place]) for place in rest]
        replies = [await asking[0]] if len(asking) == 1 else await asyncio.gather(*asking)
        found |= zip(rest, map(_stored, replies), strict=True)
    return [found[place] for place in range(len(wanted))]


async def _newest_answers(nc: Client, stream: str, wanted: Sequence[Json]) -> list[Stored | None]:
    """As a partition heals, the old leader answers too, and no answer names its sender. So this
    listens on until the present leader has answered a later question, which does name it."""
    found: dict[int, Stored | None] = {}
    deadline = asyncio.get_running_loop().time() + TIMEOUT
    while rest := {place: one for place, one in enumerate(wanted) if place not in found}:
        if asyncio.get_running_loop().time() > deadline:
            raise _leaderless()
        answered = await _asked(nc, stream, rest, partial(info, nc, stream))
        found |= answered
        if answered:
            deadline = asyncio.get_running_loop().time() + TIMEOUT
        else:
            await asyncio.sleep(_PAUSE)
    return [found[place] for place in range(len(wanted))]


async def _asked(
    nc: Client,
    stream: str,
    wanted: Mapping[int, Json],
    then: Callable[[], Awaitable[object]] | None = None,
) -> dict[int, Stored | None]:
    check_connected(nc)
    places, found = list(wanted), dict[int, Stored | None]()
    questions = [(f"$JS.API.STREAM.MSG.GET.{stream}", to_json(one)) for one in wanted.values()]
    for number, answers in (await gathered(nc, questions, 2 * _RESEND, then)).items():
        with suppress(ValueError, Unavailable):
            every = [_stored(from_json(answer)) for answer in answers]
            found[places[number]] = max(filter(None, every), default=None)
    return found
