"""Data that several tests share."""

from pathlib import Path

import numpy as np
import pytest

from perceptron_tui import Dataset
from perceptron_tui.engine.trainer import Trainer
from perceptron_tui.experiment.edits import Edit, new_cells

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
needs_real_files = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")

CORNERS = [[0, 0], [1, 0], [0, 1], [1, 1]]
AND = Dataset.from_arrays(CORNERS, [-1, -1, -1, 1])
XOR = Dataset.from_arrays(CORNERS, [-1, 1, 1, -1])
# What the original C program printed on AND before it stopped too soon.
FIRST_EIGHT = "1 -1 0 0/2 0 1 1/3 -1 1 1/4 -2 0 1/5 -1 1 2/6 -2 0 2/7 -3 0 1/8 -2 1 2".split("/")  # noqa: SIM905
# One row in three is rare where x is 6, and none elsewhere, so the fewest mistakes ignore them.
RARE_CLASS = "x,label\n" + "".join(
    f"{n % 7},{'rare' if n % 21 == 6 else 'common'}\n" for n in range(168)
)


def relabel(dataset, row, name):
    return Edit("relabel", (row,), new_cells(dataset, {}, name))


def set_cell(dataset, row, place, value):
    return Edit("set", (row,), new_cells(dataset, {place: value}))


def saved_text(workspace):
    _, pieces = workspace.edited_table()
    return "".join(piece if isinstance(piece, str) else bytes(piece).decode() for piece in pieces)


def real(name):
    return SHARED / "data" / name


def sample(name):
    return ROOT / "sample_data" / name


def clouds(rows, features, seed=0, flipped=0.0, gap=0.5):
    """Points on either side of a gap, their labels, and the indices of the flipped ones."""
    random = np.random.default_rng(seed)
    normal = random.normal(size=features)
    normal /= np.linalg.norm(normal)
    points = random.normal(size=(rows, features))
    labels = np.where(points @ normal > 0, 1, -1)
    points = (points + gap * np.outer(labels, normal) + 1).round(3)
    flips = random.choice(rows, round(flipped * rows), replace=False)
    labels[flips] *= -1
    return points, labels, flips


def stepped_weights(problem, limits):
    """The weights after each update of a whole run, made one update at a time."""
    trainer, found = Trainer(problem, limits), {0: problem.units.start}
    while not (trainer.latest.stop and trainer.latest.stop.final):
        chunk = trainer.advance(1)
        found[chunk.updates] = chunk.weights
    return found
