"""The hook: `python -I -S hook.py HOST [--home PATH]`, or `alaya-hook HOST`.

A host runs it for every prompt and tool call, and importing `json` would double its time. So it
passes the bytes to the running stack, which answers in the host's format. With no stack to ask,
it loads the same code itself. Whatever happens it exits with 0, before its deadline.
"""

import _socket
import os
import sys
import time

SOCKET = "hook.sock"  # In the home's `run` folder.
FORMAT = b"1"
_SECONDS = 0.85  # Unless ALAYA_HOOK_SECONDS says otherwise.
# Shares of that: until the gateway is given up on, and until the stack's answer is.
_ASKING, _WAITING = 0.6, 0.7
_LONGEST = 32_000_000


def main() -> None:
    try:
        began, seconds = time.time(), _seconds()
        _end_in(seconds)
        host, *rest = sys.argv[1:]
        if "--home" in rest:
            os.environ.setdefault("ALAYA_HOME", rest[rest.index("--home") + 1])
        stamps = (f"{began:.6f}", f"{began + _ASKING * seconds:.6f}")
        fields = (host, _folder(), *stamps, *map("=".join, os.environ.items()))
        head = b"\0".join((FORMAT, *map(os.fsencode, fields)))
        request = b"%d\n%b%b" % (len(head), head, sys.stdin.buffer.read(_LONGEST))
        answer = _relayed(request, began + _WAITING * seconds)
        if answer is None:
            _alone(request)
        else:
            write(answer)
    finally:
        os._exit(0)


def write(answer: bytes) -> None:
    sys.stdout.buffer.write(answer)
    sys.stdout.buffer.flush()


def _seconds() -> float:
    try:
        return min(max(float(os.environ["ALAYA_HOOK_SECONDS"]), 0.1), 60)
    except (KeyError, ValueError):
        return _SECONDS


def _end_in(seconds: float) -> None:
    if sys.platform == "win32":
        import _thread

        _thread.start_new_thread(lambda: (time.sleep(seconds), os._exit(0)), ())
    else:
        signal = __import__("_signal")  # `signal` itself takes 8 ms, for its enums.
        signal.signal(signal.SIGALRM, lambda *_: os._exit(0))
        signal.setitimer(signal.ITIMER_REAL, seconds)


def _folder() -> str:
    try:
        return os.getcwd()  # noqa: PTH109
    except OSError:  # It was deleted. The event may name another.
        return os.sep


def _relayed(request: bytes, until: float) -> bytes | None:
    home = os.path.expanduser(os.environ.get("ALAYA_HOME") or "~/.alaya")  # noqa: PTH111
    here, chunks = _folder(), []
    try:
        relay = _socket.socket(_socket.AF_UNIX)
        relay.settimeout(max(until - time.time(), 0.001))
        os.chdir(f"{home}/run")  # A socket's whole path may be too long for the system.
        try:
            relay.connect(SOCKET)
        finally:
            os.chdir(here)
        relay.sendall(request)
        relay.shutdown(_socket.SHUT_WR)
        relay.settimeout(max(until - time.time(), 0.001))
        while chunk := relay.recv(1 << 16):
            chunks.append(chunk)
    except (OSError, AttributeError):  # Windows has no AF_UNIX.
        return None
    answer = b"".join(chunks)
    return answer[:-1] if answer.endswith(b"\0") else None  # Or it was cut short.


def _alone(request: bytes) -> None:
    if sys.flags.no_site:
        import site

        site.main()
        sys.path.append(__file__.rsplit(os.sep, 2)[0])  # `-I` hides `pip install --user`.
    from alaya_cli.hooks.serving import alone

    alone(request, write)


if __name__ == "__main__":
    main()
