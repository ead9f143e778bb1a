"""The plot pane: it lays out a picture of the rows and the boundary, and takes keys and clicks."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from rich.cells import cell_len
from textual import events
from textual.message import Message

from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.plot.geometry import X_TICK_SPACING, Y_TICK_SPACING, Grid
from perceptron_tui.plot.views import Other, Picture
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.snapshot import Snapshot
from perceptron_tui.session.view_state import OtherRun
from perceptron_tui.tui.text import StyledLine, fit, flush_right, safe
from perceptron_tui.tui.theme import BOLD, DIM, inks
from perceptron_tui.tui.widgets.cells import tick_labels
from perceptron_tui.tui.widgets.lines import Pane
from perceptron_tui.tui.widgets.samples import SampleSelected, class_names
from perceptron_tui.tui.widgets.scatter import Scatter, marker

_DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}
Point = tuple[float, float]


class Plot(Pane, can_focus=True):
    DEFAULT_CLASSES = "pane"
    BINDINGS = [
        (modifier + key, f"{action}{direction}")
        for key, direction in _DIRECTIONS.items()
        for modifier, action in (("", "towards"), ("shift+", "push"))
    ]

    @dataclass
    class Zoomed(Message):
        factor: float

    @dataclass
    class Panned(Message):
        across: int
        up: int

    @dataclass
    class PenMoved(Message):
        point: Point
        index: int | None
        """The row under the pen, if there is one."""

    @dataclass
    class PointAdded(Message):
        point: Point
        code: int

    @dataclass
    class PointMoved(Message):
        point: Point
        index: int

    _drawn: tuple[object, Picture] | None = None
    _gutter, _heading = 1, 0
    """The columns to the left of the picture, and the lines above it."""
    _dragged: tuple[int, Grid, tuple[int, int]] | None = None

    def show(self, frame: Frame) -> None:
        before = self.frame if self.has_content else frame
        if (before.views, before.shown.views) != (frame.views, frame.shown.views):
            self._gutter = 1
        super().show(frame)

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if width < 16 or height < 4:
            return []
        if self.frame.shown.views[0].kind == "distance":
            return self._lanes(width, height)
        self._heading = 0
        while True:  # The room for the numbers depends on the picture, and that on the room.
            picture = self._picture((width - self._gutter, height - 1))
            ticks = {} if picture.lanes else picture.grid.y.ticks(Y_TICK_SPACING)
            ticks = {line: text for line, text in ticks.items() if len(text) < width // 3}
            needed = 1 + max(map(len, ticks.values()), default=0)
            if needed <= self._gutter <= width // 3 + 1:
                break
            self._gutter = needed
        labels, x_ticks = tick_labels(ticks, self._gutter), picture.grid.x.ticks(X_TICK_SPACING)
        return self._painted(picture).lines(labels, self._gutter, x_ticks)

    def _lanes(self, width: int, height: int) -> list[StyledLine]:
        data, colours = self.frame.snapshot.dataset, inks(self)
        # The heading, and then the ticks, give up their lines if every class then gets its own.
        spare = height - len(data.classes)
        self._heading = int(spare not in (0, 1))
        lanes_height, names = height - self._heading - (spare != 0), class_names(self, data, width)
        # Long names go above their lanes if there are lines for that, and others to the left.
        above = lanes_height >= 2 * len(names) and max(map(cell_len, names)) > width // 5
        sharing = ceil(len(names) / lanes_height)
        if sharing > 1:  # Marks tell the classes of a lane apart. Names follow if there is room.
            names = [f"{marker(code)} {name} " for code, name in enumerate(names)]
            if sharing * max(map(cell_len, names)) >= width // 2:
                names = [name[0] for name in names]
        elif not above:
            names = class_names(self, data, width // 3)
        self._gutter = 0 if above else min(width // 2, sharing * max(map(cell_len, names)) + 1)

        picture = self._picture((width - self._gutter, lanes_height), above)
        cells, x, labels = self._painted(picture), picture.grid.x, {}
        for lane in picture.lanes:
            spans = [(names[code], colours.of_class(code) + BOLD) for code in lane.classes]
            if above:
                cells.write(lane.top, 0, *spans[0])
            else:
                labels[lane.top] = spans[: self._gutter]
        heading = [self._sides(int(x.place(0)) + self._gutter, width)] * self._heading
        return [*heading, *cells.lines(labels, self._gutter, x.ticks(X_TICK_SPACING))][:height]

    def _sides(self, zero: int, width: int) -> StyledLine:
        """Say what it means for a row to be on each side of the boundary."""
        if not 2 < zero < width - 3:
            return []
        data, words = self.frame.snapshot.dataset, ["wrong", "right"]
        if not data.is_multiclass:
            for code, room in enumerate((zero - 1, width - zero - 2)):
                name = class_names(self, data, room)[code]
                words[code] = longer if cell_len(longer := f"predicts {name}") <= room else name
        return [(f"{flush_right(words[0], zero - 1)} ┊ {words[1]}", DIM)]

    def _painted(self, picture: Picture) -> Scatter:
        """Paint the picture, and put its title and its legend in the border."""
        cells, whose = Scatter(self, self.frame, picture), self.frame.snapshot.whose
        self.set_title(fit(safe(self, picture.title), self.size.width - 4 - len(whose)) + whose)
        self.set_subtitle(cells.legend(self.size.width - 4, bool(self._heading)))
        return cells

    def _picture(self, size: tuple[int, int], names_above: bool = False) -> Picture:
        frame, snapshot, view = self.frame, self.frame.snapshot, self.frame.shown.views[0]
        through, other_run = frame.chosen_index or 0, frame.shown.other_run or OtherRun()
        sliced = view.kind == "plane" and snapshot.dataset.columns.count > 2
        key = snapshot, view, size, names_above, sliced and through, other_run
        if self._drawn and self._drawn[0] == key:
            return self._drawn[1]
        line, data = snapshot.kept.model, snapshot.dataset
        if view.kind == "distance":
            picture = frame.views.distance(view, size, line, _across(snapshot), names_above)
        else:
            others = {"previous": other_run.previous} if other_run.previous else {}
            if snapshot.visit and snapshot.updated:
                others["before"] = Other(data, snapshot.visit.before)
            if (fork := other_run.fork) and fork.update == snapshot.position.update:
                others |= {"yours": Other(data, fork.yours), "right": Other(data, fork.right)}
            elif snapshot.kept_title:
                others["running"] = Other(data, snapshot.now.model)
            picture = frame.views.plane(view, size, line, others, through)
        self._drawn = key, picture
        return picture

    def _training_rows(self, grid: Grid, cell: tuple[int, int]) -> list[int]:
        """Return the training rows in a cell. The pen cannot take hold of a test row."""
        count = len(self.frame.snapshot.dataset)
        return [row for row in grid.rows_in(*cell).tolist() if row < count]

    def _select(self, rows: Ints) -> None:
        """Select a misclassified row first. Choosing the same cell again selects its next row."""
        if ordered := rows[np.argsort(~self.frame.snapshot.wrong[rows], kind="stable")].tolist():
            selected = self.frame.selected_index
            following = ordered.index(selected) + 1 if selected in ordered else 0
            self.post_message(SampleSelected(ordered[following % len(ordered)]))

    def action_towards(self, across: int, up: int) -> None:
        """Move the pen, or else the selection."""
        if not self._drawn:
            return
        grid = self._drawn[1].grid
        if pen := self.frame.shown.pen:
            cell = _beside(grid, pen, across, up)
            under = min(self._training_rows(grid, cell), default=None)
            self.post_message(self.PenMoved(_point(grid, cell), under))
        elif (selected := self.frame.selected_index) is not None:
            self._select(grid.next_towards(selected, across, up))
        elif len(grid.cells):
            self.post_message(SampleSelected(self.frame.snapshot.current or 0))

    def action_push(self, across: int, up: int) -> None:
        """Move the point under the pen, or else the view."""
        if not self._drawn:
            return
        grid, pen, row = self._drawn[1].grid, self.frame.shown.pen, self.frame.shown.selected
        if pen and row is not None and not self.frame.chosen_is_test:
            x, y = _point(grid, _beside(grid, pen, across, up))
            self.post_message(self.PointMoved((x, pen[1]) if across else (pen[0], y), row))
        else:
            self.post_message(self.Panned(across, up))

    def _cell_at(self, grid: Grid, event: events.MouseEvent) -> tuple[int, int] | None:
        x, y = event.get_content_offset(self) or (-1, -1)
        column, line = x - self._gutter, grid.y.cells - 1 + self._heading - y
        return (column, line) if column >= 0 and 0 <= line < grid.y.cells else None

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._dragged = None
        if not (self._drawn and (cell := self._cell_at(grid := self._drawn[1].grid, event))):
            return
        if not self.frame.shown.pen:
            self._select(grid.nearest(*cell))
        elif under := self._training_rows(grid, cell):
            self._dragged = under[-1], grid, cell
            self.post_message(self.PenMoved(_point(grid, cell), under[-1]))
        else:
            self.post_message(self.PointAdded(_point(grid, cell), int(event.button == 1)))

    def on_mouse_up(self, event: events.MouseUp) -> None:
        if self._dragged:
            (row, grid, start), self._dragged = self._dragged, None
            if (cell := self._cell_at(grid, event)) and cell != start:
                self.post_message(self.PointMoved(_point(grid, cell), row))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Zoomed(1.25))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Zoomed(0.8))


def _across(snapshot: Snapshot) -> Floats:
    """Return each row's margin if there are many classes, or else its score minus the threshold."""
    if snapshot.dataset.is_multiclass:
        return np.concatenate([each.margins for each in snapshot.sets])
    scores = np.concatenate([each.scores.values for each in snapshot.sets])
    return scores - float(snapshot.kept.model.criterion.threshold)


def _point(grid: Grid, cell: tuple[int, int]) -> Point:
    return grid.x.round_value(cell[0]), grid.y.round_value(cell[1])


def _beside(grid: Grid, point: Point, across: int, up: int) -> tuple[int, int]:
    column, line = int(grid.x.place(point[0])) + across, int(grid.y.place(point[1])) + up
    return max(0, min(grid.x.cells - 1, column)), max(0, min(grid.y.cells - 1, line))
