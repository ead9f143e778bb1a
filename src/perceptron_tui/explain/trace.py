"""A run as lines of text, a line to an update, a visit or an epoch."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, slices
from perceptron_tui.data.limits import MAX_FEATURES
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.trainer import UpdateChunk
from perceptron_tui.errors import PerceptronError
from perceptron_tui.explain.arithmetic import summed_sizes
from perceptron_tui.model.base import without_rounding
from perceptron_tui.text import decimal_places, exact_text, plain_number, printable
from perceptron_tui.writing import csv_text, escape_formula

# This share of a weight's largest size so far may be rounding error. It leaves about 12 digits.
_NOISE = 2e-13


def parameter_name(problem: Problem, place: int, as_weight: bool = True) -> str:
    """The heading of one of the loop's weights. With `as_weight`, that of x1 is w1."""
    dataset = problem.dataset
    vector, column = divmod(place, len(problem.units.inputs))
    if not column:
        name = "b"
    elif problem.gram:
        name = f"{'α' if as_weight else 'alpha'}{dataset.rows[column - 1]}"
    else:
        name = (
            dataset.features.weight_name(column - 1)
            if as_weight
            else dataset.features.names[column - 1]
        )
    return f"{dataset.classes[vector]}:{name}" if dataset.is_multiclass else name


def why_no_trace(problem: Problem) -> str | None:
    """Why the updates cannot be listed, if they cannot: each line holds every weight."""
    count = problem.dataset.features.count
    if problem.gram or count <= MAX_FEATURES:
        return None
    return (
        f"The updates are not listed: each line would hold the weights of {count:,} features, "
        f"and the limit is {MAX_FEATURES:,}."
    )


class Trace:
    """The style `text` is `number b w1 … wd`. `csv` and `markdown` add epoch, row and a header."""

    def __init__(self, problem: Problem, style: str = "text", visits: bool = False) -> None:
        if reason := why_no_trace(problem):
            raise PerceptronError(f"{reason} Save the model instead.")
        self._problem, self._style, self._visits = problem, style, visits
        size, self._visit = len(problem.units.inputs), 0
        self._places = [at for at in range(problem.width + 1) if at % size or problem.rule.has_bias]
        self._weight_units = list(map(problem.units.of_place, self._places))
        self._peaks = np.abs(problem.units.start)
        if problem.update_rule.sums_an_epoch:
            units = [float(problem.units.of_place(at)) for at in range(size)]
            sums = np.tile(summed_sizes(problem) / units, problem.units.vectors)
            self._peaks = np.maximum(self._peaks, sums)
        rule = problem.rule
        self._rounds = (
            not problem.update_rule.fixed_steps or rule.decay or rule.balance or rule.kernel
        )

    @property
    def names(self) -> list[str]:
        problem = self._problem
        row = "rows" if problem.update_rule.sums_an_epoch and not self._visits else "row"
        where = ["epoch", row] if self._visits or self._style != "text" else []
        score = (
            ["lead" if problem.dataset.is_multiclass else "score", "updated"]
            if self._visits
            else []
        )
        weights = (parameter_name(problem, at, self._style == "markdown") for at in self._places)
        return ["update", *where, *score, *weights]

    def header(self) -> str:
        if self._style == "csv":
            return csv_text([map(escape_formula, self.names)])
        if self._style == "markdown":
            names = [re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", printable(n)) for n in self.names]
            return f"| {' | '.join(names)} |\n{'| ---: ' * len(names)}|\n"
        return ""

    def lines(self, chunk: UpdateChunk) -> Iterator[str]:
        """The text for the next part of the run, in pieces of whole lines."""
        problem, weights = self._problem, chunk.before
        summed = problem.update_rule.sums_an_epoch
        for part in slices(chunk.log.size, problem.width):
            log = chunk.log.part(part)
            visits, indices = log.visits, log.indices
            trail = problem.replay(weights, log)
            first, weights = chunk.first + part.start, trail[-1]
            if self._visits:
                end = problem.order.visit_after(int(visits[-1]))
                yield from self._visit_lines(first, trail, visits, end, chunk.exact)
                continue
            counts: list[Ints] = [np.arange(first + 1, first + len(trail))]
            if self._style != "text":
                counts += [
                    visits // problem.rows + 1,
                    log.steps if summed else problem.dataset.rows[indices],
                ]
            yield self._text(counts, [Fraction(1)] * len(counts), trail[1:], chunk.exact)
        if self._visits:
            none = chunk.log.visits[:0]
            yield from self._visit_lines(
                chunk.updates, weights[None], none, chunk.visit, chunk.exact
            )

    def _visit_lines(
        self, first: int, trail: Floats, updates: Ints, end: int, exact: bool
    ) -> Iterator[str]:
        problem, rows = self._problem, self._problem.rows
        while self._visit < end:
            start = self._visit
            stop = min(end, start + 2**16 // problem.width + 1)
            if problem.order.restarts or not problem.order.repeats:
                stop = min(stop, (start // rows + 1) * rows)
            self._visit = stop
            if problem.order.restarts and (updates[updates >= start][:1] < stop).any():
                stop = int(updates[updates >= start][0]) + 1
                self._visit = problem.order.visit_after(stop - 1)
            visits = np.arange(start, stop)
            indices = problem.order.indices(visits)
            before, after = (np.searchsorted(updates, visits, side) for side in ("left", "right"))
            scores = self._scores(indices, trail[before], exact)
            columns: list[NDArray[Any]] = [
                first + after,
                visits // rows + 1,
                problem.dataset.rows[indices],
                scores,
            ]
            units = [Fraction(1)] * 3 + [problem.units.score, Fraction(1)]
            yield self._text([*columns, after - before], units, trail[after], exact)

    def _scores(self, indices: Ints, weights: Floats, exact: bool) -> Floats:
        problem = self._problem
        if (
            exact and problem.units.error_bound(weights) >= 0.5
        ):  # Too large for float64 to get right.
            pairs = zip(map(problem.classifier, weights), indices.tolist(), strict=True)
            scores = [line.judge(problem.dataset, index).score for line, index in pairs]
            return np.array([score / problem.units.score for score in scores], object)
        return problem.visit_scores(indices, weights)

    def _text(
        self, columns: Sequence[NDArray[Any]], units: list[Fraction], trail: Floats, exact: bool
    ) -> str:
        cells = np.column_stack(
            [*columns, trail[:, self._places] if len(self._places) < trail.shape[1] else trail]
        )
        units = units + self._weight_units
        if self._rounds and not exact:
            cells, units = self._without_noise(cells, units, trail), [Fraction(1)] * len(units)
        text = comma_separated(cells, units, exact)
        if self._style == "markdown":
            return "| " + text.replace(",", " | ").replace("\n", " |\n| ") + " |\n"
        return (text.replace(",", " ") if self._style == "text" else text) + "\n"

    def _without_noise(self, cells: Floats, units: list[Fraction], trail: Floats) -> Floats:
        """In the user's numbers. A weight that has cancelled out reads 0, not 5e-17."""
        problem, sizes, peaks = self._problem, np.abs(cells), np.abs(trail)
        if not problem.update_rule.multiplies:  # A product keeps its digits however small it gets.
            peaks = np.maximum(np.maximum.accumulate(peaks), self._peaks)
            self._peaks = peaks[-1]
            sizes[:, -len(self._places) :] = peaks[:, self._places]
            # An RBF score can be tiny and still decide the class.
            if self._visits and problem.rule.kernel != "rbf":
                inputs = np.tile(problem.units.inputs, problem.units.vectors)
                sizes[:, -len(self._places) - 2] = peaks @ inputs
        scales = np.array(units, float)
        return without_rounding(cells * scales, sizes * scales * _NOISE + 1e-300)


class EpochTrace(Trace):
    """A line to an epoch: `epoch updates wrong loss b w1 … wd`, as they stand at its end."""

    def __init__(self, problem: Problem, style: str, test: Dataset | None) -> None:
        super().__init__(problem, style)
        self._test, self._epochs, self._updates = test, 0, 0

    @property
    def names(self) -> list[str]:
        weights = (parameter_name(self._problem, at, as_weight=False) for at in self._places)
        tested = ["test_wrong"] if self._test else []
        return ["epoch", "updates", "wrong", "loss", *tested, *weights]

    def lines(self, chunk: UpdateChunk) -> Iterator[str]:
        problem, weights, done = self._problem, chunk.before, 0
        # A run that stops within an epoch gets a line for that part of it.
        last = chunk.stop.epochs if chunk.stop else chunk.visit // problem.rows
        while self._epochs < last:
            self._epochs += 1
            end = int(np.searchsorted(chunk.log.visits, self._epochs * problem.rows))
            if end > done:
                weights, done = problem.advance(weights, chunk.log.part(slice(done, end))), end
            counts = [self._epochs, chunk.first + end - self._updates, *self._measures(weights)]
            self._updates = chunk.first + end
            cells = [*map(str, counts), self._text([], [], weights[None], chunk.exact)]
            yield (" " if self._style == "text" else ",").join(cells)

    def _measures(self, weights: Floats) -> list[int | float]:
        """The wrong rows, the loss, and the wrong test rows if there are test rows."""
        problem, data = self._problem, self._problem.dataset
        model = problem.classifier(weights)
        scores = model.scores(data.features)
        if problem.update_rule.has_squared_loss:
            losses = (data.labels - scores.values) ** 2
        else:
            losses = np.maximum(0, float(problem.rule.margin) - scores.margins(data.codes))
        wrong = int(np.count_nonzero(scores.wrong(data.codes)))
        loss = plain_number(float(f"{losses.mean():.12g}"))
        return [wrong, loss, *([model.errors(self._test)] if self._test else [])]


def comma_separated(cells: NDArray[Any], units: list[Fraction], exact: bool) -> str:
    """Each cell times its column's unit, as a person writes it."""
    places = {unit: decimal_places(unit) for unit in set(units)}
    digits = [float(unit * 10 ** (places[unit] or 0)) for unit in units]
    # The shortest form of a float is the decimal itself, if that has at most 15 digits.
    if not exact or (
        all(count is not None and count <= 22 for count in places.values())
        and cells.dtype != object
        and (np.abs(cells) * digits).max() < 1e15
    ):
        numbers = cells * [float(unit.numerator) for unit in units]
        numbers /= [float(unit.denominator) for unit in units]
        whole = exact and not any(places.values())
        ready = np.ascontiguousarray(numbers + 0.0, np.int64 if whole else np.float64)
        text = orjson.dumps(ready, option=orjson.OPT_SERIALIZE_NUMPY)[2:-1]
        if not whole:
            text = text.replace(b".0,", b",").replace(b".0]", b"]")
        if not (exact and b"e" in text):
            return text[:-1].replace(b"],[", b"\n").decode()
    return "\n".join(
        ",".join(exact_text(Fraction(cell) * unit) for cell, unit in zip(row, units, strict=True))
        for row in cells.tolist()
    )
