"""All that the screen paints."""

from dataclasses import dataclass
from functools import cached_property

from perceptron_tui.data.features import Mask
from perceptron_tui.engine.problem import Weights
from perceptron_tui.engine.stopping import Stop
from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.explain.curve import Curve
from perceptron_tui.explain.details import RelatedRows, ScoreHistory, Subject
from perceptron_tui.explain.metrics import Confusion
from perceptron_tui.explain.rows import Ranking
from perceptron_tui.model.base import Classifier
from perceptron_tui.plot.views import Views
from perceptron_tui.session.following import Followed
from perceptron_tui.session.listing import ranking_of
from perceptron_tui.session.shown import ViewState
from perceptron_tui.session.snapshot import Evaluation, Snapshot


@dataclass(frozen=True, eq=False)
class Frame:
    workspace: Workspace
    views: Views
    snapshot: Snapshot
    running: bool
    breakpoints: int
    shown: ViewState
    end: Stop | None
    """Where the run ends, if that is known."""
    followed: Followed | None = None
    """The user's own program, if this run is theirs."""
    leaks: tuple[str, ...] = ()
    """Facts that make the results on the test rows too good."""
    curve: Curve | None = None
    score_history: ScoreHistory | None = None
    related_rows: RelatedRows | None = None

    @property
    def chosen(self) -> int | None:
        """The row that a key acts on: the selected one, or else the one just visited."""
        return self.snapshot.current if self.shown.selected is None else self.shown.selected

    @property
    def selected_held_out(self) -> bool:
        """Whether `chosen` is an index into `snapshot.test`."""
        return self.shown.held_out

    @property
    def explained(self) -> tuple[Evaluation[Classifier], Weights]:
        """The rows that the chosen one is among, and the weights whose sums explain its score."""
        snapshot = self.snapshot
        judged = snapshot.tested if self.selected_held_out and snapshot.tested else snapshot.kept
        return judged, judged.line if isinstance(judged.line, Weights) else snapshot.now.line

    @property
    def subject(self) -> Subject | None:
        """The chosen row, with its best other class."""
        if (index := self.chosen) is None:
            return None
        judged, line = self.explained
        return Subject(judged.dataset, index, line.judge(judged.dataset, index).best_other)

    @cached_property
    def found(self) -> Mask | None:
        """By place, the rows that the search finds."""
        return self.shown.search.found_in(self.snapshot) if self.shown.search else None

    @cached_property
    def confusions(self) -> list[Confusion]:
        """Of the training rows and of any test rows, counting only what the search finds."""
        sets = self.snapshot.sets
        if self.found is None:
            return [rows.confusion for rows in sets]
        parts = self.found[: len(sets[0].dataset)], self.found[len(sets[0].dataset) :]
        return [
            Confusion.of(
                rows.dataset.codes[part], rows.scores.predicted[part], rows.dataset.classes
            )
            for rows, part in zip(sets, parts, strict=False)
        ]

    @property
    def ranking(self) -> Ranking:
        shown = self.shown
        return ranking_of(self.snapshot, shown.wrong_only, shown.sort, shown.cell, shown.search)

    @property
    def selected_place(self) -> int | None:
        """Among the training rows and then the held-out ones, as the list and the plot count."""
        if self.shown.selected is not None and self.shown.held_out:
            return len(self.snapshot.dataset) + self.shown.selected
        return self.shown.selected

    @property
    def chosen_place(self) -> int | None:
        return self.snapshot.current if self.shown.selected is None else self.selected_place
