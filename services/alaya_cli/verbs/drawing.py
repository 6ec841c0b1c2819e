"""`alaya graph`."""

from pathlib import Path

from alaya.errors import Invalid
from alaya_cli import drawing, terminal
from alaya_cli.hosts import files
from alaya_cli.invocation import Invocation
from alaya_cli.verbs import calling

_ENDINGS = {".dot": "dot", ".gv": "dot", ".html": "html", ".htm": "html"}
_NAMES = {"mermaid": "Mermaid", "dot": "DOT", "html": "a page"}


def run(invocation: Invocation) -> None:
    args, request = invocation.args, calling.request_of(invocation)
    out: Path | None = args.out and args.out.expanduser()
    format = args.format or _ENDINGS.get(out.suffix.lower() if out else "", "mermaid")
    before = _present(out) if out else None
    reply = calling.call(invocation, "graph", request)
    if not reply["nodes"]:
        why = reply.get("note") or "Nothing in the graph matches."
        invocation.reply({**reply, "drawing": None}, lambda _: terminal.note(why, "yellow"))
        return
    if format == "html":
        drawn = drawing.page(reply, request["query"])
    else:
        drawn = drawing.dot(reply) if format == "dot" else drawing.mermaid(reply)
    said = drawn
    if out:
        files.commit([files.Change(files.real(out), before, drawn.encode())])
        nodes = terminal.count(len(reply["nodes"]), "node")
        said = terminal.safe(f"{out} has {nodes}, as {_NAMES[format]}.\n")
    invocation.reply({**reply, "drawing": drawn}, lambda _: print(said, end="", flush=True))
    if reply["truncated"]:
        terminal.note("There is more than is drawn. Raise --limit, or ask for less.", "yellow")


def _present(out: Path) -> bytes | None:
    """Checked first, so that a wrong path costs no call."""
    try:
        if not out.parent.is_dir():
            raise ValueError(f"there is no folder {out.parent}")
        present = files.read(out)
        files.check_writable(files.real(out))
    except ValueError as error:
        raise Invalid(
            f"{out} cannot be written: {error}.", hint="Give --out a file in a folder that exists."
        ) from None
    return present
