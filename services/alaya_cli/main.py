"""The entry point: parse, run one verb, and print its reply or its error."""

import gc
import json
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from alaya.errors import AlayaError, Unavailable
from alaya.settings import Settings
from alaya_cli import parser, terminal
from alaya_cli.invocation import Invocation


def main(argv: Sequence[str]) -> int:
    options = argv[: argv.index("--")] if "--" in argv else argv
    try:
        args = parser.parse(argv)
        module, _, function = args.handler.partition(":")
        invocation = Invocation(args, Settings())
        getattr(import_module(f"alaya_cli.verbs.{module}"), function)(invocation)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    except (AlayaError, OSError) as error:
        failure = error if isinstance(error, AlayaError) else _from_system(error)
        if "--json" in options:
            print(json.dumps({**failure.as_json(), **getattr(failure, "details", {})}))
        else:
            terminal.complain(failure.message, failure.hint)
        return 1
    return 0


def _from_system(error: OSError) -> AlayaError:
    place = f": {error.filename}" if error.filename else ""
    return Unavailable(
        f"{error.strerror or error}{place}.",
        hint="Check the disk's space, and that you can write to ALAYA_HOME and ALAYA_CACHE.",
    )


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    # Most of what a command makes is modules, and collections would walk them to no purpose:
    # many times while they load, and again at the exit.
    gc.set_threshold(20_000, 20, 20)
    status = main(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
