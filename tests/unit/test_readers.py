"""Every format but documents: what is kept, what is not, and files as people save them."""

import json
import subprocess
import sys
from contextlib import closing

import pytest

from alaya import limits
from alaya_cli.grammar.importing import FORMATS
from alaya_cli.readers import detection, memory_file, transcript
from alaya_cli.readers.files import Source
from tests import samples
from tests.samples import (
    FILES,
    chatgpt,
    chatgpt_node,
    claude,
    claude_ai,
    codex,
    codex_item,
    gemini,
    gemini_header,
    lines,
    save,
    text,
)

BLOCK = "<alaya-memory>\n- [0a1b2c3d] We use pnpm\n</alaya-memory>"


def records(path):
    source = Source.at(path)
    return list(detection.read(source, detection.format_of(source)))


@pytest.fixture
def read(tmp_path):
    return lambda content, name="file.jsonl": records(save(tmp_path / name, content))


def said(found):
    return [(one.turn["role"], one.turn["text"]) for one in found if not one.problem]


def stored(found):
    return [{**(one.turn or one.memory), "time": None} for one in found if not one.problem]


def test_every_format_has_a_sample():
    assert {*FILES, "aelfrice"} == set(FORMATS)


@pytest.mark.parametrize("format", FILES)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, read, format):
    name, content = FILES[format]
    clean = stored(read(content, name))
    assert detection.format_of(Source.at(tmp_path / name)) == format
    assert len(clean) == (1 if format == "claude-memory" else 2)
    endings = [
        "\n",
        "\r\n",
        "\r",
        *["\n \n\n"] * ("json" in name),
        *["\n\ufeff"] * ("jsonl" in name),
    ]
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"):
        for ending in endings:
            for blank in ("", ending):
                saved = blank + content.replace("\n", ending) + blank
                found = read(saved.encode(encoding), name)
                assert (stored(found), len(found)) == (clean, len(clean)), (encoding, ending)


@pytest.mark.parametrize("format", ["turns", *detection.TRANSCRIPTS, "mcp-memory"])
def test_a_bad_line_is_named_and_costs_only_itself(read, format):
    name, content = FILES[format]
    first, rest = content.encode().split(b"\n", 1)
    found = read(b"\n".join([b"{broken", first, b'{"a": "caf\xe9"}', b"[1]", rest + b'{"to']), name)
    assert stored(found) == stored(read(content, name))
    problems = {one.line: one.problem for one in found if one.problem}
    assert list(problems) == [1, 3, 4, content.count("\n") + 4]
    assert "UTF-8" in problems[3]


@pytest.mark.parametrize("format", [name for name in FILES if "json" in FILES[name][0]])
def test_a_field_of_any_wrong_type_never_stops_a_reader(tmp_path, format):
    def spoiled(value):
        yield from (None, 7, "x", [], [None], {"x": []})
        if isinstance(value, dict):
            yield from ({**value, key: bad} for key in value for bad in spoiled(value[key]))
        if isinstance(value, list) and value:
            yield from ([bad, *value[1:]] for bad in spoiled(value[0]))

    name, content = FILES[format]
    good = [one.value for one in detection.values.read(Source.at(save(tmp_path / name, content)))]
    for bad in (bad for value in good for bad in spoiled(value)):
        source = Source.at(save(tmp_path / name, lines(*good, bad)))
        assert stored(detection.read(source, format))


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("make", [chatgpt, claude_ai])
def test_a_broken_conversation_in_an_export_costs_only_itself(read, make, indent):
    whole = json.dumps([make(id, f"about {id}") for id in "abcd"], indent=indent)
    for broken, kept in ("ab", "ba"):
        found = read("```json\n" + whole.replace(f"about {broken}", 'a "quote')[:-40])
        assert said(found) == [("user", f"about {kept}"), ("user", "about c")]
        assert len([one for one in found if one.problem]) == 3


@pytest.mark.parametrize("indent", [None, 2])
def test_a_torn_object_gives_up_the_whole_items_of_its_list(read, indent):
    messages = [gemini(id, "user", f"about {id}") for id in "abc"]
    whole = json.dumps(gemini_header(messages=messages), indent=indent)
    assert len(said(read(whole[:-1]))) == 3
    found = read(whole[:-20])
    assert said(found) == [("user", "about a"), ("user", "about b")]
    assert {one.turn["session"] for one in found if one.turn} == {"s-gemini"}
    assert any(one.problem for one in found)


@pytest.mark.parametrize("format", detection.TRANSCRIPTS)
def test_a_transcript_that_grows_keeps_its_earlier_turns_as_they_were(tmp_path, format):
    name, content = FILES[format]
    whole = list(transcript(save(tmp_path / name, content)))
    assert [turn["session"] for turn in whole] == [f"s-{format.partition('-')[0]}"] * 2
    for length in range(0, len(content), 23):
        begun = list(transcript(save(tmp_path / name, content[:length])))
        assert begun == whole[: len(begun)]


def test_claude_code_keeps_only_what_was_said(read):
    def queued(uuid, prompt, mode):
        attachment = {"type": "queued_command", "commandMode": mode, "prompt": prompt}
        return {"type": "attachment", "uuid": uuid, "sessionId": "s", "attachment": attachment}

    asked = [text("<ide_opened_file>a.py</ide_opened_file>"), text(f"Fix it\n{BLOCK}")]
    flags = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
    found = read(
        lines(
            {"type": "summary", "summary": "A title", "leafUuid": "x"},
            {"type": "a-new-kind"},
            claude("1", "user", asked, origin={"kind": "human"}),
            claude("2", "assistant", [{"type": "thinking", "thinking": "Hm"}], "r"),
            claude("3", "assistant", [text("Looking.")], "r"),
            claude("3", "assistant", [text("Looking.")], "r"),
            claude("4", "user", [{"type": "tool_result", "content": "output"}]),
            claude("5", "assistant", [text("Fixed.")], "r"),
            queued("6", "/etc/hosts too", "prompt"),
            queued("7", "A task ended", "task-notification"),
            claude("8", "user", "<command-name>/exit</command-name>"),
            claude("9", "user", "From a peer", origin={"kind": "channel"}),
            *(claude(flag, "user", "Not said", **{flag: True}) for flag in flags),
        )
    )
    assert said(found) == [
        ("user", "Fix it"),
        ("assistant", "Looking.\n\nFixed."),
        ("user", "/etc/hosts too"),
    ]
    assert len(found) == 3
    assert found[0].turn["time"] == "2026-03-02T09:30:00+00:00"


def test_subagents_transcripts_hold_nothing(read):
    assert read(FILES["claude-code"][1], "agent-a1.jsonl") == []
    assert read(FILES["claude-code"][1], "subagents/a1.jsonl") == []
    header = codex("session_meta", id="s", source={"subagent": "review"})
    assert read(lines(header) + FILES["codex"][1]) == []
    assert read(lines(gemini_header(kind="subagent"), gemini("1", "user", "Look"))) == []


def test_codex_is_read_once_in_each_of_its_forms(read):
    def completed(kind, words):
        item = {"type": kind, "content": [text(words)]}
        return codex("event_msg", type="item_completed", item=item)

    items = [
        codex_item("developer", "Rules"),
        codex_item("user", "# AGENTS.md instructions for /a", "<environment_context>x"),
        *[codex_item("user", "Again")] * 2,
        {"type": "reasoning", "content": None},
        codex_item("assistant", "Done"),
    ]
    header = codex("session_meta", id="s")
    wrapped = [codex("response_item", **item) for item in items]
    compacted = codex("compacted", replacement_history=items)
    newer = [*[completed("UserMessage", "Again")] * 2, completed("AgentMessage", "Done")]
    older = codex("event_msg", type="user_message", message="Again")
    for form in (
        [header, *wrapped, compacted],
        [header, codex("session_meta", id="parent"), *wrapped, *newer],
        [header, older, newer[0], older, *newer[1:]],
        [{"id": "s", "timestamp": samples.TIME}, {"record_type": "state"}, *items],
    ):
        found = read(lines(*form))
        assert said(found) == [("user", "Again"), ("user", "Again"), ("assistant", "Done")]
        assert [(one.turn["session"], one.turn["id"]) for one in found] == [
            ("s", id) for id in ("user-1", "user-2", "assistant-1")
        ]


def test_gemini_is_replayed(read):
    files = [
        {"text": "Read @a"},
        {"text": "\n--- Content from referenced files ---"},
        {"text": "x"},
    ]
    found = read(
        lines(
            gemini_header(),
            gemini("0", "user", "Replaced"),
            {"$set": {"messages": [gemini("1", "user", files)]}},
            gemini("2", "gemini", "Half"),
            gemini(
                "2", "gemini", [{"text": "Hm", "thought": True}, {"text": "Who"}, {"text": "le"}]
            ),
            gemini("3", "user", [{"functionResponse": {"name": "ls"}}]),
            gemini("4", "user", "Rewound"),
            {"$rewindTo": "3"},
            gemini("5", "info", "Signed in"),
            gemini("6", "user", "An expanded command", displayContent=[{"text": "/plan"}]),
            gemini("7", "user", "?keys"),
            gemini("8", "user", [{"text": "Go"}, {"text": "<hook_context>x</hook_context>"}]),
            {"$set": {"lastUpdated": samples.TIME}},
        )
    )
    assert said(found) == [("user", "Read @a"), ("assistant", "Whole"), ("user", "Go")]


def test_geminis_compaction_neither_loses_nor_repeats_a_turn(read):
    before = lines(gemini_header(), gemini("1", "user", "Old"), gemini("2", "user", "Recent"))
    compaction = lines(
        gemini("3", "user", "<state_snapshot>All of it</state_snapshot>"),
        gemini("4", "gemini", "Got it. Thanks for the additional context!"),
        gemini("5", "user", "Recent"),
        {"$patch": {"removeIds": ["1", "2"]}},
    )
    assert read(before + compaction) == read(before)


def test_chatgpt_follows_the_branch_that_was_kept(read):
    cited = 'Use \ue200entity\ue202["app","Redis",0]\ue201.\ue200cite\ue202turn0search1\ue201'
    hidden = {"is_visually_hidden_from_conversation": True}
    nodes = {
        "a": chatgpt_node("g", "system", "Rules"),
        "b": chatgpt_node("a", "user", "Hidden", metadata=hidden),
        "abandoned": chatgpt_node("b", "user", "First wording"),
        "c": chatgpt_node("b", "user", {"asset": "image"}, "Which cache?", kind="multimodal_text"),
        "d": chatgpt_node("c", "assistant", "search()", recipient="web"),
        "e": chatgpt_node("d", "assistant", "Hm", kind="thoughts"),
        "f": chatgpt_node("e", "assistant", ""),
        "g": chatgpt_node("f", "assistant", cited, create_time=1772443900),
    }
    for last in ("g", None):
        found = read(json.dumps([chatgpt("c") | {"mapping": nodes, "current_node": last}]))
        assert said(found) == [("user", "Which cache?"), ("assistant", "Use Redis.")]
        assert [one.turn["time"][11:19] for one in found] == ["09:30:00", "09:31:40"]


def test_claudes_export_prefers_text_blocks(read):
    conversation = claude_ai("c", "Plain", "Thinking, and the answer")
    conversation["chat_messages"][1]["content"] = [{"type": "thinking"}, text("The answer")]
    assert said(read(json.dumps([conversation]))) == [
        ("user", "Plain"),
        ("assistant", "The answer"),
    ]


def test_a_message_that_is_too_long_is_split_and_its_secrets_are_masked_first(read):
    words = "日志 scrolls on.\n" * 90_000
    found = read(lines(claude("u", "user", f"ghp_{'a1B2' * 9} {words}")))
    pieces = [one.turn["text"] for one in found]
    assert "".join(pieces).endswith(words)
    assert max(len(piece.encode()) for piece in pieces) <= limits.TURN_BYTES
    assert [one.turn["id"] for one in found][:2] == ["u", "u#2"]
    assert found[0].masked and "a1B2a1B2" not in pieces[0]


def test_mem0_leaves_out_what_has_expired(read):
    found = read(
        json.dumps(
            [
                {"id": "a", "memory": "Tea", "categories": ["food"], "created_at": "2026-01-02"},
                {"id": "b", "memory": "Gone", "expiration_date": "2020-01-01"},
                {"id": "c"},
                {"id": "d", "memory": "long " * 5000, "created_at": "some day"},
            ]
        )
    )
    known = {"time": "2026-01-02T00:00:00+00:00", "tags": ["food"]}
    assert found[0].memory == {"id": "a", "source": "mem0", "text": "Tea", **known}
    assert found[1].problem == "`memory` is missing."
    assert [one.memory["id"] for one in found[2:]] == ["d", "d#2"]


def test_each_observation_and_relation_stands_alone_with_an_id_that_lasts(read):
    content = FILES["mcp-memory"][1]
    before = stored(read(content))
    assert [one["text"] for one in before] == ["Shop (app): Runs on Fly", "Shop depends on Stripe"]
    assert stored(read(content.replace('["Runs', '["Is new", "Runs')))[1:] == before


def test_an_aelfrice_database_is_read_with_its_log_and_left_as_it_was(tmp_path):
    def folder():
        return {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    beliefs = [
        {"id": "a", "content": "Never push", "type": "requirement", "lock_level": "user"},
        {"id": "b", "content": "Was locked", "lock_level": "user", "lock_expires_at": "2020-01-01"},
        {"id": "c", "content": "Retired", "valid_to": "2026-01-01"},
        {"id": "d", "content": "Superseded"},
        {"id": "e"},
    ]
    path, columns = tmp_path / "memory.db", ", valid_to, lock_expires_at"
    with closing(samples.aelfrice(path, *beliefs, more_columns=columns)) as db:
        db.execute("CREATE TABLE edges AS SELECT 'a' AS src, 'd' AS dst, 'SUPERSEDES' AS type")
        before = folder()
        first, second, third = records(path)
        assert folder() == before
    known = {"dimension": "constraint", "confidence": 0.75, "tags": ["was-locked"]}
    assert first.memory == {"id": "a", "source": "aelfrice", "text": "Never push", **known}
    assert "tags" not in second.memory
    assert third.problem


def test_an_old_aelfrice_database_is_read_and_gains_no_files(tmp_path):
    samples.aelfrice(
        tmp_path / "old", {"id": "a", "content": "Tabs", "alpha": 0, "beta": 0}
    ).close()
    assert records(tmp_path / "old")[0].memory == {"id": "a", "source": "aelfrice", "text": "Tabs"}
    assert [path.name for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("content", "dimension"),
    [
        ("---\nname: a: b\ntype: 'feedback'\n---\nUse tabs", "preference"),
        ("---\nname: a\nmetadata:\n  type: project\n---\n\nUse tabs\n", "fact"),
        ("---\nmetadata: {type: user}\ndescription: >\n  Use\n  tabs\n---\n", "preference"),
        ("Use tabs", None),
    ],
)
def test_a_memory_file(tmp_path, content, dimension):
    index = save(tmp_path / "memory/MEMORY.md", "- [Tabs](tabs.md)")
    memory = memory_file(save(tmp_path / "memory/tabs.md", content))
    assert (memory["id"], memory["text"]) == ("tabs.md", "Use tabs")
    assert memory.get("dimension") == dimension
    assert records(tmp_path / "memory/tabs.md")[0].memory == memory
    assert (memory_file(index), records(index)) == (None, [])


def test_a_hook_gets_nothing_from_another_file_and_loads_no_library(tmp_path):
    others = [save(tmp_path / name, content) for name, content in (FILES["turns"], FILES["mem0"])]
    for path in (*others, tmp_path, tmp_path / "gone"):
        assert list(transcript(path)) == []
    assert memory_file(tmp_path / "gone.md") is None
    probe = (
        "import sys; before = set(sys.modules); from alaya_cli import readers;"
        "list(readers.transcript(sys.argv[1])); readers.memory_file(sys.argv[1]);"
        "new = {name.partition('.')[0] for name in set(sys.modules) - before};"
        "print(sorted(new - sys.stdlib_module_names))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", probe, others[0]], text=True)
    assert loaded.strip() == "['alaya', 'alaya_cli']"
