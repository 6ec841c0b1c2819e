"""Which files a rule file is for, when its front matter says."""

import re

from alaya_cli.onboarding.drafts import File
from alaya_cli.onboarding.markup import FRONT_MATTER

# Cursor writes a bare `*.py` there, which is not YAML.
_FIELD = re.compile(r"^(?:globs|applyTo|paths|fileMatchPattern):(.*(?:\n\s*- .*)*)", re.M)
_GLOB = re.compile(r"(?:\{[^}]*\}|[^\s,\"'`\[\]{])+")
_EVERYTHING = ("*", "**", "**/*")


def scope_of(file: File) -> tuple[str, str]:
    """The folder that holds them all, and their pattern unless that is the whole folder."""
    front = FRONT_MATTER.match(file.text)
    field = front and "alwaysApply: true" not in front[0] and _FIELD.search(front[0])
    found = [one.removeprefix("./") for one in _GLOB.findall(field[1])] if field else []
    found = [one for one in found if one not in ("-", "null")]
    if not found or any(one in _EVERYTHING for one in found):
        return file.folder, ""
    starts = {re.split(r"(?:^|/)[^/]*[*?{]", one)[0].strip("/") for one in found}
    folder = "/".join(filter(None, [file.folder, *starts]))
    if len(starts) > 1 or not any(path.startswith(f"{folder}/") for path in file.paths):
        return file.folder, ", ".join(found)
    rests = [one.lstrip("/").removeprefix(min(starts)).strip("/") for one in found]
    return folder, ", ".join(one for one in rests if one not in _EVERYTHING and one)
