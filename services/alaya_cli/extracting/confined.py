"""`extract` as a tool: an agent names the path, so it stays in the project and has a cap."""

import os
from pathlib import Path

from alaya import inbound, limits
from alaya.errors import Forbidden, TooLarge
from alaya.operations.code import Extract
from alaya.operations.shapes import validated
from alaya_cli import tree, workspaces
from alaya_cli.client import Client, Json
from alaya_cli.extracting.planning import Scope
from alaya_cli.extracting.running import Extraction
from alaya_cli.home import Home

MOST_FILES = limits.FILES_PER_TOOL_CALL


def extract(client: Client, home: Home, folder: Path, arguments: Json) -> Json:
    request = validated(
        Extract, inbound.clean(arguments), "extract takes: path, languages, dry_run."
    )
    root, _ = tree.located(folder)
    if not tree.is_project(root):
        raise Forbidden(
            "This server was not started in a project, so it reads no files.",
            hint="Run `alaya extract` in the project.",
        )
    # Before anything is opened, so that the answer says nothing of what is outside.
    path = Path(os.path.realpath(root / request.path))
    if not path.is_relative_to(root):
        raise Forbidden(
            "That path is not part of this project.", hint="Give one from its root, such as `src`."
        )
    tree.located(path)  # It says so if there is no such path.
    scope = Scope(root, "/".join(path.relative_to(root).parts), request.languages)
    work = Extraction(client, workspaces.of_folder(root, home), scope, dry_run=request.dry_run)
    if work.size > MOST_FILES:
        raise TooLarge(
            f"{work.size:,} files would be read, and this tool reads {MOST_FILES:,} at most.",
            hint="Name a folder or a language, or ask the person to run `alaya extract`.",
        )
    return work.run()
