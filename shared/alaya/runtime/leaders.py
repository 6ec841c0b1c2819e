"""Asking JetStream, and believing only a stream's present leader.

In a cluster a follower may lag, and a leader that is cut off goes on answering for up to 20 s,
while the others elect a new one after 4. Either would miss an acknowledged write, or a revocation.
So an answer counts only while the leader has lately heard from a majority.
"""

import asyncio
import base64
import json
import math
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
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
_JUST_NOW = 0.2
_NO_LEADER = (10008, 10118)  # "Temporarily unavailable", and "stream is offline".
_NO_MESSAGE = 10037

# Until when, for each stream, nobody but the leader that this connection reaches can lead.
_leases: WeakKeyDictionary[Client, dict[str, float]] = WeakKeyDictionary()


def unreachable() -> Unavailable:
    return Unavailable("NATS is not running, or cannot be reached.", hint=START_HINT)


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
        raise Unavailable(
            "NATS has no leader that a majority of its nodes follows.",
            hint="An election takes up to 10 s. If it lasts, see that two of the three nodes run.",
        ) from None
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


async def info(nc: Client, stream: str) -> Json:
    """It holds every write that was acknowledged before the call."""
    if not is_clustered(nc):
        return checked(await ask(nc, f"STREAM.INFO.{stream}"))
    asked = asyncio.get_running_loop().time()
    reply = checked(await ask(nc, f"STREAM.INFO.{stream}", None, lambda one: lease(one) > 0))
    _leases.setdefault(nc, {})[stream] = asked + min(lease(reply), LEASE)
    return reply


def distrust(nc: Client) -> None:
    """The next node may have another idea of who leads."""
    _leases.pop(nc, None)


async def gathered(
    nc: Client, questions: Sequence[tuple[str, bytes]], timeout: float
) -> dict[int, bytes]:
    """The answers that come in time, by their question's place. They share one subscription,
    since a task for each is most of a read's cost."""
    inbox, answers, done = nc.new_inbox(), dict[int, bytes](), asyncio.Event()

    async def take(answer: Msg) -> None:
        answers[int(answer.subject[len(inbox) + 1 :])] = answer.data
        if len(answers) == len(questions):
            done.set()

    subscription = await nc.subscribe(f"{inbox}.*", cb=take)
    try:
        for place, (subject, data) in enumerate(questions):
            await nc.publish(subject, data, reply=f"{inbox}.{place}")
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await done.wait()
    finally:
        with suppress(nats.errors.Error):
            await subscription.unsubscribe()
    return answers


async def _renew(nc: Client, stream: str) -> None:
    if is_clustered(nc) and _leases.get(nc, {}).get(stream, 0) < asyncio.get_running_loop().time():
        await info(nc, stream)


def _stored(reply: Json) -> Stored | None:
    if reply.get("error", {}).get("err_code") == _NO_MESSAGE:
        return None
    stored = checked(reply)["message"]
    return stored["seq"], base64.b64decode(stored.get("data", ""))


async def message(nc: Client, stream: str, **which: int | str) -> Stored | None:
    """By `seq`, `last_by_subj`, or `next_by_subj` from `seq`."""
    await _renew(nc, stream)
    return _stored(await ask(nc, f"STREAM.MSG.GET.{stream}", which))


async def messages(nc: Client, stream: str, wanted: Sequence[Json]) -> list[Stored | None]:
    """The same for many. Whatever is not answered at once is asked for by itself."""
    found: dict[int, Stored | None] = {}
    if len(wanted) > _FEW:
        await _renew(nc, stream)
        questions = [(f"$JS.API.STREAM.MSG.GET.{stream}", to_json(one)) for one in wanted]
        for place, answer in (await gathered(nc, questions, 2 * _RESEND)).items():
            with suppress(ValueError, Unavailable):
                found[place] = _stored(from_json(answer))
    rest = [place for place in range(len(wanted)) if place not in found]
    asking = (message(nc, stream, **wanted[place]) for place in rest)
    found |= zip(rest, await asyncio.gather(*asking), strict=True)
    return [found[place] for place in range(len(wanted))]
