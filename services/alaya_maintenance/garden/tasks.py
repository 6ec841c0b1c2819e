"""The garden's tasks, in the order of a whole pass: each builds on those before it."""

from datetime import timedelta

from alaya_maintenance.garden import curating, pathing, upkeep
from alaya_maintenance.garden.planning import Task

_JANITOR, _AUDITOR, _LIBRARIAN = (timedelta(minutes=minutes) for minutes in (5, 30, 15))

# A batch is one entry. The Janitor's is what recall must take in before its next answer.
TASKS = {
    task.name: task
    for task in (
        Task("paths", "librarian", _LIBRARIAN, ("receipt",), 50, pathing.learn),
        Task("rewiring", "librarian", _LIBRARIAN, ("memory",), 500, pathing.rewire),
        Task("tiers", "janitor", _JANITOR, ("memory",), 50, upkeep.tiers),
        Task("findings", "auditor", _AUDITOR, ("memory",), 200, upkeep.findings),
        Task("likeness", "librarian", _LIBRARIAN, ("wording",), 200, curating.alike),
        Task("clusters", "librarian", _LIBRARIAN, ("link",), 2000, curating.cluster),
        Task("links", "librarian", _LIBRARIAN, ("link",), 200, pathing.propose),
    )
}
