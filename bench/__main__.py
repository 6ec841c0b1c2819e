"""`python -m bench DATA`, where DATA holds `locomo/*.turns.jsonl` and their questions."""

import sys
from pathlib import Path

from bench import harness, quality, speed

data = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
chats = sorted(data.glob("locomo/*.turns.jsonl"))
if not chats:
    raise SystemExit(f"{data} has no locomo/*.turns.jsonl. Run `make bench DATA=FOLDER`.")

with harness.running() as alaya:
    print("| Measure | Alaya | Baseline | Target |\n|---|---|---|---|")
    quality.measure(alaya, chats, "LoCoMo")
    speed.command(alaya, chats[0].name)
    speed.idle_memory(alaya, "after that work")
    speed.warm_start(alaya, chats[0].name)
    speed.idle_memory(alaya, "after a start")
    alaya.run("up", ALAYA_EMBEDDINGS="off")
    quality.measure(alaya, chats, "LoCoMo, embeddings off")
    alaya.run("up")
    speed.importing(alaya, chats)
