"""A look at the start of a small run, before the user has stepped through it."""

from dataclasses import replace
from typing import NamedTuple

from perceptron_tui.engine.generator import batches
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem, Weights
from perceptron_tui.engine.stopping import Stop

_MOST_WORK = 40_000
_MOST_LINES = 200


class Preview(NamedTuple):
    lines: list[Weights]
    stop: Stop | None


def preview(problem: Problem, limits: Limits) -> Preview:
    """It looks at so many visits on any machine, so that the plot's frame is always the same."""
    epochs = _MOST_WORK // (problem.order.rows * (problem.width + 6))
    lines = [problem.classifier(problem.units.start)]
    if not (epochs and problem.rows):
        return Preview(lines, None)
    most = limits.epoch_limit(problem.rule.order)
    run = batches(problem, replace(limits, max_epochs=min(epochs, most)))
    batch = next(run)
    while not batch.stop:
        batch = run.send(problem.batch)
        log = batch.log.part(slice(max(0, _MOST_LINES - len(lines))))
        lines += map(problem.classifier, problem.replay(batch.before, log)[1:])
    cut_short = batch.stop.reason == "limit" and epochs < most
    return Preview(lines, None if cut_short and batch.stop.epochs == epochs else batch.stop)
