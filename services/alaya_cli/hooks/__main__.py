"""What a hook leaves running: it starts the embedded stack if asked, and empties the spool.

Its standard input is the spool's lock.
"""

import json
import os
import sys

from alaya import errors
from alaya.settings import Settings
from alaya_cli.home import Home
from alaya_cli.hooks import chores, spool, trouble
from alaya_cli.hooks.marks import Marks


def _start(home: Home) -> None:
    from alaya_cli.embedded import stack

    marks = Marks(home, "")
    if not stack.is_whole(home) and not marks.read("failed to start"):
        up = stack.up_in_background(home)
        output, _ = up.communicate()
        if up.returncode:
            marks.put("failed to start")  # For a minute, no hook tries again.
            raise errors.from_json(errors.Unavailable.status, json.loads(output))


def main() -> None:
    settings = Settings()
    try:
        if "--start" in sys.argv and not settings.url:
            _start(Home(settings.home))
        chores.work(settings)
        os.close(0)
        # A hook that came meanwhile found the lock taken, and left its chores to this process.
        done: set[object] = set()
        while not done.issuperset(waiting := spool.waiting(settings)):
            done.update(waiting)
            chores.drain(settings, 0)
    except Exception as error:
        trouble.note(settings, error)


main()
