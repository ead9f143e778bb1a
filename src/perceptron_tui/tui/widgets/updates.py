"""The table of updates."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from textual.message import Message

from perceptron_tui.data.text import short_text
from perceptron_tui.debugger.snapshot import Snapshot
from perceptron_tui.tui.theme import DIM, PLAIN
from perceptron_tui.tui.widgets.table import Row, Table


@lru_cache(4096)
def _weight_text(count: float, numerator: int, denominator: int, width: int) -> str:
    return short_text(Fraction(count) * numerator / denominator, width)


class UpdateTable(Table):
    """Its first row is the start. Updates that the run has gone back from are dimmed."""

    least_width = 4
    snapshot: Snapshot | None = None

    @dataclass
    class UpdateChosen(Message):
        update: int

    def show(self, snapshot: Snapshot) -> None:
        problem = snapshot.history.problem
        if self.snapshot is None or self.snapshot.history is not snapshot.history:
            weights = ["b"] * problem.rule.has_bias + [f"w{n + 1}" for n in range(problem.width)]
            self.set_headings(["#", "epoch", "row", *weights])
        self.snapshot, self._cursor = snapshot, snapshot.position.update
        self.on_resize()

    def on_resize(self) -> None:
        self.reveal(self.cursor)
        self.redraw()

    @property
    def count(self) -> int:
        return self.snapshot.furthest.update + 1 if self.snapshot else 0

    @property
    def cursor(self) -> int | None:
        return self._cursor if self.snapshot else None

    def choose(self, place: int) -> None:
        self._cursor = place  # The next key may come before the next snapshot.
        self.post_message(self.UpdateChosen(place))

    def rows(self, places: range, columns: list[int]) -> list[Row]:
        assert self.snapshot
        history, here = self.snapshot.history, self.snapshot.position.update
        problem, rows = history.problem, []
        for update, weights in zip(places, history.trail(places[0], places[-1]), strict=True):
            where = [str(update), "", ""]
            if update:
                where[1] = str(history.visits[update - 1] // problem.rows + 1)
                where[2] = str(problem.dataset.rows[history.indices[update - 1]])
            cells = [where[column] for column in columns if column < 3]
            for column in columns[len(cells) :]:
                weight = column - 2 - problem.rule.has_bias
                unit = problem.weight_unit if weight else problem.bias_unit
                width = 13 if history.is_exact(update) else 8
                cells.append(_weight_text(float(weights[weight]), *unit.as_integer_ratio(), width))
            mark = ">" if update == here else " "
            rows.append(Row(cells, DIM if update > here else PLAIN, mark, update == here))
        return rows
