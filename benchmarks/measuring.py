"""Data and clocks for the benchmarks."""

import os
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd


def points(rows, features, noise=0.0, places=4):
    """Gaussian rows labelled by a random plane, with a share of the labels flipped."""
    random = np.random.default_rng(rows + features)
    X = random.normal(size=(rows, features))
    X = X if places is None else X.round(places)
    y = np.where(X @ random.normal(size=features) > 0.1, 1, -1)
    y[random.random(rows) < noise] *= -1
    return X, y


@cache
def csv_file(rows, features, noise=0.0, places=4):
    X, y = points(rows, features, noise, places)
    path = Path(os.environ["BENCHMARK_FOLDER"]) / f"{rows}x{features}-{noise}-{places}.csv"
    pd.DataFrame(X).add_prefix("f").assign(label=y).to_csv(path, index=False)
    return path


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def best_of(repeats, *works):
    """The best time of each. They take turns, so a busy spell slows them all alike."""
    return np.min([[seconds(work) for work in works] for _ in range(repeats)], axis=0)


def quietly(*command):
    return lambda: subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def peak_megabytes(code):
    """The most memory that a fresh Python held while running the code."""
    report = "import sys; print(open('/proc/self/status').read(), file=sys.stderr)"
    ran = subprocess.run(
        [sys.executable, "-c", f"{code}\n{report}"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=True,
    )
    return int(ran.stderr.split("VmHWM:")[1].split()[0]) / 1000


def ms(time_in_seconds):
    value = 1000 * time_in_seconds
    return f"{value:.2g} ms" if value < 10 else f"{value:,.0f} ms"


def judged(text, met):
    return text if met else f"**{text}, missed**"


def times(ratio, least=0, most=np.inf):
    return judged(f"{ratio:.1f}×", least <= round(ratio, 1) <= most)
