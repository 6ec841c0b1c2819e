import hashlib
import json
import re
from argparse import Namespace
from base64 import b64encode
from itertools import combinations
from xml.etree import ElementTree

import pytest

from alaya.settings import Settings
from alaya_cli.drawing import dot, mermaid, page
from alaya_cli.invocation import Invocation
from alaya_cli.verbs import calling, drawing
from tests.support import refusal

NAMES = [
    *('say "hi"', "`a`", "%%{init: {}}%%", "a#;b #35;", "[a](b) {c}", "a\nb", "</script><b>"),
    *("end", "a|b", "\\N \\", "&lt;", "__init__", "direction TB", "1. a", "$$a$$", "{title}"),
]


def node(id, type="thing", **fields):
    return {"id": id, "type": type, "name": id, **fields}


def edge(source, target, predicate="calls", **fields):
    usual = {"confidence": 1.0, "standing": "evidence"}
    return {"source": source, "target": target, "predicate": predicate, **usual, **fields}


def graph(nodes, edges=(), **fields):
    return {"nodes": nodes, "edges": list(edges), "start": [], "truncated": False, **fields}


AWKWARD = graph([node(name) for name in NAMES], [edge(name, "end", name) for name in NAMES])
PLAIN = [" ".join(name.split()) for name in NAMES]
MARKED = graph(
    [
        node("a.py", "file"),
        node("m", "memory", standing="draft", stale=True),
        node("Mei", "person"),
    ],
    [
        edge("m", "Mei", role="giver", standing="draft"),
        edge("Mei", "a.py", confidence=0.4),
        edge("m", "absent"),
    ],
    start=["a.py"],
)


def svg(reply):
    return ElementTree.fromstring(re.search("<svg.*</svg>", page(reply, "t"), re.S)[0])


def test_names_stay_text_in_mermaid():
    labels = re.findall(r'^  n\d+(?:\(| -->\|)"(.*)"(?:\)|\| n7)$', mermaid(AWKWARD), re.M)
    assert [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), one) for one in labels] == 2 * PLAIN
    assert not re.search(
        r'["`%#;<>&|$\\\[{]|__|direction |1\. ', re.sub(r"#\d+;", "", "".join(labels))
    )


def test_names_stay_text_in_dot():
    labels = re.findall(r'\[label=("(?:[^"\\]|\\.)*")[,\]]', dot(AWKWARD))
    assert [json.loads(one).replace("&amp;", "&") for one in labels] == 2 * PLAIN


def test_names_stay_text_in_the_page_which_runs_only_its_own_script():
    assert [one.text for one in svg(AWKWARD).iter("text")] == 2 * PLAIN
    whole = page({**AWKWARD, "note": "<script>"}, "</title><script>")
    policy = re.search('Content-Security-Policy" content="(.*)"', whole)[1]
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy
    for tag in ("script", "style"):
        (inline,) = re.findall(f"<{tag}>(.*?)</{tag}>", whole, re.S)
        digest = b64encode(hashlib.sha256(inline.encode()).digest()).decode()
        assert f"{tag}-src 'sha256-{digest}'" in policy
    assert not re.search(r"https?:|\b(src|href|style)=", whole)


@pytest.mark.parametrize(
    ("draw", "start"),
    [(mermaid, "class n0 start"), (dot, "penwidth=3"), (lambda one: page(one, "t"), "file start")],
)
def test_what_is_doubtful_says_so_and_the_start_stands_out(draw, start):
    drawn = draw(MARKED)
    assert all(one in drawn for one in ("(draft, stale)", "giver (draft)", "calls (40", start))
    assert "absent" not in drawn and draw(graph([]))


@pytest.mark.parametrize(("count", "fan"), [(1, 1), (2, 1), (40, 3), (40, 99), (120, 5)])
def test_no_box_covers_another_and_the_layout_repeats(count, fan):
    names = [f"{number} " + "word 支付 " * (number % 9) for number in range(count)]
    edges = [edge(one, names[at // fan]) for at, one in enumerate(names) if at % 13 < 12]
    reply = graph([node(name) for name in names], edges + edges[-1:] * 12)
    drawn = svg(reply)
    boxes = [list(map(float, one.get("data-box").split())) for one in drawn.iter("g")]
    for (x, y, width, height), (u, v, its_width, its_height) in combinations(boxes, 2):
        assert 2 * abs(x - u) > width + its_width or 2 * abs(y - v) > height + its_height
    curves = [one.get("d") for one in drawn.findall("path")]
    assert len(set(curves)) == len(reply["edges"]) and "nan" not in str(curves)
    assert ElementTree.tostring(drawn) == ElementTree.tostring(svg(reply))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(reply, **args):
        monkeypatch.setattr(calling, "call", lambda *_: reply)
        given = Namespace(**{"in_query": "a.py", "format": None, "out": None, **args})
        drawing.run(Invocation(given, Settings({"ALAYA_HOME": str(tmp_path)})))
        return capsys.readouterr()

    return run


def test_the_format_is_the_one_given_or_that_of_the_files_ending(run, tmp_path):
    assert run(MARKED).out == mermaid(MARKED)
    assert json.loads(run(MARKED, json=True, format="dot").out) == {
        **MARKED,
        "drawing": dot(MARKED),
    }
    for name, start in (("a.HTML", "<!doctype"), ("a.gv", "digraph"), ("a.txt", "flowchart")):
        assert "3 nodes" in run(MARKED, out=tmp_path / name).out
        assert (tmp_path / name).read_text().startswith(start)


def test_it_says_what_it_could_not_draw(run, tmp_path):
    said = run(graph([], note="Nothing is called that."), out=tmp_path / "a.html")
    assert (said.out, said.err, list(tmp_path.iterdir())) == ("", "Nothing is called that.\n", [])
    assert "--limit" in run({**MARKED, "truncated": True}).err
    assert "no folder" in refusal(run, MARKED, out=tmp_path / "no/a.dot").message
    assert "not a file" in refusal(run, MARKED, out=tmp_path).message
