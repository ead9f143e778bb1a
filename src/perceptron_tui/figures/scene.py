"""The rows and a model's boundary, on the plane, on a number line, or in a lane for each class."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Mask
from perceptron_tui.model.base import Classifier
from perceptron_tui.model.voted import Voted
from perceptron_tui.plot.boundary import Surface, why_no_boundary
from perceptron_tui.plot.geometry import Axis
from perceptron_tui.plot.lanes import spread
from perceptron_tui.plot.views import Views
from perceptron_tui.text import clipped, printable

# These are mostly Okabe and Ito's colours, which suit readers who are colour-blind.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#882255", "#999933")
_MARKERS = "o^sDvP*X<>"
_CELLS = 240, 180
_MANY_ROWS = 2000
_BINS = 110
_MOST_NAMES = 30


def as_text(name: str, most: int = 30) -> str:
    """Return a user's name in a form that matplotlib will not read as mathematics."""
    return clipped(printable(name), most).replace("$", r"\$")


def class_ticks(classes: Sequence[str]) -> tuple[range, list[str]]:
    """Name every class, or evenly spaced ones if the names would overlap."""
    codes = range(0, len(classes), 1 + (len(classes) - 1) // _MOST_NAMES)
    return codes, [as_text(classes[code], 20) for code in codes]


class Scene:
    """Its rows are the training rows and then the test rows. Any model can be drawn among them."""

    def __init__(
        self, dataset: Dataset, test: Dataset | None, first_lines: Sequence[Classifier]
    ) -> None:
        self._dataset, self._sets = dataset, [dataset, test] if test else [dataset]
        self._views, self._columns = Views(dataset, first_lines, test), dataset.columns.count
        self._codes, classes = self._views.codes.astype(np.int64), len(dataset.classes)
        self._pair = (0, 1 if self._columns == 2 else None)
        # Each class's rows are spread over the middle of its lane, and the first lane is on top.
        self._ys = self._codes + 0.7 * (0.5 - spread(len(self._codes)))
        self._y = _axis(classes - 0.5, -0.5, 1, 0)
        if self._columns <= 2:
            box = self._views.box(self._pair)
            self._x = _axis(box.left, box.right, _CELLS[0], 0.08)
        if self._columns == 2:
            self._ys, self._y = self._views.column(1), _axis(box.bottom, box.top, _CELLS[1], 0.08)

    def draw(
        self, ax: Axes, model: Classifier, before: Classifier | None = None, cause: int = -1
    ) -> Mask:
        """Draw the model, and return which rows it has wrong.

        To show an update, give the model before it and the index of the row that caused it.
        """
        scores = [(model.scores(each.features), each.codes) for each in self._sets]
        # As in the terminal, a test row is wrong only if it is predicted to be of another class.
        tested = (found.predicted != codes for found, codes in scores[1:])
        wrong = np.concatenate([scores[0][0].wrong(scores[0][1]), *tested])
        if self._columns > 2:
            xs = np.concatenate([found.margins(codes) for found, codes in scores])
            xs = xs if self._dataset.is_multiclass else xs * (2 * self._codes - 1)
            lines = self._draw_scale(ax, model, xs)
        else:
            xs, lines = self._views.column(0), self._draw_regions(ax, model, before)
        if self._columns == 2:
            ax.set_ylabel(as_text(self._dataset.columns.names[1], 40))
        else:
            ax.set_yticks(*class_ticks(self._dataset.classes))
            ax.set_ylabel("True class")
        ax.set_ylim(*self._y.edges()[[0, -1]])
        keys = [*self._draw_rows(ax, xs, wrong), *lines]
        if cause >= 0:
            style: dict[str, Any] = {"ms": 21, "mfc": "none", "mec": "black", "mew": 2, "ls": ""}
            keys += ax.plot(xs[cause], self._ys[cause], "s", label="this update's row", **style)
        labels = [str(key.get_label()) for key in keys]
        beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
        ax.legend(keys, labels, fontsize=9, labelspacing=1.2 if len(keys) < 10 else 0.4, **beside)
        return wrong

    def _draw_scale(self, ax: Axes, model: Classifier, xs: Floats) -> list[Line2D]:
        """Lay out the scores or margins from left to right, with the boundary at 0."""
        many, voted = self._dataset.is_multiclass, isinstance(model, Voted)
        name = "Margin (own class minus the best other class)" if many else "Score"
        if model.criterion.threshold and not many and not voted:
            name += " minus threshold"
        ax.set_xlabel(f"{name}, in votes" if voted else name)
        keys = [ax.axvline(0, color="black", label="boundary")]
        margin = 0 if voted else float(model.criterion.margin)
        if margin:
            levels = [margin] if many else [margin, -margin]
            keys += [ax.axvline(at, color="black", ls=":", label="margin") for at in levels][:1]
        ends = np.append(xs[np.isfinite(xs)], [-margin, margin])
        low, high = (ends.min(), ends.max()) if ends.any() else (-1, 1)
        ax.set_xlim(*_axis(low, high, 1, 0.06).edges())
        for code in range(1, min(len(self._dataset.classes), 2 * _MOST_NAMES), 2):
            ax.axhspan(code - 0.5, code + 0.5, color="0.95", zorder=0)
        return keys

    def _draw_regions(self, ax: Axes, model: Classifier, before: Classifier | None) -> list[Line2D]:
        surface, extent = (
            self._surface(model),
            (*self._x.edges()[[0, -1]], *self._y.edges()[[0, -1]]),
        )
        regions = surface.regions()
        tints = to_rgba_array(list(COLOURS), 0.14)[regions % len(COLOURS)]
        tints[regions < 0] = 0
        ax.imshow(tints, extent=extent, origin="lower", aspect="auto", interpolation="none")
        ax.set(xlim=extent[:2], xlabel=as_text(self._dataset.columns.names[0], 40))
        name = "boundary (estimated)" if surface.rough else "boundary"
        missing = Line2D([], [], ls="", label=why_no_boundary(model) or surface.why_no_line)
        keys = self._trace(ax, surface, 0, name, "black", "-") or [missing]
        if model.criterion.margin and not isinstance(model, Voted):
            keys += self._trace(ax, surface, float(model.criterion.margin), "margin", "black", ":")
        if before:
            keys += self._trace(ax, self._surface(before), 0, "boundary before", "0.45", "--")
        return keys

    def _surface(self, model: Classifier) -> Surface:
        return Surface(self._dataset, model, self._pair, np.zeros(self._columns), self._x, self._y)

    def _trace(
        self, ax: Axes, surface: Surface, level: float, name: str, colour: str, dashes: Any
    ) -> list[Line2D]:
        """Draw where a class beats all the others by `level`, and return its key for the legend."""
        margins = surface.margins()
        if len(margins) == 2 and not level:  # Drawing one border twice would fill in its dashes.
            margins = margins[1:]
        crossing = [each for each in margins if each.min() < level < each.max()]
        for each in crossing:
            grid = self._x.edges(), self._y.edges(), each
            ax.contour(*grid, levels=[level], colors=colour, linestyles=dashes, linewidths=1.5)
        return [Line2D([], [], color=colour, ls=dashes, label=name)] if crossing else []

    def _draw_rows(self, ax: Axes, xs: Floats, wrong: Mask) -> list[Line2D]:
        ys, codes, many = self._ys, self._codes, len(xs) > _MANY_ROWS
        is_test, shown = np.arange(len(xs)) >= len(self._dataset), np.arange(len(xs))
        if many:  # Of the rows that would be drawn alike in one place, one is enough.
            across, up = _axis(*ax.get_xlim(), _BINS, 0), _axis(*ax.get_ylim(), _BINS, 0)
            looks = (codes * 2 + is_test) * 2 + wrong
            places = (looks * _BINS + across.cell(xs)) * _BINS + up.cell(ys)
            shown = np.unique(places, return_index=True)[1]
        size = 2.5 if many else 9 if len(xs) <= 30 else 5.5 if len(xs) <= 400 else 4

        def mark(chosen: Mask, marker: str, label: str, **style: Any) -> list[Line2D]:
            rows = shown[chosen]
            style = {"ms": size, "mew": size / 7, "ls": "", "rasterized": many} | style
            return ax.plot(xs[rows], ys[rows], marker=marker, label=label, **style)

        keys, codes, is_test = [], codes[shown], is_test[shown]
        for code, name in enumerate(self._dataset.classes):
            colour, marker = COLOURS[code % len(COLOURS)], _MARKERS[code % len(_MARKERS)]
            keys += mark((codes == code) & ~is_test, marker, as_text(name, 20), color=colour)
            if is_test.any():
                mark((codes == code) & is_test, marker, "_test", color=colour, mfc="white")
        if len(keys) > _MOST_NAMES // 2:
            keys = []
        if is_test.any():
            keys += [Line2D([], [], ls="", marker="o", c="0.3", mfc="w", label="test row (hollow)")]
        if wrong.any():
            keys += mark(wrong[shown], "o", "misclassified", ms=size * 1.9, c="#d00000", mfc="none")
        return keys


def _axis(low: float, high: float, cells: int, spare: float) -> Axis:
    """Return an axis that reaches past each end by a share of the range."""
    step = (high - low) * (1 + 2 * spare) / cells
    return Axis(low - spare * (high - low) + step / 2, step, cells)
