"""Finding the weights in whatever a user's program printed."""

import os
import pickle
from collections.abc import Iterable
from dataclasses import dataclass, replace
from tempfile import SpooledTemporaryFile

import numpy as np

from perceptron_tui.check.candidates import Candidate, Sample, choose
from perceptron_tui.check.layouts import Layout
from perceptron_tui.check.rounding import Spellings
from perceptron_tui.check.statements import Size, Table, read_tables
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.readers.source import Source
from perceptron_tui.text import counted

MAX_BYTES = 200_000_000
MAX_SHAPES = 20_000

_MOST_READINGS = 8
_MOST_CELLS = 8_000_000
"""Past this many weights in all, there are no more readings, and a column has one tolerance."""
_SAMPLED = 2000
_SAMPLED_CELLS = 2_000_000
_HELD_BYTES = 30_000_000
_NO_UPDATES = (
    "A program that prints at each update may have made none: from a zero start, the strict test "
    "y * score < 0 never fires. Use <= 0."
)


@dataclass(frozen=True, eq=False)
class Printed:
    """The weights that one layout finds."""

    layout: Layout
    weights: Floats
    """Bias first; with many classes, one such vector after another.

    A line that repeats the one before is left out.
    """
    lines: Ints
    repeats: int
    held: int
    """How many times in a row the last weights were printed."""
    tolerance: Floats
    """How far each printed number may be from the true one."""
    hides_bias: bool = False
    """Whether the layout has no bias, although the number beside its weights could be one."""
    support: float = 0.0
    """From 0 to 1: how far the data's rows explain its first changes."""
    may_hide_signs: bool = False
    """Whether the text could have its negative numbers in parentheses, as accounts do."""


def read_printout(
    source: Source, dataset: Dataset, progress: Progress = unwatched
) -> list[Printed]:
    """The few readings of the text that are worth trying, the best supported first."""
    with source.open() as file:
        length = file.seek(0, os.SEEK_END)
    if not length:
        raise PerceptronError(f"{source.name} is empty. {_NO_UPDATES}")
    if length > MAX_BYTES:
        raise PerceptronError(
            f"{source.name} is past the limit of {MAX_BYTES // 10**6} MB for a trace. "
            "Check its first part."
        )
    size = Size(dataset.features.count, len(dataset.classes) if dataset.is_multiclass else 1)
    samples: dict[str, Sample] = {}
    # Which numbers matter is known only at the end, so those of a long trace wait on disk.
    with SpooledTemporaryFile(_HELD_BYTES) as waiting:
        blocks = 0
        for tables in read_tables(source.name, source.text_blocks(progress), size):
            pickle.dump(tables, waiting)
            blocks += 1
            _sample(samples, tables, len(dataset) + _SAMPLED)
            if len(samples) > MAX_SHAPES:
                raise PerceptronError(
                    f"{source.name} is past the limit of {MAX_SHAPES:,} differently worded lines. "
                    "Keep only those with the weights."
                )
        readings: list[Printed] = []
        cells = 0
        for candidate in choose(samples, dataset, size)[:_MOST_READINGS]:
            cells += candidate.count * size.cells
            if readings and cells > _MOST_CELLS:
                break
            waiting.seek(0)
            readings.append(_gather(candidate, (pickle.load(waiting) for _ in range(blocks))))
    if not readings:
        each = f" for each of {size.vectors} classes" if dataset.is_multiclass else ""
        raise PerceptronError(
            f"{source.name} has no line with {counted(size.width, 'weight')}{each}. Print the bias "
            "and the weights after each update, as in '1 -1 0 0' or 'w = [0, 0] b = -1'. "
            f"{_NO_UPDATES}"
        )
    if any("(#)" in shape for shape in samples) and not (readings[0].weights < 0).any():
        readings = [replace(reading, may_hide_signs=True) for reading in readings]
    return _without_counters(readings)


def _sample(samples: dict[str, Sample], tables: dict[str, Table], wanted: int) -> None:
    for shape, (values, lines, spellings) in tables.items():
        unspelled = Spellings(lines[:0], spellings.digits[:0])
        sample = samples.setdefault(shape, Sample(Table(values[:0], lines[:0], unspelled), 0))
        kept = sample.table
        room = min(wanted, 2 + _SAMPLED_CELLS // values.shape[1]) - len(kept.lines)
        sample.count += len(lines)
        sample.table = Table(
            np.concatenate([kept.values, values[:room]]),
            np.concatenate([kept.lines, lines[:room]]),
            kept.spellings.merged(spellings),
        )


def _gather(candidate: Candidate, blocks: Iterable[dict[str, Table]]) -> Printed:
    # Room that repeats leave unwritten takes no memory.
    weights = np.empty((candidate.count, candidate.size.cells))
    lines = np.empty(candidate.count, np.int32)
    is_long = weights.size > _MOST_CELLS
    tolerance = np.zeros(weights.shape[1] if is_long else weights.shape)
    end = held = 0
    for tables in blocks:
        if every := candidate.states(tables):
            states = every.changes(weights[end - 1] if end else None)
            if len(states.lines):
                held = int(np.count_nonzero(every.lines >= states.lines[-1]))
            else:
                held += len(every.lines)
            part = slice(end, end + len(states.lines))
            end = part.stop
            weights[part], lines[part] = states.weights, states.lines
            if is_long:
                tolerance = np.maximum(tolerance, states.tolerance.max(axis=0, initial=0))
            else:
                tolerance[part] = states.tolerance
    return Printed(
        candidate.layout,
        weights[:end],
        lines[:end],
        candidate.count - end,
        held,
        np.broadcast_to(tolerance, weights.shape)[:end],
        candidate.hides_bias,
        candidate.support,
    )


def _without_counters(printouts: list[Printed]) -> list[Printed]:
    """Beside weights that never move, a line's number looks like a weight that does."""
    still = {1 + p.repeats for p in printouts if len(p.weights) == 1 and not p.hides_bias}

    def only_counts(printed: Printed) -> bool:
        if len(printed.weights) < 2 or len(printed.weights) + printed.repeats not in still:
            return False
        steps = np.diff(printed.weights, axis=0)
        return bool((steps == steps[0]).all() and steps[0].sum() == np.abs(steps[0]).sum() == 1)

    return [printed for printed in printouts if not only_counts(printed)]
