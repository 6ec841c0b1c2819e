"""The inference model with its products in 8 bits, by ONNX Runtime's kernel: a third of the time.

It is close enough to tell a conflict from two statements that stand side by side. It loses a few
duplicates, so those are read again in full.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from alaya_governance.statements.inference import Floats, Model

_STEPS = 63  # With 127, sums overflow on a processor without VNNI.
_FLOAT, _BYTE = 1, 3  # ONNX's codes.
_MICROSOFT = b"com.microsoft"


class QuickModel(Model):
    def __init__(self, weights: Path, tuning: Mapping[str, Floats]) -> None:
        from alaya.models import onnx

        self._products: dict[str, onnx.Session] = {}
        super().__init__(weights, tuning)
        for name in (key.removesuffix(".down") for key in tuning if key.endswith(".down")):
            change = tuning[f"{name}.up"].T @ tuning[f"{name}.down"].T
            graph = _product(
                self._tensors[f"{name}.weight"] + change, self._tensors[f"{name}.bias"]
            )
            self._products[name] = onnx.session(graph)
        self.rest()

    def _linear(self, name: str, states: Floats) -> Floats:
        if name not in self._products:
            return super()._linear(name, states)
        product: Floats = self._products[name].run(None, {"x": states})[0]
        return product


def _product(weight: Floats, bias: Floats) -> bytes:
    """A graph of one node. The `onnx` package would write it too, for 70 MB more to install."""
    scales = np.abs(weight).max(axis=1) / _STEPS
    steps = np.rint(weight / scales[:, None]).astype(np.int8).T
    node = _message(
        *((1, name) for name in (b"x", b"steps", b"scales", b"", b"bias")),
        *((2, b"y"), (4, b"DynamicQuantizeMatMul"), (7, _MICROSOFT)),
    )
    tensors = {b"steps": steps, b"scales": scales, b"bias": bias}
    floats = _message((1, _message((1, _FLOAT))))
    graph = _message(
        *((1, node), (2, b"product")),
        *((5, _tensor(name, one)) for name, one in tensors.items()),
        (11, _message((1, b"x"), (2, floats))),
        (12, _message((1, b"y"), (2, floats))),
    )
    versions = (_message((2, 17)), _message((1, _MICROSOFT), (2, 1)))
    return _message((1, 8), (7, graph), *((8, one) for one in versions))


def _tensor(name: bytes, values: NDArray[np.generic]) -> bytes:
    kind = _BYTE if values.dtype == np.int8 else _FLOAT
    return _message(*((1, n) for n in values.shape), (2, kind), (8, name), (9, values.tobytes()))


def _message(*fields: tuple[int, int | bytes]) -> bytes:
    """Protocol Buffers, by the field numbers of `onnx.proto`."""
    return b"".join(
        _varint(number << 3) + _varint(value)
        if isinstance(value, int)
        else _varint(number << 3 | 2) + _varint(len(value)) + value
        for number, value in fields
    )


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
