"""Operations on OAuth clients and consents."""

from typing import Any

from alaya.operations.shapes import Operation

OPERATIONS: tuple[Operation[Any, Any], ...] = ()
