"""Rates, turns and backlogs, on a clock that the test holds."""

import asyncio
import re
from functools import wraps

import pytest
from starlette.responses import Response

from alaya import limits
from alaya.access import Actor
from alaya.errors import AlayaError, TooFast, Unavailable
from alaya.operations.backlog import Backlog
from alaya.runtime.calls import Call
from alaya.runtime.cutting import Cutoff
from alaya.settings import Settings
from alaya_cli import hook
from alaya_gateway.admission import door
from alaya_gateway.admission.backlogs import PILING, Backlogs
from alaya_gateway.admission.rates import Rates
from alaya_gateway.admission.turns import Lane, Turns
from tests.support import ROOT, refusal

NOISY, QUIET = (Lane(name, "recall", False, False) for name in ("noisy", "quiet"))


def in_a_loop(test):
    return wraps(test)(lambda *args, **named: asyncio.run(test(*args, **named)))


def test_the_page_of_limits_has_each_with_its_value():
    stated = {}
    for row in (ROOT / "docs/reference/limits.md").read_text().splitlines():
        if row.count("|") == 5 and (names := re.findall(r"`(\w+)`", row.split("|")[-2])):
            numbers = re.findall(r"\d[\d,]*", row.split("|")[2])
            stated |= {a: int(b.replace(",", "")) for a, b in zip(names, numbers, strict=True)}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}
    assert hook._LONGEST == limits.HOOK_BYTES


def test_a_limit_is_a_whole_number(tmp_path):
    (tmp_path / "config.toml").write_text("rate_limit = 0\npending_items = 7")
    given = Settings({"ALAYA_HOME": str(tmp_path), "ALAYA_CALLS_AT_ONCE": "-1"})
    assert (given.rate_limit, given.pending_items) == (0, 7)
    assert "ALAYA_CALLS_AT_ONCE" in refusal(lambda: given.calls_at_once).message


def test_a_rate_allows_a_burst_and_then_its_pace_for_each_key():
    rates = Rates(10, 5)
    assert [rates.take("a", 1e6) for _ in range(52)] == [0] * 50 + [1, 1]
    assert rates.take("b", 1e6) == 0
    assert [rates.take("a", 1e6 + 0.25) for _ in range(3)] == [0, 0, 1]
    assert not any(Rates(0, 5).take("a", 0) for _ in range(100))


def test_a_whole_team_on_one_token_never_meets_the_rate():
    rates = Rates(limits.CALL_RATE, limits.BURST_SECONDS)
    assert not any(rates.take("team", second) for second in range(60) for _ in range(2 * 200))


def test_keys_that_have_rested_are_dropped_and_no_other():
    rates = Rates(1, 1)
    for number in range(10_000):
        assert (rates.take(number, number / 100), rates.take(number, number / 100)) == (0, 1)
    assert len(rates) <= 1024


class Gate(Turns):
    def __init__(self, at_once, tick=0):
        self.now = 0.0
        super().__init__(at_once, lambda: self.now, tick=tick)

    async def entering(self, lane, many):
        return await settled([asyncio.ensure_future(self.enter(lane)) for _ in range(many)])


async def settled(calls):
    for _ in range(10):
        await asyncio.sleep(0)
    return calls


def through(calls):
    return [n for n, call in enumerate(calls) if call.done() and not call.cancelled()]


@in_a_loop
async def test_a_flood_waits_in_order_and_holds_up_nobody_else():
    turns = Gate(2)
    await turns.enter(QUIET)
    flood = await turns.entering(NOISY, 100)
    assert through(flood) == [0, 1]

    for other in (QUIET, NOISY._replace(writes=True), NOISY._replace(service="maintenance")):
        assert through(await turns.entering(other, 1)) == [0]
    turns.leave(NOISY, 0)
    assert through(await settled(flood)) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("lane", "beside", "seconds", "widths"),
    [
        (NOISY, None, lambda _: 0.3, [32]),
        (NOISY, QUIET, lambda _: 0.3, [32]),
        (NOISY._replace(is_slow=True), None, lambda _: 0.3, [2]),
        (NOISY, None, lambda at_once: 0.2 * at_once, [2, 3, 4]),
        (NOISY, QUIET, lambda at_once: 0.004 * at_once, [2, 3, 4]),
        (NOISY, QUIET._replace(service="all"), lambda at_once: 0.002 * at_once, [32]),
    ],
    ids=["waiting", "waiting beside", "slow", "costly", "cheap beside", "cheap alone"],
)
@in_a_loop
async def test_a_lane_widens_only_while_that_holds_nobody_up(lane, beside, seconds, widths):
    """Calls end in the order in which they began, after a time that may depend on how many run."""
    turns = Gate(2, tick=60)
    flood = await turns.entering(lane, 100)
    for done in range(1, 51):
        began, at_once = flood[done - 1].result(), len(through(flood)) - done + 1
        turns.now = max(turns.now, began + seconds(at_once))
        if beside:
            turns.leave(beside, await turns.enter(beside))
        turns.leave(lane, began)
        await settled(flood)
    assert len(through(flood)) - 50 in widths


@in_a_loop
async def test_calls_that_are_never_answered_do_not_block_their_tokens_next():
    turns = Gate(2)
    calls = await turns.entering(NOISY, 10)
    turns.now = limits.OVERDUE_SECONDS + 0.1
    assert len(through(await settled(calls))) == 3
    turns.leave(NOISY, calls[2].result())
    assert len(through(await settled(calls))) == 4


@in_a_loop
async def test_a_full_line_refuses_and_so_does_too_long_a_wait():
    turns, lane = Gate(1), NOISY._replace(is_slow=True)
    flood = await turns.entering(lane, limits.CALLS_WAITING + 2)
    assert through(flood) == [0, limits.CALLS_WAITING + 1]
    assert (flood[-1].exception().code, flood[-1].exception().retry_after) == ("TOO_MANY_CALLS", 1)

    turns.now = limits.WAIT_SECONDS
    overdue, *rest = await settled(flood[1:-1])
    assert all("behind its others" in one.exception().message for one in rest)
    turns.leave(lane, 0)
    turns.leave(lane, overdue.result())  # It went on, since the first may have gone to the dead.
    assert through(await turns.entering(lane, 2)) == [0]


@in_a_loop
async def test_a_call_that_is_given_up_loses_no_turn():
    turns, lane = Gate(1), NOISY._replace(is_slow=True)
    calls = await turns.entering(lane, 4)
    calls[1].cancel()
    await settled(calls)
    turns.leave(lane, 0)
    calls[2].cancel()  # It has been given the turn, and does not know yet.
    assert through(await settled(calls)) == [0, 3]
    turns.leave(lane, 0)
    assert through(await turns.entering(lane, 2)) == [0]


@in_a_loop
async def test_a_service_with_too_many_calls_is_busy_and_no_other_is():
    turns = Gate(0)
    for _ in range(limits.SERVICE_CALLS):
        await turns.enter(NOISY)
    with pytest.raises(Unavailable) as refused:
        await turns.enter(QUIET)
    assert (refused.value.code, refused.value.retry_after) == ("BUSY", 1)
    await turns.enter(QUIET._replace(service="governance"))
    turns.leave(NOISY, 0)
    await turns.enter(QUIET)


class Governance:
    def __init__(self, most):
        self.backlog, self.asked = Backlog(signals=0, items=0), 0
        self.backlogs = Backlogs(most, self.count)

    async def count(self, _):
        self.asked += 1
        await asyncio.sleep(0)
        if isinstance(self.backlog, AlayaError):
            raise self.backlog
        return self.backlog

    async def answers(self, now=0.0, role="agent", **body):
        actor = Actor(role, "ada", role)
        call = Call(operation="import", body=body, workspace="w", actor=actor, command="")
        try:
            return await self.backlogs.check(call, now)
        except TooFast as error:
            return error.code


@in_a_loop
async def test_a_backlog_is_seldom_counted_and_stops_writes_until_it_shrinks():
    governance = Governance(50_000)
    assert {await governance.answers() for _ in range(1000)} == {None}
    assert governance.asked == 4

    governance.backlog = Backlog(signals=limits.PENDING_SIGNALS, items=0)
    assert {await governance.answers() for _ in range(100)} == {"BACKLOG"}
    assert governance.asked == 5
    governance.backlog = Backlog(signals=0, items=50_000)
    assert await governance.answers(2) == "QUEUE_FULL"
    assert {await governance.answers(2, "reviewer", memories=[{}] * 500) for _ in "ab"} == {None}
    governance.backlog = Backlog(signals=0, items=49_990)
    assert await governance.answers(4, memories=[{}] * 10) is None
    governance.backlog = Backlog(signals=0, items=50_000)
    assert await governance.answers(4) == "QUEUE_FULL"

    assert set(await asyncio.gather(*(governance.answers(6) for _ in "abc"))) == {"QUEUE_FULL"}

    governance.backlog = Unavailable("Down.", hint="Start it.")
    assert await governance.answers(8) == "QUEUE_FULL"
    assert {await governance.answers(8, "reviewer") for _ in range(300)} == {None}


def test_what_shortens_the_queue_is_never_refused_for_its_length():
    assert {"remember", "hook.capture", "soul.emit_candidate_signal", "forget"} <= PILING
    assert not PILING & {"soul.resolve", "review.reject", "soul.recall", "token.revoke"}


@in_a_loop
async def test_the_door_slows_mistakes_and_counts_only_sessions_left_open(monkeypatch, tmp_path):
    pauses, wanted = [], 200

    async def pause():
        pauses.append(1)

    async def app(*asgi):
        await Response(status_code=wanted)(*asgi)

    async def status(method, path, token=b"a", *headers):
        async def receive():
            return {"type": "http.request"}

        async def send(message):
            sent.append(message)

        sent, headers = [], [(b"authorization", token), *headers]
        await one(
            {"type": "http", "method": method, "path": path, "headers": headers}, receive, send
        )
        return sent[0]["status"]

    monkeypatch.setattr(door, "pause", pause)
    monkeypatch.setattr(door, "monotonic", lambda: 0.0)
    one = door.Door(app, Settings({"ALAYA_HOME": str(tmp_path)}))
    assert {await status("POST", "/mcp") for _ in range(limits.SESSION_BURST)} == {200}
    assert (await status("POST", "/mcp"), await status("POST", "/mcp", b"b")) == (429, 200)
    assert await status("POST", "/mcp", b" a", (b"cookie", b"new")) == 429
    assert await status("POST", "/mcp", b"a", (b"mcp-session-id", b"1")) == 200
    assert await status("POST", "/mcp", b"a", (b"mcp-protocol-version", b"2026-07-28")) == 200
    await status("DELETE", "/mcp")
    assert [await status("POST", "/mcp") for _ in "ab"] == [200, 429]

    pauses, wanted, free = [], 404, limits.MISTAKE_RATE * limits.BURST_SECONDS
    assert {await status("POST", "/v1/none") for _ in range(free + 3)} == {404}
    assert len(pauses) == 3


@in_a_loop
async def test_a_stopping_service_answers_the_calls_that_it_has_no_time_for():
    cutoff = Cutoff()

    async def call():
        async with cutoff.of("audit.verify"):
            await asyncio.Event().wait()

    earlier = await settled([asyncio.ensure_future(call())])
    cutoff.after(0)
    errors = await asyncio.gather(*earlier, call(), return_exceptions=True)
    assert [one.message for one in errors] == [
        "The service was stopped, so audit.verify may not be done."
    ] * 2
