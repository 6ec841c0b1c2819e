"""What the manual names is there: its links, files, verbs and flags."""

import re

import pytest

from alaya_cli import catalogue, parser
from tests import manual
from tests.support import ROOT

pytestmark = pytest.mark.parametrize(
    "page", manual.PAGES, ids=lambda page: str(page.relative_to(ROOT))
)
VERBS = catalogue.verbs()


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings}


def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", re.sub("`.*?`", "", prose(page)))
    targets = [(page.parent / path if path else page, anchor) for path, anchor in links]
    assert [
        (file, anchor)
        for file, anchor in targets
        if not file.exists() or (anchor and anchor not in anchors(file))
    ] == []


def test_every_source_file_that_is_named_is_there(page):
    named = re.findall(r"`((?:alaya\w*|services|shared|tests|deploy)/[\w./-]*)`", prose(page))
    roots = (ROOT, ROOT / "services", ROOT / "shared")
    assert [one for one in named if not any((root / one).exists() for root in roots)] == []


def test_every_command_in_a_block_parses(page):
    for line in manual.commands(page):
        assert parser.parse(line).handler


def test_every_verb_and_flag_in_the_prose_is_known(page):
    for said in re.findall(r"`alaya ([a-z][^`]*)`", prose(page)):
        first, *rest = said.split()
        group = [verb for verb in VERBS if verb.words[0] == first]
        group = [verb for verb in group if verb.words[1:] == tuple(rest[:1])] or group
        flags = {"--json", "--workspace", "--help"}
        flags |= {flag for verb in group for flag, _ in verb.arguments}
        assert group and set(re.findall(r"(?<!\S)--[a-z-]+", said)) <= flags, said
