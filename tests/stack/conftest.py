"""One Alaya for all the tests in this folder. Each test has a workspace of its own."""

from contextlib import contextmanager

import pytest

from alaya_cli.embedded import nats, postgres
from tests import browsing
from tests.models import serving, verdict
from tests.support import Alaya, InProcess, Stores


def has_container_engine():
    import docker

    try:
        return docker.from_env(timeout=5).ping()
    except Exception:
        return False


@contextmanager
def containers():
    from testcontainers.community.nats import NatsContainer
    from testcontainers.community.postgres import PostgresContainer

    bus = NatsContainer("nats:2.15-alpine").with_command("--config /alaya.conf")
    bus.with_copy_into_container(nats.configuration("test").encode(), "/alaya.conf")
    database = PostgresContainer("pgvector/pgvector:pg18", driver=None)
    database.with_command([f"--{setting}" for setting in postgres.PRIVACY])
    with bus, database:
        address = "{}:{}".format(*bus.nats_host_and_port())
        yield Stores(nats.url(address, "test"), database.get_connection_url())


@pytest.fixture(scope="package")
def stores(tmp_path_factory):
    if has_container_engine():
        with containers() as running:
            yield running
        return
    servers = Alaya(tmp_path_factory.mktemp("servers"))
    servers.home.create()
    try:
        yield servers.stores()
    finally:
        servers.shell("down")


@pytest.fixture(scope="package")
def triage_server():
    """Only a workspace whose policy has a triage floor ever asks it."""
    with serving("/v1/chat/completions") as server:
        server.says = verdict()
        yield server


@pytest.fixture(scope="package")
def chat_server():
    with serving("/v1/chat/completions") as server:
        server.says = '{"answer": "It does."}'
        yield server


@pytest.fixture(scope="package")
def alaya(stores, triage_server, chat_server, tmp_path_factory):
    running = Alaya(
        tmp_path_factory.mktemp("home"),
        ALAYA_NATS_URL=stores.nats_url,
        ALAYA_DATABASE_URL=stores.database_url,
        ALAYA_LOG_MISSES="1",
        ALAYA_SIGN_IN_RATE="1000",  # Tests try bad tokens on every operation.
        ALAYA_TRIAGE_URL=triage_server.url,
        ALAYA_TRIAGE_MODEL="small",
        ALAYA_TRIAGE_KEY="k",
        ALAYA_CHAT_URL=chat_server.url,
        ALAYA_CHAT_MODEL="small",
        ALAYA_CHAT_KEY="chat-key",
    )
    try:
        running.run("up")
        yield InProcess(running)
    finally:
        running.shell("down")


@pytest.fixture
def owner(alaya):
    return alaya.owner()


@pytest.fixture
def unembedded(owner):
    """For a test that stores much text and searches none of it."""
    owner("embeddings.set", embeddings="off")


@pytest.fixture
def agent(owner):
    return owner.invite("agent")


@pytest.fixture(scope="module")
def browser():
    """Not for longer: while Playwright runs, this thread can start no event loop of its own."""
    with browsing.chromium() as running:
        yield running


@pytest.fixture
def tab(browser):
    """`tab(caller)` signs a browser in. The test fails if its console shows an error."""
    pages = []

    def make(caller, **options):
        pages.append(browsing.signed_in(browser, caller, **options))
        return pages[-1]

    yield make
    faults = [fault for page in pages for fault in page.faults]
    for page in pages:
        page.context.close()
    assert faults == []
