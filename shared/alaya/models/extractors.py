"""Which extractors the settings ask for, beside the heuristics."""

import shlex
import shutil
from pathlib import Path

from alaya.errors import Invalid
from alaya.settings import Settings
from alaya.vocabulary import Extractor

_OF_MODE: dict[str, list[Extractor]] = {"host_worker": ["host"], "official_api": ["api"]}


def wanted(settings: Settings) -> list[Extractor]:
    chosen = _OF_MODE.get(settings.extraction, [])
    return [*chosen, "plugins"] if settings.extractors else chosen


def check(settings: Settings) -> None:
    """So that a wrong setting fails at the start, and not at each turn."""
    url = settings.extraction_url or ""
    if "api" in wanted(settings) and not (
        url.startswith(("http://", "https://")) and settings.extraction_model
    ):
        raise Invalid(
            "ALAYA_EXTRACTION is `official_api`, which needs a server and a model.",
            hint="Set ALAYA_EXTRACTION_URL, such as http://127.0.0.1:11434, and "
            "ALAYA_EXTRACTION_MODEL.",
        )
    # A plugin is named by its whole path, so that nothing earlier on PATH can pose as it.
    for number, line in enumerate(settings.extractors, 1):
        try:
            command = shlex.split(line)
        except ValueError:
            command = [""]
        if not Path(command[0]).is_absolute() or not shutil.which(command[0]):
            raise Invalid(
                f"Extractor {number} in ALAYA_EXTRACTORS does not start with a program.",
                hint="Give the absolute path of an executable file, then its arguments.",
            )
