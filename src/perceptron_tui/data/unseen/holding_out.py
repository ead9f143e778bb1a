"""Rows to test on: a share of each class, or a second file."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import PerceptronError, Progress
from perceptron_tui.data.features import Ints, Mask
from perceptron_tui.data.labelled import LabelledTable
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.source import Source
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import counted
from perceptron_tui.data.unseen.matching import matching_columns
from perceptron_tui.data.unseen.schema import Rows, Schema


def hold_out(whole: Dataset, share: Fraction, seed: int) -> tuple[Dataset, Ints]:
    """All the rows, encoded from the training ones alone, and the numbers of those held out."""
    held = _drawn(whole, share, seed)
    if len(whole) and not held.any():
        raise PerceptronError(
            f"--split {float(share):g} holds out none of the {len(whole):,} rows: each class keeps "
            "one to train on. Give a larger share, or more rows."
        )
    if whole.encoding.encoders and whole.encoded_from:
        encoding, columns = whole.encoded_from(whole.rows[~held], whole.rows)
        whole = replace(whole, columns=columns, features=columns, encoding=encoding)
    return whole, whole.rows[held]


def parted(whole: Dataset, held_rows: Ints) -> tuple[Dataset, Dataset | None]:
    """The training rows and the held-out ones, of untransformed data."""
    held = np.isin(whole.rows, held_rows)
    if not held.any():
        return whole, None
    if held.all():
        raise PerceptronError("That would leave no row to train on.")
    return part_of(whole, ~held), replace(part_of(whole, held), notices=())


def _drawn(whole: Dataset, share: Fraction, seed: int) -> Mask:
    # NumPy promises that this generator never changes, so saved work keeps its split.
    shuffled = np.random.RandomState(seed).permutation(len(whole))
    by_class = shuffled[np.argsort(whole.codes[shuffled], kind="stable")]
    held = np.zeros(len(whole), bool)
    for members in np.split(by_class, np.cumsum(np.bincount(whole.codes))):
        nearest = int(len(members) * share + Fraction(1, 2))
        held[members[: min(nearest, len(members) - 1)]] = True
    return held


def part_of(whole: Dataset, chosen: Mask) -> Dataset:
    """Some of the rows, untransformed."""
    columns = whole.columns.take(np.flatnonzero(chosen))
    codes, rows = whole.codes[chosen], whole.rows[chosen]
    return replace(whole, columns=columns, features=columns, codes=codes, rows=rows)


def read_test_file(
    name: str,
    schema: Schema,
    training: LabelledTable | None,
    options: DataOptions,
    progress: Progress,
) -> tuple[Dataset, Table]:
    """`options` are those that the training file was read with."""
    rows = _read_alike(Source.file(name), schema, training, options, progress)
    if rows.codes is None or rows.columns is None or (table := rows.table) is None:
        raise PerceptronError(
            f"{name} cannot be a --test file: {rows.mismatch or 'it has no labels'}. "
            "Label it as the training file is."
        )
    known = np.flatnonzero(rows.codes >= 0)
    chosen = known if len(known) < len(rows.codes) else slice(None)
    unused = rows.skipped + len(rows.codes) - len(known)
    notice = f"Test file: passed over {counted(unused, 'row')} with a gap or of another class."
    id_column = _id_column(table, training) if training else None
    dataset = Dataset(
        name,
        columns=rows.columns.take(chosen),
        features=rows.features.take(chosen),
        codes=rows.codes[known],
        rows=rows.numbers[known],
        classes=schema.split.classes,
        transform=schema.transform,
        line_of=table.line_of,
        id_of=None if id_column is None else partial(table.cell_of, id_column),
        notices=(notice,) if unused else (),
        encoding=schema.encoding,
    )
    return dataset, table


def _read_alike(
    source: Source,
    schema: Schema,
    training: LabelledTable | None,
    options: DataOptions,
    progress: Progress,
) -> Rows:
    """The file may be saved as the training file is, or not. So what it shows itself wins."""
    alike = DataOptions(separator=options.separator, encoding=options.encoding, sheet=options.sheet)
    if alike == DataOptions():
        return schema.read(source, alike, progress)
    with suppress(PerceptronError):
        own = schema.read(source, DataOptions(), progress)
        if own.table and not _is_a_guess(own.table, training, options):
            return own
    for each in alike, replace(alike, separator=None):
        with suppress(PerceptronError):
            return schema.read(source, each, progress)
    return schema.read(source, DataOptions(), progress)


def _is_a_guess(test: Table, training: LabelledTable | None, options: DataOptions) -> bool:
    """Whether its encoding or its sheet was guessed, where the training file's was given."""
    if test.encoding:
        return bool(options.encoding) and not test.encoding.lower().startswith("utf")
    # In the training file itself, the given sheet would be the training rows.
    return bool(options.sheet and training and training.table.fingerprint != test.fingerprint)


def _id_column(test: Table, training: LabelledTable) -> int | None:
    column = training.roles.id
    return None if column is None else matching_columns(training.table, test)[column]
