"""From a file to a Dataset, in whichever format it is."""

import os
from collections.abc import Sequence
from itertools import chain

from perceptron_tui.data.classes import choose_split
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import PerceptronError, Progress, unwatched
from perceptron_tui.data.formats import arff, counts, delimited, libsvm
from perceptron_tui.data.formats.dialect import opening
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.reading import Reading
from perceptron_tui.data.source import Source, Text, survey
from perceptron_tui.data.table import Table


def read(source: Source, options: DataOptions, progress: Progress = unwatched) -> Table:
    """Tell the format by the content, and read the cells."""
    found = survey(source, progress)
    with source.open() as file:
        zipped = file.read(4) == b"PK\x03\x04"
    if zipped:
        from perceptron_tui.data.formats.workbook import read_workbook

        table = read_workbook(source, options.sheet, options.decimal, progress)
    elif options.sheet is not None:
        raise PerceptronError(f"{source.name} is not a workbook. Leave out --sheet.")
    else:
        text = Text(source, found, options.encoding, progress)
        table = _read_text(text, options)
        table.format += f", {text.encoding.lower()}"
        table.encoding = text.encoding
    table.fingerprint = found.fingerprint
    return table


def _read_text(text: Text, options: DataOptions) -> Table:
    rest = text.blocks()
    first = next(rest, None)
    if first is None or not first.text.strip():
        raise PerceptronError(f"{text.name} is empty. Choose a file with rows of numbers.")
    blocks = chain([first], rest)
    if arff.looks_like_arff(first):
        return arff.read_arff(text.name, blocks)
    if libsvm.looks_like_libsvm(opening(first)):
        return libsvm.read_libsvm(text.name, blocks)
    if options.format == "counts" or (not options.format and counts.looks_like_counts(first)):
        return counts.read_counts(text.name, blocks, options.decimal)
    return delimited.read_table(text.name, blocks, options.decimal)


def load(
    path: str | os.PathLike[str],
    *,
    label: str | int | None = None,
    features: Sequence[str | int] | None = None,
    positive: str | float | None = None,
    negative: str | float | None = None,
    missing: str = "ask",
    encoding: str | None = None,
    sheet: str | int | None = None,
    format: str | None = None,
    decimal: str | None = None,
    standardize: bool = False,
    degree: int = 1,
) -> Dataset:
    """Read a file. The options are those of the command line; columns count from 1.

    Raises PerceptronError where a command would exit with status 2. What is left out or
    skipped is told in the Dataset's `notices`.
    """

    def text(value: object) -> str | None:
        return None if value is None else str(value)

    features = features.split(",") if isinstance(features, str) else features
    options = DataOptions(
        label=text(label),
        features=tuple(map(str, features)) if features else None,
        positive=text(positive),
        negative=text(negative),
        missing=missing,
        encoding=encoding,
        sheet=text(sheet),
        format=format,
        decimal=decimal,
    )
    reading = Reading.of(read(Source.at(path), options), options)
    split = choose_split(reading.table, reading.classes, options.positive, options.negative)
    return reading.dataset(split).transformed(degree=degree, standardize=standardize)
