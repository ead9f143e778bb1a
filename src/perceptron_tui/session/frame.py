"""All that the screen paints: a snapshot, and the state of the view."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from perceptron_tui.engine.problem import Weights
from perceptron_tui.engine.stopping import Stop
from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.explain.curve import Curve
from perceptron_tui.explain.details import RelatedRows, ScoreHistory
from perceptron_tui.explain.metrics import Confusion
from perceptron_tui.explain.rows import Ranking
from perceptron_tui.model.base import Classifier
from perceptron_tui.plot.views import Other, Views, views_of
from perceptron_tui.session.following import Followed
from perceptron_tui.session.listing import ranking_of
from perceptron_tui.session.shown import SORTS, OtherRun, ViewState
from perceptron_tui.session.snapshot import Evaluation, Snapshot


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
    def end(self) -> Stop | None:
        return self.snapshot.end

    @property
    def ranking(self) -> Ranking:
        shown = self.shown
        return ranking_of(self.snapshot, shown.wrong_only, shown.sort, shown.cell, shown.search)

    @cached_property
    def selected_place(self) -> int | None:
        """The list starts on its first row. Among mistakes, the test rows say most."""
        shown, snapshot = self.shown, self.snapshot
        if shown.selected is not None or shown.page != "Samples":
            return shown.selected
        is_plain = shown.wrong_only and shown.sort == SORTS[0] and not (shown.search or shown.cell)
        start = snapshot.kept.wrong_count if is_plain and snapshot.test_error else 0
        return next(iter(self.ranking.window(start, start + 1)), None)

    @property
    def chosen_place(self) -> int | None:
        """The row that a key acts on: the selected one, or else the one just visited."""
        return self.snapshot.current if self.selected_place is None else self.selected_place

    @property
    def chosen(self) -> int | None:
        """The chosen row's index in its own set."""
        return None if self.chosen_place is None else self.snapshot.at(self.chosen_place)[1]

    @property
    def selected_held_out(self) -> bool:
        return self.snapshot.at(self.chosen_place or 0)[0].held_out

    @property
    def explained(self) -> tuple[Evaluation[Classifier], Weights]:
        """The chosen row's set, and the weights whose sums explain its score."""
        rows, _ = self.snapshot.at(self.chosen_place or 0)
        return rows, rows.line if isinstance(rows.line, Weights) else self.snapshot.now.line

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
        data, start = (new.test, len(new.dataset)) if rows.held_out else (new.dataset, 0)
        found = data.find(int(rows.dataset.rows[index])) if data else None
        changes["selected"] = None if found is None else start + found
    if new.dataset.is_multiclass and shown.lower == "Cutoff":
        changes["lower"] = "Curve"
    if shown.page == "Program" and not new.request.program:
        changes["page"] = "Training"
    if _audited(old) != _audited(new):
        changes |= {"walk": None, "page": "Samples"} if shown.page == "Audit" else {"walk": None}
    if old.dataset.columns.names != new.dataset.columns.names:
        return shown.changed(**changes, views=views_of(new.dataset), pen=None, other_run=None)
    previous = OtherRun(Other(old.dataset, snapshot.kept.line), before.curve)
    return shown.changed(**changes, other_run=previous if snapshot.position.update else OtherRun())


def _audited(workspace: Workspace) -> object:
    """What an audit depends on. Edits are left out, so that its list holds still during them."""
    request = workspace.request
    return request.origin, request.fingerprint, workspace.settings.data, workspace.dataset.classes
