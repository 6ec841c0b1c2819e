import signal

import pytest
from hypothesis import settings

from tests.support import Alaya

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
# A shell's background job ignores this signal, and so would every command that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """Within its folder, a slow file goes first, or one worker would end long after the rest.

    A rebuild is slow by as much as the tests before it have written: it embeds all of that again.
    """
    slow = ("test_rebuild.py", "test_leaks.py", "test_faults.py", "test_lifecycle.py")
    items.sort(key=lambda item: (item.path.parent, item.path.name not in slow))


@pytest.fixture
def fresh(tmp_path):
    """Makes homes that nothing has run in, and stops whatever was started in them."""
    made = []

    def make(name="home", **env):
        made.append(Alaya(tmp_path / name, **env))
        return made[-1]

    yield make
    for alaya in made:
        alaya.shell("down")
