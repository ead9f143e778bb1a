"""How to read a file, and which of it to use."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from perceptron_tui.errors import PerceptronError, check_flag

CHOICES = {
    "format": ("table", "counts"),
    "decimal": ("point", "comma"),
    "missing": ("ask", "skip", "fill"),
}


@dataclass(frozen=True)
class DataOptions:
    """Each field is the command-line option of the same name. None means: work it out."""

    label: str | None = None
    features: tuple[str, ...] | None = None
    positive: str | None = None
    negative: str | None = None
    classes: tuple[str, ...] | None = None
    """Some of the classes, or just "all"."""
    missing: str = "ask"
    encoding: str | None = None
    sheet: str | None = None
    format: str | None = None
    decimal: str | None = None
    standardize: bool = False
    degree: int = 1
    categories: tuple[str, ...] | None = None
    words: tuple[str, ...] | None = None
    labels: str | None = None
    """The path of a file that holds the labels."""
    separator: str | None = None

    def __post_init__(self) -> None:
        check_flag("standardize", self.standardize)
        for name, choices in CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise PerceptronError(
                    f"--{name} must be {' or '.join(choices)}, not '{getattr(self, name)}'."
                )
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
        for name in ("features", "classes", "categories", "words"):
            if (names := given.get(name)) is not None:
                names = names if np.iterable(names) else [names]
                names = names.split(",") if isinstance(names, str) else names
                given[name] = tuple(map(str, names)) or None
        return DataOptions(**given)

    @property
    def parsing(self) -> tuple[str | None, ...]:
        """The options that decide how bytes become a table."""
        return self.encoding, self.sheet, self.format, self.decimal, self.labels, self.separator
