"""The closer readings that perception does itself, after a turn is stored: a model, and plugins."""

import logging
import shlex
from collections import Counter
from typing import Literal

from alaya.errors import Unavailable
from alaya.events.perception import TaskFinished, TaskOpened
from alaya.models import extractors
from alaya.models.chat import Refusal
from alaya.runtime import words
from alaya.runtime.decision import Decision
from alaya.runtime.service import Done, Service
from alaya.runtime.todos import Todo
from alaya.settings import Settings
from alaya_perception import drafts, model, plugins
from alaya_perception.rules import tasks
from alaya_perception.rules.extraction import Candidate

logger = logging.getLogger("alaya")

_ATTEMPTS = 3  # Then the task fails, and the turn keeps what the heuristics drew from it.


class Reader:
    def __init__(self) -> None:
        self._attempts = Counter[str]()
        self.trouble: dict[str, Unavailable] = {}  # Of each extractor whose last task failed.

    async def __call__(self, service: Service, todo: Todo) -> None:
        task = todo.event
        assert isinstance(task, TaskOpened)
        call = todo.call_as_origin()
        async with service.reading(call) as at:
            said = await words.of(at.db, task.text)
        found: list[Candidate] = []
        failures: list[Unavailable] = []
        # Consent is to the settings of now, which may not be those that it was opened under.
        is_wanted = task.extractor in extractors.wanted(at.settings)
        if said and is_wanted and task.expires > at.now:
            found = await _read(service.settings, task, tasks.excerpt(said["text"]), failures)
            self.trouble.pop(task.extractor, None)
        if failures:
            self.trouble[task.extractor] = failures[0]
            is_busy = isinstance(failures[0], Refusal) and failures[0].is_busy
            self._attempts[task.task_id] += not is_busy  # The task's expiry ends those.
            if task.extractor == "api" and self._attempts[task.task_id] < _ATTEMPTS:
                raise failures[0]
            logger.warning("Task %s has failed: %s", task.task_id, failures[0])
        self._attempts.pop(task.task_id, None)
        status: Literal["completed", "failed"] = "failed" if failures else "completed"

        async def finish(at: Decision) -> Done:
            # The turn may have been forgotten while it was being read.
            kept = found if await words.read(at.db, [task.text]) else []
            await drafts.tie(at, task.evidence_id, drafts.record(at, task, kept, task.extractor))
            at.events.append(
                TaskFinished(task_id=task.task_id, status=status, result="", signals=len(kept))
            )
            return Done()

        await service.decide(call, finish, Done, cause=todo.cause)


async def _read(
    settings: Settings, task: TaskOpened, text: str, failures: list[Unavailable]
) -> list[Candidate]:
    if task.extractor == "api":
        readings = [model.extract(settings, task.role, text)]
    else:
        commands = map(shlex.split, settings.extractors)
        readings = [plugins.extract(command, task.role, text) for command in commands]
    found = []
    for reading in readings:
        try:
            found += await reading
        except Unavailable as error:
            failures.append(error)
    return found
