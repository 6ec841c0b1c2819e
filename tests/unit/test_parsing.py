"""Each sample is a file of code, a rule of equals signs, and all that must be read from it."""

import random
from pathlib import Path
from typing import get_args

import pytest

from alaya.code import FILE, LONGEST_NAME, MOST_SYMBOLS, Fact, Language, kept
from alaya_cli.bench.agreement import against_ast
from alaya_cli.parsing import reading
from alaya_cli.parsing.languages import language_of
from alaya_cli.parsing.reading import Parsed, parse
from alaya_cli.tree import Skip

SAMPLES = {
    file.stem: file.read_text().split("==========\n")
    for file in sorted((Path(__file__).parents[1] / "parsing_samples").glob("*.txt"))
}


def in_words(parsed: Parsed) -> str:
    heads = ["file", *(f"{one.line} {one.kind} {one.name}" for one in parsed.symbols)]
    lines = []
    for source, head in enumerate(heads, FILE):
        targets: dict[str, list[str]] = {}
        for fact in parsed.facts:
            if fact.source == source:
                targets.setdefault(fact.relation, []).append(fact.target)
        lines += [head, *(f"    {how} {' '.join(some)}" for how, some in targets.items())]
    return "\n".join(lines) + "\n"


def names(path: str, code: str) -> list[str]:
    return [symbol.name for symbol in parse(path, code.encode()).symbols]


def targets(path: str, code: str) -> list[str]:
    return [fact.target for fact in parse(path, code.encode()).facts]


def shape(code: str) -> int:
    return parse("a.py", code.encode()).symbols[0].shape


@pytest.mark.parametrize("path", SAMPLES)
def test_a_sample_gives_exactly_its_symbols_and_facts(path: str) -> None:
    code, expected = SAMPLES[path]

    parsed = parse(path, code.encode())

    assert in_words(parsed) == expected
    assert (parsed.lines, parsed.has_errors) == (code.count("\n"), False)


def test_every_language_has_a_sample() -> None:
    assert {language_of(path) for path in SAMPLES} == set(get_args(Language))


@pytest.mark.parametrize("path", SAMPLES)
def test_any_bytes_can_be_read(path: str) -> None:
    code = SAMPLES[path][0].encode()

    assert parse(path, b"")[1:] == ([], [], 0, 0, False)
    for text in (random.Random(0).randbytes(500), code[::2], code.replace(b"r", b"\xff")):
        parsed = parse(path, text)
        assert all(FILE <= fact.source < len(parsed.symbols) for fact in parsed.facts)


def test_the_ending_names_the_language_but_a_header_may_be_cpp() -> None:
    assert [language_of(one) for one in ("a.mjs", "a.py/b", "go", ".rs", "a.d.ts")] == [
        *("javascript", None, None, None, "typescript")
    ]
    assert parse("a.h", b"/* class of things: */\nstruct a { int class; };").language == "c"
    assert parse("a.h", b"class Pool\n{\n};").language == "cpp"
    assert targets("a.tsx", "const f = (p: Props) => <Row />;") == ["Props", "Row"]


def test_cpp_names_leave_out_macros_and_type_arguments() -> None:
    code = "class DB_API Pool : Base {};\ntemplate <> struct Hash<Pool *> { int of() {} };"

    assert names("a.cc", code) == ["Pool", "Hash", "Hash.of"]


def test_a_fact_is_given_once_at_its_first_line() -> None:
    parsed = parse("a.py", b"def f():\n    pass\n    g()\n    g()\ng()")

    assert parsed.facts == [Fact(0, "calls", "g", 3), Fact(FILE, "calls", "g", 5)]
    assert parsed.lines == 5


def test_a_name_makes_a_test_only_among_tests() -> None:
    code = b"def test_connection(): ping()"

    assert parse("latest/db.py", code).symbols[0].kind == "function"
    assert parse("tests/db.py", code).symbols[0].kind == "test"


def test_a_builtin_that_the_file_defines_is_not_noise() -> None:
    assert targets("a.py", "def open(): pass\nopen(len(x))") == ["open"]


def test_a_shape_outlasts_a_new_name_or_layout_but_not_a_new_body() -> None:
    before = shape("def load(key):\n    row = find(key, 'a')\n    return row\n")

    assert shape("def fetch(key):\n    row = find(key, 'a')\n    return row\n") == before
    assert shape('def load(key):\n\trow=find( key,"a" )\n\n\treturn row\n') == before
    assert kept(before, shape("def load(key):\n    raise Gone(key)\n")) == 0


def test_the_shape_of_one_line_is_without_its_name() -> None:
    assert shape("LIMIT = 10") == shape("MOST = 10") != shape("LIMIT = 11")


def test_redefinitions_are_one_symbol_with_the_lines_of_all() -> None:
    assert shape("def f():\n a()\ndef f():\n b()") == shape("def f():\n a()\n b()")


def test_what_is_around_a_syntax_error_is_kept() -> None:
    parsed = parse("a.py", b"def a(): pass\nx = = 1\ndef b(): c()\n")

    assert parsed.has_errors
    assert [symbol.name for symbol in parsed.symbols] == ["a", "b"]


def test_unfit_names_are_dropped() -> None:
    long = "a" * (LONGEST_NAME + 1)

    assert names("a.js", f"function {long}() {{}}\nit('a\x1bb', () => {{}})") == []
    assert targets("a.js", f"{long}(); require('a\x1bb')") == []


def test_symbols_and_facts_are_capped_but_imports_are_kept(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(reading, "MOST_FACTS", 2)

    assert len(names("a.py", "".join(f"A{n}=1\n" for n in range(MOST_SYMBOLS + 1)))) == MOST_SYMBOLS
    assert targets("a.py", "a()\nb()\nc()\nimport d") == ["d", "a"]


def test_deep_nesting_and_long_chains_are_read() -> None:
    assert targets("a.js", "f(" * 1200 + ")" * 1200) == ["f"]
    assert sorted(targets("a.js", "a" + ".b()" * 400)) == [".b", "a.b"]


def test_a_file_that_takes_too_long_is_skipped(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(reading, "SECONDS", 0.01)

    with pytest.raises(Skip, match="too complex"):
        parse("a.js", b"f(" * 300_000 + b")" * 300_000)


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "".join(" " * depth + 'if f"{x}":\n' for depth in range(600))),
        ("a.rb", "f(" + "<<AAAAAAA," * 400 + ")"),
    ],
    ids=["indents", "heredocs"],
)
def test_what_would_crash_a_grammar_is_skipped(path: str, code: str) -> None:
    with pytest.raises(Skip, match="too complex"):
        parse(path, code.encode())


def test_python_agrees_with_ast(tmp_path: Path) -> None:
    (tmp_path / "store.py").write_text(SAMPLES["test_store.py"][0])
    (tmp_path / "broken.py").write_text("def (")

    assert against_ast(tmp_path) == {
        "files": 1,
        **{f"definitions_{who}": 5 for who in ("ast", "ours", "both")},
        **{f"imports_{who}": 7 for who in ("ast", "ours", "both")},
    }
