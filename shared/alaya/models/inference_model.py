"""Where the model that compares statements lives, and fetching it."""

from pathlib import Path

from alaya.errors import Unavailable
from alaya.models import hub
from alaya.settings import Settings

# The weights that judge a pair were fitted to this very model's states, so no other will do.
REPOSITORY = "cross-encoder/nli-deberta-v3-xsmall"
_REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
_SIZES = {"model.safetensors": 283_353_172, "tokenizer.json": 8_656_624}


def _folder(settings: Settings) -> Path:
    if settings.inference == "local":
        return settings.cache / "models" / f"nli-deberta-v3-xsmall-{_REVISION[:8]}"
    return Path(settings.inference)


def _is_whole(folder: Path) -> bool:
    paths = ((folder / name, size) for name, size in _SIZES.items())
    return all(path.is_file() and path.stat().st_size == size for path, size in paths)


def files(settings: Settings) -> tuple[Path, Path]:
    """The weights and the tokenizer."""
    folder = _folder(settings)
    if not _is_whole(folder):
        raise Unavailable(
            f"{folder} does not hold {' and '.join(_SIZES)} of {REPOSITORY}.",
            hint="Check ALAYA_INFERENCE, then run `alaya up`.",
        )
    weights, tokenizer = (folder / name for name in _SIZES)
    return weights, tokenizer


def needs_fetching(settings: Settings) -> bool:
    return settings.inference == "local" and not _is_whole(_folder(settings))


def fetch(settings: Settings) -> None:
    named = {"what": "inference model", "setting": "ALAYA_INFERENCE"}
    hub.fetch(REPOSITORY, _REVISION, list(_SIZES), _folder(settings), **named)
