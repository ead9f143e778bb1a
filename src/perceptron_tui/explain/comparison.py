"""How one run differs from another."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Run
from perceptron_tui.errors import Progress, unwatched
from perceptron_tui.model.base import Classifier
from perceptron_tui.model.linear import Linear
from perceptron_tui.text import counted, short_text

Piece = tuple[Ints, Floats]
"""Row numbers, and the weights after each one's update. An epoch's sum has row 0."""

_MODELS = {
    "last": "It",
    "best": "Its pocket model",
    "average": "Its averaged model",
    "vote": "Its voted model",
}
_ENDINGS = {
    "epochs": "finishes",
    "converged": "converges",
    "cycle": "cycles",
    "diverged": "diverges",
    "limit": "has not converged",
}


class Comparison(NamedTuple):
    before: str
    now: str
    difference: str
    line_before: Classifier
    """The model at the end of the previous run."""

    def report(self) -> list[str]:
        return [self.difference, f"The previous run {self.before}", f"The new run {self.now}"]


def _outcome(run: Run, other: Run, progress: Progress) -> str:
    """How a run ends, in words that follow "The new run"."""
    result, rows = run.finish(progress), run.problem.rows
    work = f"{counted(result.updates, 'update')} in {counted(result.epochs, 'epoch')}"
    wrong = counted(result.wrong, "row") if result.wrong else "no row"
    if result.wrong and rows != other.problem.rows:
        wrong = f"{result.wrong:,} of {rows:,} rows"
    model = _MODELS[run.problem.rule.keep]
    text = f"{_ENDINGS[result.stop]} after {work}. {model} misclassifies {wrong}"
    if isinstance(result.line, Linear) and len(result.line.counts) <= 4:
        bias, *weights = (short_text(number, 7) for number in result.line.floats)
        text += f", with b = {bias} and w = ({', '.join(weights)})"
    return f"{text}."


def compare_runs(
    before: tuple[Problem, Limits], now: tuple[Problem, Limits], progress: Progress = unwatched
) -> Comparison:
    old, new = Run(*before), Run(*now)
    difference = _difference(old, new, progress)
    outcomes = _outcome(old, new, progress), _outcome(new, old, progress)
    return Comparison(*outcomes, difference, old.result().line)


def _updates(run: Run, progress: Progress) -> Iterator[Piece]:
    problem = run.problem
    while not run.latest.stop:
        chunk = run.advance(max(1, 2**18 // problem.width))
        progress(run.share_done)
        if chunk.log.size:
            trail = problem.replay(chunk.before, chunk.log)[1:]
            rows = np.where(chunk.log.indices < 0, 0, problem.dataset.rows[chunk.log.indices])
            yield rows, problem.units.floats(trail)


def _side_by_side(old: Run, new: Run, progress: Progress) -> Iterator[tuple[Piece, Piece]]:
    """Pair the runs' updates in equal pieces. If one run ends first, its last piece is empty."""
    streams = _updates(old, progress), _updates(new, progress)
    nothing: Piece = np.empty(0, np.int64), np.empty((0, 0))
    pieces = [next(stream, nothing) for stream in streams]
    while count := min(len(rows) for rows, _ in pieces):
        before, now = ((rows[:count], trail[:count]) for rows, trail in pieces)
        yield before, now
        pieces = [
            (rows[count:], trail[count:]) if count < len(rows) else next(stream, nothing)
            for stream, (rows, trail) in zip(streams, pieces, strict=True)
        ]
    if any(len(rows) for rows, _ in pieces):
        yield pieces[0], pieces[1]


def _differ(before: Floats, now: Floats, scale: Fraction) -> Mask:
    """For each row of weights, whether it differs from the previous run's times the scale."""
    close = np.isclose(before * float(scale), now, rtol=1e-13, atol=0, equal_nan=True)
    return np.asarray(~close.all(axis=1))


def _start_alike(first: Problem, second: Problem, scale: Fraction) -> bool:
    threshold = first.rule.criterion.threshold * scale
    if first.width != second.width or threshold != second.rule.criterion.threshold:
        return False
    before, now = (problem.units.floats(problem.units.start[None]) for problem in (first, second))
    return not _differ(before, now, scale)[0]


def _scale(first: Problem, second: Problem) -> Fraction:
    """The factor by which a change of rate only scales the weights, or else 1.

    That needs every step to be the rate times a row, and the start and threshold to be scaled too.
    """
    ratio = second.rule.rate / first.rule.rate
    fixed_steps = first.update_rule.fixed_steps and second.update_rule.fixed_steps
    return ratio if fixed_steps and _start_alike(first, second, ratio) else Fraction(1)


def _difference(old: Run, new: Run, progress: Progress) -> str:
    """Say at which update the new run first has another row or other weights."""
    scale, shared = _scale(old.problem, new.problem), 0
    if not _start_alike(old.problem, new.problem, scale):
        return "The two runs differ before the first update."
    for (old_rows, old_trail), (new_rows, new_trail) in _side_by_side(old, new, progress):
        if len(old_rows) != len(new_rows):
            shorter = "new" if len(old_rows) else "previous"
            return f"The runs are the same until the {shorter} one ends, at update {shared:,}."
        different = np.flatnonzero((old_rows != new_rows) | _differ(old_trail, new_trail, scale))
        if len(different):
            at = different[0]
            now, then = (
                f"row {row}" if row else "an epoch" for row in (new_rows[at], old_rows[at])
            )
            why = "" if now == then else f" ({now} instead of {then})"
            return f"The new run differs from update {shared + at + 1:,}{why}."
        shared += len(old_rows)
    if scale == 1 or not (shared or old.problem.units.start.any()):
        return "The two runs are the same at every update."
    return f"The new run is the same, with every weight multiplied by {short_text(scale)}."
