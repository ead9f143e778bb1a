"""The audit: every row ranked by how doubtful its label is, and that ranking in words."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.auditing.estimators import estimate
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.explain.rows import IDENTIFYING_HEADER, identifying_cells
from perceptron_tui.text import clipped, counted, listed, printable
from perceptron_tui.writing import csv_text, escape_formula

# These two were chosen on the first tables of benchmarks/audit.py.
FLAGGED_ABOVE = 0.8
_LEAST_USUAL_MARGIN = 0.625
_FEWEST_RECOGNIZED = 5
_LEAST_MARKEDNESS = 0.3
_PRIOR_ROWS = 5
_MOST_LISTED = 40
_LEAST_FOR_CELLS = 30


class ClassFlags(NamedTuple):
    """How many of one class's rows are flagged."""

    code: int
    flagged: int
    rows: int


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """`rows`, `doubts` and `suggested` are in one order, the most doubtful first."""

    dataset: Dataset
    indices: Ints
    doubts: Floats
    """Suspicion scores. Above 0 another class fits better, and at 1 as well as on its own rows."""
    suggested_codes: Ints

    @cached_property
    def rows(self) -> list[int]:
        return list(self.dataset.rows[self.indices].tolist())

    @cached_property
    def suggested(self) -> list[str]:
        """The class that fits each row best, which for most rows is their own."""
        return [self.dataset.classes[code] for code in self.suggested_codes.tolist()]

    @cached_property
    def in_unlearned_class(self) -> Mask:
        """The rows of each class that is suggested for too few of its own rows.

        The estimators have not learned such a class, so they doubt its right labels too.
        """
        codes, classes = self.dataset.codes[self.indices], len(self.dataset.classes)
        recognized = np.bincount(codes[codes == self.suggested_codes], minlength=classes)
        return np.asarray(recognized[codes] < _FEWEST_RECOGNIZED)

    @cached_property
    def is_guesswork(self) -> bool:
        """Whether the estimators tell the classes apart too poorly for a flag to mean much.

        The measure is markedness, which is 0 for guesses and at most 1. Accuracy would reward
        always naming the common class, and recall fails when a rare class is mostly wrong labels.
        """
        codes, named = self.dataset.codes[self.indices], self.suggested_codes
        sizes, times, hits = (
            np.bincount(each, minlength=len(self.dataset.classes))
            for each in (codes, named, codes[named == codes])
        )
        shares = sizes / len(codes)
        prior = _PRIOR_ROWS * shares  # The prior makes one lucky hit count for little.
        if_named = (hits + prior) / (times + _PRIOR_ROWS)
        if_not = (sizes - hits + prior) / (len(codes) - times + _PRIOR_ROWS)
        return bool(shares @ (if_named - if_not) < _LEAST_MARKEDNESS)

    @cached_property
    def flagged(self) -> Mask:
        return (self.doubts > FLAGGED_ABOVE) & ~self.in_unlearned_class & (not self.is_guesswork)

    @property
    def flagged_rows(self) -> list[int]:
        return list(self.dataset.rows[self.indices[self.flagged]].tolist())

    @cached_property
    def flags_by_class(self) -> list[ClassFlags]:
        """The classes that have rows, starting with the one that has the largest share flagged."""
        sizes = np.bincount(self.dataset.codes)
        flags = np.bincount(self.dataset.codes[self.indices[self.flagged]], minlength=len(sizes))
        counts = [
            ClassFlags(code, int(flags[code]), int(sizes[code]))
            for code in np.flatnonzero(sizes).tolist()
        ]
        return sorted(counts, key=lambda each: -each.flagged / each.rows)

    def as_json(self) -> dict[str, Any]:
        ranking = {"rows": self.rows, "doubts": self.doubts.tolist(), "suggested": self.suggested}
        return ranking | {"flagged_rows": self.flagged_rows}

    def __repr__(self) -> str:
        return f"Audit({self.flagged.sum()} of {len(self.dataset)} rows flagged)"


def audit(dataset: Dataset, *, progress: Progress = unwatched) -> Audit:
    """Rank the rows by how doubtful their labels are. `progress` may raise to cancel.

    >>> labels = ["low"] * 20 + ["high"] * 20
    >>> labels[3] = "high"
    >>> found = audit(Dataset.from_arrays([[x] for x in [*range(20), *range(50, 70)]], labels))
    >>> found.flagged_rows, found.suggested[0]
    ([4], 'low')
    """
    if not isinstance(dataset, Dataset):
        raise PerceptronError("audit takes a Dataset: use load(path) or Dataset.from_arrays(X, y).")
    if len(np.unique(dataset.codes)) < 2:
        raise PerceptronError("An audit needs rows of at least two classes.")
    margins, best = estimate(dataset, progress)
    # A common class also wins on many rows of a rare class beside it, but by less than on its own
    # rows. So each class's usual margin is its unit, or those rare rows would be flagged. The floor
    # keeps a class that barely wins on its own rows from claiming others on weak evidence.
    sizes = np.bincount(dataset.codes, minlength=len(dataset.classes))
    usual = np.bincount(dataset.codes, margins, minlength=len(sizes)) / sizes.clip(min=1)
    doubts = -margins / np.maximum(usual, _LEAST_USUAL_MARGIN)[best]
    ranked = np.argsort(-doubts, kind="stable")
    return Audit(dataset, ranked, doubts[ranked].round(4) + 0.0, best[ranked])


def verdict(found: Audit) -> str:
    flagged, rows = int(found.flagged.sum()), counted(len(found.dataset), "row")
    said = f"None of the {rows} is flagged."
    if flagged:
        said = (
            f"Flagged {flagged:,} of {rows}: another class fits them clearly better. This does "
            "not prove that a label is wrong, especially where classes overlap."
        )
    elif found.is_guesswork and not found.in_unlearned_class.all():
        said += (
            " The audit predicts these classes little better than guessing, so its suspicion "
            "scores are unreliable."
        )
    data = found.dataset
    if codes := np.unique(data.codes[found.indices[found.in_unlearned_class]]).tolist():
        names = listed((clipped(data.classes[code]) for code in codes), len(codes), 5)
        said += (
            f" A class is not flagged unless the audit recognizes at least {_FEWEST_RECOGNIZED} of "
            f"its rows, so it cannot check {'class' if len(codes) == 1 else 'classes'} {names}."
        )
    return said


def report(found: Audit, cells_of: Callable[[int], str], width: int) -> Iterator[str]:
    """Yield the report's lines. `cells_of` gives a row's text, which is cut to fit `width`."""
    yield verdict(found)
    data, ranks, counts = found.dataset, np.flatnonzero(found.flagged), found.flags_by_class
    if not len(ranks):
        return
    table = [["class", "rows", "flagged", "percent"]]
    for code, flagged, rows in counts[:_MOST_LISTED]:
        table.append([data.classes[code], f"{rows:,}", f"{flagged:,}", f"{flagged / rows:.1%}"])
    yield from ["", *map(str.rstrip, _aligned(table))]
    if len(counts) > _MOST_LISTED:
        yield f"And {len(counts) - _MOST_LISTED:,} more classes."

    yield ""
    table = [["row", "suspicion score", "class", "suggested", *(["id"] if data.has_ids else [])]]
    own_cells = ["cells"]
    for rank in ranks[:_MOST_LISTED].tolist():
        row, own = found.rows[rank], data.classes[data.codes[found.indices[rank]]]
        ids = [data.id_of(row)] if data.has_ids else []
        table.append([str(row), f"{found.doubts[rank]:.2f}", own, found.suggested[rank], *ids])
        own_cells.append(printable(cells_of(row)))
    for line, text in zip(_aligned(table), own_cells, strict=True):
        yield (line + clipped(text, max(_LEAST_FOR_CELLS, width - len(line)))).rstrip()
    if len(ranks) > _MOST_LISTED:
        yield f"And {len(ranks) - _MOST_LISTED:,} more. --csv lists every row."


def _aligned(table: list[list[str]]) -> list[str]:
    """Lines of equal length, with two spaces after each column."""
    table = [list(map(clipped, cells)) for cells in table]
    widths = [2 + max(map(len, column)) for column in zip(*table, strict=True)]
    return ["".join(map(str.ljust, cells, widths)) for cells in table]


def audit_as_csv(found: Audit) -> str:
    table: list[list[object]] = [[*IDENTIFYING_HEADER, "suggested", "doubt", "flagged"]]
    for rank, index in enumerate(found.indices.tolist()):
        facts = escape_formula(found.suggested[rank]), found.doubts[rank], int(found.flagged[rank])
        table.append([*identifying_cells(found.dataset, index), *facts])
    return csv_text(table)
