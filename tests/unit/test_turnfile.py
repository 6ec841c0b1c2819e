import json

import pytest

from alaya_cli import turnfile
from tests.support import turn

TURNS = [turn(1, "café\u2028迁移"), turn(2, "second")]
LINES = [json.dumps(one, ensure_ascii=False) for one in TURNS]


def read(tmp_path, data):
    (tmp_path / "chat").write_bytes(data)
    return list(turnfile.read(tmp_path / "chat"))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\n \n\n", "\n\ufeff"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, ending):
    assert [line.turn for line in read(tmp_path, ending.join(LINES).encode(encoding))] == TURNS


def test_a_line_in_another_encoding_is_named_and_not_misread(tmp_path):
    first, second = read(tmp_path, b'{"text": "caf\xe9"}\n\n' + LINES[1].encode())
    assert (first.number, first.turn, "UTF-8" in first.problem) == (1, None, True)
    assert (second.number, second.turn) == (3, TURNS[1])


def test_a_json_array_is_told_how_to_become_lines(tmp_path):
    assert "jq -c" in read(tmp_path, json.dumps(TURNS, indent=2).encode())[0].problem
