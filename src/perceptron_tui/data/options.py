"""How to read a file, and which of it to use."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from perceptron_tui.errors import PerceptronError
from perceptron_tui.options import check_options, option, options_of


@dataclass(frozen=True)
class DataOptions:
    """Each field is the command-line option of the same name. None means: work it out."""

    # fmt: off
    label: str | None = option(
        "Common options", "COL", "The label's column: its name, or its number from 1.", common=True)
    features: tuple[str, ...] | None = option(
        "Common options", "COL,COL", "The columns to train on.", kind=tuple, common=True)
    positive: str | None = option(
        "Common options", "CLASS", "The positive class. By default, all others are negative.",
        common=True)
    classes: tuple[str, ...] | None = option(
        "Rows", "A,B,...", "The classes to train on, or all.", kind=tuple)
    negative: str | None = option("Rows", "CLASS", "The negative class.")
    standardize: bool = option(
        "Features", "", "Scale each feature to zero mean and unit variance.", False, common=True)
    degree: int = option(
        "Features", "N", "The degree of polynomial features, or of the poly kernel.", 1,
        common=True)
    missing: str = option(
        "Rows", "WAY", "Skip rows with missing values, or fill in the median.", "ask",
        choices=("ask", "skip", "fill"))
    categories: tuple[str, ...] | None = option(
        "Features", "COL,COL", "Also treat these columns as categories.", kind=tuple)
    words: tuple[str, ...] | None = option(
        "Features", "COL,COL", "Make a feature of each word in these columns.", kind=tuple)
    unscaled: str | None = option(
        "Features", "WHAT", "The kinds of column that --standardize does not scale.",
        choices=("noise", "vectors", "noise,vectors"), unset="none")
    labels: str | None = option(
        "Reading", "FILE", "A second file that holds the labels, in the rows' order.", unset="none")
    separator: str | None = option(
        "Reading", "S", "What separates the cells, if it was detected wrongly.")
    encoding: str | None = option(
        "Reading", "NAME", "The text's encoding, if it was detected wrongly.")
    sheet: str | None = option(
        "Reading", "NAME", "The workbook's sheet: its name, or its number from 1.")
    format: str | None = option(
        "Reading", "KIND", "counts: the file begins with its numbers of rows and features.",
        choices=("table", "counts"))
    decimal: str | None = option(
        "Reading", "MARK", "The decimal mark, where 1,234 could be read both ways.",
        choices=("point", "comma"))
    # fmt: on

    def __post_init__(self) -> None:
        check_options(self, DATA_OPTIONS)
        if self.classes and (self.positive is not None or self.negative is not None):
            raise PerceptronError(
                "--classes and --positive or --negative each choose the classes. Give one or "
                "the other."
            )

    @staticmethod
    def of(**given: Any) -> "DataOptions":
        """From Python's values: a name may be a number, and a list may be text with commas."""
        for name in ("label", "positive", "negative", "sheet", "labels"):
            if given.get(name) is not None:
                given[name] = str(given[name])
        for name, declared in DATA_OPTIONS.items():
            if declared.kind is tuple and (names := given.get(name)) is not None:
                names = names if np.iterable(names) else [names]
                names = names.split(",") if isinstance(names, str) else names
                given[name] = tuple(map(str, names)) or None
        return DataOptions(**given)

    @property
    def parsing(self) -> tuple[str | None, ...]:
        """The options that decide how bytes become a table."""
        return self.encoding, self.sheet, self.format, self.decimal, self.labels, self.separator


DATA_OPTIONS = options_of(DataOptions, "data")
