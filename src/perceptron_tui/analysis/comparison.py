"""How one run differs from another."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.errors import Progress, unwatched
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.data.text import counted, short_text
from perceptron_tui.training.fitting import Result, Run
from perceptron_tui.training.problem import Problem
from perceptron_tui.training.rule import Limits


class Comparison(NamedTuple):
    before: Result
    now: Result
    difference: str

    def report(self) -> list[str]:
        return [
            self.difference,
            f"Before: {_outcome(self.before)}",
            f"Now:    {_outcome(self.now)}",
        ]


def _outcome(result: Result) -> str:
    ending = {
        "epochs": "finishes",
        "converged": "converges",
        "cycle": "cycles",
        "limit": "hits the limit",
    }
    work = f"{counted(result.updates, 'update')}, {counted(result.epochs, 'epoch')}"
    text = f"{ending[result.stop]} after {work}, {result.wrong:,} wrong"
    if len(result.weights) <= 3:
        text += f", at ({', '.join(short_text(w, 7) for w in (result.bias, *result.weights))})"
    return text


def compare_runs(
    before: tuple[Problem, Limits], now: tuple[Problem, Limits], progress: Progress = unwatched
) -> Comparison:
    old, new = Run(*before), Run(*now)
    difference = _difference(old, new, progress)
    return Comparison(old.finish(progress), new.finish(progress), difference)


def _updates(run: Run, progress: Progress) -> Iterator[tuple[Ints, Floats]]:
    """Row numbers and the weights after each, in pieces that are never empty."""
    problem = run.problem
    while not run.latest.stop:
        stretch = run.advance(max(1, 2**18 // problem.width))
        progress(run.share_done)
        if len(stretch.indices):
            trail = problem.replay(stretch.before, stretch.indices)[1:]
            yield problem.dataset.rows[stretch.indices], problem.floats(trail)


def _difference(old: Run, new: Run, progress: Progress) -> str:
    streams = _updates(old, progress), _updates(new, progress)
    pieces = [next(stream, None) for stream in streams]
    scale = new.problem.rule.rate / old.problem.rule.rate
    same_lines = (
        old.problem.width == new.problem.width
        and old.problem.rule.threshold * scale == new.problem.rule.threshold
    )
    shared = 0
    while pieces[0] and pieces[1]:
        (old_rows, old_trail), (new_rows, new_trail) = pieces[0], pieces[1]
        count = min(len(old_rows), len(new_rows))
        parting = np.flatnonzero(old_rows[:count] != new_rows[:count])
        if len(parting):
            place = int(parting[0])
            return (
                f"The runs part at update {shared + place + 1:,}: row {new_rows[place]} causes it "
                f"now, row {old_rows[place]} before."
            )
        same_lines = same_lines and np.allclose(
            old_trail[:count] * float(scale), new_trail[:count], rtol=1e-13, atol=0
        )
        shared += count
        for side, (rows, trail) in enumerate((pieces[0], pieces[1])):
            pieces[side] = (
                (rows[count:], trail[count:]) if count < len(rows) else next(streams[side], None)
            )
    if pieces[0] or pieces[1]:
        longer = "the old run went on" if pieces[0] else "the new run goes on"
        return f"The runs part at update {shared + 1:,}: the same rows until then, but {longer}."
    if not same_lines:
        return "The runs have the same rows in the same order, but other lines."
    if scale == Fraction(1):
        return "The runs have the same rows and the same weights at every update."
    return f"The runs have the same rows and the same lines, weights scaled by {short_text(scale)}."
