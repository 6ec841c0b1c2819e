"""Trying servers that the user has configured, so that a wrong URL fails at once and by name."""

import asyncio

from alaya.errors import Unavailable
from alaya.settings import Settings


def check(settings: Settings) -> None:
    if settings.nats_url:
        asyncio.run(_check_nats(settings.nats_url))
    if settings.database_url:
        _check_postgres(settings.database_url)


def _unusable(setting: str, why: str, shape: str) -> Unavailable:
    return Unavailable(
        f"The server in {setting} cannot be used: {why}.",
        hint=f"Start it, or correct the URL ({shape}). Without the setting, Alaya runs its own.",
    )


async def _check_nats(urls: str) -> None:
    import nats

    troubles: list[Exception] = []

    async def note(error: Exception) -> None:
        troubles.append(error)

    try:
        nc = await nats.connect(
            urls.split(","), error_cb=note, max_reconnect_attempts=2, reconnect_time_wait=0.25
        )
        try:
            await nc.jetstream().account_info()
        finally:
            await nc.close()
    except Exception as error:  # The client raises its own errors, the socket's and the parser's.
        cause = troubles[0] if troubles else error
        why = str(cause) if isinstance(cause, OSError | nats.errors.Error) else ""
        shape = "nats://USER:PASSWORD@HOST:PORT, with JetStream on"
        raise _unusable("ALAYA_NATS_URL", why or type(cause).__name__, shape) from None


def _check_postgres(url: str) -> None:
    import psycopg

    try:
        psycopg.connect(url, connect_timeout=5).close()
    except psycopg.Error as error:
        # The message about a malformed URL would quote it, password and all.
        is_down = isinstance(error, psycopg.OperationalError)
        why = str(error).partition("\n")[0] if is_down else "that is not a Postgres URL"
        shape = "postgresql://USER:PASSWORD@HOST:PORT/DATABASE"
        raise _unusable("ALAYA_DATABASE_URL", why, shape) from None
