"""From files to rows: the training file, a second file read like it, and a table saved again."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import slices
from perceptron_tui.data.limits import check_shape
from perceptron_tui.data.matching import Match, NewRows, match_columns, match_to
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.preprocessor import Preprocessor
from perceptron_tui.data.table import Table
from perceptron_tui.errors import PerceptronError, Progress
from perceptron_tui.readers.formats import edited_file, read_table
from perceptron_tui.readers.source import Source
from perceptron_tui.readers.typed import kept_rows
from perceptron_tui.writing import csv_text, is_formula


def load(path: str | os.PathLike[str], **options: Any) -> Dataset:
    """Read a file. The options are the fields of DataOptions, as on the command line.

    Columns count from 1. Raises PerceptronError where a command would exit with status 2.
    What is left out or skipped is told in the Dataset's `notices`.
    """
    known = [each.name for each in fields(DataOptions)]
    if unknown := options.keys() - known:
        raise TypeError(
            f"load has no option {min(unknown)!r}. It takes {', '.join(known)}. Give split, test "
            "and steady to fit, train or debug."
        )
    chosen = DataOptions.of(**options)
    dataset = Dataset.of(read_table(Source.at(path), chosen), chosen)
    return dataset.transformed(
        degree=chosen.degree, standardize=chosen.standardize, unscaled=chosen.unscaled
    )


def read_new_rows(
    source: Source, fitted: Preprocessor, options: DataOptions, progress: Progress
) -> NewRows:
    """The rows of a file that a saved model is to classify."""
    match = match_columns(fitted, _read_like(fitted, source, options, progress), others={})
    return NewRows.of(fitted, match, accept_unknown=options.missing == "fill")


def read_test_rows(name: str, training: Dataset, progress: Progress) -> Dataset:
    """Read a --test file, with the training file's reading options only where it needs them."""
    fitted, given = training.preprocessor, training.options

    def read(options: DataOptions) -> Match:
        return match_to(training, _read_like(fitted, Source.file(name), options, progress))

    alike = DataOptions(separator=given.separator, encoding=given.encoding, sheet=given.sheet)
    for options in dict.fromkeys([DataOptions(), alike, replace(alike, separator=None)]):
        with suppress(PerceptronError):
            match = read(options)
            if options != DataOptions() or not _is_a_guess(match.table, training):
                break
    else:
        match = read(DataOptions())
    return NewRows.of(fitted, match, given.missing == "fill").as_test_rows(training)


def _is_a_guess(test: Table, training: Dataset) -> bool:
    """Whether its encoding or its sheet was guessed, where the training file's was given."""
    if test.encoding:
        return bool(training.options.encoding) and not test.encoding.lower().startswith("utf")
    # In the training file itself, the given sheet would be the training rows.
    return bool(training.options.sheet) and training.table.fingerprint != test.fingerprint


def _read_like(
    fitted: Preprocessor, source: Source, options: DataOptions, progress: Progress
) -> Table:
    """Read a second file, expecting the training file's headings and decimal mark."""
    expected = [field.heading for field in fitted.fields[:1000]]
    return read_table(source, options, progress, fitted.decimal, expected)


def edited_table(
    dataset: Dataset, source: Source | None, progress: Progress
) -> tuple[str, Iterable[str | bytes]]:
    """The table with its edits, in its own format if that can be written, and otherwise as CSV.

    Returns the file name's usual ending, and the contents in pieces that are made on demand.
    """
    own = edited_file(dataset.table, source, dataset.options, progress) if source else None
    return own or (".csv", _as_csv(dataset.table, progress))


def _as_csv(table: Table, progress: Progress) -> Iterator[str]:
    def guarded(cells: Iterable[str]) -> list[str]:
        return ["'" + cell if is_formula(cell) else cell for cell in cells]

    check_shape(f"{table.name}, written out as CSV", table.height, table.width - 1)
    table, columns = replace(table, columns=list(table.columns)), range(table.width)
    if table.has_header or table.label is not None:
        # An index that pandas wrote has no name, and is known by that.
        unnamed = table.has_header and table.label != 0 and not table.heading(0)
        yield csv_text([guarded("" if unnamed and not c else table.name_of(c) for c in columns)])
    rows = np.flatnonzero(kept_rows(table)).tolist()
    for part in slices(len(rows), table.width):
        progress(part.start / len(rows))
        yield csv_text(guarded(table.cell(row, column) for column in columns) for row in rows[part])
