"""Where each container's stand-in listens: on loopback, or in a network namespace of its own."""

import secrets
import socket
import subprocess
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from itertools import count

_PORTS = count(10_000 + secrets.randbelow(9_000))
_SUBNET = "10.213.0"  # Only ever inside namespaces that have no way out.


def free_port() -> int:
    """Below the range of outgoing connections, one of which could take it during a restart."""
    while True:
        port = next(_PORTS)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def _run(*command: str, script: str | None = None) -> None:
    subprocess.run(command, input=script, text=True, check=True)


class Loopback:
    def __init__(self) -> None:
        self._ports = cache(lambda name, port: free_port())

    def host(self, name: str) -> str:
        return "127.0.0.1"

    def port(self, name: str, port: int) -> int:
        return self._ports(name, port)

    def entering(self, name: str) -> list[str]:
        """What a command begins with, to run there."""
        return []


class Namespaces(Loopback):
    """On a bridge in this process's namespace, which `unshare` must have made for it."""

    def __init__(self, names: Collection[str]) -> None:
        super().__init__()
        if [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))]:
            raise RuntimeError("This process shares the machine's network.")
        self._hosts = {name: f"{_SUBNET}.{number}" for number, name in enumerate(names, 2)}
        _run("mount", "--mkdir", "-t", "tmpfs", "netns", "/run/netns")
        steps = ["link set lo up", "link add hub type bridge", "link set hub up"]
        steps.append(f"address add {_SUBNET}.1/24 dev hub")
        for name in names:
            steps += [f"netns add {name}", f"link add {name} type veth peer name own netns {name}"]
            steps.append(f"link set {name} master hub up")
        _run("ip", "-batch", "-", script="\n".join(steps))
        for name, host in self._hosts.items():
            inside = f"link set lo up\nlink set own up\naddress add {host}/24 dev own"
            _run("ip", "-netns", name, "-batch", "-", script=inside)

    def host(self, name: str) -> str:
        return self._hosts[name]

    def port(self, name: str, port: int) -> int:
        return port

    def entering(self, name: str) -> list[str]:
        return ["nsenter", f"--net=/run/netns/{name}"]

    def cut(self, name: str, others: Collection[str]) -> None:
        """Packets are dropped where they arrive, so neither side is told."""
        rules = {name: others, **{other: [name] for other in others}}
        for at, sources in rules.items():
            hosts = ", ".join(map(self.host, sources))
            chain = f"type filter hook input priority 0; ip saddr {{ {hosts} }} drop;"
            script = f"table ip cut {{\nchain input {{ {chain} }}\n}}\n"
            _run(*self.entering(at), "nft", "-f", "-", script=script)

    def heal(self, name: str, others: Collection[str]) -> None:
        for at in (*others, name):
            _run(*self.entering(at), "nft", "delete table ip cut")
