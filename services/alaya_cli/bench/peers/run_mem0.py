"""mem0 with local embeddings and no language model, run by its own environment's Python.

It reads one JSON request a line and writes one reply a line: see `alaya_cli.bench.systems`.
"""

import json
import os
import sys
import tempfile
import time
from importlib.metadata import version
from typing import Any

replies, sys.stdout = sys.stdout, sys.stderr  # Libraries print.
os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=tempfile.mkdtemp(), ORT_DISABLE_TELEMETRY="1")

from fastembed import SparseTextEmbedding  # noqa: E402
from mem0 import Memory  # noqa: E402
from spacy.lang.en.stop_words import STOP_WORDS  # noqa: E402


def load(turns: list[dict[str, Any]]) -> Any:
    folder = tempfile.mkdtemp()
    store = {"path": folder, "embedding_model_dims": 384}
    memory = Memory.from_config(
        {
            "embedder": {
                "provider": "huggingface",
                "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"},
            },
            "vector_store": {"provider": "qdrant", "config": store},
            "llm": {"provider": "openai", "config": {"api_key": "never used"}},
            "history_db_path": f"{folder}/history.db",
        }
    )
    # Its BM25 downloads a list of stop words, and is silently left out if that fails.
    memory.vector_store._bm25_encoder = SparseTextEmbedding(
        "Qdrant/bm25", specific_model_path=folder, stopwords=STOP_WORDS
    )
    for turn in turns:
        memory.add(turn["text"], user_id="bench", metadata={"ref": turn["id"]}, infer=False)
    return memory


for line in sys.stdin:
    request = json.loads(line)
    if "load" in request:
        memory = load(request["load"])
        reply: dict[str, Any] = {"version": version("mem0ai")}
    else:
        began = time.perf_counter()
        found = memory.search(
            request["query"], top_k=request["limit"], filters={"user_id": "bench"}
        )
        reply = {
            "seconds": time.perf_counter() - began,
            "refs": [one["metadata"]["ref"] for one in found["results"]],
            "text": "\n".join(one["memory"] for one in found["results"]),
        }
    print(json.dumps(reply), file=replies, flush=True)
