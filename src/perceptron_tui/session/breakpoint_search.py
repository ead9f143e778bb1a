"""Finding the updates at which breakpoints fire."""

from collections.abc import Sequence

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Mask
from perceptron_tui.engine.history import History
from perceptron_tui.experiment.request import Breakpoint
from perceptron_tui.explain.details import RowTracker

_MOST_JUDGED = 200


class BreakpointSearch:
    """Looks through updates already in the history, so both directions work alike."""

    def __init__(
        self, history: History, breakpoints: Sequence[Breakpoint], test: Dataset | None = None
    ) -> None:
        self._test = test
        self._history, self._problem = history, history.problem
        self._breakpoints = breakpoints
        self._trackers: dict[int, RowTracker] = {}
        kinds, problem = {breakpoint.kind for breakpoint in breakpoints}, self._problem
        self.most = problem.scoring_chunk_size if "at_most" in kinds else problem.chunk_size
        """How many updates can be searched in a moment."""
        if "on_the_line" in kinds:
            self.most = min(self.most, 1 + 2**21 // problem.width)
        if any(breakpoint.held_out for breakpoint in breakpoints):
            self.most = min(self.most, _MOST_JUDGED, 1 + 2**21 // problem.width)

    def find(self, first: int, last: int, backwards: bool) -> tuple[int, list[Breakpoint]] | None:
        """The nearest update after `first` and up to `last` at which any fire, and which do."""
        hits = [self._hits(breakpoint, first, last) for breakpoint in self._breakpoints]
        places = np.flatnonzero(np.logical_or.reduce(hits))
        if not len(places):
            return None
        place = int(places[-1 if backwards else 0])
        fired = [point for point, hit in zip(self._breakpoints, hits, strict=True) if hit[place]]
        return first + place + 1, fired

    def _hits(self, breakpoint: Breakpoint, first: int, last: int) -> Mask:
        history, problem = self._history, self._problem
        if breakpoint.kind == "at_most":
            return problem.wrong_counts(history.trail(first + 1, last)) <= breakpoint.number
        if breakpoint.kind == "on_the_line":
            return self._on_the_line(first, last)
        data = self._test if breakpoint.held_out else problem.dataset
        if data is None or (index := data.find(breakpoint.number)) is None:
            return np.zeros(last - first, bool)  # The row has been left out since.
        if breakpoint.kind == "causes" and not problem.update_rule.sums_an_epoch:
            return np.asarray(history.log(first, last).indices == index)
        if breakpoint.held_out:
            row = data.features.take(np.array([index]))
            lines = map(problem.classifier, history.trail(first, last))
            wrong: Mask = (
                np.array([line.scores(row).predicted[0] for line in lines]) != data.codes[index]
            )
        else:
            if index not in self._trackers:
                self._trackers[index] = RowTracker(history, index)
            _, wrong = self._trackers[index].follow(first, last)
        before, after = wrong[:-1], wrong[1:]
        if breakpoint.kind == "causes":
            return before
        return after > before if breakpoint.kind == "turns_wrong" else after < before

    def _on_the_line(self, first: int, last: int) -> Mask:
        problem, indices = self._problem, self._history.log(first, last).indices
        before = self._history.trail(first, last - 1)
        data = problem.dataset
        threshold = problem.rule.criterion.threshold
        if problem.update_rule.sums_an_epoch:
            scores = (problem.classifier(weights).scores(data.features) for weights in before)
            return np.array(
                [(s.wrong(data.codes) & (s.sides(threshold) == 0)).any() for s in scores]
            )
        gaps = problem.visit_scores(indices, before) - float(threshold / problem.units.score)
        hits = np.abs(gaps) <= problem.units.error_bound(before)
        for place in np.flatnonzero(hits):
            hits[place] = (
                problem.classifier(before[place]).judge(data, int(indices[place])).score
                == threshold
            )
        return np.asarray(hits)
