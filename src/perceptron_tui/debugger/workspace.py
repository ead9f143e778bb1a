"""A request, opened: its data, settings and edits put together, ready to train on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import PerceptronError, Progress, unwatched
from perceptron_tui.data.examples import example_at
from perceptron_tui.data.features import Features, Ints
from perceptron_tui.data.labelled import LabelledTable
from perceptron_tui.data.loading import FileDataset, build_dataset
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.data.readers.formats import read_table
from perceptron_tui.data.rewriting import rewritten
from perceptron_tui.data.source import Source
from perceptron_tui.data.table import Table, Words
from perceptron_tui.data.text import clipped, counted, listed
from perceptron_tui.data.unseen.holding_out import hold_out, parted, read_test_file
from perceptron_tui.data.unseen.schema import Schema
from perceptron_tui.debugger.breakpoints import ROW_KINDS
from perceptron_tui.debugger.editing import apply_edits, cell_changes, checksum
from perceptron_tui.debugger.edits import Edit
from perceptron_tui.debugger.migration import from_version_1
from perceptron_tui.debugger.position import Position
from perceptron_tui.debugger.request import VERSION, Request, new_key
from perceptron_tui.debugger.settings import ON, Settings
from perceptron_tui.debugger.steady import steady_rate, steady_rule, suits_standardizing
from perceptron_tui.engine.options import idle_options
from perceptron_tui.engine.problem import Problem


@dataclass(frozen=True, eq=False)
class Workspace:
    request: Request
    """Without what no longer fits the file."""
    labelled: LabelledTable | None
    schema: Schema
    problem: Problem
    test: Dataset | None
    notices: list[str]
    """About the options and the test file."""
    whole: Dataset
    """The training rows with those that --split holds out: all that edits reach. Untransformed."""
    test_table: Table | None
    """The file that the held-out rows are from."""

    @property
    def dataset(self) -> Dataset:
        return self.problem.dataset

    @property
    def settings(self) -> Settings:
        return self.request.settings

    @property
    def all_notices(self) -> list[str]:
        return [*self.request.notices, *self.dataset.notices, *self.notices]

    @property
    def inputs(self) -> list[Path]:
        """The files that must never be written."""
        data = self.request.data
        paths = [data.path, data.origin_path] if isinstance(data, Source) else []
        return [path for path in (*paths, *self.settings.files.values()) if path]

    @property
    def summary(self) -> str:
        """What is being trained on, so that no guess goes unseen."""
        data, labelled = self.dataset, self.labelled
        label = f"Label in {labelled.table.title(labelled.roles.label)}" if labelled else "Label"
        classes = f"{clipped(data.positive, 30)} is positive, {clipped(data.negative, 30)} negative"
        if data.many:
            names = listed((clipped(name, 30) for name in data.classes), len(data.classes))
            classes = f"{len(data.classes):,} classes ({names})"
        held = f" and {len(self.test):,} held out" if self.test and self.request.seeds_data else ""
        size = f"{counted(len(data), 'row')}{held}, {counted(data.features.count, 'feature')}"
        return f"{size}. {label}: {classes}."

    @property
    def next_row(self) -> int:
        """The number for a row that is added."""
        last = self.labelled.table.height if self.labelled else self.whole.rows.max(initial=0)
        return 1 + max([int(last), *(max(edit.rows) for edit in self.request.edits)])

    def check_has_rows(self) -> None:
        if not len(self.dataset):
            raise PerceptronError(
                "The plane is empty. Draw on it in the app, and save it there with w."
            )

    def stamped(self, edit: Edit) -> Edit:
        """The edit, tied to what its rows now hold."""
        if isinstance(self.request.data, RandomPoints):
            return replace(edit, checksum=self.settings.rule.seed)
        if self.labelled is None:
            return edit
        return replace(edit, checksum=checksum(self.labelled.table, edit.rows))

    def edited_table(self, progress: Progress = unwatched) -> Iterator[str]:
        """The user's table as text, with nothing changed but what they edited."""
        dataset, source = self.whole, self.request.data
        if self.labelled and isinstance(source, Source):
            changes = cell_changes(self.labelled, self.schema.split, self.request.edits)
            return rewritten(self.labelled.table, source, changes, progress)
        if isinstance(source, RandomPoints):
            dataset = self.dataset  # Its held-out rows would come back as rows to train on.
        names = [*dataset.columns.names, "label"]
        numbers = np.column_stack([dataset.columns.rows(), np.full(len(dataset), np.nan)])
        words = Words(dataset.codes.astype(int), list(dataset.classes))
        table = Table(dataset.name, names, numbers, {len(names) - 1: words}, dataset.rows)
        return rewritten(table, None, {}, progress)


def open_workspace(request: Request, progress: Progress = unwatched) -> Workspace:
    data, options, labelled = request.data, request.settings.data, None
    held_rows: Ints = np.empty(0, np.int64)
    if request.path and example_at(request.path) == "plane":
        data = _empty_plane()
    if isinstance(data, Source):
        if (table := request.tables.get(options.parsing)) is None:
            table = read_table(data, options, progress)
            request.tables.clear()
            request.tables[options.parsing] = table
        request = _fitted(request, table)
        labelled, split, data = build_dataset(table, request.settings.data)
    elif isinstance(data, RandomPoints):
        request = _fitted_to_seed(request)
        held_rows = data.held_rows
        data = data.drawn(request.settings.rule.seed)
    elif _chooses_columns(request.settings):
        raise PerceptronError("Choose columns and classes in Python, as the Dataset is made.")
    elif isinstance(data, FileDataset):
        labelled, split, options = data.labelled, data.split, data.options
    progress(1)
    settings = request.settings
    if settings.split:  # Before the edits, so that they move no row in or out.
        data, held_rows = hold_out(data, settings.split, settings.rule.seed)
    whole = apply_edits(data, request.edits)
    edited, test = parted(whole, held_rows)
    if "steady" in settings.given:
        request = _steadied(request, edited)
        settings = request.settings
    standardize = settings.data.standardize and len(edited) > 0
    dataset = edited.transformed(degree=settings.data.degree, standardize=standardize)
    schema = Schema.of(labelled, split, dataset) if labelled else Schema.of_arrays(dataset)
    problem = Problem(dataset, settings.rule)
    notices = idle_options(settings.rule, settings.limits, seeds_data=request.seeds_data)
    if settings.rule.has_bias and len(dataset) > 2 and (name := dataset.features.constant_name()):
        notices.append(
            f"{clipped(name)} is constant, so it acts as a second bias. If it is meant as the "
            "bias, give --bias none."
        )
    test_table = labelled.table if labelled and test else None
    if test:
        test = test.transformed_like(dataset)
    elif settings.test is not None:
        test, test_table = read_test_file(settings.test, schema, labelled, options, progress)
    notices += test.notices if test else ()
    return Workspace(request, labelled, schema, problem, test, notices, whole, test_table)


def _chooses_columns(settings: Settings) -> bool:
    options = settings.changed({"steady": ""}).data if "steady" in settings.given else settings.data
    return replace(options, degree=1, standardize=False) != DataOptions()


def steady_options(settings: Settings, dataset: Dataset, from_file: bool) -> dict[str, str]:
    """What --steady would add to these settings. Options that are given win."""
    options, learner = steady_rule(settings.given), settings.rule.learner
    if not from_file:
        del options["missing"]
    if suits_standardizing(dataset) and not learner.multiplies:
        options["standardize"] = ON
    if learner.can_diverge and len(dataset):
        standardize = settings.data.standardize or "standardize" in options
        scaled = dataset.transformed(degree=settings.data.degree, standardize=standardize)
        options["rate"] = steady_rate(scaled)
    return {name: text for name, text in options.items() if name not in settings.given}


def _steadied(request: Request, dataset: Dataset) -> Request:
    """With the options that --steady stands for in its place."""
    options = steady_options(request.settings, dataset, isinstance(request.data, Source))
    words = " ".join(Settings(options).arguments) or "nothing beyond the options given"
    settled = request.answered({**options, "steady": ""})
    return replace(settled, notices=(*request.notices, f"--steady stands for {words}."))


def _empty_plane() -> Dataset:
    columns = Features.from_values(np.empty((0, 2)), ["x1", "x2"])
    return Dataset("plane.csv", columns, columns, np.empty(0, np.int16), np.empty(0, np.int64))


def _fitted(request: Request, table: Table) -> Request:
    if request.version == 1:
        request = replace(
            request, settings=from_version_1(table, request.settings), version=VERSION
        )
    return _still_valid(request, "file", table.fingerprint, lambda edit: checksum(table, edit.rows))


def _fitted_to_seed(request: Request) -> Request:
    settings = request.settings
    if settings.split or settings.test:
        raise PerceptronError("--random holds out rows of its own. Leave out --split and --test.")
    if _chooses_columns(settings):
        raise PerceptronError("--random has no file to read, nor columns or classes to choose.")
    seed = settings.rule.seed  # It stands for the points' contents.
    if not request.holds_work and request.position == Position():
        return replace(request, fingerprint=str(seed))  # Nothing is lost, so there is no notice.
    return _still_valid(request, "seed", str(seed), lambda _: seed)


def _still_valid(
    request: Request, origin: str, fingerprint: str, stamp: Callable[[Edit], int]
) -> Request:
    """The request without the edits, breakpoints and position that changed data makes void."""
    if request.fingerprint not in (None, fingerprint):
        points = tuple(point for point in request.breakpoints if point.kind not in ROW_KINDS)
        gone = "" if points == request.breakpoints else " and breakpoints on rows are gone"
        notices = (
            f"The {origin} has changed since, so the run starts again{gone}.",
            *request.notices,
        )
        request = replace(request, breakpoints=points, position=Position(), notices=notices)
    edits = tuple(edit for edit in request.edits if edit.checksum == stamp(edit))
    if edits != request.edits:
        dropped = "; ".join(edit.words for edit in request.edits if edit not in edits)
        notices = *request.notices, f"Not applied, as the rows have changed: {dropped}."
        # They stay in the old record, in case the file is put back.
        request = replace(request, edits=edits, notices=notices, key=new_key(), resumed=None)
    return replace(request, fingerprint=fingerprint)
