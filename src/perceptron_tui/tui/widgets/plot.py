"""The scatter with the separating line."""

import numpy as np
from rich.cells import cell_len
from rich.style import Style
from textual import events
from textual.binding import Binding

from perceptron_tui.analysis.plot.views import Picture, View, Views
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.debugger.debugger import CONFLICT, SUSPECT, Frame
from perceptron_tui.debugger.snapshot import Snapshot
from perceptron_tui.tui.theme import (
    ACCENT,
    BOLD,
    CURSOR,
    DIM,
    NEGATIVE,
    PLAIN,
    POSITIVE,
    WRONG_MARK,
)
from perceptron_tui.tui.widgets.lines import Lines, StyledLine, fit, runs, safe
from perceptron_tui.tui.widgets.samples import SampleSelected, class_names

# By what a cell holds: nothing, negative rows, positive rows, both.
_RIGHT, _WRONG = " o+%", " @#&"
_SHADE, _PREVIOUS, _KEPT = ".", ":", "*"
_STYLES = {"o": NEGATIVE, "+": POSITIVE, _SHADE: DIM, _PREVIOUS: DIM, _KEPT: ACCENT}
_STYLES |= dict.fromkeys(_WRONG[1:], WRONG_MARK) | dict.fromkeys("|/-\\", BOLD)
_STYLES |= dict.fromkeys((SUSPECT, CONFLICT), ACCENT + BOLD)
LEGEND = (
    ("+ o %", "rows of the positive class, of the negative, of both"),
    ("# @ &", "the same, where a row is wrong"),
    ("[o] (o)", "the row just visited; the selected row"),
    ("/ | \\ -", "the line; dots mark its positive side"),
    (f"{_PREVIOUS} {_KEPT}", "the line before this update; the pocket's or the averaged line"),
    (f"{SUSPECT} {CONFLICT}", "after a diagnosis: a suspect; a row of the conflict"),
)


class Plot(Lines, can_focus=True):
    BINDINGS = [
        Binding(key, f"towards({across}, {up})", show=False)
        for key, across, up in (("left", -1, 0), ("right", 1, 0), ("up", 0, 1), ("down", 0, -1))
    ]

    DEFAULT_CLASSES = "pane"
    _snapshot: Snapshot | None = None
    _drawn: tuple[object, Picture, list[list[str]]] | None = None

    def show(self, frame: Frame) -> None:
        if self._snapshot is None or (frame.views, frame.shown.views[0]) != (
            self._views,
            self._view,
        ):
            self._gutter = 3
        self._snapshot, self._shown, self._selected = (
            frame.snapshot,
            frame.shown,
            frame.shown.selected,
        )
        self._views: Views = frame.views
        self._view: View = frame.shown.views[0]
        self.redraw()

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        snapshot = self._snapshot
        if snapshot is None or width < 16 or height < 4:
            return []
        through = next(i for i in (self._selected, snapshot.current, 0) if i is not None)
        sliced = self._view.kind == "plane" and snapshot.dataset.columns.count > 2
        key = snapshot, self._view, width, height, sliced and through
        if self._drawn is None or self._drawn[0] != key:
            self._drawn = key, *self._draw(snapshot, width, height, through)
        _, picture, base = self._drawn
        chars = [line.copy() for line in base]
        grid, gutter = picture.grid, self._gutter
        for letter, rows in self._shown.flags.items():
            for column, line, _ in _marks(grid.classes(rows), _RIGHT):
                chars[-2 - line][gutter + column] = letter
        marked: dict[tuple[int, int], Style] = {}
        for which, brackets in ((snapshot.current, "[]"), (self._selected, "()")):
            if which is not None:
                column, line = grid.cell_of(which)
                markers = _WRONG if snapshot.now.wrong[which] else _RIGHT
                marker = markers[1 + int(snapshot.dataset.labels[which] > 0)]
                own = self._shown.flag_of(which) or marker
                for x, char in enumerate(brackets[0] + own + brackets[1], gutter + column - 1):
                    hides_a_suspect = char != own and chars[-2 - line][x : x + 1] == [SUSPECT]
                    if x < width and not hides_a_suspect:
                        chars[-2 - line][x] = char
                        marked[height - 2 - line, x] = _STYLES[own] + (
                            CURSOR if brackets == "()" else BOLD
                        )
        self.set_title(safe(self, picture.title))
        self.set_subtitle(self._legend(snapshot, width - 4))

        lines = []
        for y, cells in enumerate(chars[:-1]):
            styles, style = [DIM] * gutter, DIM
            for char in cells[gutter:]:
                # A space looks the same in any style, so it need not break a run.
                style = style if char == " " else _STYLES.get(char, PLAIN)
                styles.append(style)
            for (line, x), special in marked.items():
                styles[x] = special if line == y else styles[x]
            lines.append(runs(cells, styles))
        if picture.note:
            lines[0] = [(picture.note.center(width), BOLD)]
        return [*lines, [("".join(chars[-1]), DIM)]]

    def _picture(self, snapshot: Snapshot, size: tuple[int, int], through: int) -> Picture:
        cut = float(snapshot.rule.threshold)

        def from_the_line(weights: Floats) -> Floats:
            return np.concatenate([weights[:1] - cut, weights[1:]])

        current = from_the_line(snapshot.now.line.floats)
        if self._view.kind == "distance":
            return self._views.distance(size, current, snapshot.now.scores.values, cut)
        others = {_KEPT: snapshot.kept.line.floats} if snapshot.kept_title else {}
        if snapshot.visit and snapshot.updated:
            others = {_PREVIOUS: snapshot.visit.before.floats} | others
        weights = {marker: from_the_line(line) for marker, line in others.items()}
        return self._views.plane(self._view, size, current, weights, through)

    def _draw(
        self, snapshot: Snapshot, width: int, height: int, through: int
    ) -> tuple[Picture, list[list[str]]]:
        from perceptron_tui.tui.charts import draw

        while True:
            picture = self._picture(snapshot, (width - self._gutter, height - 1), through)
            grid = picture.grid
            y_ticks = grid.y.ticks(2 if height < 16 else 3) if picture.has_y_axis else {}
            y_ticks = {line: text for line, text in y_ticks.items() if len(text) < width // 3}
            needed = 1 + max(map(len, y_ticks.values()), default=0)
            if needed <= self._gutter <= width // 3 + 1:
                break
            self._gutter = max(3, needed)
        ticks = tuple(grid.x.ticks(7).items()), tuple(y_ticks.items())
        marks = tuple(_marks(grid.all_classes, _RIGHT))
        chars = [
            list(line) for line in draw(grid.x.cells, grid.y.cells, self._gutter, marks, *ticks)
        ]

        lines, columns = np.nonzero(picture.positive_side)
        dotted = (columns + 2 * lines) % 4 == 0
        if self._view.kind == "distance":
            # Here every step moves every mark, so dots among them would cost a slow link dear.
            dotted = np.isin(lines, (0, grid.y.cells - 1)) & (columns % 2 == 0)
        behind = dict.fromkeys(
            zip(columns[dotted].tolist(), lines[dotted].tolist(), strict=True), _SHADE
        )
        for marker, cells in picture.others.items():
            behind |= dict.fromkeys(cells, marker)
        behind |= picture.boundary
        # Where the rows fill the plot, the line would never be seen if it stayed behind them.
        crowded = len(marks) > grid.x.cells * grid.y.cells // 4
        for (column, line), char in behind.items():
            if not grid.all_classes[line, column]:
                chars[-2 - line][self._gutter + column] = char
        for column, line, char in _marks(grid.classes(snapshot.now.wrong), _WRONG):
            chars[-2 - line][self._gutter + column] = char
        for (column, line), char in picture.boundary.items():
            if crowded and line % 2 == column % 2:
                chars[-2 - line][self._gutter + column] = char
        return picture, chars

    def _legend(self, snapshot: Snapshot, width: int) -> str:
        taken = 27 if self._shown.flags and width >= 50 else 16
        names = class_names(self, snapshot.dataset, max(4, (width - taken) // 2))
        parts = [f"+ {names[1]}", f"o {names[-1]}", "#@ wrong"]
        extras = [f"{SUSPECT} suspect", f"{CONFLICT} conflict"] * bool(self._shown.flags)
        extras += [f"{_KEPT} {snapshot.rule.keep}"] * bool(snapshot.kept_title)
        for part in [*extras, ". + side", f"{_PREVIOUS} before"]:
            shown_here = self._view.kind == "plane" or part[0] not in (_KEPT, _PREVIOUS)
            if shown_here and cell_len("  ".join([*parts, part])) <= width:
                parts.append(part)
        return fit("  ".join(parts), width)

    def _select(self, indices: Ints) -> None:
        """A wrong row before a right one. Choosing the same cell again goes on to its next row."""
        if self._snapshot and len(indices):
            ordered = indices[np.argsort(~self._snapshot.now.wrong[indices], kind="stable")]
            here = np.flatnonzero(ordered == self._selected)
            self.post_message(
                SampleSelected(int(ordered[(here[0] + 1) % len(ordered) if len(here) else 0]))
            )

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and self._drawn:
            grid = self._drawn[1].grid
            self._select(grid.nearest(offset.x - self._gutter, grid.y.cells - 1 - offset.y))

    def action_towards(self, across: int, up: int) -> None:
        if self._drawn and self._snapshot:
            grid = self._drawn[1].grid
            if self._selected is None:
                self.post_message(SampleSelected(self._snapshot.current or 0))
            else:
                self._select(grid.next_towards(self._selected, across, up))


def _marks(classes: Ints, markers: str) -> list[tuple[int, int, str]]:
    lines, columns = np.nonzero(classes)
    chars = [markers[code] for code in classes[lines, columns].tolist()]
    return list(zip(columns.tolist(), lines.tolist(), chars, strict=True))
