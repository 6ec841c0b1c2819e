"""Where the embedding model lives, and fetching the default one."""

import os
from pathlib import Path

from alaya import ids
from alaya.errors import Unavailable
from alaya.settings import Settings

# all-MiniLM-L6-v2 in 8 bits: 23 MB, and 2.5 times as fast as the 32-bit file on one core.
REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"


def _folder(settings: Settings) -> Path:
    if settings.embeddings == "local":
        return settings.cache / "models" / f"all-MiniLM-L6-v2-{_REVISION[:8]}"
    return Path(settings.embeddings)


def is_served(settings: Settings) -> bool:
    return "://" in settings.embeddings


def files(settings: Settings) -> tuple[Path, Path]:
    """The weights and the tokenizer."""
    folder = _folder(settings)
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    if weights is None or not (folder / _TOKENIZER).is_file():
        raise Unavailable(
            f"There is no embedding model (model.onnx and tokenizer.json) in {folder}.",
            hint="Check ALAYA_EMBEDDINGS, then run `alaya up`.",
        )
    return weights, folder / _TOKENIZER


def name_of(weights: Path) -> str:
    """Says which model made a stored vector, wherever its folder is."""
    with weights.open("rb") as file:
        sample = file.read(1 << 20).hex()
    return ids.short(ids.derive(sample, weights.stat().st_size))


def needs_fetching(settings: Settings) -> bool:
    wanted = (_WEIGHTS[0], _TOKENIZER) if settings.embeddings == "local" else ()
    return not all((_folder(settings) / name).is_file() for name in wanted)


def fetch(settings: Settings) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import hf_hub_download

    try:
        for name in (_WEIGHTS[0], _TOKENIZER):
            hf_hub_download(
                REPOSITORY, name, revision=_REVISION, local_dir=_folder(settings), token=False
            )
    except Exception as error:  # The hub's client raises the errors of three libraries.
        raise Unavailable(
            f"The embedding model could not be fetched ({type(error).__name__}).",
            hint="Run `alaya up` again when online, or set ALAYA_EMBEDDINGS to a model's folder.",
        ) from None
