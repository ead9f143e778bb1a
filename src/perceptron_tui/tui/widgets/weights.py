"""The weights, largest first: one vector with bars, a vector for each class, or α by row."""

from fractions import Fraction

import numpy as np
from rich.cells import cell_len, set_cell_size

from perceptron_tui.explain.numbers import column_of
from perceptron_tui.explain.rows import Ranking, picture_side
from perceptron_tui.explain.score import baseline_of
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear
from perceptron_tui.model.voted import Voted
from perceptron_tui.session.snapshot import Snapshot
from perceptron_tui.text import counted
from perceptron_tui.tui.inks import inks
from perceptron_tui.tui.text import StyledLine, fit_name, safe, wrapped
from perceptron_tui.tui.theme import BOLD, DIM, PLAIN
from perceptron_tui.tui.widgets.pixels import gallery, legend
from perceptron_tui.tui.widgets.samples import class_names
from perceptron_tui.tui.widgets.table import Row, ScrollingTable

_EIGHTHS = " ▏▎▍▌▋▊▉"
_MOST_GRAM_ROWS = 20
_LEAST_NAME = 10


def bar(share: float, width: int) -> str:
    whole, part = divmod(round(8 * share * width), 8)
    return "█" * whole + _EIGHTHS[part].strip()


class WeightList(ScrollingTable):
    """It has a line for each parameter, of which the bias has index 0, and it has no cursor."""

    _count = 0
    _as_numbers = False
    """Whether weights that make pictures are listed instead."""

    @property
    def count(self) -> int:
        return self._count

    def choose(self, place: int) -> None:
        """A click selects nothing here."""

    def action_move(self, rows: int) -> None:
        self.top += rows
        self.redraw()

    def action_sideways(self, columns: int) -> None:
        pictured = self.frame and _picture_side(self.frame.snapshot)
        if pictured and (not self._as_numbers or self._scrolled + columns < 0):
            self._as_numbers, self.top = columns > 0, 0
            self.redraw()
        else:
            super().action_sideways(columns)

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if self.frame is None:
            return []
        snapshot, notes = self.frame.snapshot, []
        data, model = snapshot.dataset, snapshot.kept.line
        self.set_title([(f"Weights{snapshot.whose}", BOLD)])
        if isinstance(model, Voted):
            model, notes = snapshot.now.line, ["These are the last voter's weights."]
        self._dual = model if isinstance(model, Dual) else None
        if isinstance(model, Dual):
            self._vectors, self._headings = [model.alphas], ["row", "α", "class"]
            if len(data) <= _MOST_GRAM_ROWS:
                self._headings += [f"K{row}" for row in data.rows]
        elif isinstance(model, MulticlassLinear):
            self._vectors = model.vectors
            each = (width - _LEAST_NAME - 2) // len(data.classes) - 1
            self._headings = ["feature", *class_names(self, data, max(6, min(12, each)))]
        else:
            assert isinstance(model, Linear)
            self._vectors, self._headings = [model], ["feature", "weight", "favours"]
        if not self._as_numbers and (side := _picture_side(snapshot)):
            return self._pictures(snapshot, side, height)
        if not self._dual and (baseline := baseline_of(data)).categories:
            self._vectors = [baseline.restated(vector) for vector in self._vectors]
            notes.append("Each category is compared with its most common value.")
        self._rank(snapshot, height)
        if self.columns != len(self._headings):
            self.set_columns(len(self._headings))
        self.forget_widths()
        above = [[(f" {part}", DIM)] for part in wrapped(self, " ".join(notes), width - 2) if part]
        self.header_lines = 1 + len(above)
        return [*above, *super().compose_lines(width, height)]

    def _pictures(self, snapshot: Snapshot, side: int, height: int) -> list[StyledLine]:
        data = snapshot.dataset
        names = data.classes if data.is_multiclass else [f"+ is {data.positive}"]
        weights = [vector.floats[1:] for vector in self._vectors]
        lines = gallery(self, list(zip(names, weights, strict=True)), side, height)
        self._count, self.header_lines = len(lines), 0
        whose = "last voter: " if snapshot.rule.keep == "vote" else ""
        self.set_subtitle(f"numbers >  {whose}{legend(self)}")
        return [lines[index] for index in self.window()]

    def _rank(self, snapshot: Snapshot, height: int) -> None:
        """The bias comes first, and then the weights that separate the classes most."""
        floats = np.array([vector.floats for vector in self._vectors])
        sizes = np.ptp(floats, axis=0) if len(floats) > 1 else np.abs(floats[0])
        self._largest, sizes[0] = sizes[1:].max() or 1, np.inf
        self._is_gram = bool(self._dual) and len(snapshot.dataset) <= _MOST_GRAM_ROWS
        listed = (sizes > 0) | (self._is_gram or len(sizes) <= height)
        listed[0] = snapshot.rule.has_bias or floats[:, 0].any()
        self._listed, self._zeros = int(listed[1:].sum()), not listed[1:].all()
        keys = None if self._is_gram else -sizes
        self._ranking = Ranking(len(sizes), np.flatnonzero(listed), keys)
        self._count = len(self._ranking)

    def heading(self, column: int) -> str:
        return safe(self, self._headings[column])

    def is_prose(self, column: int) -> bool:
        return column == 0 or (column == 2 and len(self._vectors) == 1)

    def summary(self) -> str:
        if self._is_gram:
            return "Gram matrix"
        text = counted(self._listed, "row" if self._dual else "feature")
        return f"{text} in use" if self._zeros else text

    def rows(self, places: range, columns: list[int]) -> list[Row]:
        assert self.frame
        data, indices = self.frame.snapshot.dataset, self._ranking.window(places.start, places.stop)
        if self._dual:
            names = [str(data.rows[index - 1]) if index else "(bias)" for index in indices]
        else:
            names = [baseline_of(data).name(index) for index in indices]
        longest = self.size.width // (3 if data.is_multiclass else 2) - 2
        table = {0: [fit_name(safe(self, name), max(_LEAST_NAME, longest)) for name in names]}
        styles = [[PLAIN] * len(columns) for _ in indices]
        for column in columns[1:]:
            if column <= len(self._vectors):
                numbers = [self._vectors[column - 1].parameter(index) for index in indices]
                table[column] = self.cells(column, column_of(numbers, exact=False))
            elif self._dual and column > 2:
                gram = self._dual.gram
                products = [Fraction(each) / (gram.scale or 1) for each in gram.row(column - 3)]
                texts = ["", *self.cells(column, column_of(products, exact=False))]
                table[column] = [texts[index] for index in indices]
            else:
                used = sum(max(7, *map(cell_len, ["", *texts])) + 1 for texts in table.values())
                sides = [self._side(index, self.size.width - used - 3) for index in indices]
                table[column] = [text for text, _ in sides]
                for row, (_, code) in zip(styles, sides, strict=True):
                    row[len(table) - 1] = inks(self).of_class(code)
        rows = zip(styles, *table.values(), strict=True)
        return [Row(cells, PLAIN, cell_styles=row) for row, *cells in rows]

    def _side(self, index: int, width: int) -> tuple[str, int]:
        """The class that a weight favours, with a bar for its size, and that class's code."""
        assert self.frame
        data, weight = self.frame.snapshot.dataset, self._vectors[0].floats[index]
        code = int(data.codes[index - 1] if self._dual and index else weight > 0)
        names = class_names(self, data, max(7, min(12, width)))
        if not self._dual and all(name.lstrip("+-").isdecimal() for name in names):
            names = [f"class {name}" for name in names]  # Or it would look like a second weight.
        longest = max(map(cell_len, names))
        room = 0 if self._is_gram or not index else max(0, width - longest - 1)
        text = f"{set_cell_size(names[code], longest)} {bar(abs(weight) / self._largest, room)}"
        return text.rstrip() if weight or (self._dual and index) else "", code


def _picture_side(snapshot: Snapshot) -> int | None:
    """None unless there is a weight for each pixel."""
    data = snapshot.dataset
    return None if snapshot.rule.kernel or data.preprocessor.degree > 1 else picture_side(data)
