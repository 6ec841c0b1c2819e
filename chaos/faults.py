"""The faults: which there are, their seeded order, and how each is dealt."""

import json
import random
import shutil
import signal
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Literal

from alaya.runtime.jetstream import bus
from chaos.deployment import Deployment
from chaos.disks import Disk
from chaos.networks import Namespaces

Kind = Literal[
    "kill", "pause", "full disk", "power cut", "wipe", "leader lost", "partition", "split"
]
NEED_ROOT: tuple[Kind, ...] = ("full disk", "power cut", "partition", "split")
EVERY_NODE = "every node"

_LEADERS = {"log leader": bus.LOG_STREAM, "text leader": bus.TEXT_STREAM}
_ALONE = ("postgres", "proxy", EVERY_NODE)  # A cluster has no second of these.
_SECONDS = (0.3, 3.0)
_LONG = (5.0, 7.0)  # Past the timeouts, and the pings that close a connection.


@dataclass(frozen=True, slots=True)
class Fault:
    kind: Kind
    victim: str
    seconds: float | None  # With none, it lasts until the other copies have taken over.


def _deck(names: Sequence[str]) -> list[tuple[Kind, str]]:
    deck: list[tuple[Kind, str]] = [("kill", name) for name in names]
    deck += [("pause", name) for name in names]
    deck += [("wipe", "postgres"), ("full disk", "postgres"), ("power cut", "postgres")]
    deck += [("partition", name) for name in ("postgres", "governance", "gateway")]
    if "nats" in names:
        return [*deck, ("full disk", "nats"), ("power cut", "nats"), ("partition", "nats")]
    for leader in _LEADERS:
        deck += [("leader lost", leader), ("split", leader), ("full disk", leader)]
    deck += [("partition", "log leader"), ("split", "nats1")]
    return [*deck, ("power cut", "log leader"), ("power cut", EVERY_NODE)]


def plan(seed: int, count: int, names: Sequence[str], kinds: Collection[str]) -> list[Fault]:
    """Dealt from a shuffled deck, so that each fault comes once before any comes twice."""
    dice, faults = random.Random(seed), list[Fault]()
    deck = [card for card in _deck(names) if card[0] in kinds]
    while deck and len(faults) < count:
        for kind, victim in dice.sample(deck, len(deck)):
            seconds: float | None = dice.uniform(*(_LONG if dice.random() < 0.15 else _SECONDS))
            has_twin = "nats" not in names and victim not in _ALONE
            if kind in ("kill", "wipe", "power cut"):
                seconds = 0
            elif has_twin and (kind not in ("pause", "full disk") or dice.random() < 0.5):
                seconds = None
            faults.append(Fault(kind, victim, seconds))
    return faults[:count]


def _victims(deployment: Deployment, victim: str) -> list[str]:
    if victim not in _LEADERS:
        return deployment.nodes if victim == EVERY_NODE else [victim]
    for node in deployment.nodes:
        said = deployment.get(f"http://{deployment.address(node, 8222)}/jsz?streams=1&accounts=1")
        for account in json.loads(said or "{}").get("account_details", ()):
            for stream in account.get("stream_detail", ()):
                leader = stream.get("cluster", {}).get("leader")
                if stream["name"] == _LEADERS[victim] and leader:
                    return [leader.replace("node-", "nats")]
    return deployment.nodes[:1]


@contextmanager
def strike(fault: Fault, deployment: Deployment, disks: Mapping[str, Disk]) -> Iterator[None]:
    """It lasts as long as the block. Nothing here starts a process."""
    victims, network = _victims(deployment, fault.victim), deployment.network
    victim = victims[0]
    with ExitStack() as lifting:
        match fault.kind:
            case "pause":
                deployment.signal(victim, signal.SIGSTOP)
                lifting.callback(deployment.signal, victim, signal.SIGCONT)
            case "full disk":
                disks[victim].fill()
                lifting.callback(disks[victim].free)
            case "partition" | "split":
                assert isinstance(network, Namespaces)
                # In a split, a node loses the other nodes, and its clients still reach it.
                around = deployment.nodes if fault.kind == "split" else deployment.names
                others = [name for name in around if name != victim]
                network.cut(victim, others)
                lifting.callback(network.heal, victim, others)
            case _:
                for name in victims:
                    lifting.enter_context(deployment.hold(name))
                for name in victims if fault.kind == "power cut" else ():
                    deployment.signal(name, signal.SIGSTOP)
                    disks[name].cut_power()
                    lifting.callback(disks[name].power_on)
                for name in victims:
                    deployment.signal(name, signal.SIGKILL)
                if fault.kind == "wipe":
                    shutil.rmtree(deployment.folder / "postgres/data")
        yield
