"""`python -m tests.fuzz TARGET FOLDER SECONDS`. The corpus, and any case that fails, go in FOLDER.

Give such a case's file in place of the seconds to run it again.
"""

import sys
from importlib import import_module
from pathlib import Path
from random import Random

import atheris

name, place, what = sys.argv[1:4]
# The masks are left out: they have tests of their own, and would be most of the time.
with atheris.instrument_imports(
    include=["alaya_cli", "alaya_maintenance", "alaya"], exclude=["alaya.redaction"]
):
    target = import_module(f"tests.fuzz.{name}")
    for format in getattr(target, "FORMATS", ()):
        import_module("alaya_cli.readers.detection").reader(format)


def mutate(data: bytes, most: int, seed: int) -> bytes:
    random = Random(seed)
    if random.random() < 0.3:
        return atheris.Mutate(data, most)
    return target.mutating.mutated(data, random, target.WORDS)[:most]


(corpus := Path(place, name)).mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(target.seeds()):
    (corpus / f"seed-{number}").write_bytes(seed)
run = [f"-max_total_time={what}", str(corpus)] if what.isdigit() else [what]
options = ["-max_len=32768", "-timeout=10", "-print_final_stats=1", f"-artifact_prefix={corpus}-"]
scratch = Path(place, f"{name}.scratch").resolve()
(scratch / ".git").mkdir(parents=True, exist_ok=True)  # So that no repository above it is read.
atheris.Setup(
    [sys.argv[0], *options, *run], lambda data: target.check(data, scratch), custom_mutator=mutate
)
atheris.Fuzz()
