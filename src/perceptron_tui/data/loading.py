"""From a file to a Dataset."""

import os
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


def load(path: str | os.PathLike[str], **options: Any) -> Dataset:
    """Read a file. The options are the fields of DataOptions, as on the command line.

    Columns count from 1. Raises PerceptronError where a command would exit with status 2.
    What is left out or skipped is told in the Dataset's `notices`.
    """
    chosen = DataOptions.of(**options)
    _, _, dataset = build_dataset(read_table(Source.at(path), chosen), chosen)
    return dataset.transformed(degree=chosen.degree, standardize=chosen.standardize)
