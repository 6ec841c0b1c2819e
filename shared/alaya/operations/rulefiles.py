"""Operations behind the rules that a repository keeps as files."""

from typing import Any

from alaya.operations.shapes import Operation

OPERATIONS: tuple[Operation[Any, Any], ...] = ()
