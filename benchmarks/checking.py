"""Checking a trace as large as the limit allows."""

import os
import time
from pathlib import Path

import numpy as np

from benchmarks.measuring import csv_file, judged, peak_megabytes, points
from perceptron_tui.analysis.checking.printout import MAX_BYTES

ROWS = 1000
NOISE = 0.2
STYLES = {
    "`w = [...] b = ...`, 2 features": (2, lambda w: f"w = [{w[1]:.4f}, {w[2]:.4f}] b = {w[0]}"),
    "Bare numbers, 20 features": (20, lambda w: " ".join(f"{x:.4f}" for x in w.tolist())),
}


def write_trace(path, features, style):
    """A right program on rows that no line separates, counting in the data's last place."""
    X, y = points(ROWS, features, NOISE)
    moves = list(np.rint(np.column_stack([np.ones(ROWS), X]) * y[:, None] * 1e4))
    w, size = np.zeros(features + 1), 0
    with path.open("w") as file:
        while True:
            for move in moves:
                if move @ w <= 0:
                    w += move
                    line = style(w / 1e4) + "\n"
                    if (size := size + len(line)) > MAX_BYTES:
                        return
                    file.write(line)


def memory():
    yield "200 MB trace", "Time", "Peak memory (1 GB at most)"
    trace = Path(os.environ["BENCHMARK_FOLDER"]) / "trace.txt"
    for name, (features, style) in STYLES.items():
        write_trace(trace, features, style)
        arguments = ["check", str(csv_file(ROWS, features, NOISE)), str(trace)]
        began = time.perf_counter()
        peak = peak_megabytes(f"from perceptron_tui.cli.main import main\nmain({arguments})")
        yield name, f"{time.perf_counter() - began:.0f} s", judged(f"{peak:,.0f} MB", peak <= 1000)
