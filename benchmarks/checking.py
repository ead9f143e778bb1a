"""Checking a trace as large as the limit allows."""

import json
import os
import time
from pathlib import Path

import numpy as np

from benchmarks.measuring import csv_file, judged, peak_megabytes, points
from perceptron_tui.check.printout import MAX_BYTES

ROWS = 1000
NOISE = 0.2
STYLES = {
    "`w = [...] b = ...`, 2 features": (2, lambda w: f"w = [{w[1]:.4f}, {w[2]:.4f}] b = {w[0]}"),
    "Bare numbers, 20 features": (20, lambda w: " ".join(f"{x:.4f}" for x in w.tolist())),
}
CHECK = """
from contextlib import redirect_stdout
from perceptron_tui.cli.main import main
with open({answer!r}, "w") as file, redirect_stdout(file):
    main({arguments})
"""


def write_trace(path, features, style):
    """A right program on rows that no line separates, counting in the data's last place."""
    X, y = points(ROWS, features, NOISE)
    moves = list(np.rint(np.column_stack([np.ones(ROWS), X]) * y[:, None] * 1e4))
    w, size, updates = np.zeros(features + 1), 0, 0
    with path.open("w") as file:
        while True:
            for move in moves:
                if move @ w <= 0:
                    w += move
                    line = style(w / 1e4) + "\n"
                    if (size := size + len(line)) > MAX_BYTES:
                        return updates
                    file.write(line)
                    updates += 1


def memory():
    yield "200 MB trace", "Updates matched", "Time", "Peak memory (1 GB at most)"
    trace = Path(os.environ["BENCHMARK_FOLDER"]) / "trace.txt"
    answer = trace.with_name("verdict.json")
    for name, (features, style) in STYLES.items():
        updates = write_trace(trace, features, style)
        arguments = ["check", str(csv_file(ROWS, features, NOISE)), str(trace), "--json"]
        began = time.perf_counter()
        peak = peak_megabytes(CHECK.format(arguments=arguments, answer=str(answer)))
        seconds, found = time.perf_counter() - began, json.loads(answer.read_text())
        assert (found["verdict"], found["matched"]) == ("match", updates), found
        yield name, f"{updates:,}", f"{seconds:.0f} s", judged(f"{peak:,.0f} MB", peak <= 1000)
