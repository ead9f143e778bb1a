"""A table with its columns' roles, its usable rows and its classes."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from perceptron_tui.data.classes import Classes, Split
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.encoding.applying import means_of
from perceptron_tui.data.encoding.columns import feature_names
from perceptron_tui.data.encoding.fitting import encoder_of, fit_encoding
from perceptron_tui.data.errors import PerceptronError, Question
from perceptron_tui.data.features import Mask
from perceptron_tui.data.guessing.gaps import rows_to_use, unused_parts, usable_rows
from perceptron_tui.data.guessing.roles import Roles, assign_roles
from perceptron_tui.data.guessing.sparse_roles import sparse_roles
from perceptron_tui.data.guessing.split import choose_split
from perceptron_tui.data.limits import MAX_FEATURES
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.sparse.table import SparseTable
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import clipped, listed

_MOST_LISTED = 100


@dataclass(frozen=True, eq=False)
class LabelledTable:
    table: Table
    roles: Roles
    usable: Mask
    """The rows with no missing value."""
    classes: Classes
    fills: bool = False
    """Whether gaps among numbers are filled."""

    @staticmethod
    def of(table: Table, options: DataOptions) -> "LabelledTable":
        if isinstance(table, SparseTable) and (roles := sparse_roles(table, options)):
            usable = table.complete_rows(roles.features) & ~table.missing_cells(roles.label)
            return LabelledTable(table, roles, usable, Classes.of(table, roles.label, usable))
        table = table.dense()
        try:
            roles = assign_roles(table, options)
        except Question:
            # A faulty cell is a likelier cause of the doubt, and no answer would mend it.
            faulty = [c for c in table.words if table.unconverted[c] == table.height]
            usable_rows(table, [column for column in faulty if not table.is_text(column)], None)
            raise
        usable = rows_to_use(table, roles, options.missing)
        classes = Classes.of(table, roles.label, usable)
        return LabelledTable(table, roles, usable, classes, options.missing == "fill")

    @property
    def skipped(self) -> int:
        return self.table.height - len(self.classes.codes)

    def check_classes(self, options: DataOptions) -> None:
        """Refuse what no choice of classes could mend, without asking for that choice."""
        if len(self.classes.names) == 1 or options.positive or options.negative or options.classes:
            choose_split(self.table, self.classes, options)

    def dataset(self, split: Split) -> Dataset:
        table, id_column = self.table, self.roles.id
        codes = split.codes(self.classes)
        indices = np.flatnonzero(self.usable)[codes >= 0]
        if not len(indices):
            raise PerceptronError(f"{table.name} has no row of {' or '.join(split.classes)}.")
        encode = encoder_of(table, self.roles.features, self.roles.kinds, self.fills)
        encoding, features = encode(indices + 1, indices + 1)
        return Dataset(
            table.name,
            columns=features,
            features=features,
            codes=codes[codes >= 0],
            rows=indices + 1,
            classes=split.classes,
            line_of=table.line_of,
            id_of=None if id_column is None else partial(table.cell_of, id_column),
            notices=tuple(self.notices()),
            encoding=encoding,
            encoded_from=encode,
        )

    def notices(self) -> list[str]:
        """What the user must hear even without asking: whatever of the file is not used."""
        notices = [*self.table.notes, *unused_parts(self.table, self.roles, self.usable)]
        if len(self.classes.names) == 1:
            notices.append(f"Every row is of one class, {clipped(self.classes.names[0])}.")
        return notices

    def as_json(self) -> dict[str, Any]:
        table, roles = self.table, self.roles
        indices = np.flatnonzero(self.usable)
        encoding = fit_encoding(table, roles.features, roles.kinds, indices, self.fills)
        columns, notes = roles.features, table.notes
        if len(columns) > MAX_FEATURES:
            notes = [*notes, f"Of {len(columns):,} features, the first {_MOST_LISTED} are listed."]
            columns = columns[:_MOST_LISTED]
        means = means_of(table, columns, indices, encoding).tolist()
        names = encoding.names or feature_names(table, columns)
        if encoding.encoders:
            columns = np.repeat(columns, [encoder.width for encoder in encoding.encoders]).tolist()
        features = zip(columns, names, means, strict=True)
        return {
            "rows": len(self.classes.codes),
            "format": table.format,
            "label_column": roles.label + 1,
            "classes": self.classes.counts,
            "features": [{"name": n, "column": c + 1, "mean": m} for c, n, m in features],
            "left_out": [
                {"column": column + 1, "name": table.heading(column), "why": why}
                for column, why in roles.left_out.items()
            ],
            "skipped_rows": self.skipped,
            "lines": table.account.as_json() if table.account else None,
            "notes": notes,
        }

    def report(self) -> list[str]:
        """The reading in full, a line at a time."""
        facts, table = self.as_json(), self.table
        classes = (f"{clipped(name)} ({count:,})" for name, count in facts["classes"].items())
        return [
            f"file      {table.name}",
            f"format    {table.format}",
            *([f"lines     {table.account}"] if table.account else []),
            f"rows      {facts['rows']:,}, and {self.skipped:,} skipped for a missing value",
            f"label     {table.title(self.roles.label)}",
            f"classes   {listed(classes, len(facts['classes']), 20)}",
            *(f"note      {note}" for note in facts["notes"]),
            *(f"left out  {table.title(c)}: {why}" for c, why in self.roles.left_out.items()),
            *(f"feature   {self._feature_text(**feature)}" for feature in facts["features"]),
        ]

    def _feature_text(self, name: str, column: int, mean: float) -> str:
        title = self.table.title(column - 1)
        if column - 1 in self.roles.kinds:
            title = f"{clipped(name, 60)}, from {title}"
        return f"{title}, mean {mean:.6g}"
