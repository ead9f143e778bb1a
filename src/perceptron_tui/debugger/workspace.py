"""Data, settings and edits put together, ready to train on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import PerceptronError, Progress, unwatched
from perceptron_tui.data.examples import example_at
from perceptron_tui.data.labelled import LabelledTable
from perceptron_tui.data.loading import build_dataset
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.readers.formats import read_table
from perceptron_tui.data.rewriting import rewritten
from perceptron_tui.data.schema import Schema
from perceptron_tui.data.source import Source
from perceptron_tui.data.table import Table, Words
from perceptron_tui.data.text import clipped, counted
from perceptron_tui.debugger.edits import Edit, apply_edits, cell_changes, checksum
from perceptron_tui.debugger.settings import Settings
from perceptron_tui.engine.classifier import Line
from perceptron_tui.engine.model import Model
from perceptron_tui.engine.options import idle_options
from perceptron_tui.engine.problem import Problem


class Origin:
    """Where the data comes from: a source, which is parsed only once, or arrays."""

    def __init__(self, data: Source | Dataset) -> None:
        self.data = data
        self.name = data.name
        self.path = data.path if isinstance(data, Source) else None
        self.real_path = self.path.resolve() if self.path else None
        self._parsed: tuple[object, Table] | None = None

    def table(self, options: DataOptions, progress: Progress = unwatched) -> Table | None:
        if not isinstance(self.data, Source):
            return None
        if self._parsed is None or self._parsed[0] != options.parsing:
            self._parsed = options.parsing, read_table(self.data, options, progress)
        return self._parsed[1]

    @property
    def arguments(self) -> list[str]:
        """How a command line names it."""
        if example := example_at(self.path):
            return ["--example", example]
        if self.path is None:
            return ["-" if isinstance(self.data, Source) else "FILE"]
        return [f"./{self.name}" if self.name.startswith("-") else self.name]


@dataclass(frozen=True, eq=False)
class Workspace:
    origin: Origin
    settings: Settings
    edits: tuple[Edit, ...]
    reading: LabelledTable | None
    schema: Schema
    problem: Problem
    test: Dataset | None
    notices: list[str]

    @staticmethod
    def open(
        origin: Origin,
        settings: Settings,
        edits: Sequence[Edit] = (),
        progress: Progress = unwatched,
    ) -> "Workspace":
        """Edits made to rows that have changed since are dropped, with a notice."""
        options, reading = settings.data, None
        table = origin.table(options, progress)
        if table is not None:
            reading, split, original = build_dataset(table, options)
        elif replace(options, degree=1, standardize=False) != DataOptions():
            raise PerceptronError("Arrays have no columns or classes to choose; only files do.")
        else:
            assert isinstance(origin.data, Dataset)
            original = origin.data

        notices = list(original.notices)
        kept = tuple(e for e in edits if table is None or e.checksum == checksum(table, e.rows))
        if len(kept) < len(edits):
            dropped = "; ".join(edit.words for edit in edits if edit not in kept)
            notices.append(f"Not applied, as the rows have changed: {dropped}.")
        progress(1)
        dataset = apply_edits(original, kept).transformed(
            degree=options.degree, standardize=options.standardize
        )
        schema = (
            Schema.of(reading, split, dataset.transform) if reading else Schema.of_arrays(dataset)
        )
        problem = Problem(dataset, settings.rule)
        if (
            settings.rule.has_bias
            and len(dataset) > 2
            and (name := dataset.features.constant_name())
        ):
            notices.append(
                f"{clipped(name)} is constant, so it acts as a second bias. If it is meant as the "
                "bias, give --bias none."
            )
        notices += idle_options(settings.rule, settings.limits)
        test = None
        if settings.test is not None:
            test = _held_out(settings.test, schema, progress)
            notices += test.notices
        return Workspace(origin, settings, kept, reading, schema, problem, test, notices)

    @property
    def dataset(self) -> Dataset:
        return self.problem.dataset

    @property
    def inputs(self) -> list[Path]:
        """The files that must never be written."""
        test = self.settings.test
        return [path for path in (self.origin.path, test and Path(test).expanduser()) if path]

    @property
    def summary(self) -> str:
        """What is being trained on, so that no guess goes unseen."""
        data, reading = self.dataset, self.reading
        label = f"Label in {reading.table.title(reading.roles.label)}" if reading else "Label"
        return (
            f"{counted(len(data), 'row')}, {counted(data.features.count, 'feature')}. {label}: "
            f"{clipped(data.positive, 30)} is positive, {clipped(data.negative, 30)} negative."
        )

    def stamped(self, edit: Edit) -> Edit:
        """The edit, tied to what its rows now hold."""
        return (
            replace(edit, checksum=checksum(self.reading.table, edit.rows))
            if self.reading
            else edit
        )

    def edited_table(self, progress: Progress = unwatched) -> Iterator[str]:
        """The user's table as text, with nothing changed but what they edited."""
        dataset, reading = self.dataset, self.reading
        if reading is None:
            names = [*dataset.columns.names, "label"]
            numbers = np.column_stack([dataset.columns.values, np.full(len(dataset), np.nan)])
            words = Words((dataset.labels > 0).astype(int), [dataset.negative, dataset.positive])
            table = Table(dataset.name, names, numbers, {len(names) - 1: words}, dataset.rows)
            return rewritten(table, None, {}, progress)
        assert isinstance(self.origin.data, Source)
        changes = cell_changes(reading, self.schema.split, self.edits)
        return rewritten(reading.table, self.origin.data, changes, progress)

    def model(self, line: Line) -> Model:
        return Model(self.schema, line, self.settings.rule.threshold, self.settings.rule.tie)


def _held_out(name: str, schema: Schema, progress: Progress) -> Dataset:
    rows = schema.read(Source.file(name), DataOptions(), progress)
    if rows.labels is None:
        raise PerceptronError(
            f"{name} cannot be a --test file: {rows.mismatch or 'it has no labels'}. "
            "Label it as the training file is."
        )
    known = np.flatnonzero(rows.labels)
    features = rows.features.take(known)
    unused = rows.skipped + len(rows.labels) - len(known)
    notices = (f"Test file: passed over {counted(unused, 'row')} with a gap or of another class.",)
    return Dataset(
        *(name, features, features, rows.labels[known], rows.numbers[known], *schema.split.names),
        notices=notices * bool(unused),
    )
