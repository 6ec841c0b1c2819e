"""The rules for changing somebody else's text."""

import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alaya_cli.hosts import jsonc, marks, merging, toml
from alaya_cli.hosts.table import HOSTS

ENTRY = {"command": "alaya", "args": ["mcp", "stdio", "--host", "x"]}
WORDS = st.sampled_from(["a", "b", "http://x", "/* y */", 'q"\\', ",]", "名"])
VALUES = st.recursive(
    st.none() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)
GAPS = st.sampled_from(["", " ", "\n", "\n\t", "\r\n  ", ' // a "}, b\n', "/* ], */", "\n\n"])


@st.composite
def documents(draw):
    """An object, with any spacing, comments and trailing commas."""

    def text(value):
        if not isinstance(value, list | dict):
            return json.dumps(value)
        if isinstance(value, list):
            items, brackets = [text(one) for one in value], "[]"
        else:
            items = [f"{json.dumps(key)}:{draw(GAPS)}{text(one)}" for key, one in value.items()]
            brackets = "{}"
        inside = ",".join(f"{draw(GAPS)}{item}{draw(GAPS)}" for item in items)
        inside += "," if items and draw(st.booleans()) else ""
        return f"{brackets[0]}{inside}{draw(GAPS)}{brackets[1]}"

    value = draw(st.dictionaries(WORDS, VALUES, min_size=1, max_size=3))
    return value, f"{draw(GAPS)}{text(value)}{draw(GAPS)}"


def comments(text):
    return text.count('// a "}, b\n'), text.count("/* ], */")


@given(documents())
def test_adding_a_key_and_deleting_it_changes_nothing_else(document):
    value, text = document

    added = jsonc.put(text, ("servers", "alaya"), ENTRY)
    deleted = jsonc.delete(added, ("servers",))

    assert jsonc.load(added) == value | {"servers": {"alaya": ENTRY}}
    assert comments(added) == comments(text)
    assert deleted == text


@given(documents(), st.data())
def test_any_key_can_be_deleted(document, data):
    value, text = document
    key = data.draw(st.sampled_from(list(value)))

    assert jsonc.load(jsonc.delete(text, (key,))) == {k: v for k, v in value.items() if k != key}


def test_an_addition_follows_the_files_own_layout():
    text = '{\n\t"a": 1, // one\n\t"b": [2], // two\n}\n'

    assert jsonc.put(text, ("c", "d"), 3) == text[:-2] + '\t"c": {\n\t\t"d": 3\n\t},\n}\n'
    assert jsonc.put(text, ("b", 1), 3) == text.replace("[2]", "[2, 3]")


@pytest.mark.parametrize(
    ("text", "dialect"),
    [("{} // x", "json"), ('{"a": 1,}', "json with comments"), ("{,}", "jsonc"), ("{/*", "jsonc")],
)
def test_what_the_host_could_not_read_is_not_read(text, dialect):
    with pytest.raises(ValueError, match="line 1"):
        jsonc.load(text, dialect)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment\n",
        '[mcp_servers.a]\ncommand = "a"  # mine\n\n# about tui\n[tui]\nx = 1\n[mcp_servers.b]\n',
        'mcp_servers.a.command = "a"\n',
        'mcp_servers = { a = { command = "a" } }\n',
        "[mcp_servers]\n",
        'note = """\n[mcp_servers.alaya]\nnot a table\n"""\n',
    ],
)
def test_a_table_goes_into_any_toml_and_comes_out(text):
    added = toml.put_table(text, "mcp_servers", "alaya", ENTRY)
    moved = toml.put_table(added, "mcp_servers", "alaya", ENTRY | {"env": {"A": "b"}})
    deleted = toml.delete_table(moved, "mcp_servers", "alaya")

    assert tomllib.loads(added)["mcp_servers"]["alaya"] == ENTRY
    assert tomllib.loads(moved)["mcp_servers"]["alaya"]["env"] == {"A": "b"}
    assert deleted.split() == text.split()


def test_the_comment_above_the_next_table_outlives_ours():
    after = "\n# why it is dark\n[tui]\ntheme = 'dark'\n"
    text = toml.put_table("a = 1\n", "mcp_servers", "alaya", ENTRY)
    text += "\n[mcp_servers.alaya.tools.remember]\napproval_mode = 'auto'\n" + after

    assert toml.delete_table(text, "mcp_servers", "alaya") == "a = 1\n" + after


def test_a_hook_that_the_user_put_in_our_group_stays():
    host, theirs = HOSTS["codex"], {"type": "command", "command": "lint && alaya-hook codex"}
    text = merging.add_hooks(host, host.hooks, "", "alaya-hook codex || exit 0")
    text = jsonc.put(text, ("hooks", "Stop", 0, "hooks", 1), theirs)

    assert json.loads(merging.remove_hooks(host, text, "")) == {
        "hooks": {"Stop": [{"hooks": [theirs]}]}
    }


def test_doubled_hooks_and_those_of_an_event_no_longer_used_are_dropped():
    host, command = HOSTS["cursor"], "alaya-hook cursor || exit 0"
    clean = merging.add_hooks(host, host.hooks, "", command)
    text = jsonc.put(clean, ("hooks", "sessionEnd", 1), {"command": command})
    text = jsonc.put(text, ("hooks", "stop", 0), {"command": command})

    assert merging.add_hooks(host, host.hooks, text, command) == clean


def test_a_block_is_rewritten_where_it_stands():
    text = marks.add_block("# Mine\n", "old\n") + "\nMore.\n"

    assert marks.add_block(text, "new\n") == text.replace("old", "new")
    assert marks.remove_block(text) == "# Mine\n\nMore.\n"
    with pytest.raises(ValueError, match="not one pair"):
        marks.remove_block(text.replace(marks.END, ""))
