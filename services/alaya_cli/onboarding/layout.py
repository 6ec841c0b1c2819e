"""A rule file's map of the project, and its list of what the project is built with."""

import re
from pathlib import PurePosixPath

from alaya_cli.onboarding import sentences
from alaya_cli.onboarding.drafts import Draft
from alaya_cli.onboarding.markup import Block
from alaya_cli.onboarding.pages import Page

_LONGEST = 500
_ENTRIES = 40
_ENTRY = re.compile(r"`([\w./@-]+)` ?(?:[-–—:]|→) ?(\w.*)")
_BRANCH = re.compile(r"[\s│├└─|`+-]*([\w./@-]+/) +(?:#|//|[-–—←]) *(\w.*)")
_STACK = re.compile(r"(?i)((tech\w*|the) )?stack$|(key |core )?technolog")


def read(page: Page, block: Block) -> Draft | None:
    """One draft for the whole list, since an entry alone says too little."""
    items = [" ".join(one.text.split()).rstrip(".") for one in block.items]
    if any(sentences.force(one) == 3 for one in items):
        return None
    if (
        _STACK.match("".join(block.headings[-1:]))
        and items[2:]
        and not any(one.items for one in block.items)
    ):
        topic, text = "stack", f"The project is built with: {'; '.join(items)}."
    else:
        entries = [*map(_ENTRY.fullmatch, items), *map(_BRANCH.fullmatch, block.code.split("\n"))]
        topic, text = "layout", _map(page, {one[1]: one[2] for one in entries if one})
    if not 0 < len(text) <= _LONGEST or not sentences.is_clean(text):
        return None
    return page.file.states(topic, text, block.code_line or block.line, score=9)


def _map(page: Page, entries: dict[str, str]) -> str:
    """Of the folders that exist, and that their names tell apart. The outermost come first."""
    if len(entries) < 3:
        return ""
    folders = {
        one.rpartition("/")[0] for one in page.file.paths if one.startswith(page.file.folder)
    }
    folders |= {str(above) for one in folders for above in PurePosixPath(one).parents}
    parts = {}
    for name, about in list(entries.items())[:_ENTRIES]:
        named = [one for one in folders if f"/{one}".endswith(f"/{name.strip('/')}")]
        if len(named) > 1:  # The tests and the docs may mirror the code.
            named = [one for one in named if not re.match(r"test|docs?/", one)]
        about = sentences.split(about)[0][1].rstrip(".")
        if len(named) == 1 and len(about) <= 90 and sentences.is_clean(about):
            parts[named[0]] = f"`{named[0]}/`: {about}"
    kept = [parts[one] for one in sorted(parts, key=lambda one: one.count("/"))]
    while len(text := f"Where things are: {'; '.join(kept)}.") > _LONGEST:
        kept.pop()
    return text if len(kept) > 2 else ""
