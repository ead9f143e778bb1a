"""The weights, largest first: one vector with bars, a vector for each class, or α by row."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from rich.cells import cell_len, set_cell_size

from perceptron_tui.data.features import Floats
from perceptron_tui.explain.numbers import column_of
from perceptron_tui.explain.rows import Ranking, picture_side
from perceptron_tui.explain.score import reference_of
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear
from perceptron_tui.text import counted
from perceptron_tui.tui.text import StyledLine, fit_name, safe
from perceptron_tui.tui.theme import DIM, PLAIN, inks
from perceptron_tui.tui.widgets.pixels import gallery, legend
from perceptron_tui.tui.widgets.samples import class_names
from perceptron_tui.tui.widgets.table import Column, Table

_MOST_GRAM_ROWS = 20
_SHORTEST_NAME = 10


class WeightList(Table):
    """It has a line for each parameter, of which the bias has index 0. It has no cursor."""

    _has_pictures = _wants_numbers = False

    def choose(self, row: int) -> None:
        """A click selects nothing here."""

    def action_move(self, lines: int) -> None:
        self.scroll_lines(lines)

    def action_sideways(self, columns: int) -> None:
        if self._has_pictures and (not self._wants_numbers or self.scrolled + columns < 0):
            self._wants_numbers, self.top = columns > 0, 0
            self.redraw()
        else:
            super().action_sideways(columns)

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        snapshot, data = self.frame.snapshot, self.frame.snapshot.dataset
        self.set_title(f"Weights{snapshot.whose}")
        is_vote = snapshot.rule.keep == "vote"
        model = snapshot.now.model if is_vote else snapshot.kept.model
        notes = ["These are the last voter's weights."] if is_vote else []
        assert isinstance(model, Linear | MulticlassLinear | Dual)
        dual = model if isinstance(model, Dual) else None
        model = model.alphas if isinstance(model, Dual) else model
        vectors = model.vectors if isinstance(model, MulticlassLinear) else [model]
        side = None if dual or data.preprocessor.degree > 1 else picture_side(data)
        self._has_pictures = bool(side)
        if side and not self._wants_numbers:
            self.set_subtitle(f"numbers >  {'last voter: ' if is_vote else ''}{legend(self)}")
            names = data.classes if data.is_multiclass else [f"+ is {data.positive}"]
            pictures = [(name, each.floats[1:]) for name, each in zip(names, vectors, strict=True)]
            lines = gallery(self, pictures, side, width)
            return [lines[index] for index in self.window(len(lines), height)]
        if not dual and (reference := reference_of(data)).categories:
            vectors = [reference.restated(vector) for vector in vectors]
            notes.append("Each category is compared with its most common value.")
        above = self.paragraph(" ".join(notes), DIM) if notes else []
        self.fixed_lines, self.widths = 1 + len(above), {}
        return [*above, *self._table(vectors, dual)]

    def _table(self, vectors: Sequence[Linear], dual: Dual | None) -> list[StyledLine]:
        """The bias comes first, and then the weights that separate the classes most."""
        snapshot, (width, height) = self.frame.snapshot, self.size
        data = snapshot.dataset
        is_gram = bool(dual) and len(data) <= _MOST_GRAM_ROWS
        floats = np.array([vector.floats for vector in vectors])
        sizes = np.ptp(floats, axis=0) if len(floats) > 1 else np.abs(floats[0])
        sizes[0] = np.inf
        listed = (sizes > 0) | (is_gram or len(sizes) <= height)
        listed[0] = snapshot.rule.has_bias or floats[:, 0].any()
        ranking = Ranking(len(sizes), np.flatnonzero(listed), None if is_gram else -sizes)
        self.row_count = len(ranking)
        indices = ranking.window(self.rows_in_view().start, self.rows_in_view().stop)
        if dual:
            names = [str(data.rows[index - 1]) if index else "(bias)" for index in indices]
            headings = ["row", "α", "class", *(f"K{row}" for row in (data.rows if is_gram else ()))]
        else:
            longest = max(_SHORTEST_NAME, width // (3 if data.is_multiclass else 2) - 2)
            names = [fit_name(safe(self, reference_of(data).name(i)), longest) for i in indices]
            each = max(6, min(12, (width - _SHORTEST_NAME - 2) // len(vectors) - 1))
            classes = class_names(self, data, each)
            headings = ["feature", *(classes if data.is_multiclass else ["weight", "favours"])]

        def column(at: int) -> Column:
            if at == 0:
                return Column(headings[0], names, is_prose=True)
            if at <= len(vectors):
                numbers = column_of([vectors[at - 1].parameter(i) for i in indices], exact=False)
                return Column(numbers.heading(headings[at]), numbers.texts)
            if dual and at > 2:
                row = [Fraction(each) / (dual.gram.scale or 1) for each in dual.gram.row(at - 3)]
                numbers = column_of(row, exact=False)
                cells = [numbers.texts[index - 1] if index else "" for index in indices]
                return Column(numbers.heading(headings[at]), cells)
            used = sum(max(map(cell_len, [" " * 7, *column(i).cells])) for i in (0, 1)) + 5
            return self._sides(headings[2], floats[0], indices, 0 if is_gram else width - used)

        summary = counted(int(listed[1:].sum()), "row" if dual else "feature")
        summary = "Gram matrix" if is_gram else summary if listed[1:].all() else f"{summary} in use"
        return self.lay_out(len(headings), column, [(" ", PLAIN)] * len(indices), summary)

    def _sides(self, heading: str, weights: Floats, indices: list[int], width: int) -> Column:
        """Name the class that each weight favours, or each α's class, with a bar for its size."""
        data, is_dual = self.frame.snapshot.dataset, bool(self.frame.snapshot.rule.kernel)
        names = class_names(self, data, max(7, min(12, width)))
        if not is_dual and all(name.lstrip("+-").isdecimal() for name in names):
            names = [f"class {name}" for name in names]  # Or it would look like a second weight.
        longest, largest = max(map(cell_len, names)), np.abs(weights[1:]).max(initial=0) or 1
        cells, styles = [], []
        for index in indices:
            code = int(data.codes[index - 1] if is_dual and index else weights[index] > 0)
            room = max(0, width - longest - 1) if index else 0
            whole, part = divmod(round(8 * room * abs(weights[index]) / largest), 8)
            text = f"{set_cell_size(names[code], longest)} {'█' * whole}{' ▏▎▍▌▋▊▉'[part]}"
            cells.append(text.rstrip() if weights[index] or (is_dual and index) else "")
            styles.append(inks(self).of_class(code))
        return Column(heading, cells, is_prose=True, styles=styles)
