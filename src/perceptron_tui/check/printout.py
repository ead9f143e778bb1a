"""Choosing which numbers of a printout are the weights."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from perceptron_tui.check.replay import UserRun, wrong_rows
from perceptron_tui.check.statements import BIAS, COUNTS, LISTS, WEIGHTS, Table, read_tables
from perceptron_tui.check.steps import inputs_of, likeness_to_updates
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine.problem import Problem
from perceptron_tui.errors import Choice, PerceptronError, Progress, Question, unwatched
from perceptron_tui.readers.source import Source
from perceptron_tui.text import clipped, counted

MAX_BYTES = 200_000_000
_SAMPLED_LINES = 400
_MOST_TABLES = 30
_START = re.compile(r"(?i)\b(start|init)")
_NONE = -1
"""The column of a bias that is not printed."""


@dataclass(frozen=True, eq=False)
class _Reading:
    table: Table
    columns: Ints
    """A row for each class: the column of its bias, and then those of its weights."""
    evidence: tuple[float, bool, bool]
    """How like updates the steps are, whether it is named, and whether it fills its brackets."""


def read_printout(
    source: Source, problem: Problem, progress: Progress = unwatched, weights: str = ""
) -> tuple[list[UserRun], PerceptronError | None, list[str]]:
    """The likeliest readings, what to raise unless one is borne out, and notes for the report."""
    name = source.name
    with source.open() as file:
        if file.seek(0, os.SEEK_END) > MAX_BYTES:
            raise PerceptronError(
                f"{name} is past the limit of {MAX_BYTES // 10**6} MB for a trace. "
                "Check its first part."
            )
    tables = read_tables(name, source.text_blocks(progress), problem)
    if not (ranked := _ranked(tables, problem, weights)):
        width, vectors = problem.dataset.features.count, problem.units.vectors
        each = f" for each of {vectors} classes" if vectors > 1 else ""
        raise PerceptronError(
            f"{name} has no line with {counted(width, 'weight')}{each}. Print the bias and the "
            "weights after each update, as in 'w = [0, 0] b = -1', or give a Python program "
            "itself with --run. A program that prints at each update may have made none: from a "
            "zero start, the test y * score < 0 is never true. Use <= 0."
        )
    best = ranked[0]
    chosen = [best] if weights or best.table.values.size > 8_000_000 else _likeliest(ranked)
    runs = [_with_its_start(reading, ranked) for reading in chosen]
    if any("(#)" in table.shape for table in tables) and not (runs[0].weights < 0).any():
        refusal = PerceptronError(
            f"{name} has numbers in parentheses and none with a minus sign, so (0.5) may mean "
            "-0.5. Print the weights with minus signs, and no number alone in parentheses."
        )
        return runs, refusal, []
    if end := _end_of_first_run(run := runs[0], problem):
        first = replace(run, weights=run.weights[:end], lines=run.lines[:end], times_last_printed=1)
        note = f"Another run begins on line {run.lines[end, 0]}. It was not checked."
        return [first], None, [note]
    if weights or any(best.evidence):
        return runs, None, []
    shapes = {",".join(r.weights_from): c.table.shape for r, c in zip(runs, chosen, strict=True)}
    choices = [
        Choice(f"Numbers {places} of lines like {clipped(shape)}", {"weights": places})
        for places, shape in shapes.items()
    ]
    way_out = f"Give their places in a line, bias first: --weights {' or '.join(shapes)}."
    return runs, Question(f"Which numbers in {name} are the weights?", way_out, choices, []), []


def _ranked(tables: list[Table], problem: Problem, weights: str) -> list[_Reading]:
    """With equal evidence, longer tables come first, then later ones, then later columns."""
    inputs, readings = inputs_of(problem.dataset, 50_000), []
    data = _distinct(inputs[:, 1:])
    if weights:
        named = _named_columns(weights, problem)
        if not (tables := [table for table in tables if table.shape.count("#") > named.max()]):
            raise PerceptronError(f"--weights names number {named.max() + 1}, but no line has it.")
    longest = sorted(tables, key=lambda table: -len(table.lines))
    for table in dict.fromkeys(longest[:_MOST_TABLES] + tables[-_MOST_TABLES:]):
        roles, groups = _roles(table.shape)
        sample = table.values[:_SAMPLED_LINES]
        for columns in [named] if weights else _layouts(roles, sample, data, problem):
            run, own = _run(table, columns, _SAMPLED_LINES), groups[columns[columns != _NONE]]
            likeness = likeness_to_updates(run, inputs) if len(run.weights) > 3 else 0
            fills = bool(np.isin(groups, own).sum() == len(own))
            if len(columns) == 1:  # The weights are in one pair of brackets, or each has its own.
                fills &= len(set(groups[columns[0, 1:]])) == 1 or len(set(own)) == len(own)
            evidence = likeness, roles[columns[-1, -1]] == "weight", fills
            readings.append(_Reading(table, columns, evidence))

    def rank(reading: _Reading) -> tuple[object, ...]:
        table, columns, count = reading.table, reading.columns, len(reading.table.lines)
        is_start, has_bias = count == 1 and bool(_START.search(table.shape)), columns.min() >= 0
        return not is_start, reading.evidence, has_bias, count, table.lines[-1], columns[-1, -1]

    return sorted(readings, key=rank, reverse=True)


def _likeliest(ranked: list[_Reading]) -> list[_Reading]:
    """The best reading, and a few that its evidence does not rule out."""
    best, last = ranked[0], ranked[0].table.shape.count("#") - 1
    alike = [each for each in ranked if each.evidence >= best.evidence]
    alike = [each for each in alike if each.table is best.table or not best.evidence[0]]
    alike = ([each for each in alike if not _START.search(each.table.shape)] or alike)[:4]
    if len(best.table.lines) == 1 and best.table.shape.strip("#, "):
        return alike
    # A table most often ends with the weights, even if no step is one row.
    endings = [each for each in ranked if each.table is best.table and each.columns.max() == last]
    return list(dict.fromkeys(alike + endings))


def _named_columns(weights: str, problem: Problem) -> Ints:
    width, vectors = problem.dataset.features.count, problem.units.vectors
    places = [place.strip() for place in weights.split(",")]
    valid = {place for place in places if re.fullmatch(r"[1-9]\d{0,8}", place)}
    if len(valid) < len(places) or len(places) / vectors not in (width, width + 1):
        raise PerceptronError(
            f"For a trace, --weights takes the places of {vectors * (width + 1)} different numbers "
            "in a line, counted from 1 and bias first, as in 2,3,4. Leave out a bias that is not "
            "printed."
        )
    columns: Ints = np.array(places, int).reshape(vectors, -1) - 1
    return np.insert(columns, 0, _NONE, axis=1) if columns.shape[1] == width else columns


def _layouts(
    roles: list[str], sample: Floats, data: set[bytes], problem: Problem
) -> Iterator[Ints]:
    """The sets of columns that could be the weights. The data's own columns are not among them."""
    width, vectors = problem.dataset.features.count, problem.units.vectors
    is_numbered = len(sample) > 2 and (np.diff(sample[:, 0]) == 1).all()
    if is_numbered and len(roles) > vectors * (width + 1):
        roles[0] = "other"
    for start in range(min(20, len(roles) - width + 1)):
        span = slice(start, start + width)
        rows = set() if any(roles[span]) else _distinct(sample[:, span])
        if rows <= data and len(rows) >= min(4, len(data)):
            if len(roles) <= width + 2:
                return  # The rest of the line is a label, or a 1 for the bias.
            roles[span] = ["other"] * width
            break
    if vectors > 1:
        yield from _matrices(np.flatnonzero(np.array(roles) != "other"), problem)
        return
    wanted = "weight" if roles.count("weight") >= width else ""
    for start in (starts := range(len(roles) - width + 1)):
        is_inside = 20 <= start <= len(starts) - 20 and roles[start - 1] == wanted
        if is_inside or set(roles[start : start + width]) != {wanted}:
            continue
        beside = [i for i in (start - 1, start + width) if 0 <= i < len(roles)]
        biases = [i for i, role in enumerate(roles) if role == "bias"][:2]
        biases = biases or [i for i in beside if roles[i] in ("", "weight")]
        # A number that could be a faulty bias is never explained away, unless it counts the lines.
        if not (biases and problem.rule.has_bias) or (is_numbered and biases == [0]):
            biases.append(_NONE)
        yield from (np.array([[bias, *range(start, start + width)]]) for bias in biases)


def _matrices(usable: Ints, problem: Problem) -> Iterator[Ints]:
    """A row or a column for each class, with the biases first, last, apart or absent."""
    width, vectors = problem.dataset.features.count, problem.units.vectors
    cells = vectors * (width + 1)
    for start in sorted({*range(8), len(usable) - cells}):
        if start >= 0 and len(block := usable[start : start + cells]) == cells:
            for matrix in (block.reshape(vectors, -1), block.reshape(-1, vectors).T):
                yield from (matrix, np.roll(matrix, 1, axis=1))
            for biases, rest in (np.split(block, [vectors]), np.split(block, [-vectors])[::-1]):
                yield np.column_stack([biases, rest.reshape(vectors, -1)])
    if vectors * width <= len(usable) and (len(usable) < cells or not problem.rule.has_bias):
        rest = usable[-vectors * width :]
        for matrix in (rest.reshape(vectors, -1), rest.reshape(-1, vectors).T):
            yield np.insert(matrix, 0, _NONE, axis=1)


def _distinct(rows: Floats) -> set[bytes]:
    return {row.tobytes() for row in rows.round(2) + 0.0}


def _roles(shape: str) -> tuple[list[str], Ints]:
    """What the words call each number, and which brackets it is in."""
    roles, groups, lasting, group = [], [], "", 0
    for text in shape.split("#")[:-1]:
        word = ["", *re.findall(r"[^\W\d]\w*", text.replace("array", ""))][-1]
        opens, closes = "[" in text or "(" in text, "]" in text or ")" in text
        group += bool(word or "|" in text or ":" in text or opens != closes or "] " in text)
        role = lasting = "" if word or (closes and (not opens or text.strip("[](), "))) else lasting
        if BIAS.fullmatch(word):
            role = "bias"
        elif WEIGHTS.fullmatch(word):
            role = lasting = "weight"
        elif LISTS.fullmatch(word):
            role, lasting = "other", "other" if opens or word.endswith("s") else ""
        elif COUNTS.fullmatch(word) and not opens:
            role = "other"
        roles.append(role)
        groups.append(group)
    return roles, np.array(groups)


def _run(table: Table, columns: Ints, most_lines: int | None = None) -> UserRun:
    """The chosen numbers, without the lines that repeat the one before."""
    values, flat = table.values[:most_lines], columns.ravel()
    moved = (values[1:] != values[:-1])[:, flat[flat != _NONE]].any(axis=1)
    kept = np.flatnonzero(np.append(True, moved))
    weights = values[np.ix_(kept, flat)]
    weights[:, flat == _NONE] = 0
    # The weights share one format, and the biases may have another.
    precision = table.precision[:, columns] * (columns != _NONE)
    for kind in (slice(1), slice(1, None)):
        precision[:, :, kind] = precision[:, :, kind].max(axis=(1, 2), keepdims=True)
    places, digits = precision.reshape(2, -1)
    return UserRun(
        weights,
        np.broadcast_to(np.asarray(table.lines)[kept, None], weights.shape),
        tuple(str(column + 1) for column in flat if column != _NONE),
        has_bias=bool(flat[0] != _NONE),
        places=np.where(places > 0, places, np.inf),
        digits=np.where((places > 0) & (digits > 1), digits, np.inf),
        times_last_printed=int(len(values) - kept[-1]),
    )


def _with_its_start(reading: _Reading, ranked: list[_Reading]) -> UserRun:
    """The start is often printed in other words, before the rest."""
    run = _run(reading.table, reading.columns)
    for table, columns in ((each.table, each.columns) for each in ranked):
        alike = (np.argsort(columns, None) == np.argsort(reading.columns, None)).all()
        if alike and _START.search(table.shape) and table.lines[-1] < run.lines[0, 0]:
            start = _run(table, columns)
            if (start.weights[-1] != run.weights[0]).any():
                weights = np.vstack([start.weights[-1], run.weights])
                return replace(run, weights=weights, lines=np.vstack([start.lines[-1], run.lines]))
    return run


def _end_of_first_run(run: UserRun, problem: Problem) -> int:
    """Where weights that get every row right go back to the first ones; or 0."""
    returns = np.flatnonzero((run.weights[2:100_000] == run.weights[0]).all(axis=1)) + 2
    ends = (int(end) for end in returns[:20] if not wrong_rows(problem, run.weights[end - 1]))
    end = next(ends, 0) if problem.update_rule.converges else 0
    # The same weights over again are a bug that resets them, not another run.
    again = run.weights[end : 2 * end]
    return 0 if np.array_equal(again, run.weights[: len(again)]) else end
