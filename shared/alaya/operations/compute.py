"""Operations on which models a workspace's words are put to."""

from typing import Any

from alaya.operations.shapes import Operation

OPERATIONS: tuple[Operation[Any, Any], ...] = ()
