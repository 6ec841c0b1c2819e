"""Uploading documents: the operation, and its page."""

import pytest
from playwright.sync_api import expect

from tests.browsing import MARKUP, violations
from tests.samples import save
from tests.support import signal

GUIDE = "# Deploys\n\nWe ship on Tuesdays.\n\nThe key is AKIAIOSFODNN7EXAMPLQ for now.\n"


def test_a_file_that_is_imported_and_uploaded_is_stored_once(alaya, owner, tmp_path):
    def imported(path):
        file = save(tmp_path / path, GUIDE)
        return alaya.run("import", file, "--workspace", owner.workspace)["imported"]

    def uploaded(name, by=owner):
        return by("import.document", name=name, text=GUIDE)

    (tmp_path / ".git").mkdir()
    assert imported("docs/a.md") == 2
    assert [uploaded(name)["skipped"] for name in ("a.md", "docs/a.md")] == [2, 2]
    assert imported("other/a.md") == 2
    assert uploaded("a.md", by=owner.invite("reviewer", person="uploader"))["imported"] == 2

    first = uploaded("b.md")
    assert (first["imported"], imported("docs/b.md")) == (2, 0)
    owner("undo", import_id=first["import_id"])
    assert imported("docs/b.md") == 2


@pytest.mark.usefixtures("unembedded")
def test_a_long_document_is_one_import(owner):
    text = "\n\n".join(f"Step {number}." for number in range(501))

    reply = owner("import.document", name="steps.txt", text=text)

    assert reply["imported"] == owner("undo", import_id=reply["import_id"])["evidence"] == 501


def test_files_are_chosen_or_dropped_and_an_upload_is_undone(owner, agent, tab):
    page = tab(owner)
    page.visit("documents")
    page.get_by_label("Ask my agents").check()
    files = {
        f"{MARKUP}.md": GUIDE.replace("\n", "\r\n").encode("utf-16"),
        "empty.md": b"",
        "large.md": b"a" * 3_000_000,
    }
    page.set_input_files(
        "#files", [{"name": k, "mimeType": "text/plain", "buffer": v} for k, v in files.items()]
    )

    rows = page.locator("#uploads li")
    expect(rows).to_contain_text(["3,000,000 bytes", "no text", "2 passages stored"])
    expect(rows.last).to_contain_text(MARKUP)
    expect(rows.last).to_contain_text("Masked:")
    assert agent.texts("ship on Tuesdays")[0] == "Deploys\n\nWe ship on Tuesdays."
    assert violations(page) == []

    task = {"task_id": agent("garden.list_pending_tasks")["tasks"][0]["task_id"]}
    agent("garden.claim_task", **task)
    drawn = {"candidate_signals": [signal("Releases go out on Tuesdays.")]}
    agent("garden.complete_task", **task, status="completed", result_envelope=drawn)
    rows.last.get_by_role("link", name="Review").click()
    page.wait_for_url("**/review*")
    page.visit("documents")
    rows.last.get_by_role("button", name="Undo").click()
    expect(rows.last).to_contain_text("Forgot 2 passages and 1 draft.")
    assert agent.texts("ship on Tuesdays") == []

    dropped = page.evaluate_handle(
        "() => { const held = new DataTransfer();"
        "for (const _ of [1, 2]) held.items.add(new File(['Use tabs.'], 'a.txt')); return held }"
    )
    page.dispatch_event("h1", "drop", {"dataTransfer": dropped})
    expect(rows).to_contain_text(["1 passage skipped", "1 passage stored"])
