"""A bounded picture of a whole workspace, to explore. It appends nothing."""

from typing import Any

from alaya.operations.shapes import Operation

OPERATIONS: tuple[Operation[Any, Any], ...] = ()
