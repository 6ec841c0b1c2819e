"""Joining files up, and telling what a change did to them."""

import random
from datetime import UTC, datetime

import pytest

from alaya import anchors, code
from alaya_cli.parsing.reading import parse
from alaya_recall.rules.graph import anchoring, names
from alaya_recall.rules.graph.claims import Claim
from alaya_recall.rules.graph.codebase import Codebase
from alaya_recall.rules.graph.definitions import File
from alaya_recall.rules.graph.departures import Change
from tests.coding import PAY, SHOP


def file(path, text, **more):
    if text is None:
        return File.of({"path": path, "digest": "0", "gone": True, **code.packed([], [])})
    read = parse(path, text.encode())
    about = {"language": read.language, "shape": read.shape, "partial": read.has_errors}
    facts = code.packed(read.symbols, read.facts)
    return File.of({"path": path, "digest": str(hash(text)), **about, **facts, **more})


def built(files, known=None):
    known = known or Codebase()
    list(known.show(files))
    list(known.match())
    return known


def of(texts):
    return built({path: file(path, text) for path, text in texts.items()})


def links(known):
    return {link for some in known.leaving.values() for link in some}


# The first file's `run` calls `save` in the second, and not the one in the third.
PROJECTS = {
    "python": {
        "app/main.py": "from . import store\ndef run(): store.save()",
        "app/store.py": "def save(): pass",
        "other/store.py": "def save(): pass",
    },
    "typescript": {
        "src/main.ts": "import { save } from './db/index.js'; function run() { save() }",
        "src/db/index.ts": "export function save() {}",
        "src/other.ts": "export function save() {}",
    },
    "go": {
        "cmd/main.go": 'package main\nimport "example.com/x/db"\nfunc run() { db.save() }',
        "db/write.go": "package db\nfunc save() {}",
        "disk/write.go": "package disk\nfunc save() {}",
    },
    "rust": {
        "src/main.rs": "use crate::db::save;\nfn run() { save(); }",
        "src/db/mod.rs": "pub fn save() {}",
        "src/disk.rs": "pub fn save() {}",
    },
    "java": {
        "src/a/Main.java": "package a; import b.Db; class Main { void run() { Db.save(); } }",
        "src/b/Db.java": "package b; class Db { static void save() {} }",
        "src/c/Db.java": "package c; class Db { static void save() {} }",
    },
    "kotlin": {
        "a/Main.kt": "package a\nfun run() { save() }\n",
        "a/Db.kt": "package a\nfun save() {}\n",
        "b/Db.kt": "package b\nfun save() {}\n",
    },
    "c": {
        "src/main.c": '#include "db.h"\nvoid run(void) { save(); }',
        "src/db.c": "void save(void) {}",
        "tools/db.py": "def save(): pass",
    },
    "ruby": {
        "lib/main.rb": "require_relative 'db'\ndef run\n  Db.save(1)\nend",
        "lib/db.rb": "class Db\n  def self.save(x); end\nend",
        "lib/disk.rb": "class Disk\n  def self.save(x); end\nend",
    },
    "php": {
        "app/Main.php": "<?php use App\\Data\\Db; function run() { Db::save(); }",
        "app/Data/Db.php": "<?php class Db { static function save() {} }",
        "app/Old/Db.php": "<?php class Db { static function save() {} }",
    },
    "csharp": {
        "App/Main.cs": "using Shop.Data; class Main { void run() { Db.save(); } }",
        "Data/Db.cs": "class Db { public static void save() {} }",
        "Old/Db.cs": "class Db { public static void save() {} }",
    },
}


@pytest.mark.parametrize("language", PROJECTS)
def test_a_call_is_matched_with_the_definition_that_its_file_can_see(language):
    called = [link[2] for link in links(of(PROJECTS[language])) if link[1] == "calls"]
    assert [names.parts_of(one)[0] for one in called] == [list(PROJECTS[language])[1]]


def test_what_a_library_has_is_not_taken_for_the_projects_own():
    texts = {
        "app/__init__.py": "",
        "app/json.py": "def dumps(): pass\nclass Cache:\n  def get(self): pass",
        "app/main.py": "import json\ndef run(d): json.dumps(d.get(1))",
    }
    found = {link[2] for link in links(of(texts)) if link[1] != "defines"}
    assert found == {"external:json", "external:json.dumps", "external:d.get"}


def test_an_inherited_method_is_found_in_the_base():
    texts = {
        "base.py": "class Base:\n  def save(self): pass\nclass Odd:\n  def save(self): pass",
        "main.py": "from base import Base\nclass A(Base):\n  def run(self): self.save()",
    }
    calls = [link[2:4] for link in links(of(texts)) if link[1] == "calls"]
    assert calls == [("symbol:base.py::Base.save", 0.9)]


def test_a_graph_that_followed_changes_is_the_same_as_one_built_anew():
    texts = {p: t for one in (SHOP, *PROJECTS.values()) for p, t in one.items() if p[-3:] != ".md"}
    versions = {path: [file(path, text), file(path, "")] for path, text in texts.items()}
    draw, followed = random.Random(0), Codebase()
    for _ in range(60):
        files = {
            p: some[draw.random() < 0.2] for p, some in versions.items() if draw.random() < 0.8
        }
        fresh = built(files)
        assert links(built(files, followed)) == links(fresh)
        assert {link for some in followed.arriving.values() for link in some} == links(fresh)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Never edit src/pay.py:40, or `charge`.", ["src/pay.py", "charge"]),
        ("Call retry() from PayClient.send, e.g. twice", ["PayClient.send", "retry"]),
        ("The Ledger class owns MAX_FEE; see https://x.io/a_b.py", ["MAX_FEE", "Ledger"]),
        ("请不要修改pay_now函数", ["pay_now"]),
        ("We deploy on Monday, after the test(s) pass.", []),
    ],
)
def test_a_memory_names_what_is_spelt_like_code(text, found):
    assert names.in_text(text) == found


def after(text, before, change):
    """What becomes of a memory's anchors."""
    old = {path: file(path, one) for path, one in before.items()}
    new = {path: file(path, one) for path, one in change.items()}
    known = built({path: one for path, one in (old | new).items() if not one.is_gone})
    departed = list(
        Change([(old.get(p), one) for p, one in new.items()], lambda _: True).departures()
    )
    claim, now = Claim.of("t", "ann", {"text": text}), datetime.now(UTC)
    found = anchoring.Follower(claim, known, now, now).followed({}, departed)
    return {name: (one.fate, one.node) for name, one in anchors.shown(found).items()}


START, REFUND = PAY[: PAY.index("def refund_all")], PAY[PAY.index("def refund_all") :]
GONE = {"refund_all": ("deleted", "symbol:pay.py::refund_all")}


def test_a_symbol_that_moves_to_another_file_or_is_reformatted_is_not_stale():
    assert after("refund_all", {"pay.py": PAY}, {"pay.py": START, "refunds.py": REFUND}) == {}
    assert (
        after(
            "refund_all", {"pay.py": PAY}, {"pay.py": PAY.replace('"', "'").replace("    ", "\t")}
        )
        == {}
    )


def test_a_name_that_other_code_shares_is_stale_only_if_its_file_is_named():
    before = {"pay.py": PAY, "old.py": REFUND}
    assert after("refund_all is slow", before, {"pay.py": START}) == {}
    assert after("refund_all in pay.py is slow", before, {"pay.py": START}) == GONE
    assert after("refund_all is slow", {"pay.py": PAY}, {"pay.py": START}) == GONE


def test_a_syntax_error_deletes_nothing():
    assert after("refund_all", {"pay.py": PAY}, {"pay.py": START + "def (:\n"}) == {}


def test_a_new_value_rewrites_a_constant():
    found = after("MAX_RETRIES is 3", {"pay.py": PAY}, {"pay.py": PAY.replace("= 3", "= 5")})
    assert found == {"MAX_RETRIES": ("rewritten", "symbol:pay.py::MAX_RETRIES")}


def test_shapes_estimate_how_much_of_a_long_text_was_kept():
    def shape(lines):
        return code.shape_of(code.line_marks("\n".join(f"line {n}" for n in lines).encode()))

    starts = range(0, 100_000, 1000)
    edited = [code.kept(shape(range(n, n + 200)), shape(range(n + 20, n + 220))) for n in starts]
    rewritten = [
        code.kept(shape(range(n, n + 200)), shape(range(n + 180, n + 380))) for n in starts
    ]
    assert min(edited) > 0.5 > max(rewritten)


def test_a_text_that_only_grew_has_kept_everything():
    def shape(count):
        return code.shape_of(code.line_marks("\n".join(f"line {n}" for n in range(count)).encode()))

    assert {code.kept(shape(few), shape(many)) for few in (2, 20) for many in (30, 3000)} == {1}
