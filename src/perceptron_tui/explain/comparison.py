"""How one run differs from another."""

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

_MODELS = {"best": "Its pocket model", "average": "Its averaged model", "vote": "Its voted model"}
_ENDINGS = {
    "epochs": "finishes",
    "converged": "converges",
    "cycle": "cycles",
    "diverged": "diverges",
}


class Comparison(NamedTuple):
    before: str
    now: str
    difference: str
    model_before: Classifier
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
    ending = _ENDINGS.get(result.stop, "has not converged")
    model = _MODELS.get(run.problem.rule.keep, "It")
    text = f"{ending} after {work}. {model} misclassifies {wrong}"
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


def _next_updates(run: Run, count: int, progress: Progress) -> tuple[Ints, Floats]:
    """The rows and weights of so many more updates, or of all that are left. A sum has row 0."""
    problem, goal = run.problem, run.latest.updates + count
    rows, trails = [np.empty(0, int)], [np.empty((0, problem.width + 1))]
    while run.latest.updates < goal and not run.latest.stop:
        chunk = run.advance(goal - run.latest.updates)
        progress(run.share_done)
        rows.append(np.where(chunk.log.indices < 0, 0, problem.dataset.rows[chunk.log.indices]))
        trails.append(problem.replay(chunk.before, chunk.log)[1:])
    return np.concatenate(rows), problem.units.floats(np.concatenate(trails))


def _alike(before: Floats, now: Floats, scale: Fraction) -> Mask:
    """For each row of weights, whether it is the previous run's times the scale."""
    close = np.isclose(before * float(scale), now, rtol=1e-13, atol=0, equal_nan=True)
    return np.asarray(close.all(axis=1))


def _start_alike(first: Problem, second: Problem, scale: Fraction) -> bool:
    before, now = (problem.units.floats(problem.units.start[None]) for problem in (first, second))
    same_cut = first.rule.criterion.threshold * scale == second.rule.criterion.threshold
    return same_cut and before.shape == now.shape and bool(_alike(before, now, scale)[0])


def _difference(old: Run, new: Run, progress: Progress) -> str:
    """Say at which update the new run first has another row or other weights."""
    # If every step is the rate times a row, a new rate may do no more than scale the weights.
    problems, scale = (old.problem, new.problem), new.problem.rule.rate / old.problem.rule.rate
    if not (all(p.update_rule.fixed_steps for p in problems) and _start_alike(*problems, scale)):
        scale = Fraction(1)
    if not _start_alike(*problems, scale):
        return "The two runs differ before the first update."
    shared, count = 0, max(1, 2**18 // old.problem.width)
    while not (old.latest.stop and new.latest.stop):
        old_rows, before = _next_updates(old, count, progress)
        new_rows, now = _next_updates(new, count, progress)
        both = min(len(old_rows), len(new_rows))
        same = (old_rows[:both] == new_rows[:both]) & _alike(before[:both], now[:both], scale)
        if not same.all():
            at = int(same.argmin())
            row, then = (f"row {r}" if r else "an epoch" for r in (new_rows[at], old_rows[at]))
            why = "" if row == then else f" ({row} instead of {then})"
            return f"The new run differs from update {shared + at + 1:,}{why}."
        shared += both
        if len(old_rows) != len(new_rows):
            shorter = "new" if len(old_rows) > both else "previous"
            return f"The runs are the same until the {shorter} one ends, at update {shared:,}."
    if scale == 1 or not (shared or old.problem.units.start.any()):
        return "The two runs are the same at every update."
    return f"The new run is the same, with every weight multiplied by {short_text(scale)}."
