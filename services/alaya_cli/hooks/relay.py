"""The part of the embedded stack that answers hooks, so that they need import nothing."""

import asyncio
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, suppress

from alaya.errors import AlayaError, Unavailable
from alaya.settings import Settings
from alaya_cli import hook
from alaya_cli.home import Home, account_of
from alaya_cli.hooks import chores, serving
from alaya_cli.hooks.hearing import Hearing

_READING = 5.0
_THREADS = 8
# A tool's actions come in bursts, and one request stores them all for the price of one.
_QUIET, _LONGEST_WAIT = 0.15, 1.0
_PATIENCE = 30.0


class Relay:
    def __init__(self, settings: Settings) -> None:
        # Its own, because the gateway that they wait for uses the loop's.
        self._threads = ThreadPoolExecutor(_THREADS)
        self._owed: dict[str, Hearing] = {}
        self._added = asyncio.Event()
        self._listener = socket.socket(socket.AF_UNIX)
        with chdir(Home(settings.home).run):  # Only its owner can enter it.
            with suppress(FileNotFoundError):
                os.unlink(hook.SOCKET)  # noqa: PTH108
            self._listener.bind(hook.SOCKET)

    def healthy(self) -> bool:
        return True

    async def run(self) -> None:
        server = await asyncio.start_unix_server(self._answer, sock=self._listener)
        try:
            while True:
                await self._until_quiet()
                owed, self._owed = self._owed, {}
                for heard in owed.values():
                    await asyncio.get_running_loop().run_in_executor(self._threads, _finish, heard)
        finally:
            server.close()
            self._threads.shutdown(wait=False, cancel_futures=True)

    async def _until_quiet(self) -> None:
        await self._added.wait()
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_WAIT):
                while self._added.is_set():
                    self._added.clear()
                    await asyncio.sleep(_QUIET)

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            async with asyncio.timeout(_READING):
                request = await reader.read()
            loop = asyncio.get_running_loop()
            output, heard = await loop.run_in_executor(self._threads, serving.answer, request)
            writer.write(output + b"\0")
            writer.close()
            if heard and heard.is_heavy:
                await loop.run_in_executor(self._threads, heard.save)
            if heard and (heard.chores or heard.is_down):
                self._owed[account_of(heard.settings)] = heard
                self._added.set()
        except Exception:  # Unanswered, the hook does the work itself.
            pass
        finally:
            writer.close()


def _finish(heard: Hearing) -> None:
    try:
        chores.drain(heard.settings, _PATIENCE)
        is_down = heard.is_down
    except (AlayaError, OSError) as error:
        is_down = isinstance(error, Unavailable)
    if is_down:  # Some other part of the stack may have died.
        serving.hand_on(heard)
