"""The one way to ONNX Runtime. It is large, so import this only when a model is run."""

import os
from pathlib import Path
from typing import TypeAlias

# Before the import: the official builds otherwise report to their maker, and leave a device id.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

Session: TypeAlias = onnxruntime.InferenceSession


def session(model: Path | bytes) -> Session:
    """On one thread, which leaves a core for answering, and holding no memory between runs."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.enable_cpu_mem_arena = False
    return Session(model, options, providers=["CPUExecutionProvider"])
