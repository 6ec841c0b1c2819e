"""How consents read in a terminal."""

from collections.abc import Callable

from alaya_cli.client import Json

FORMATS: dict[str, Callable[[Json], None]] = {}
