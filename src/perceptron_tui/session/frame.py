"""All that the screen paints: a snapshot, and the state of the view."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from perceptron_tui.engine.problem import Weights
from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.explain.curve import Curve
from perceptron_tui.explain.details import RelatedRows, ScoreHistory
from perceptron_tui.explain.metrics import Confusion
from perceptron_tui.explain.rows import Ranking
from perceptron_tui.model.base import Classifier
from perceptron_tui.plot.views import Other, Views, views_of
from perceptron_tui.session.following import Followed
from perceptron_tui.session.listing import ranking_of
from perceptron_tui.session.snapshot import Evaluation, Snapshot
from perceptron_tui.session.view_state import SORTS, OtherRun, ViewState


@dataclass(frozen=True, eq=False)
class Frame:
    workspace: Workspace
    views: Views
    followed: Followed | None
    snapshot: Snapshot
    shown: ViewState
    running: bool
    breakpoints: int
    curve: Curve | None = None
    score_history: ScoreHistory | None = None
    related_rows: RelatedRows | None = None

    @property
    def ranking(self) -> Ranking:
        shown = self.shown
        return ranking_of(self.snapshot, shown.wrong_only, shown.sort, shown.cell, shown.search)

    @cached_property
    def selected_index(self) -> int | None:
        """The list starts on its first row. Among mistakes, the test rows say most."""
        shown, snapshot = self.shown, self.snapshot
        if shown.selected is not None or shown.page != "Samples":
            return shown.selected
        is_plain = shown.wrong_only and shown.sort == SORTS[0] and not (shown.search or shown.cell)
        start = snapshot.kept.wrong_count if is_plain and snapshot.test_error else 0
        return next(iter(self.ranking.window(start, start + 1)), None)

    @property
    def chosen_index(self) -> int | None:
        """The row that a key acts on: the selected one, or else the one just visited."""
        return self.snapshot.current if self.selected_index is None else self.selected_index

    @property
    def chosen_in_its_set(self) -> int | None:
        """The chosen row's index in its own set."""
        return None if self.chosen_index is None else self.snapshot.at(self.chosen_index)[1]

    @property
    def chosen_is_test(self) -> bool:
        return self.snapshot.at(self.chosen_index or 0)[0].is_test

    @property
    def explained(self) -> tuple[Evaluation[Classifier], Weights]:
        """The chosen row's set, and the weights whose sums explain its score."""
        rows, _ = self.snapshot.at(self.chosen_index or 0)
        return rows, rows.model if isinstance(rows.model, Weights) else self.snapshot.now.model

    @cached_property
    def confusions(self) -> list[Confusion]:
        """A matrix for each set of rows. It counts only the rows that the search finds."""
        sets, data = self.snapshot.sets, self.snapshot.dataset
        if not self.shown.search:
            return [rows.confusion for rows in sets]
        found = np.split(self.shown.search.found_in(self.snapshot), [len(data)])
        return [
            Confusion.of(rows.dataset.codes[part], rows.scores.predicted[part], data.classes)
            for rows, part in zip(sets, found, strict=False)
        ]


def carried_over(before: Frame, new: Workspace) -> ViewState:
    """The parts of the view that still make sense in a variation of the run."""
    shown, snapshot, old = before.shown, before.snapshot, before.workspace
    changes: dict[str, Any] = {"cell": None, "search": None, "flags": {}}
    if shown.selected is not None:
        rows, index = snapshot.at(shown.selected)
        data, start = (new.test, len(new.dataset)) if rows.is_test else (new.dataset, 0)
        found = data.find(int(rows.dataset.rows[index])) if data else None
        changes["selected"] = None if found is None else start + found
    if new.dataset.is_multiclass and shown.lower == "Cutoff":
        changes["lower"] = "Curve"
    if shown.page == "Program" and not new.request.program:
        changes["page"] = "Training"
    if _audited(old) != _audited(new):
        changes["audit_cursor"] = None
        if shown.page == "Audit":
            changes["page"] = "Samples"
    if old.dataset.columns.names != new.dataset.columns.names:
        return shown.changed(**changes, views=views_of(new.dataset), pen=None, other_run=None)
    previous = OtherRun(Other(old.dataset, snapshot.kept.model), before.curve)
    return shown.changed(**changes, other_run=previous if snapshot.position.update else OtherRun())


def _audited(workspace: Workspace) -> object:
    """What an audit depends on. Edits are left out, so that its list holds still during them."""
    request = workspace.request
    return request.origin, request.fingerprint, workspace.settings.data, workspace.dataset.classes
