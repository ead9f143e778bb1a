"""python -m benchmarks [SECTION ...] prints the tables of docs/performance.md."""

import compileall
import os
import sys
import tempfile

import perceptron_tui
from benchmarks import (
    audit,
    categories,
    checking,
    debugging,
    family,
    features,
    files,
    repeating,
    screen,
    sparse,
    steady,
    training,
    words,
)
from tests import STATE_VARIABLE

SECTIONS = {
    "fit": training.shapes,
    "options": training.options,
    "classes": family.classes,
    "gram": family.gram,
    "sparse": sparse.training,
    "loading": files.loading,
    "commands": files.commands,
    "categories": categories.held_out,
    "words": words.messages,
    "steady": steady.held_out,
    "repeat": repeating.homework,
    "history": debugging.history,
    "diagnosis": debugging.diagnosis,
    "checking": checking.memory,
    "audit": audit.quality,
    "audit-speed": audit.speed,
    "start": screen.start,
    "keys": screen.keys,
    "speed": screen.full_speed,
    "large": screen.large,
    "shuffled": screen.shuffled,
    "kept": screen.kept,
    "link": screen.link,
    "every-command": features.commands,
    "every-call": features.python,
    "every-key": features.keys,
}

# As installing does. The libraries that ours is timed against have their bytecode.
compileall.compile_dir(perceptron_tui.__path__[0], quiet=1)

with tempfile.TemporaryDirectory() as folder:
    os.environ[STATE_VARIABLE] = os.environ["BENCHMARK_FOLDER"] = folder
    for name in sys.argv[1:] or SECTIONS:
        print(f"\n### {name}\n")
        rows = SECTIONS[name]()
        header = next(rows)
        print("|", " | ".join(header), "|\n" + "| --- " * len(header) + "|")
        for row in rows:
            print("|", " | ".join(map(str, row)), "|", flush=True)
