"""Following a user's own run, so that the app can step through it like any other."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import islice
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import EXACT_RANGE, Floats, Ints
from perceptron_tui.engine.history import History
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.stopping import Stop
from perceptron_tui.engine.trainer import UpdateChunk
from perceptron_tui.errors import PerceptronError, Progress
from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.readers.source import Source
from perceptron_tui.rules.options import FloatWeights, Rule

if TYPE_CHECKING:
    from perceptron_tui.check.outcome import Check

_MOST_PLACES = 6
_MOST_LINES = 1_000_000
_LARGEST_WEIGHT = 1e100


class Followed(NamedTuple):
    """A user's program or trace, with the verdict on it."""

    name: str
    text: Sequence[str]
    """The program's source, or what it printed."""
    check: "Check"
    problem: "RecordedProblem"

    def line_of(self, update: int) -> int:
        """The line that made or printed this update, or 0 if there is none."""
        run = self.check.run
        if self.first_wrong == update and self.check.source_line:
            return self.check.source_line
        moved = run.weights[update] != run.weights[update - 1] if update else slice(None)
        return int(min(run.lines[update][moved].tolist(), default=0))

    @property
    def first_wrong(self) -> int | None:
        return self.check.difference.update if self.check.difference else None


def follow(workspace: Workspace, progress: Progress) -> Followed:
    """Judge the request's program, which has been recorded already, or its trace."""
    from perceptron_tui.check.verdict import check_runs, check_trace

    program, weights = workspace.request.program, workspace.request.weights
    problem, settings = workspace.problem, workspace.settings
    if isinstance(program, Source):
        check = check_trace(problem, settings.limits, program, progress, settings.given, weights)
        lines = (line for block in program.text_blocks() for line in block[:-1].split("\n"))
        name, text = program.name, list(islice(lines, _MOST_LINES))
    else:
        runs = program.runs(workspace.dataset, weights)
        check = check_runs(problem, settings.limits, runs, settings.given, progress)
        name, text = program.name, program.source
    rule = settings.changed(check.changes).rule.fitted(workspace.dataset)
    recorded = RecordedProblem(workspace.dataset, rule, check.run.weights, check.rows)
    return Followed(name, text, check, recorded)


class RecordedProblem(Problem):
    """A problem whose updates are looked up in a recording. Each has an epoch to itself."""

    is_recorded = True

    def __init__(self, dataset: Dataset, rule: Rule, weights: Floats, rows: Ints) -> None:
        """`weights` has the start and then each update's result. `rows` has each update's row."""
        # A run that blows up is followed for as long as its scores can be worked out.
        weights = weights[np.logical_and.accumulate((np.abs(weights) < _LARGEST_WEIGHT).all(1))]
        if not len(weights):
            raise PerceptronError("The first weights are not finite numbers, so there is no model.")
        places = _decimal_places(weights)
        units: dict[str, Any] = {"start": FloatWeights(weights[0])}
        if places is not None:
            units = {"rate": Fraction(1, 10**places)}
        test = {"tie": rule.tie, "threshold": rule.threshold, "margin": rule.margin}
        super().__init__(dataset, Rule(order="restart", **units, **test))
        self.counts = weights / [float(self.units.of_weight(i)) for i in range(weights.shape[1])]
        if self.units.exact:
            self.counts = np.rint(self.counts)
        self.units.start, updates = self.counts[0], len(weights) - 1
        self.log = self.new_log(updates)
        self.log.visits[:], self.log.indices[:] = np.arange(updates) * self.rows, rows[:updates]
        self.log.steps[:] = self.log.best_others[:] = 0

    @property
    def adds_rows(self) -> bool:
        return False

    def replay(self, weights: Floats, log: Log, columns: Ints | None = None) -> Floats:
        trail = np.concatenate([weights[None], self.counts[log.visits // self.rows + 1]])
        return trail if columns is None else trail[:, columns]

    def advance(self, weights: Floats, log: Log) -> Floats:
        return self.replay(weights, log.part(slice(-1, None)))[-1]  # type: ignore[no-any-return]

    def classes_moved(self, log: Log) -> Ints:
        """The two vectors that changed most, the one that gained the row first if that is known."""
        after = log.visits // self.rows + 1
        moves = np.abs(self.counts[after] - self.counts[after - 1])
        sizes = moves.reshape(log.size, self.units.vectors, len(self.units.inputs)).sum(axis=2)
        known = np.flatnonzero(log.indices >= 0)
        sizes[known, self.dataset.codes[log.indices[known]]] = np.inf
        return np.argsort(-sizes, axis=1, kind="stable")[:, :2]


def _decimal_places(weights: Floats) -> int | None:
    """How many places the weights have, if they are short decimals but for rounding."""
    for places in range(_MOST_PLACES + 1):
        scaled = weights * 10**places
        is_whole = np.abs(scaled - np.rint(scaled)).max() < 1e-7
        if is_whole and np.abs(scaled).max() < EXACT_RANGE**0.5:
            return places
    return None


def recorded_history(problem: RecordedProblem) -> History:
    """The whole of the user's run."""

    def advance(wanted: int) -> UpdateChunk:
        first, last = history.updates, min(problem.log.size, history.updates + wanted)
        visit, log = last * problem.rows, problem.log.part(slice(first, last))
        stop = Stop("epochs", last, visit, last) if last == problem.log.size else None
        before, after = problem.counts[[first, last]]
        return UpdateChunk(last, visit, before, after, log, problem.units.exact, stop)

    history: History = History(problem, Limits(), SimpleNamespace(advance=advance))
    while not history.complete:
        history.extend(problem.chunk_size)
    return history
