"""What the prompt hook costs a turn: the whole process, as a host runs it."""

import json
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from statistics import median

from alaya.errors import Unavailable
from alaya.settings import Settings
from alaya_cli import hook
from alaya_cli.bench import scale
from alaya_cli.bench.datasets import DataSet
from alaya_cli.bench.harness import Alaya, figure, milliseconds, timed
from alaya_cli.bench.systems import Peer
from alaya_cli.client import Json
from alaya_cli.hooks import trouble

_WORKSPACE = "hooks"
_PROMPTS = 100
_WARMING = 5
_SESSION = 10  # Prompts.
_PAUSE = 0.4  # Seconds, so that no run is charged for what the one before left going.
_BURST = 100


@dataclass
class _Program:
    name: str
    command: Sequence[str]
    env: Mapping[str, str]
    seconds: list[float] = field(default_factory=list)
    answered: int = 0

    def run(self, event: bytes) -> None:
        with timed(self.seconds):
            done = subprocess.run(self.command, input=event, env=self.env, capture_output=True)
        self.answered += bool(done.stdout.strip())

    @property
    def usual(self) -> float:
        return 1000 * median(self.seconds[_WARMING:])


def measure(alaya: Alaya, peers: Sequence[Peer], sets: Sequence[DataSet], size: int) -> list[Json]:
    memories = list(islice(scale.made_up_turns(sets), size))
    for one in memories:
        alaya.client(_WORKSPACE).call("remember", {"text": one["text"]})
    held = alaya.run("status", "--wait", "--workspace", _WORKSPACE)["counts"]["active"]
    return compared(alaya, peers, sets, memories, held)


def compared(
    alaya: Alaya, peers: Sequence[Peer], sets: Sequence[DataSet], memories: list[Json], held: int
) -> list[Json]:
    env = alaya.env | {"ALAYA_WORKSPACE_ID": _WORKSPACE}
    command = [sys.executable, "-I", "-S", hook.__file__, "claude-code"]
    bare = _Program("`python -c pass`", [sys.executable, "-c", "pass"], env)
    ours = _Program("Alaya", command, env)
    hurried, hurried_bare = (replace(one, seconds=[]) for one in (ours, bare))
    others = []
    for peer in (one for one in peers if one.hook):
        peer.load(memories, unasked=True)
        others.append(_Program(peer.name, peer.hook["command"], peer.hook["env"]))

    prompts = enumerate(cycle(question.text for question in scale.sample(sets)))
    for number, prompt in islice(prompts, _WARMING + _PROMPTS):
        for program in (bare, ours, *others):
            time.sleep(_PAUSE)
            program.run(_event(alaya, number, prompt))
        _check(alaya, is_warm=number >= _WARMING)
    for number, prompt in islice(prompts, _BURST):
        for program in (hurried_bare, hurried):
            program.run(_event(alaya, number, prompt))
        _check(alaya, is_warm=True)

    def beside(program: _Program, base: _Program) -> tuple[str, str, str]:
        result = f"{program.usual:.0f} ms, {program.usual / base.usual:.1f} times"
        return result, f"{base.name}: {base.usual:.0f} ms", "4 times"

    return [
        figure(f"Prompt hook at {held:,} memories, median of {_PROMPTS}", *beside(ours, bare)),
        figure("The same, with no pause between prompts", *beside(hurried, hurried_bare)),
        figure("Its 95th percentile", f"{milliseconds(ours.seconds[_WARMING:], 95):.0f} ms"),
        figure("Prompts that were given a block", f"{ours.answered} of {len(ours.seconds)}"),
        *(
            figure(
                f"Beside {other.name}'s prompt hook",
                f"{other.usual / ours.usual:.1f} times faster",
                f"{other.usual:.0f} ms; a block for {other.answered} of {len(other.seconds)}",
                "10 times",
            )
            for other in others
        ),
    ]


def _event(alaya: Alaya, number: int, prompt: str) -> bytes:
    where = {"session_id": f"bench-{number // _SESSION}", "cwd": str(alaya.home.logs)}
    return json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": prompt, **where}).encode()


def _check(alaya: Alaya, *, is_warm: bool) -> None:
    """A hook that gave up would be quick, and prove nothing."""
    if is_warm and (failure := trouble.last(Settings(alaya.env))):
        raise Unavailable(f"A timed hook failed. {failure['message']}", hint="Run it again.")
