from base64 import b64encode

import pytest

from alaya.operations.perception import DOCUMENT_BYTES, ImportDocument
from alaya_perception.rules import uploads
from tests.support import refusal

TEXT = "# 部署\n\nWe ship on Tuesdays.\nNever Fridays.\n\nCafé rules apply.\n"


def read(data, name="a.md"):
    return uploads.passages(ImportDocument(name=name, base64=b64encode(data).decode()))[0]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_file_gives_the_same_passages_however_it_was_saved(encoding, ending):
    plain, _ = uploads.passages(ImportDocument(name="a.md", text=TEXT))

    assert read(TEXT.replace("\n", ending).encode(encoding)) == plain
    assert [one.turn["text"] for one in plain][1:] == ["部署\n\nCafé rules apply."]


def test_a_passage_in_another_encoding_costs_only_itself():
    found = read("We ship on Tuesdays.\n\nCafé rules apply.".encode("cp1252"))

    assert [(one.line, bool(one.turn)) for one in found] == [(1, True), (3, False)]


REFUSED = {
    "empty": ("a.md", b"", "no text"),
    "blank": ("a.md", b"\xef\xbb\xbf \r\n---\n", "no text"),
    "binary": ("a.md", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1" + bytes(range(256)), "binary"),
    "pdf": ("a.pdf", b"%PDF-1.7\n\n1 0 obj", "not Markdown or text"),
    "gbk": ("a.md", "我们每周二发布。周五不发布。".encode("gbk"), "not in UTF-8"),
    "one accent": ("a.md", "The café opens at nine.".encode("cp1252"), "not in UTF-8"),
    "large": ("a.md", b"a" * (DOCUMENT_BYTES + 1), "1,000,001 bytes"),
    "many": ("a.md", b"a\n\n" * (uploads.MOST_PASSAGES + 1), "5,001 passages"),
}


@pytest.mark.parametrize(("name", "data", "says"), REFUSED.values(), ids=REFUSED)
def test_what_is_no_document_is_refused_with_its_cause(name, data, says):
    assert says in refusal(read, data, name).message


def test_bad_base64_is_refused():
    upload = ImportDocument(name="a.md", base64="é!")

    assert "not base64" in refusal(uploads.passages, upload).message
