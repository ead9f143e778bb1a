"""Opening a Request: reading its data, applying its edits and setting aside the test rows."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Ints
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.data.table import MatrixColumns
from perceptron_tui.engine.limits import idle_options
from perceptron_tui.engine.problem import Problem
from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.experiment.edits import Edit, cell_changes, checksum, without_effect
from perceptron_tui.experiment.migration import as_it_was_read, migrated_edits
from perceptron_tui.experiment.request import ROW_KINDS, Position, Request, Resolved, new_key
from perceptron_tui.experiment.settings import Settings, steady_rule
from perceptron_tui.explain.rows import file_row
from perceptron_tui.options import ON
from perceptron_tui.readers.examples import example_at
from perceptron_tui.readers.formats import read_table
from perceptron_tui.readers.loading import edited_table, read_test_rows
from perceptron_tui.readers.source import Source
from perceptron_tui.rules.options import RANDOM_START
from perceptron_tui.text import clipped, counted, listed

_MOST_FILLED_CELLS = 20_000_000
_SEEDS = 2**32
_START_WIDTH = 600
_NAMES_WIDTH = 30
_CHOOSE_COLUMNS = (
    *("label", "features", "positive", "negative", "classes", "categories", "words"),
    *("sheet", "format", "separator", "decimal", "encoding"),
)


@dataclass(frozen=True, eq=False)
class Workspace:
    request: Request
    """The request, less the edits and breakpoints that no longer fit the file."""
    problem: Problem
    test: Dataset | None
    notices: list[str]
    """What to tell the user about the options, the edits and the test file."""
    whole: Dataset
    """All rows that can be edited, with the test rows of --split, before any scaling."""

    @property
    def dataset(self) -> Dataset:
        return self.problem.dataset

    @property
    def settings(self) -> Settings:
        return self.request.settings

    @property
    def from_a_file(self) -> bool:
        return bool(self.whole.table.fingerprint)

    @property
    def all_notices(self) -> list[str]:
        return [*self.request.notices, *self.dataset.notices, *self.notices]

    @property
    def inputs(self) -> list[os.stat_result]:
        """The files that must never be written, under whatever name."""
        paths, data = [self.request.path, *self.settings.files.values()], self.request.data
        piped = [data.redirected_from] if isinstance(data, Source) and data.redirected_from else []
        return piped + [path.stat() for path in paths if path and os.path.exists(path)]

    @property
    def summary(self) -> str:
        """The rows, features, label and classes in a short line, so that a wrong guess is seen."""
        data, rows, label = self.dataset, counted(len(self.dataset), "row"), "Label"
        if self.test and self.request.seeds_data:
            rows = f"{len(data):,} training and {counted(len(self.test), 'test row')}"
        if self.from_a_file:
            column = data.roles.label
            heading = clipped(data.table.heading(column))
            named = heading.casefold() not in ("", "label")
            label += f" in {heading}" if named else f" in column {column + 1}"
        if not data.is_multiclass:
            classes = f"{clipped(data.positive, 30)} (positive), {clipped(data.negative, 30)}"
        elif len(data.classes) > 4 or len(classes := ", ".join(data.classes)) > _NAMES_WIDTH:
            classes = f"{len(data.classes):,} classes"
        return f"{rows}, {counted(data.features.count, 'feature')}. {label}: {classes}."

    @property
    def next_row(self) -> int:
        """The number for a row that is added."""
        return 1 + max([self.whole.table.height, *(max(edit.rows) for edit in self.request.edits)])

    def cells_of(self, row: int) -> str:
        """A row's cells as text, by which its label can be judged. One left out has none."""
        if self.whole.find(row) is not None:
            for data in filter(None, [self.dataset, self.test]):
                if (index := data.find(row)) is not None:
                    return file_row(data, index)
        return ""

    def stamped(self, edit: Edit) -> Edit:
        """The edit with a checksum of its rows, to notice later if they have changed."""
        if isinstance(self.request.data, RandomPoints):
            return replace(edit, checksum=_points_stamp(self.settings))
        return replace(edit, checksum=checksum(self.whole.table, edit.rows))

    def edited_table(self, progress: Progress = unwatched) -> tuple[str, Iterable[str | bytes]]:
        """The file's usual ending, and the user's table with nothing changed but their edits."""
        dataset, data = self.whole, self.request.data
        if isinstance(data, RandomPoints):  # Its test rows would come back as rows to train on.
            changes = {**dataset.table.changes, **dict.fromkeys((data.test_rows - 1).tolist())}
            dataset = replace(dataset, table=replace(dataset.table, changes=changes))
        source = data if isinstance(data, Source) and self.from_a_file else None
        return edited_table(dataset, source, progress)


def open_workspace(request: Request, progress: Progress = unwatched) -> Workspace:
    request, data = _read(request, progress)
    progress(1)
    settings = request.settings
    test_rows: Ints = np.empty(0, np.int64)
    if isinstance(request.data, RandomPoints):
        test_rows = request.data.test_rows
    elif settings.split:  # Before the edits, so that they move no row in or out.
        data, test_rows = data.hold_out(settings.split, settings.rule.seed)
    whole = training = data.edited(cell_changes(data.table, request.edits))
    test = None
    if (is_test := np.isin(whole.rows, test_rows)).any():
        if is_test.all():
            raise PerceptronError("That would leave no row to train on.")
        training, test = whole.part(~is_test), replace(whole.part(is_test), notices=())
    if settings.steady:  # From here on it is replaced by the options that it stands for.
        options = steady_options(settings, training, isinstance(request.data, Source))
        words = " ".join(Settings(options).arguments) or "the options that you already gave"
        request = request.answered(options | {"steady": ""}).noting(f"--steady stands for {words}.")
        settings = request.settings
    dataset = with_features(training, settings.data)
    if dataset.is_multiclass and (settings.cutoff is not None or settings.recall):
        raise PerceptronError(
            "--cutoff and --recall need two classes, since among more the highest score wins. "
            "Give --positive to set one class against the rest."
        )
    problem = Problem(dataset, settings.rule)
    notices = idle_options(settings.rule, settings.limits, seeds_data=request.seeds_data)
    if settings.rule.start == RANDOM_START:
        start = clipped(problem.rule.as_typed()["start"], _START_WIDTH)
        notices.append(f"With seed {settings.rule.seed}, --start random stands for --start={start}")
    if settings.data.unscaled and not settings.data.standardize:
        notices.append("--unscaled has no effect without --standardize.")
    if settings.rule.has_bias and len(dataset) > 2 and (name := dataset.features.constant_name()):
        notices.append(
            f"{clipped(name)} is constant, so it acts as a second bias. If it is meant as the "
            "bias, give --bias none."
        )
    if unused := [edit.words for edit in without_effect(whole, request.edits)]:
        notices.append(
            "These edits are in a row or column that this run does not use, but they will be "
            f"saved with the table: {listed(unused, len(unused), 3)}."
        )
    if test:
        test = test.transformed_like(dataset)
    elif settings.test is not None:
        test = read_test_rows(settings.test, dataset, progress)
    notices += test.notices if test else ()
    return Workspace(request, problem, test, notices, whole)


def with_features(dataset: Dataset, options: DataOptions) -> Dataset:
    """The rows after --degree and --standardize."""
    standardize = options.standardize and len(dataset) > 0
    return dataset.transformed(
        degree=options.degree, standardize=standardize, unscaled=options.unscaled
    )


def _read(request: Request, progress: Progress) -> tuple[Request, Dataset]:
    """Return the request without what no longer fits its data, and the rows before any edit."""
    data, settings, options = request.data, request.settings, request.settings.data
    if isinstance(data, RandomPoints):
        return _drawn(request, data)
    if settings.integers is not None:
        raise PerceptronError("--integers needs --random, whose points it makes whole numbers.")
    if example_at(request.path) == "plane":
        nothing = Features.from_values(np.empty((0, 2)), ["x1", "x2"])
        data = Dataset.of_features("plane.csv", nothing, np.empty(0, int))
    if isinstance(data, Dataset):
        if _chooses_columns(settings):
            raise PerceptronError("Choose columns and classes in Python, as the Dataset is made.")
        return _migrated(request, data), data
    if (table := request.tables.get(options.parsing)) is None:
        table = read_table(data, options, progress)
        request.tables.clear()
        request.tables[options.parsing] = table
    unchanged = request.fingerprint == table.fingerprint
    known = request.resolved if unchanged else None
    if old := request.old:
        before = as_it_was_read(table, old)
        request, known = _migrated(request, before), _resolved(before, old.settings)
        if unchanged and old.settings.data.parsing == options.parsing:
            edits = (replace(e, checksum=checksum(table, e.rows)) for e in request.edits)
            request = replace(request, edits=tuple(edits))
    request = _still_valid(request, "file", table.fingerprint, lambda e: checksum(table, e.rows))
    if known and (known.options, known.width) == (_choices(settings), table.width):
        dataset = Dataset.of(table, options, known.roles, known.classes)
        return replace(request, resolved=known), dataset
    dataset = Dataset.of(table, options)
    return replace(request, resolved=_resolved(dataset, settings)), dataset


def _drawn(request: Request, points: RandomPoints) -> tuple[Request, Dataset]:
    """The same for random points."""
    settings = request.settings
    if settings.split or settings.test:
        raise PerceptronError("--random makes its own test rows. Leave out --split and --test.")
    if _chooses_columns(settings):
        raise PerceptronError("--random takes no options for files, columns or classes.")
    dataset, stamp = points.drawn(settings.rule.seed, settings.integers), _points_stamp(settings)
    if not request.holds_work and request.position == Position():
        request = replace(request, fingerprint=None)  # Nothing is lost, so there is no notice.
    origin = "seed or --integers" if settings.integers else "seed"
    return _still_valid(_migrated(request, dataset), origin, str(stamp), lambda _: stamp), dataset


def _choices(settings: Settings) -> dict[str, str]:
    return {name: text for name, text in settings.texts.items() if name in _CHOOSE_COLUMNS}


def _chooses_columns(settings: Settings) -> bool:
    return bool(_choices(settings) or settings.texts.keys() & {"labels", "missing"})


def _resolved(dataset: Dataset, settings: Settings) -> Resolved | None:
    if isinstance(dataset.table.columns, MatrixColumns):
        return None  # Its format fixes the label, and it may have millions of features.
    roles = replace(dataset.roles, features=list(dataset.roles.features))
    return Resolved(_choices(settings), dataset.table.width, roles, dataset.preprocessor.classes)


def _migrated(request: Request, dataset: Dataset) -> Request:
    if request.old is None:
        return request
    return replace(request, edits=migrated_edits(dataset, request.old.edits), old=None)


def steady_options(settings: Settings, dataset: Dataset, from_file: bool) -> dict[str, str]:
    """What --steady would add to these settings. Options that are given win."""
    options, update_rule = steady_rule(settings.given), settings.rule.update_rule
    if not from_file:
        del options["missing"]
    if not (update_rule.multiplies or settings.data.standardize):
        options |= _steady_scaling(dataset)
    if update_rule.can_diverge and len(dataset):
        # At this rate no step takes a row's score past its label.
        scaled = with_features(dataset, settings.changed(options | {**settings.given}).data)
        lengths = 1 + scaled.features.squared_lengths
        options["rate"] = f"{min(0.1 / lengths.mean(), 1 / lengths.max()):.1g}"
    return {name: text for name, text in options.items() if name not in settings.given}


def _steady_scaling(dataset: Dataset) -> dict[str, str]:
    """The options that standardize the ordinary numbers, if there are any."""
    columns, fitted = dataset.columns, dataset.preprocessor
    numbers = columns.count - len(fitted.flags)
    if numbers == len(fitted.vectors):
        return {}
    if columns.is_sparse:
        # A sparse file would lose its zeros. Numbers beside categories or words are still scaled.
        small = len(columns) * numbers <= _MOST_FILLED_CELLS
        if fitted.is_plain or not (small and columns.first_not_binary()):
            return {}
    noise = fitted.noise(columns) - fitted.vectors if len(dataset) else None
    found = [name for name, places in (("noise", noise), ("vectors", fitted.vectors)) if places]
    return {"standardize": ON, "unscaled": ",".join(found)} if found else {"standardize": ON}


def _points_stamp(settings: Settings) -> int:
    """One number for the seed and --integers, which together decide the random points."""
    return settings.rule.seed + _SEEDS * (settings.integers or 0)


def _still_valid(
    request: Request, origin: str, fingerprint: str, stamp: Callable[[Edit], int]
) -> Request:
    """The request without the edits, breakpoints and position that no longer fit changed data."""
    if request.fingerprint not in (None, fingerprint):
        points = tuple(point for point in request.breakpoints if point.kind not in ROW_KINDS)
        gone = "" if points == request.breakpoints else " without its breakpoints on rows"
        notices = (f"The {origin} has changed, so the run starts again{gone}.", *request.notices)
        request = replace(request, breakpoints=points, position=Position(), notices=notices)
    edits = tuple(edit for edit in request.edits if edit.checksum == stamp(edit))
    if edits != request.edits:
        dropped = "; ".join(edit.words for edit in request.edits if edit not in edits)
        request = request.noting(f"These edits were not applied, as their rows changed: {dropped}.")
        # They stay in the old record, in case the file is put back.
        request = replace(request, edits=edits, key=new_key(), resumed=None)
    return replace(request, fingerprint=fingerprint)
