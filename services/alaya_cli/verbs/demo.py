"""`alaya demo`: one rule from proposal to retraction, or a team's week, by the real operations."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import ExitStack

from alaya.errors import Invalid
from alaya.ids import short
from alaya_cli import formats, terminal
from alaya_cli.client import Client, Json
from alaya_cli.demo import playing
from alaya_cli.embedded import stack
from alaya_cli.invocation import Invocation
from alaya_cli.terminal import styled
from alaya_cli.verbs import inspecting

_RULE = "Run database migrations before deploying the API, never after."
_QUESTION = "What should happen first when I ship the API?"
_WEEK = """\
The workspace {workspace} now holds a week at Tidewater, an invented ferry-ticket service.

  {people} people and {agents} agents, whose tokens work only there and end within {days} days
  {memories} memories, and {waiting} items that wait for review
  {deliveries} deliveries and {receipts} receipts
  {paths} learned paths, {clusters} clusters and {findings} health findings

Look at it whenever you like: {command} inspect --workspace {workspace} --open
"""


def run(invocation: Invocation) -> None:
    if invocation.args.open and not invocation.args.week:
        raise Invalid("`--open` goes with `--week`.", hint="Run `alaya demo --week --open`.")
    if not invocation.settings.url:
        stack.up(invocation.settings)
    (_week if invocation.args.week else _one_rule)(invocation)


def _week(invocation: Invocation) -> None:
    person = invocation.connect(invocation.settings.token, f"demo-week-{os.urandom(3).hex()}")
    with terminal.progress("The week") as progress:
        filled = playing.fill(person, invocation.settings.clock, progress)
    invocation.reply(filled, _summary)
    if invocation.args.open or not invocation.as_json:
        url = inspecting.link(person)["url"]
        opened = invocation.args.open and inspecting.open_in_browser(url)
        if not invocation.as_json:
            inspecting.offer(url, opened=opened)


def _summary(filled: Json) -> None:
    print(_WEEK.format(**filled, days=playing.TOKEN_DAYS, command=_command()))


def _one_rule(invocation: Invocation) -> None:
    suffix = os.urandom(2).hex()
    workspace = f"demo-{suffix}"
    person = invocation.connect(invocation.settings.token, workspace)
    steps: list[Json] = []

    def step(
        title: str,
        who: Client,
        operation: str,
        body: Json,
        show: Callable[[Json], None] | None = None,
    ) -> Json:
        reply = who.call(operation, body)
        steps.append({"title": title, "operation": operation, "reply": reply})
        if not invocation.as_json:
            print("\n" + styled(f"{len(steps)}. {title}", "bold"))
            (show or formats.FORMATS[operation])(reply)
        return reply

    with ExitStack() as cleanup:

        def agent(name: str) -> Client:
            made = person.call("token.create", {"name": name, "role": "agent", "only": workspace})
            cleanup.callback(person.call, "token.revoke", {"name": name})
            return invocation.connect(made["token"], workspace)

        person.call("policy.set", {"preset": "solo"})
        planner, builder = agent(f"planner-{suffix}"), agent(f"builder-{suffix}")
        rule = {"text": _RULE, "dimension": "procedure"}
        id = step("An agent proposes a rule.", planner, "remember", rule)["object_id"]
        step("You see it in the review queue.", person, "review.pending", {})
        step("You accept it.", person, "review.accept", {"id": short(id)})
        question = {"query": _QUESTION}
        title = f"Another agent asks: {_QUESTION}"
        delivery = step(title, builder, "soul.recall", question)["delivery_id"]
        step(
            "It reports that it used the rule.",
            builder,
            "soul.report_context_usage",
            {"delivery_id": delivery, "usage_state": "used", "used_object_ids": [id]},
            lambda reply: print(
                f"The receipt for delivery {short(delivery)} is {reply['status']}."
            ),
        )
        retraction = {"object_id": id, "reason": "The deploy job now runs the migrations itself."}
        step("You take the rule back.", person, "retract", retraction)
        step("The agent asks again.", builder, "soul.recall", question)
        step("The record stays.", person, "show", {"object_id": id})
    invocation.reply({"workspace": workspace, "steps": steps}, lambda _: _what_next())


def _what_next() -> None:
    command = _command()
    print(f'\nAlaya is still running. Try `{command} remember "…"`, or stop it: `{command} down`.')
    print(f"`{command} demo --week` fills a workspace with a team's week, to see in the browser.")


def _command() -> str:
    return "alaya" if shutil.which("alaya") else os.path.relpath(sys.argv[0])
