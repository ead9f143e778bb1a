"""The weights, largest first: one vector with bars, a vector for each class, or α by row."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.style import Style
from textual.binding import Binding

from perceptron_tui.explain.numbers import column_of, without_noise
from perceptron_tui.explain.rows import Ranking, picture_side
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear
from perceptron_tui.model.voted import Voted
from perceptron_tui.session.snapshot import Snapshot
from perceptron_tui.text import counted, short_text
from perceptron_tui.tui.inks import inks
from perceptron_tui.tui.text import StyledLine, fit, fit_name, safe
from perceptron_tui.tui.theme import DIM, PLAIN
from perceptron_tui.tui.widgets.pixels import gallery, legend
from perceptron_tui.tui.widgets.reading import ReadingPane
from perceptron_tui.tui.widgets.samples import class_names

_EIGHTHS = " ▏▎▍▌▋▊▉"
_MOST_GRAM_ROWS = 20


class _Column(NamedTuple):
    heading: str
    texts: list[str]
    ink: Style


def bar(share: float, width: int) -> str:
    whole, part = divmod(round(8 * share * width), 8)
    return "█" * whole + _EIGHTHS[part].strip()


class WeightList(ReadingPane):
    BINDINGS = [
        Binding("left", "sideways(-1)", show=False),
        Binding("right", "sideways(1)", show=False),
    ]
    _scrolled = 0
    _as_numbers = False
    """Whether weights that make pictures are listed instead."""

    def action_sideways(self, columns: int) -> None:
        pictured = self.frame and _picture_side(self.frame.snapshot)
        if pictured and (not self._as_numbers or self._scrolled + columns < 0):
            self._as_numbers, self.top = columns > 0, 0
        else:
            self._scrolled = max(0, self._scrolled + columns)
        self.redraw()

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if self.frame is None:
            return []
        snapshot = self.frame.snapshot
        line, whose = snapshot.kept.line, ""
        if isinstance(line, Voted):
            line, whose = snapshot.now.line, "last voter: "
        if not self._as_numbers and (side := _picture_side(snapshot)):
            assert isinstance(line, Linear | MulticlassLinear)
            classes = snapshot.dataset.classes
            named = (
                zip(classes, line.vectors, strict=True)
                if isinstance(line, MulticlassLinear)
                else [(f"+ is {classes[1]}", line)]
            )
            pictures = gallery(
                self, [(name, vector.floats[1:]) for name, vector in named], side, height
            )
            return self.page(pictures, height, f"{whose}{legend(self)}  numbers >")
        if isinstance(line, MulticlassLinear):
            return self._by_class(snapshot, line, whose, height)
        if isinstance(line, Dual) and len(snapshot.dataset) <= _MOST_GRAM_ROWS:
            return self._gram(snapshot, line, whose, height)
        assert isinstance(line, Linear | Dual)
        return self._ranked(snapshot, line, whose, height)

    def _ranked(
        self, snapshot: Snapshot, weights: Linear | Dual, whose: str, height: int
    ) -> list[StyledLine]:
        self._scrolled = 0
        data, dual, width = snapshot.dataset, isinstance(weights, Dual), self.size.width
        line = weights.alphas if isinstance(weights, Dual) else weights
        sizes = np.abs(line.floats[1:])
        used = np.flatnonzero(sizes) if dual or len(sizes) > height else None
        ranking = Ranking(len(sizes), used, -sizes)
        window = self.window(len(ranking), height - 1)
        columns = ranking.window(window.start, window.stop)
        numbers = column_of([line.parameter(column + 1) for column in columns], snapshot.exact)
        classes = class_names(self, data, 10)
        if dual:
            codes, key = data.codes[columns].tolist(), ""
            names = [f"{data.rows[i]} ({classes[data.codes[i]]})" for i in columns]
            title, noun, count = "row", "α", counted(len(ranking), "row")
        else:
            codes, key = (
                (line.floats[1:][columns] > 0).tolist(),
                f"+ {classes[1]}" if width < 44 else f"+ is for {classes[1]}",
            )
            names = [fit_name(safe(self, data.features.names[c]), width // 2) for c in columns]
            title, noun = "feature", "weight"
            count = counted(len(ranking), "weight") + ("" if used is None else " not 0")
        self.set_subtitle(safe(self, whose + _bias(snapshot, line) + count))

        heading = safe(self, numbers.heading(noun))
        left = max(map(cell_len, [title, *names]))
        right = max(map(len, [heading, *numbers.texts]))
        room, longest = max(1, width - left - right - 5), sizes.max() or 1
        top = f" {title:{left}} {heading:>{right}}  {fit(key, room)}"
        lines: list[StyledLine] = [[(top, DIM)]]
        for column, name, text, code in zip(columns, names, numbers.texts, codes, strict=True):
            label = f" {set_cell_size(name, left)} {text:>{right}}  "
            ink = inks(self).of_class(code)
            lines.append([(label, PLAIN), (bar(sizes[column] / longest, room), ink)])
        return lines

    def _by_class(
        self, snapshot: Snapshot, line: MulticlassLinear, whose: str, height: int
    ) -> list[StyledLine]:
        """A column for each class, and first the features that part the classes most."""
        data, has_bias = snapshot.dataset, snapshot.rule.has_bias
        sizes = np.ptp(line.flat.counts.reshape(line.classes, -1).astype(float), axis=0)
        sizes[0] = np.inf
        listed = sizes > 0 if len(sizes) > height else np.ones(len(sizes), bool)
        listed[0] = has_bias
        ranking = Ranking(len(sizes), np.flatnonzero(listed), -sizes)
        window = self.window(len(ranking), height - 1)
        places, classes = ranking.window(window.start, window.stop), class_names(self, data, 10)

        def column(code: int) -> _Column:
            cells = column_of([line.vectors[code].parameter(at) for at in places], snapshot.exact)
            return _Column(cells.heading(classes[code]), cells.texts, inks(self).of_class(code))

        names = [data.features.names[place - 1] if place else "b" for place in places]
        summary = whose + counted(line.classes, "vector")
        return self._grid(["feature", *names], line.classes, column, summary)

    def _gram(self, snapshot: Snapshot, line: Dual, whose: str, height: int) -> list[StyledLine]:
        data, gram = snapshot.dataset, line.gram
        indices = self.window(len(data), height - 1)

        def column(place: int) -> _Column:
            if place == 0:
                name, numbers = "α", [line.alphas.parameter(index + 1) for index in indices]
            elif place == 1:
                name, numbers = "y", [Fraction(int(data.labels[index])) for index in indices]
            else:
                name, row = f"K{data.rows[place - 2]}", gram.row(place - 2)
                numbers = [Fraction(row[index]) / (gram.scale or 1) for index in indices]
            cells = column_of(numbers, snapshot.exact)
            return _Column(cells.heading(name), cells.texts, DIM)

        names = ["row", *(str(data.rows[index]) for index in indices)]
        summary = f"{whose}{_bias(snapshot, line.alphas)}Gram matrix"
        return self._grid(names, len(data) + 2, column, summary)

    def _grid(
        self, names: list[str], count: int, column: Callable[[int], _Column], summary: str
    ) -> list[StyledLine]:
        """Names down the left, then as many of the columns as fit."""
        names = [fit_name(safe(self, name), self.size.width // 3) for name in names]
        left = max(map(cell_len, names))
        lines = [[(f" {set_cell_size(n, left)}", PLAIN if y else DIM)] for y, n in enumerate(names)]
        self._scrolled, room, more = min(self._scrolled, count - 1), self.size.width - left - 1, ""
        for place in range(self._scrolled, count):
            heading, texts, ink = column(place)
            cells = [safe(self, heading), *texts]
            size = 1 + max(3, *map(cell_len, cells))
            if size > room and place > self._scrolled:
                more = "  more >"
                break
            room -= size
            for y, (line, cell) in enumerate(zip(lines, cells, strict=True)):
                line.append((" " * (size - cell_len(cell)) + cell, PLAIN if y else ink))
        self.set_subtitle(summary + ("  <" if self._scrolled else "") + more)
        return list(lines)


def _picture_side(snapshot: Snapshot) -> int | None:
    """None unless there is a weight for each pixel."""
    data = snapshot.dataset
    return None if snapshot.rule.kernel or data.preprocessor.degree > 1 else picture_side(data)


def _bias(snapshot: Snapshot, line: Linear) -> str:
    bias = line.bias if snapshot.exact else without_noise(line.bias, np.abs(line.floats).max())
    return f"b = {short_text(bias, 8)}  " if snapshot.rule.has_bias else ""
