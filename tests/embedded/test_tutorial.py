from tests import manual
from tests.support import ROOT


def test_the_tutorial_prints_what_it_says(fresh, tmp_path):
    alaya = fresh(HOME=str(tmp_path), ALAYA_EMBEDDINGS="off")
    for name in ("CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME"):
        alaya.env.pop(name, None)
    printed = manual.follow(ROOT / "docs/tutorial.md", alaya.env, tmp_path)
    assert len(printed) == 11
    assert not (tmp_path / ".claude.json").exists()
