"""Talking with a model that is given what recall finds."""

from typing import Any

from alaya.operations.shapes import Operation

OPERATIONS: tuple[Operation[Any, Any], ...] = ()
