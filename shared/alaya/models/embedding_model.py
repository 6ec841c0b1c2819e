"""Where the embedding model lives, and fetching the default one."""

from pathlib import Path

from alaya.errors import Unavailable
from alaya.models import hub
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


def needs_fetching(settings: Settings) -> bool:
    wanted = (_WEIGHTS[0], _TOKENIZER) if settings.embeddings == "local" else ()
    return not all((_folder(settings) / name).is_file() for name in wanted)


def fetch(settings: Settings) -> None:
    named = {"what": "embedding model", "setting": "ALAYA_EMBEDDINGS"}
    hub.fetch(REPOSITORY, _REVISION, (_WEIGHTS[0], _TOKENIZER), _folder(settings), **named)
