"""The page `documents`: uploading Markdown and text files."""

from alaya.documents.cutting import ENDINGS
from alaya.operations.perception import DOCUMENT_BYTES
from alaya_gateway.inspector.visit import Page, Routes, Visit


async def page(_: Visit) -> Page:
    return Page("documents.html", "Documents", {"endings": ENDINGS, "limit": DOCUMENT_BYTES})


ROUTES: Routes = {"documents": page}
