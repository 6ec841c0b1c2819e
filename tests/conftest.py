import pytest
from hypothesis import settings

from tests.support import Alaya

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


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
