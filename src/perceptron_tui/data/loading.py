"""From a file to a Dataset."""

import os
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

from perceptron_tui.data.classes import Split
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.guessing.split import choose_split
from perceptron_tui.data.labelled import LabelledTable
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.readers.formats import read_table
from perceptron_tui.data.source import Source
from perceptron_tui.data.table import Table


def build_dataset(table: Table, options: DataOptions) -> tuple[LabelledTable, Split, Dataset]:
    """Choose the columns, the usable rows and the classes. The Dataset is not yet transformed."""
    labelled = LabelledTable.of(table, options)
    split = choose_split(table, labelled.classes, options)
    return labelled, split, labelled.dataset(split)


@dataclass(frozen=True, eq=False, kw_only=True)
class FileDataset(Dataset):
    """It knows how its file was read, so that a test file can be read alike."""

    labelled: LabelledTable = field(repr=False)
    split: Split = field(repr=False)
    options: DataOptions = field(repr=False)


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
    dataset = _file_dataset(read_table(Source.at(path), chosen), chosen)
    return dataset.transformed(degree=chosen.degree, standardize=chosen.standardize)


def _file_dataset(table: Table, options: DataOptions) -> FileDataset:
    labelled, split, dataset = build_dataset(table, options)
    parts = {each.name: getattr(dataset, each.name) for each in fields(Dataset)}
    if options.missing == "ask":
        parts["filled"] = partial(_file_dataset, table, replace(options, missing="fill"))
    return FileDataset(**parts, labelled=labelled, split=split, options=options)
