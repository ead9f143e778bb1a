"""Loading beside pandas, and whole commands beside the scripts that people would write."""

import sys
from functools import partial

import pandas as pd

from benchmarks.measuring import best_of, csv_file, ms, peak_megabytes, quietly, times
from perceptron_tui import load
from tests.terminal.harness import APP

USUAL_SCRIPT = """
import sys, pandas
from sklearn.linear_model import Perceptron
frame = pandas.read_csv(sys.argv[1])
model = Perceptron(shuffle=False, tol=None, max_iter=100).fit(frame.iloc[:, :-1], frame.iloc[:, -1])
print(model.intercept_, model.coef_)
"""
PLAIN_LOOP = """
import sys
rows = [[float(cell) for cell in line.split(",")] for line in list(open(sys.argv[1]))[1:]]
rows = [([1.0] + row[:-1], row[-1]) for row in rows]
w, updates = [0.0] * len(rows[0][0]), 0
while updates < 1_000_000:
    for x, y in rows:
        if y * sum(a * b for a, b in zip(w, x)) <= 0:
            w = [a + y * b for a, b in zip(w, x)]
            updates += 1
            print(updates, *w)
"""


def loading():
    yield (
        "File",
        "`load`",
        "Of `read_csv`'s time (2× at most)",
        "Peak memory, of the array's (4× at most)",
    )
    imports = "from perceptron_tui import load"
    idle = peak_megabytes(imports)
    for rows, places in ((100_000, 4), (1_000_000, 4), (1_000_000, None)):
        path = csv_file(rows, 20, 0.1, places)
        ours, theirs = best_of(3, partial(load, path), partial(pd.read_csv, path))
        memory = (peak_megabytes(f"{imports}; load({str(path)!r})") - idle) / (rows * 20 * 8 / 1e6)
        name = f"{rows:,}×20, {'17 digits' if places is None else '4 places'}"
        yield (
            name,
            ms(ours),
            times(ours / theirs, most=2),
            times(memory, most=4) if rows > 10**5 else "",
        )


def commands():
    yield "Whole process", "Ours", "The script", "Ratio", "Target"
    for rows, features, noise in ((150, 4, 0.1), (1_000_000, 20, 0), (1_000_000, 20, 0.1)):
        path = csv_file(rows, features, noise)
        ours, theirs = best_of(
            3,
            quietly(*APP, "train", path, "--json", "--epochs", "100"),
            quietly(sys.executable, "-c", USUAL_SCRIPT, path),
        )
        name = f"`train --json --epochs 100`, {rows:,}×{features}, {'noisy' if noise else 'clean'}"
        yield name, ms(ours), ms(theirs), times(theirs / ours, 2), "2×"

    path = csv_file(1000, 4, 0.1)
    train = ["train", str(path), "--max-epochs", "1000000", "--max-updates"]
    ours, theirs = best_of(
        3, quietly(*APP, *train, "1000000"), quietly(sys.executable, "-c", PLAIN_LOOP, path)
    )
    yield (
        "`train` printing a million updates, 1,000×4",
        ms(ours),
        ms(theirs),
        times(theirs / ours, 3),
        "3×",
    )
    few, many = (
        peak_megabytes(f"from perceptron_tui.cli.main import main; main({[*train, str(count)]})")
        for count in (10**6, 10**7)
    )
    yield (
        "Its memory for ten million, beside one million",
        f"{many:.0f} MB",
        "",
        times(many / few, most=1.1),
        "1×",
    )
