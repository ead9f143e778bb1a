"""The scatter with the separating line."""

from dataclasses import dataclass

import numpy as np
from rich.style import Style
from textual import events
from textual.binding import Binding
from textual.message import Message

from perceptron_tui.data.features import Ints
from perceptron_tui.plot.geometry import Grid
from perceptron_tui.plot.views import Other, Picture
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.shown import Ghost
from perceptron_tui.session.snapshot import Snapshot
from perceptron_tui.tui.inks import inks
from perceptron_tui.tui.text import StyledLine, fit, safe
from perceptron_tui.tui.widgets.cells import Cells, with_ticks
from perceptron_tui.tui.widgets.lines import Pane
from perceptron_tui.tui.widgets.samples import SampleSelected
from perceptron_tui.tui.widgets.scatter import legend, paint

_DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}
Point = tuple[float, float]


class Plot(Pane, can_focus=True):
    DEFAULT_CLASSES = "pane"
    BINDINGS = [
        Binding(modifier + key, f"{action}{direction}", show=False)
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
        """The row under it."""

    @dataclass
    class PointAdded(Message):
        point: Point
        code: int

    @dataclass
    class PointMoved(Message):
        point: Point
        index: int

    _drawn: tuple[object, Picture] | None = None
    _gutter = 3
    _dragged: tuple[int, tuple[int, int]] | None = None

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        frame = self.frame
        if frame is None or width < 16 or height < 4:
            return []
        picture, y_ticks = self._fitted(frame, width, height)
        grid, colours = picture.grid, inks(self)
        cells = Cells(grid.x.cells, grid.y.cells, getattr(self.app, "ascii_only", False))
        crowded = paint(cells, frame, picture, colours)
        title = safe(self, picture.title)
        if whose := frame.snapshot.whose:
            title = fit(title, width - 4 - len(whose)) + whose
        self.set_title([(title, Style(bold=True))])
        self.set_subtitle(legend(self, frame, picture, crowded, width - 4))
        lines = cells.lines(colours.tints, picture.regions)
        return with_ticks(lines, grid.x, grid.x.ticks(8), y_ticks, self._gutter)

    def _fitted(self, frame: Frame, width: int, height: int) -> tuple[Picture, dict[int, str]]:
        """The room for the numbers on the left depends on the picture, and that on the room."""
        while True:
            picture = self._picture(frame, (width - self._gutter, height - 1))
            ticks = picture.grid.y.ticks(2 if height < 16 else 4) if picture.has_y_axis else {}
            ticks = {line: text for line, text in ticks.items() if len(text) < width // 3}
            needed = 1 + max(map(len, ticks.values()), default=0)
            if needed <= self._gutter <= width // 3 + 1:
                return picture, ticks
            self._gutter = needed

    def show(self, frame: Frame) -> None:
        before = self.frame
        if before is None or (before.views, before.shown.views) != (frame.views, frame.shown.views):
            self._gutter = 1
        super().show(frame)

    def _picture(self, frame: Frame, size: tuple[int, int]) -> Picture:
        snapshot, shown, view = frame.snapshot, frame.shown, frame.shown.views[0]
        through = frame.chosen_place or 0
        sliced = view.kind == "plane" and snapshot.dataset.columns.count > 2
        ghost = shown.ghost or Ghost()
        key = snapshot, view, size, (sliced or snapshot.dataset.is_multiclass) and through, ghost
        if self._drawn and self._drawn[0] == key:
            return self._drawn[1]
        line, data = snapshot.kept.line, snapshot.dataset
        if view.kind == "distance":
            best_others = _rivals(snapshot, through) if data.is_multiclass and len(data) else (0, 1)
            scores = np.concatenate([each.scores.values for each in snapshot.sets])
            picture = frame.views.distance(view, size, line, scores, best_others)
        else:
            others = {"ghost": ghost.line} if ghost.line else {}
            if snapshot.visit and snapshot.updated:
                others["before"] = Other(data, snapshot.visit.before)
            if (fork := ghost.fork) and fork.update == snapshot.position.update:
                others |= {"yours": Other(data, fork.yours), "right": Other(data, fork.right)}
            elif snapshot.kept_title:
                others["running"] = Other(data, snapshot.now.line)
            picture = frame.views.plane(view, size, line, others, through)
        self._drawn = key, picture
        return picture

    @property
    def _grid(self) -> Grid | None:
        return self._drawn[1].grid if self._drawn else None

    def _training_rows(self, grid: Grid, cell: tuple[int, int]) -> Ints:
        """The pen takes hold of no others."""
        assert self.frame
        places = grid.rows_in(*cell)
        return places[places < len(self.frame.snapshot.dataset)]

    def _select(self, indices: Ints) -> None:
        """A wrong row before a right one. Choosing the same cell again goes on to its next row."""
        if self.frame and len(indices):
            ordered = indices[np.argsort(~self.frame.snapshot.wrong[indices], kind="stable")]
            here = np.flatnonzero(ordered == self.frame.selected_place)
            place = (here[0] + 1) % len(ordered) if len(here) else 0
            self.post_message(SampleSelected(int(ordered[place])))

    def action_towards(self, across: int, up: int) -> None:
        """Move the pen, or else the selection."""
        if not (self.frame and (grid := self._grid)):
            return
        if pen := self.frame.shown.pen:
            cell = _beside(grid, pen, across, up)
            under = next(iter(self._training_rows(grid, cell).tolist()), None)
            self.post_message(self.PenMoved(_point(grid, cell), under))
        elif (selected := self.frame.selected_place) is not None:
            self._select(grid.next_towards(selected, across, up))
        elif len(grid.cells):
            self.post_message(SampleSelected(self.frame.snapshot.current or 0))

    def action_push(self, across: int, up: int) -> None:
        """Move the point under the pen, or else the view."""
        if not (self.frame and (grid := self._grid)):
            return
        pen, selected = self.frame.shown.pen, self.frame.shown.selected
        if pen and selected is not None and not self.frame.selected_held_out:
            x, y = _point(grid, _beside(grid, pen, across, up))
            self.post_message(
                self.PointMoved((x if across else pen[0], y if up else pen[1]), selected)
            )
        else:
            self.post_message(self.Panned(across, up))

    def _cell_at(self, event: events.MouseEvent) -> tuple[int, int] | None:
        offset, grid = event.get_content_offset(self), self._grid
        if offset is None or grid is None or offset.x < self._gutter or offset.y >= grid.y.cells:
            return None
        return offset.x - self._gutter, grid.y.cells - 1 - offset.y

    def on_mouse_down(self, event: events.MouseDown) -> None:
        cell, grid, self._dragged = self._cell_at(event), self._grid, None
        if not (self.frame and cell and grid):
            return
        if not self.frame.shown.pen:
            self._select(grid.nearest(*cell))
        elif len(under := self._training_rows(grid, cell)):
            self._dragged = int(under[-1]), cell
            self.post_message(self.PenMoved(_point(grid, cell), int(under[-1])))
        else:
            self.post_message(self.PointAdded(_point(grid, cell), int(event.button == 1)))

    def on_mouse_up(self, event: events.MouseUp) -> None:
        cell, grid, dragged, self._dragged = self._cell_at(event), self._grid, self._dragged, None
        if cell and grid and dragged and cell != dragged[1]:
            self.post_message(self.PointMoved(_point(grid, cell), dragged[0]))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Zoomed(1.25))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Zoomed(0.8))


def _rivals(snapshot: Snapshot, place: int) -> tuple[int, int]:
    """A row's class and its best other class: after its update, the two classes that were moved."""
    (judged, index), visit = snapshot.at(place), snapshot.visit
    data, row = judged.dataset, np.array([index])
    if visit and place == snapshot.current and not snapshot.kept_title:
        best_other = visit.before.scores(data.features.take(row)).best_others(data.codes[row])[0]
    else:
        best_other = judged.best_others[index]
    return int(data.codes[index]), int(best_other)


def _point(grid: Grid, cell: tuple[int, int]) -> Point:
    return grid.x.round_value(cell[0]), grid.y.round_value(cell[1])


def _beside(grid: Grid, point: Point, across: int, up: int) -> tuple[int, int]:
    column, line = int(grid.x.place(point[0])) + across, int(grid.y.place(point[1])) + up
    return max(0, min(grid.x.cells - 1, column)), max(0, min(grid.y.cells - 1, line))
