"""Fetching a model's files from Hugging Face."""

import os
from collections.abc import Sequence
from pathlib import Path

from alaya.errors import Unavailable


def fetch(
    repository: str, revision: str, names: Sequence[str], folder: Path, *, what: str, setting: str
) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import hf_hub_download

    try:
        for name in names:
            hf_hub_download(repository, name, revision=revision, local_dir=folder, token=False)
    except Exception as error:  # The hub's client raises the errors of three libraries.
        raise Unavailable(
            f"The {what} could not be fetched ({type(error).__name__}).",
            hint=f"Run `alaya up` again when online, or set {setting} to a model's folder.",
        ) from None
