"""Choosing which numbers of a printout are the weights."""

import os
import pickle
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

import numpy as np

from perceptron_tui.check.replay import wrong_rows
from perceptron_tui.check.statements import BIAS, COUNTS, LISTS, WEIGHTS, Table, read_tables
from perceptron_tui.check.steps import inputs_of, multiples
from perceptron_tui.check.user_run import UserRun
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine.problem import Problem
from perceptron_tui.errors import Choice, PerceptronError, Progress, Question, unwatched
from perceptron_tui.readers.source import Source
from perceptron_tui.text import clipped, counted

MAX_BYTES = 200_000_000
MAX_SHAPES = 20_000

_SAMPLED_LINES = 400
_MOST_TABLES = 30
_MOST_READINGS = 4
_MOST_CELLS = 8_000_000
"""A longer run is read in only one way."""
_START = re.compile(r"(?i)\b(start|init)")
_NONE = -1
"""The column of a bias that is not printed."""


class Printout(NamedTuple):
    readings: list[UserRun]
    """The ways to read it that the evidence leaves, the likeliest first."""
    doubt: PerceptronError | None = None
    """What to ask if no reading turns out to be a run."""
    doubt_is_grave: bool = False
    """Whether to ask unless it matches under the given options."""
    next_run: int = 0
    """The line on which a second run begins."""


class _Evidence(NamedTuple):
    """For some columns being the weights. It is compared field by field."""

    steps_are_rows: bool
    """Whether several changes, and most of them, are multiples of the data's rows."""
    share: float
    """The share of such changes, halved if the bias does not move with them."""
    named: bool
    whole: bool
    """Whether they fill their brackets, or their line."""


@dataclass(frozen=True, eq=False)
class _Columns:
    shape: str
    columns: Ints
    """For each class, the column of its bias and then those of its weights."""
    evidence: _Evidence = _Evidence(True, 1, True, True)  # noqa: RUF009

    @property
    def places(self) -> tuple[str, ...]:
        return tuple(str(column + 1) for column in self.columns.tolist() if column != _NONE)

    def of(self, values: Floats) -> Floats:
        return np.where(self.columns == _NONE, 0.0, values[:, self.columns])


def read_printout(
    source: Source, problem: Problem, progress: Progress = unwatched, weights: str = ""
) -> Printout:
    with source.open() as file:
        if file.seek(0, os.SEEK_END) > MAX_BYTES:
            raise PerceptronError(
                f"{source.name} is past the limit of {MAX_BYTES // 10**6} MB for a trace. "
                "Check its first part."
            )
    width, vectors = problem.dataset.features.count, problem.units.vectors
    samples: dict[str, Table] = {}
    counts: Counter[str] = Counter()
    # Which numbers matter is known only at the end, so those of a long trace wait on disk.
    with SpooledTemporaryFile(30_000_000) as waiting:
        blocks = 0
        for tables in read_tables(source.name, source.text_blocks(progress), width, vectors):
            if not blocks:
                _drop_the_data(tables, problem)
            pickle.dump(tables, waiting)
            blocks += 1
            for shape, table in tables.items():
                samples[shape] = _sampled(samples.get(shape), table)
                counts[shape] += len(table.lines)
            if len(samples) > MAX_SHAPES:
                raise PerceptronError(
                    f"{source.name} is past the limit of {MAX_SHAPES:,} differently worded lines. "
                    "Keep only those with the weights."
                )
        common = {shape: samples[shape] for shape, _ in counts.most_common(_MOST_TABLES)}
        common |= dict(list(samples.items())[-_MOST_TABLES:])
        ranked = _named(weights, common, problem) if weights else _ranked(common, problem)
        if not ranked:
            raise _no_weights(source.name, problem)
        chosen, readings = _likeliest(ranked), list[UserRun]()
        for each in chosen if weights else _with_line_ends(chosen, counts, problem):
            if not readings or counts[each.shape] * len(each.columns) < _MOST_CELLS:
                waiting.seek(0)
                parts = (pickle.load(waiting).get(each.shape) for _ in range(blocks))
                run = _run(each, parts, counts[each.shape], samples[each.shape], vectors)
                readings.append(_with_its_start(run, each, ranked, samples))
    if any("(#)" in shape for shape in samples) and not (readings[0].weights < 0).any():
        doubt = PerceptronError(
            f"{source.name} has numbers in parentheses and none with a minus sign, so (0.5) may "
            "mean -0.5. Print the weights with minus signs, and no number alone in parentheses."
        )
        return Printout(readings, doubt, doubt_is_grave=True)
    if end := _end_of_first_run(readings[0], problem):
        run = readings[0]
        first = replace(run, weights=run.weights[:end], lines=run.lines[:end], times_last_printed=1)
        return Printout([first], next_run=int(run.lines[end, 0]))
    return Printout(readings, None if any(chosen[0].evidence) else _question(source.name, chosen))


def _drop_the_data(tables: dict[str, Table], problem: Problem) -> None:
    """A program may print its data first, in lines that look just like those of the weights."""
    rows, features = problem.rows, problem.dataset.features
    for shape, (values, lines, precision) in list(tables.items()):
        first = values[:rows, : features.count]
        # A line with room for the weights as well is a visit, which begins with its row.
        is_short = values.shape[1] < 2 * features.count + 1
        if not (is_short and len(values) > rows > 2):
            continue
        if np.allclose(first, features.rows(), rtol=5e-3, atol=1e-4):
            tables[shape] = Table(values[rows:], lines[rows:], precision)


def _sampled(sample: Table | None, table: Table) -> Table:
    """The first lines of a shape, and the precision of them all."""
    kept = min(_SAMPLED_LINES, 3 + 200_000 // table.values.shape[1])
    if sample is None:
        return Table(table.values[:kept].copy(), table.lines[:kept].copy(), table.precision)
    return Table(
        np.concatenate([sample.values, table.values[:kept]])[:kept],
        np.concatenate([sample.lines, table.lines[:kept]])[:kept],
        np.maximum(sample.precision, table.precision),
    )


def _named(weights: str, samples: dict[str, Table], problem: Problem) -> list[_Columns]:
    """The columns that --weights gives, in the commonest lines that have them."""
    width, vectors = problem.dataset.features.count, problem.units.vectors
    places = [place.strip() for place in weights.split(",")]
    valid = all(re.fullmatch(r"[1-9]\d{0,8}", place) for place in places)
    if (
        not valid
        or len(set(places)) < len(places)
        or len(places) / vectors not in (width, width + 1)
    ):
        raise PerceptronError(
            f"For a trace, --weights takes the places of {vectors * (width + 1)} different numbers "
            "in a line, counted from 1 and bias first, as in 2,3,4. Leave out a bias that is not "
            "printed."
        )
    columns = np.array(places, int).reshape(vectors, -1) - 1
    if columns.shape[1] == width:
        columns = np.insert(columns, 0, _NONE, axis=1)
    long_enough = [shape for shape in samples if shape.count("#") > columns.max()]
    if not long_enough:
        raise PerceptronError(f"--weights names number {columns.max() + 1}, but no line has it.")
    chooser = _Chooser(problem)
    judged = [chooser.judged(shape, samples[shape], columns.ravel()) for shape in long_enough]
    best = max(judged, key=lambda each: each.evidence)
    return [_Columns(best.shape, best.columns)]


def _ranked(samples: dict[str, Table], problem: Problem) -> list[_Columns]:
    """With equal evidence, longer tables come first, then later ones, then later columns."""
    chooser = _Chooser(problem)
    found = [each for shape, table in samples.items() for each in chooser.candidates(shape, table)]

    def rank(each: _Columns) -> tuple[object, ...]:
        lines = samples[each.shape].lines
        is_start = len(lines) == 1 and bool(_START.search(each.shape))
        has_bias = each.columns[0] != _NONE
        return not is_start, each.evidence, has_bias, len(lines), lines[-1], each.columns[-1]

    return sorted(found, key=rank, reverse=True)


def _likeliest(ranked: list[_Columns]) -> list[_Columns]:
    """The best, and those that its evidence does not rule out."""
    best = ranked[0].evidence
    if best.steps_are_rows:
        alike = [each for each in ranked if each.evidence == best and each.shape == ranked[0].shape]
    else:
        alike = [each for each in ranked if each.evidence[2:] >= best[2:]]
    later = [each for each in alike if not _START.search(each.shape)]
    return (later or alike)[:_MOST_READINGS]


def _with_line_ends(
    chosen: list[_Columns], counts: Counter[str], problem: Problem
) -> list[_Columns]:
    """A bare table most often ends with the weights, even if no step is one row."""
    shape, vectors = counts.most_common(1)[0][0], problem.units.vectors
    cells = vectors * (problem.dataset.features.count + problem.rule.has_bias)
    if shape.strip("#, ") or shape.count("#") < cells:
        return chosen
    columns = np.arange(shape.count("#"))[-cells:].reshape(vectors, -1)
    layouts = [columns, np.roll(columns, 1, axis=1)]  # The bias may be first or last.
    if not problem.rule.has_bias:
        layouts = [np.insert(columns, 0, _NONE, axis=1)]
    endings = (_Columns(shape, layout.ravel()) for layout in layouts)
    known = {(each.shape, each.places) for each in chosen}
    return [*chosen, *(each for each in endings if (shape, each.places) not in known)]


class _Chooser:
    def __init__(self, problem: Problem) -> None:
        self._width, self._vectors = problem.dataset.features.count, problem.units.vectors
        self._inputs, self._has_bias = inputs_of(problem.dataset, 50_000), problem.rule.has_bias
        self._data = {row.tobytes() for row in self._inputs[:, 1:].round(2) + 0.0}

    def candidates(self, shape: str, table: Table) -> Iterator[_Columns]:
        roles = _roles(shape)[0]
        for start in range(min(20, len(roles) - self._width + 1)):
            span = slice(start, start + self._width)
            if not any(roles[span]) and self._is_data(table.values[:, span]):
                roles[span] = ["other"] * self._width
                if len(roles) <= self._width + 2:
                    return  # The rest of the line is a label, or a 1 for the bias.
                break
        if self._vectors > 1:
            layouts = self._matrices([i for i, role in enumerate(roles) if role != "other"])
        else:
            layouts = self._vectors_in(roles, table.values)
        for columns in layouts:
            yield self.judged(shape, table, columns)

    def _vectors_in(self, roles: list[str], values: Floats) -> Iterator[Ints]:
        """Weights side by side, with a bias that is named or is next to them."""
        width = self._width
        wanted = "weight" if roles.count("weight") >= width else ""
        starts = range(len(roles) - width + 1)
        starts_tried = [
            s for s in starts if s < 20 or s > len(starts) - 20 or roles[s - 1] != wanted
        ]
        for start in starts_tried:
            if any(role != wanted for role in roles[start : start + width]):
                continue
            beside = [i for i in (start - 1, start + width) if 0 <= i < len(roles)]
            biases = [i for i, role in enumerate(roles) if role == "bias"][:2]
            biases = biases or [i for i in beside if roles[i] in ("", "weight")]
            # A number that could be a faulty bias is never explained away as no bias.
            if not self._has_bias or all(_counts_lines(values[:, i]) for i in biases):
                biases.append(_NONE)
            for bias in biases:
                yield np.array([bias, *range(start, start + width)])

    def _matrices(self, usable: list[int]) -> Iterator[Ints]:
        """A vector a class or a column a class, with the biases first, last, apart or absent."""
        width, vectors = self._width, self._vectors
        cells = vectors * (width + 1)
        for start in sorted({*range(8), len(usable) - cells}):
            if start >= 0 and len(block := np.array(usable[start : start + cells])) == cells:
                for matrix in (block.reshape(vectors, -1), block.reshape(-1, vectors).T):
                    yield matrix.ravel()
                    yield np.roll(matrix, 1, axis=1).ravel()
                for biases, rest in (np.split(block, [vectors]), np.split(block, [-vectors])[::-1]):
                    yield np.column_stack([biases, rest.reshape(vectors, -1)]).ravel()
        if vectors * width <= len(usable) and (len(usable) < cells or not self._has_bias):
            rest = np.array(usable[-vectors * width :])
            for matrix in (rest.reshape(vectors, -1), rest.reshape(-1, vectors).T):
                yield np.insert(matrix, 0, _NONE, axis=1).ravel()

    def _is_data(self, values: Floats) -> bool:
        rows = {row.tobytes() for row in values[: len(self._inputs)].round(2) + 0.0}
        everywhere = {row.tobytes() for row in values.round(2) + 0.0} <= self._data
        whole = everywhere or len(self._inputs) > len(self._data) > _SAMPLED_LINES
        return whole and rows <= self._data and len(rows) >= min(4, len(self._data))

    def judged(self, shape: str, table: Table, columns: Ints) -> _Columns:
        roles, groups = _roles(shape)
        shown = columns[columns != _NONE]
        run = _run(_Columns(shape, columns), [table], len(table.lines), table, self._vectors)
        with_bias, without = self._shares_of_rows(run)
        steps = len(run.weights) > 3 and max(with_bias, without) > 0.6
        whole = np.isin(groups, groups[shown]).sum() == len(shown)
        if self._vectors == 1:  # The weights are in one pair of brackets, or each has its own.
            whole &= len(set(groups[columns[1:]])) == 1 or len(set(groups[shown])) == len(shown)
        named = roles[columns[-1]] == "weight"
        share = with_bias if with_bias > 0.6 else without / 2
        evidence = _Evidence(steps, round(share, 1) * steps, named, bool(whole))
        return _Columns(shape, columns, evidence)

    def _shares_of_rows(self, run: UserRun) -> tuple[float, float]:
        """How many changes are a row's multiple: with the bias, and at one rate without it."""
        states, size = run.weights[:25], self._width + 1
        errors = 2 * run.tolerance(slice(1, 25))
        with_bias, still, rates = 0, 0, Counter[str]()
        for change, error in zip(np.diff(states, axis=0), errors, strict=True):
            moved = int(np.abs(change).argmax()) // size * size
            step, slack = change[moved : moved + size], error[moved : moved + size]
            balanced = self._vectors == 1 or np.allclose(
                change.reshape(-1, size).sum(axis=0), 0, atol=2 * error.max()
            )
            with_bias += balanced and len(multiples(self._inputs, step, slack)[0]) > 0
            factors = multiples(self._inputs[:, 1:], step[1:], slack[1:])[1]
            rates.update({f"{abs(factor):.1g}" for factor in factors[:50]} if balanced else ())
            still += not step[1:].any()
        steps, at_one_rate = max(1, len(states) - 1), max(rates.values(), default=0)
        without = at_one_rate / max(1, steps - still)
        return with_bias / steps if run.has_bias else without - 0.1, without


def _roles(shape: str) -> tuple[list[str], Ints]:
    """What the words call each number, and which brackets it is in."""
    roles, groups, lasting, group = [], [], "", 0
    for text in shape.split("#")[:-1]:
        words = re.findall(r"[^\W\d]\w*", text.replace("array", ""))
        opens, closes = "[" in text or "(" in text, "]" in text or ")" in text
        group += bool(words or "|" in text or ":" in text or opens != closes or "] " in text)
        role = lasting = (
            "" if words or (closes and (not opens or text.strip("[](), "))) else lasting
        )
        if words and BIAS.fullmatch(words[-1]):
            role = "bias"
        elif words and WEIGHTS.fullmatch(words[-1]):
            role = lasting = "weight"
        elif words and LISTS.fullmatch(words[-1]):
            role, lasting = "other", "other" if opens or words[-1].endswith("s") else ""
        elif words and COUNTS.fullmatch(words[-1]) and not opens:
            role = "other"
        roles.append(role)
        groups.append(group)
    return roles, np.array(groups)


def _counts_lines(column: Floats) -> bool:
    return len(column) > 2 and bool((np.diff(column) == 1).all())


def _run(
    chosen: _Columns, tables: Iterable[Table | None], count: int, sample: Table, vectors: int
) -> UserRun:
    """The chosen numbers, without the lines that repeat the one before."""
    weights, lines = np.empty((count, len(chosen.columns))), np.empty(count, np.int32)
    end = repeats = 0
    for table in filter(None, tables):
        states = chosen.of(table.values)
        new = np.append(
            not end or (states[0] != weights[end - 1]).any(), np.diff(states, axis=0).any(axis=1)
        )
        changed = np.flatnonzero(new)
        repeats = len(states) - changed[-1] if len(changed) else repeats + len(states)
        part = slice(end, end := end + len(changed))
        weights[part], lines[part] = states[changed], table.lines[changed]
    # The weights share one format, and the biases may have another.
    precision = chosen.of(sample.precision).reshape(2, vectors, -1)
    for kind in (slice(1), slice(1, None)):
        precision[:, :, kind] = precision[:, :, kind].max(axis=(1, 2), keepdims=True)
    places, digits = precision.reshape(2, -1)
    return UserRun(
        weights[:end],
        np.broadcast_to(lines[:end, None], weights[:end].shape),
        chosen.places,
        has_bias=bool(chosen.columns[0] != _NONE),
        places=np.where(places > 0, places, np.inf),
        digits=np.where((places > 0) & (digits > 1), digits, np.inf),
        times_last_printed=int(repeats),
    )


def _with_its_start(
    run: UserRun, chosen: _Columns, ranked: list[_Columns], samples: dict[str, Table]
) -> UserRun:
    """The start is often printed in other words, before the rest."""
    for each in ranked:
        table = samples[each.shape]
        alike = (np.argsort(each.columns) == np.argsort(chosen.columns)).all()
        if alike and _START.search(each.shape) and table.lines[-1] < run.lines[0, 0]:
            start = each.of(table.values[-1:])
            if (start != run.weights[0]).any():
                lines = np.vstack([np.full(start.shape, table.lines[-1]), run.lines])
                return replace(run, weights=np.vstack([start, run.weights]), lines=lines)
    return run


def _end_of_first_run(run: UserRun, problem: Problem) -> int:
    """Where weights that get every row right go back to the first ones; or 0."""
    returns = np.flatnonzero((run.weights[2:100_000] == run.weights[0]).all(axis=1)) + 2
    ends = (int(end) for end in returns[:20] if not wrong_rows(problem, run.weights[end - 1]))
    end = next(ends, 0) if problem.update_rule.converges else 0
    # The same weights over again are a bug that resets them, not another run.
    again = run.weights[end : 2 * end]
    return 0 if np.array_equal(again, run.weights[: len(again)]) else end


def _no_weights(name: str, problem: Problem) -> PerceptronError:
    each = f" for each of {problem.units.vectors} classes" if problem.dataset.is_multiclass else ""
    return PerceptronError(
        f"{name} has no line with {counted(problem.dataset.features.count, 'weight')}{each}. Print "
        "the bias and the weights after each update, as in 'w = [0, 0] b = -1', or give a Python "
        "program itself with --run. A program that prints at each update may have made none: from "
        "a zero start, the test y * score < 0 is never true. Use <= 0."
    )


def _question(name: str, candidates: list[_Columns]) -> Question:
    places = {",".join(each.places): each.shape for each in candidates}
    choices = [
        Choice(f"Numbers {text} of lines like {clipped(shape)}", {"weights": text})
        for text, shape in places.items()
    ]
    way_out = f"Give their places in a line, bias first: --weights {' or '.join(places)}."
    return Question(f"Which numbers in {name} are the weights?", way_out, choices, [])
