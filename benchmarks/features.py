"""Every feature, through commands, Python and keys, on an everyday table at three sizes."""

import os
import re
import subprocess
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import best_of, ms, seconds
from benchmarks.screen import ROOMY, Terminal, first_frame
from perceptron_tui import Dataset, Rule, audit, diagnose, fit, load, train
from perceptron_tui.sklearn import PerceptronClassifier
from tests.terminal.harness import APP

SIZES = 3000, 30_000, 300_000
HEADINGS = [f"{rows:,} rows" for rows in SIZES]


@cache
def orders(rows):
    """A shop's orders, with ids, dates, categories, missing values and classes that overlap."""
    random = np.random.default_rng(rows + 1)
    table = pd.DataFrame(
        {
            "order_id": [f"A{number:07}" for number in range(rows)],
            "day": pd.Timestamp("2025") + pd.to_timedelta(random.integers(0, 700, rows), "D"),
            "price": random.lognormal(3, 1, rows).round(2),
            "items": random.poisson(2, rows) + 1,
            "age": np.where(random.random(rows) < 0.03, np.nan, random.integers(18, 90, rows)),
            "distance": random.gamma(2, 40, rows).round(1),
            "shop": random.choice(["web", "app", "store"], rows),
            "region": random.choice([f"region {letter}" for letter in "ABCDEFGHIJKL"], rows),
        }
    )
    risk = np.log(table.price) + (table.shop == "web") + random.normal(0, 0.7, rows)
    path = Path(os.environ["BENCHMARK_FOLDER"]) / f"orders-{rows}.csv"
    table.assign(label=np.where(risk > 4.2, "returned", "kept")).to_csv(path, index=False)
    return path


COMMANDS = (
    "inspect FILE",
    "train FILE --steady --split 0.25 --json --save OUT.json",
    "predict OUT.json FILE",
    "train FILE --steady --split 0.25 --groups",
    "train FILE --steady --recall 0.8 --json --predictions OUT.csv",
    "train FILE --steady --by-epoch",
    "train FILE --steady --json --plot OUT.png",
    "train FILE --epochs 1 --keep best --max-updates 1000 --json",
    "train FILE --steady --rule passive-aggressive --json",
    "train FILE --steady --label region --json",
    "repeat FILE --steady --split 0.25 --runs 10",
    "diagnose FILE",
    "audit FILE",
)


def commands():
    yield "Whole process", *HEADINGS
    for command in COMMANDS:
        taken = []
        for rows in SIZES:
            path = orders(rows)
            line = command.replace("FILE", str(path)).replace("OUT", f"{path}-out")
            run = partial(subprocess.run, [*APP, *line.split()], capture_output=True)
            assert (ran := run()).returncode < 2, ran.stderr
            taken.append(seconds(run))
        yield f"`{command}`", *map(ms, taken)


def python_calls(rows):
    path = orders(rows)
    frame = pd.read_csv(path).dropna()
    X, y = frame[["price", "items", "age", "distance", "shop", "region"]], frame.label
    data = load(path)
    result, short = fit(data, steady=True), fit(data, epochs=1)
    numbers = pd.get_dummies(X).to_numpy(float)
    return {
        "load(path)": partial(load, path),
        "Dataset.from_arrays(frame, y)": partial(Dataset.from_arrays, X, y),
        "fit(data, steady=True, split=0.25)": partial(fit, data, steady=True, split=0.25),
        "list(train(data, epochs=1))": lambda: list(train(data, Rule(), epochs=1)),
        "result.predict(frame)": partial(result.predict, X),
        "result.history()": short.history,
        "result.plot()": result.plot,
        "diagnose(data)": partial(diagnose, data),
        "audit(data)": partial(audit, data),
        "PerceptronClassifier(epochs=20).fit": partial(
            PerceptronClassifier(epochs=20).fit, numbers, y.to_numpy()
        ),
    }


def python():
    yield "Call", *HEADINGS
    calls = [python_calls(rows) for rows in SIZES]
    for name in calls[0]:
        yield f"`{name}`", *(ms(best_of(2, each[name])[0]) for each in calls)


# What is done, the keys that lead up to it, and the key that is timed.
KEYS = (
    ("Run to the end", "", "c"),
    ("Step back", "", "S"),
    ("Step", "", "s"),
    ("List the misclassified rows", "", "m"),
    ("Open a row's details", "", "\r"),
    ("Search", "\x1b/shop=web", "\r"),
    ("Show the results", "a", "3"),
    ("Show the cutoff", "", "P"),
    ("Move the cutoff", "", "\x1b[C"),
    ("Find groups", "", "G"),
    ("Diagnose", "", "d"),
    ("Audit", "", "A"),
    ("Flip a label", "a", "f"),
    ("Undo", "", "z"),
)
IDLE = re.compile(r"\A(?!.*(running|Esc to cancel|Working|Looking |Comparing))", re.DOTALL)


def key_times(rows):
    with Terminal([*APP, orders(rows), "--steady", "--split", "0.25"], ROOMY) as terminal:
        terminal.sees("update 0")
        terminal.settle(3)
        for _, before, key in KEYS:
            for each in before:
                terminal.send(each)
                terminal.settle(0.3)
            began = time.perf_counter()
            first = first_frame(terminal, key)
            terminal.settle(1)
            terminal.sees(IDLE, timeout=120)
            terminal.settle(1)
            last = terminal.arrived_at - began
            yield ms(last) if last < 0.1 else f"{ms(first)}; {ms(last)}"


def keys():
    """If the work takes over 100 ms, the time to the first sign of it is given too."""
    yield "Key to frame", *HEADINGS
    times = [list(key_times(rows)) for rows in SIZES]
    for (name, _, _), *taken in zip(KEYS, *times, strict=True):
        yield name, *taken
