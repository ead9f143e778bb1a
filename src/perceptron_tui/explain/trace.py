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
_SCORE = 3
"""The column that holds the score of a visit."""


def parameter_name(problem: Problem, index: int, as_weight: bool = True) -> str:
    """The heading of the loop's weight at this index. With `as_weight`, that of x1 is w1."""
    data, (code, at) = problem.dataset, divmod(index, len(problem.units.inputs))
    if not at:
        name = "b"
    elif problem.gram:
        name = f"{'α' if as_weight else 'alpha'}{data.rows[at - 1]}"
    else:
        name = data.features.weight_name(at - 1) if as_weight else data.features.names[at - 1]
    return f"{data.classes[code]}:{name}" if data.is_multiclass else name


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
        rule, size, self._next_visit = problem.rule, len(problem.units.inputs), 0
        self._shown = [at for at in range(problem.width + 1) if at % size or rule.has_bias]
        self._units = list(map(problem.units.of_weight, self._shown))
        self._peaks = np.abs(problem.units.start)
        """The largest size of each weight so far, which bounds its rounding error."""
        if problem.update_rule.sums_an_epoch:
            units = [float(problem.units.of_weight(at)) for at in range(size)]
            self._peaks = np.maximum(self._peaks, summed_sizes(problem) / units)
        self._rounds = not rule.update_rule.fixed_steps or rule.decay or rule.balance or rule.kernel
        row = "rows" if rule.update_rule.sums_an_epoch else "row"
        score = "lead" if problem.dataset.is_multiclass else "score"
        columns = [] if style == "text" else ["epoch", row]
        columns = ["epoch", "row", score, "updated"] if visits else columns
        weights = (parameter_name(problem, at, style == "markdown") for at in self._shown)
        self.names = ["update", *columns, *weights]

    def header(self) -> str:
        if self._style == "csv":
            return csv_text([map(escape_formula, self.names)])
        if self._style == "markdown":
            names = [re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", printable(n)) for n in self.names]
            return f"| {' | '.join(names)} |\n{'| ---: ' * len(names)}|\n"
        return ""

    def lines(self, chunk: UpdateChunk) -> Iterator[str]:
        """The text for the next part of the run, in pieces of whole lines."""
        problem, weights, exact = self._problem, chunk.before, chunk.exact
        # A chunk with no update still has visits.
        for part in list(slices(chunk.log.size, problem.width)) or [slice(0, 0)]:
            log, first = chunk.log.part(part), chunk.first + part.start
            trail = problem.replay(weights, log)
            weights = trail[-1]
            if self._visits:
                is_last = part.stop == chunk.log.size
                end = chunk.visit if is_last else problem.order.visit_after(int(log.visits[-1]))
                for visits in self._visits_before(end, log.visits):
                    yield self._visit_text(visits, first, trail, log.visits, exact)
            elif log.size:
                columns: list[Ints] = [np.arange(first + 1, first + len(trail))]
                if self._style != "text":
                    summed = problem.update_rule.sums_an_epoch
                    rows = log.steps if summed else problem.dataset.rows[log.indices]
                    columns += [log.visits // problem.rows + 1, rows]
                yield self._text(columns, trail[1:], exact)

    def _visits_before(self, end: int, updated_at: Ints) -> Iterator[Ints]:
        """The numbers of the visits that are still to be listed, a few thousand at a time."""
        order = self._problem.order
        while (start := self._next_visit) < end:
            stop = min(end, start + 2**16 // self._problem.width + 1)
            if order.restarts or not order.repeats:
                stop = min(stop, (start // order.rows + 1) * order.rows)
            self._next_visit = stop
            among = updated_at[slice(*updated_at.searchsorted([start, stop]))]
            if order.restarts and len(among):  # The update ends its epoch.
                stop, self._next_visit = among[0] + 1, order.visit_after(int(among[0]))
            yield np.arange(start, stop)

    def _visit_text(
        self, visits: Ints, first: int, trail: Floats, updated_at: Ints, exact: bool
    ) -> str:
        problem, indices = self._problem, self._problem.order.indices(visits)
        before, after = updated_at.searchsorted(visits), updated_at.searchsorted(visits, "right")
        scores = problem.visit_scores(indices, trail[before])
        if exact and problem.units.error_bound(trail[before]) >= 0.5:  # Too large for float64.
            judged = map(problem.judge, trail[before], indices.tolist())
            scores = np.array([each.score / problem.units.score for each in judged], object)
        where = first + after, visits // problem.rows + 1, problem.dataset.rows[indices]
        return self._text([*where, scores, after - before], trail[after], exact)

    def _text(self, columns: Sequence[NDArray[Any]], trail: Floats, exact: bool) -> str:
        """A line for each row of weights, after its cells of the other columns."""
        weights = trail if self._problem.rule.has_bias else trail[:, self._shown]
        cells = np.column_stack([*columns, weights])
        units = [Fraction(1)] * len(columns) + self._units
        if self._visits:
            units[_SCORE] = self._problem.units.score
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
            sizes[:, -len(self._shown) :] = peaks[:, self._shown]
            # An RBF score can be tiny and still decide the class.
            if self._visits and problem.rule.kernel != "rbf":
                inputs = np.tile(problem.units.inputs, problem.units.vectors)
                sizes[:, _SCORE] = peaks @ inputs
        scales = np.array(units, float)
        return without_rounding(cells * scales, sizes * scales * _NOISE + 1e-300)


class EpochTrace(Trace):
    """A line to an epoch: `epoch updates wrong loss b w1 … wd`, as they stand at its end."""

    def __init__(self, problem: Problem, style: str, test: Dataset | None) -> None:
        super().__init__(problem, style)
        self._test, self._epochs, self._updates = test, 0, 0
        weights = self.names[-len(self._shown) :]
        self.names = ["epoch", "updates", "wrong", "loss", *["test_wrong"] * bool(test), *weights]

    def lines(self, chunk: UpdateChunk) -> Iterator[str]:
        problem, data, weights, done = self._problem, self._problem.dataset, chunk.before, 0
        # A run that stops within an epoch gets a line for that part of it.
        last = chunk.stop.epochs if chunk.stop else chunk.visit // problem.rows
        while self._epochs < last:
            self._epochs += 1
            end = int(chunk.log.visits.searchsorted(self._epochs * problem.rows))
            if end > done:
                weights, done = problem.advance(weights, chunk.log.part(slice(done, end))), end
            model = problem.classifier(weights)
            scores = model.scores(data.features)
            losses = np.maximum(0, float(problem.rule.margin) - scores.margins(data.codes))
            if problem.update_rule.has_squared_loss:
                losses = (data.labels - scores.values) ** 2
            made, self._updates = chunk.first + end - self._updates, chunk.first + end
            loss = plain_number(float(f"{losses.mean():.12g}"))
            cells = [self._epochs, made, scores.wrong(data.codes).sum(), loss]
            cells += [model.errors(self._test)] if self._test else []
            cells.append(self._text([], weights[None], chunk.exact))
            yield (" " if self._style == "text" else ",").join(map(str, cells))


def comma_separated(cells: NDArray[Any], units: list[Fraction], exact: bool) -> str:
    """Each cell times its column's unit, as a person writes it."""
    places = {unit: decimal_places(unit) for unit in set(units)}
    digits = [float(unit * 10 ** (places[unit] or 0)) for unit in units]
    are_decimals = cells.dtype != object and all(n is not None and n <= 22 for n in places.values())
    # The shortest form of a float is the decimal itself, if that has at most 15 digits.
    if not exact or (are_decimals and (np.abs(cells) * digits).max() < 1e15):
        numbers = cells * [float(unit.numerator) for unit in units]
        numbers /= [float(unit.denominator) for unit in units]
        whole = exact and not any(places.values())
        ready = np.ascontiguousarray(numbers + 0.0, np.int64 if whole else np.float64)
        # orjson writes numbers many times as quickly as Python does.
        text = orjson.dumps(ready, option=orjson.OPT_SERIALIZE_NUMPY)[2:-1]
        text = text.replace(b".0,", b",").replace(b".0]", b"]")
        if not (exact and b"e" in text):
            return text[:-1].replace(b"],[", b"\n").decode()
    return "\n".join(
        ",".join(exact_text(Fraction(cell) * unit) for cell, unit in zip(row, units, strict=True))
        for row in cells.tolist()
    )
