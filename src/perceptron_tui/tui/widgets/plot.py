"""The plot pane: it lays out a picture of the rows and the boundary, and takes keys and clicks."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from rich.cells import cell_len
from textual import events
from textual.binding import Binding
from textual.message import Message

from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.plot.geometry import X_TICK_SPACING, Y_TICK_SPACING, Grid
from perceptron_tui.plot.lanes import Lane
from perceptron_tui.plot.views import Other, Picture
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.shown import OtherRun
from perceptron_tui.session.snapshot import Snapshot
from perceptron_tui.tui.inks import inks, marker
from perceptron_tui.tui.text import StyledLine, fit, safe
from perceptron_tui.tui.theme import BOLD, DIM, PLAIN
from perceptron_tui.tui.widgets.cells import Cells, numbered, starting_with, tick_line
from perceptron_tui.tui.widgets.lines import Pane
from perceptron_tui.tui.widgets.samples import SampleSelected, class_names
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
    _gutter, _heading = 3, 0
    """The columns to the left of the picture, and the lines above it."""
    _dragged: tuple[int, tuple[int, int]] | None = None

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        frame = self.frame
        if frame is None or width < 16 or height < 4:
            return []
        in_lanes = frame.shown.views[0].kind == "distance"
        return (self._lanes if in_lanes else self._plane)(frame, width, height)

    def _plane(self, frame: Frame, width: int, height: int) -> list[StyledLine]:
        self._heading = 0
        while True:  # The room for the numbers depends on the picture, and that on the room.
            picture = self._picture(frame, (width - self._gutter, height - 1))
            x, y = picture.grid.x, picture.grid.y
            ticks = {} if picture.lanes else y.ticks(Y_TICK_SPACING)
            ticks = {line: text for line, text in ticks.items() if len(text) < width // 3}
            needed = 1 + max(map(len, ticks.values()), default=0)
            if needed <= self._gutter <= width // 3 + 1:
                break
            self._gutter = needed
        lines = numbered(self._painted(frame, picture), ticks, self._gutter)
        return [*lines, tick_line(x, x.ticks(X_TICK_SPACING), self._gutter)]

    def _lanes(self, frame: Frame, width: int, height: int) -> list[StyledLine]:
        data = frame.snapshot.dataset
        # The heading, and then the ticks, give up their lines if every class then gets its own.
        spare = height - len(data.classes)
        self._heading, has_ticks = int(spare not in (0, 1)), spare != 0
        height -= self._heading + has_ticks
        # Long names go above their lanes if there are lines for that, and others to the left.
        names = class_names(self, data, width)
        above = height >= 2 * len(names) and max(map(cell_len, names)) > width // 5
        if len(names) > height:
            self._gutter = min(
                width // 2, ceil(len(names) / height) * (max(map(cell_len, names)) + 3)
            )
        elif above:
            self._gutter = 0
        else:
            names = class_names(self, data, width // 3)
            self._gutter = max(map(cell_len, names)) + 1

        picture = self._picture(frame, (width - self._gutter, height), above)
        lines, x = self._painted(frame, picture), picture.grid.x
        lines = [[(" " * self._gutter, PLAIN), *line] for line in lines]
        for lane in picture.lanes:
            index = height - 1 - lane.top
            lines[index] = starting_with(
                self._name_of(lane, names, len(names) > height), lines[index]
            )
        if self._heading:
            lines.insert(0, self._sides(frame, int(x.place(0)) + self._gutter, width))
        if has_ticks:
            lines.append(tick_line(x, x.ticks(X_TICK_SPACING), self._gutter))
        return lines

    def _name_of(self, lane: Lane, names: list[str], shared: bool) -> StyledLine:
        """Where classes share a lane, each name follows its class's mark."""
        colours, room = inks(self), self._gutter // len(lane.classes)
        if not shared:
            return [(names[lane.classes[0]], colours.of_class(lane.classes[0]) + BOLD)]
        texts = {code: f"{marker(code)} {names[code]}" for code in lane.classes}
        return [
            (fit(text, room - 1) + " " if room > 3 else text[0][:room], colours.of_class(code))
            for code, text in texts.items()
        ]

    def _sides(self, frame: Frame, zero: int, width: int) -> StyledLine:
        """Say what it means for a row to be on each side of the boundary."""
        if not 2 < zero < width - 3:
            return []
        data, rooms = frame.snapshot.dataset, (zero - 1, width - zero - 2)
        words = ["wrong", "right"]
        if not data.is_multiclass:
            for code, room in enumerate(rooms):
                name = class_names(self, data, room)[code]
                words[code] = longer if cell_len(longer := f"predicts {name}") <= room else name
        return [(" " * (zero - 1 - cell_len(words[0])) + " ┊ ".join(words), DIM)]

    def _painted(self, frame: Frame, picture: Picture) -> list[StyledLine]:
        """Return the picture's lines, and put its title and legend in the border."""
        grid, colours, room = picture.grid, inks(self), self.size.width - 4
        cells = Cells(grid.x.cells, grid.y.cells, getattr(self.app, "ascii_only", False))
        crowded, whose = paint(cells, frame, picture, colours), frame.snapshot.whose
        self.set_title([(fit(safe(self, picture.title), room - len(whose)) + whose, BOLD)])
        self.set_subtitle(legend(self, frame, picture, crowded, room))
        return cells.lines(colours.tints, picture.regions)

    def show(self, frame: Frame) -> None:
        before = self.frame
        if before is None or (before.views, before.shown.views) != (frame.views, frame.shown.views):
            self._gutter = 1
        super().show(frame)

    def _picture(self, frame: Frame, size: tuple[int, int], names_above: bool = False) -> Picture:
        snapshot, shown, view = frame.snapshot, frame.shown, frame.shown.views[0]
        through = frame.chosen_place or 0
        sliced = view.kind == "plane" and snapshot.dataset.columns.count > 2
        other_run = shown.other_run or OtherRun()
        key = snapshot, view, size, names_above, sliced and through, other_run
        if self._drawn and self._drawn[0] == key:
            return self._drawn[1]
        line, data = snapshot.kept.line, snapshot.dataset
        if view.kind == "distance":
            picture = frame.views.distance(view, size, line, _across(snapshot), names_above)
        else:
            others = {"previous": other_run.line} if other_run.line else {}
            if snapshot.visit and snapshot.updated:
                others["before"] = Other(data, snapshot.visit.before)
            if (fork := other_run.fork) and fork.update == snapshot.position.update:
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
        if offset is None or grid is None:
            return None
        column, line = offset.x - self._gutter, grid.y.cells - 1 + self._heading - offset.y
        return (column, line) if column >= 0 and 0 <= line < grid.y.cells else None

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


def _across(snapshot: Snapshot) -> Floats:
    """Return each row's margin if there are many classes, or else its score minus the threshold."""
    if snapshot.dataset.is_multiclass:
        return np.concatenate([each.margins for each in snapshot.sets])
    scores = np.concatenate([each.scores.values for each in snapshot.sets])
    return scores - float(snapshot.kept.line.criterion.threshold)


def _point(grid: Grid, cell: tuple[int, int]) -> Point:
    return grid.x.round_value(cell[0]), grid.y.round_value(cell[1])


def _beside(grid: Grid, point: Point, across: int, up: int) -> tuple[int, int]:
    column, line = int(grid.x.place(point[0])) + across, int(grid.y.place(point[1])) + up
    return max(0, min(grid.x.cells - 1, column)), max(0, min(grid.y.cells - 1, line))
