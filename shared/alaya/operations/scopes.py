"""Operations on what reaches a workspace from outside it."""

from typing import Any

from alaya.operations.shapes import Operation

OPERATIONS: tuple[Operation[Any, Any], ...] = ()
