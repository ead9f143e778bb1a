"""From a file to a Dataset, in whichever format it is."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from perceptron_tui.data.classes import choose_split
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import PerceptronError, Progress, unwatched
from perceptron_tui.data.lines import LineAccount
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.readers import arff, counts, delimited, libsvm
from perceptron_tui.data.readers.dialect import opening
from perceptron_tui.data.reading import Reading
from perceptron_tui.data.source import Block, Source, Text, survey
from perceptron_tui.data.table import Table


def read(source: Source, options: DataOptions, progress: Progress = unwatched) -> Table:
    """Tell the format by the content, and read the cells."""
    found = survey(source, progress)
    with source.open() as file:
        zipped = file.read(4) == b"PK\x03\x04"
    if zipped:
        from perceptron_tui.data.readers.workbook import read_workbook

        table = read_workbook(source, options.sheet, options.number_style, progress)
    elif options.sheet is not None:
        raise PerceptronError(f"{source.name} is not a workbook. Leave out --sheet.")
    else:
        text = Text(source, found, options.encoding, _never_back(progress))
        table = _read_text(text, options)
        table.format += f", {text.encoding.lower()}"
        table.encoding = text.encoding
    table.fingerprint = found.fingerprint
    return table


def _never_back(progress: Progress) -> Progress:
    """Accounting for the lines may take a second, quick pass over the text."""
    furthest = 0.0

    def report(share: float) -> None:
        nonlocal furthest
        furthest = max(furthest, share)
        progress(furthest)

    return report


def _read_text(text: Text, options: DataOptions) -> Table:
    rest = text.blocks()
    first = next(rest, None)
    if first is None or not first.text.strip():
        raise PerceptronError(f"{text.name} is empty. Choose a file with rows of numbers.")
    total = first.lines

    def later() -> Iterator[Block]:
        nonlocal total
        for block in rest:
            total += block.lines
            yield block

    table = _read_format(text, first, chain([first], later()), options)
    again = chain([first], islice(text.blocks(), 1, None))
    table.account = LineAccount.of(total, table.lines, table.other_lines, again)
    return table


def _read_format(text: Text, first: Block, blocks: Iterator[Block], options: DataOptions) -> Table:
    if arff.looks_like_arff(first):
        return arff.read_arff(text.name, blocks)
    if libsvm.looks_like_libsvm(opening(first)):
        return libsvm.read_libsvm(text.name, blocks)
    guess = counts.Guess(options.format == "counts") if options.format else counts.guess(first)
    reader = counts.read_counts if guess.is_counts else delimited.read_table
    table = reader(text.name, blocks, options.number_style)
    if guess.in_doubt:
        table.notes.append(guess.note)
    return table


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
