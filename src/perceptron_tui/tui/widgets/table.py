"""A table of any length and width, of which only the visible cells are ever made."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.style import Style
from textual import events
from textual.binding import Binding

from perceptron_tui.explain.numbers import ROUNDED, Aligned
from perceptron_tui.tui.text import StyledLine, fit, safe
from perceptron_tui.tui.theme import CURSOR, DIM
from perceptron_tui.tui.widgets.lines import Pane

_FAR = 2**62
_LEAST_PROSE = 10


class Row(NamedTuple):
    cells: Sequence[str]
    style: Style
    mark: str = " "
    is_cursor: bool = False
    cell_styles: Sequence[Style] = ()
    """A style for each cell, if they differ."""


class Scroller(Pane, can_focus=True):
    """A window on `count` rows, with a cursor that the subclass owns."""

    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", f"move({-_FAR})", show=False),
        Binding("end", f"move({_FAR})", show=False),
    ]
    header_lines = 0
    top = 0
    _spare = 0
    """How many empty lines there may be below the last row."""

    @property
    def count(self) -> int:
        raise NotImplementedError

    @property
    def cursor(self) -> int | None:
        raise NotImplementedError

    def choose(self, place: int) -> None:
        """The user has moved the cursor here."""
        raise NotImplementedError

    @property
    def page(self) -> int:
        return max(1, self.size.height - self.header_lines)

    def window(self) -> range:
        self.top = max(0, min(self.top, self.count - self.page + self._spare))
        return range(self.top, min(self.count, self.top + self.page))

    def reveal(self, place: int | None) -> None:
        if place is None:
            return
        if place == self.top + self.page == self.count - 1:
            # A table that grows moves up by several lines, so that most steps rewrite only two.
            self._spare = self.page // 4
            self.top += 1 + self._spare
        elif self.top - 1 <= place <= self.top + self.page:
            self.top = min(place, max(self.top, place - self.page + 1))
        else:
            self.top, self._spare = max(0, place - self.page // 2), 0

    def action_move(self, rows: int) -> None:
        if self.count:
            cursor = self.cursor
            start = self.top - (rows > 0) if cursor is None else cursor
            self.choose(max(0, min(self.count - 1, start + rows)))

    def action_page(self, pages: int) -> None:
        self.action_move(pages * self.page)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and self.header_lines <= offset.y < self.header_lines + len(self.window()):
            self.choose(self.top + offset.y - self.header_lines)

    def on_mouse_scroll_down(self) -> None:
        self.top += 3
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.top -= 3
        self.redraw()


class ScrollingTable(Scroller):
    """Its first `frozen` columns stay while the others scroll sideways."""

    BINDINGS = [
        Binding("left", "sideways(-1)", show=False),
        Binding("right", "sideways(1)", show=False),
        Binding("shift+left", "sideways(-20)", show=False),
        Binding("shift+right", "sideways(20)", show=False),
    ]
    header_lines = 1
    frozen = 1
    least_width = 3

    def __init__(self, **options: Any) -> None:
        super().__init__(classes="pane", **options)
        self.columns = 0
        self.rounded: set[int] = set()
        self._scrolled = 0
        self._widths: dict[int, int] = {}
        self._more = False
        self.edges: dict[int, int] = {}
        """Where each visible column ends."""

    def set_columns(self, count: int) -> None:
        self.columns, self.top, self._scrolled, self._widths = count, 0, 0, {}

    def forget_widths(self) -> None:
        """For when the columns come to hold something else."""
        self._widths = {}

    def heading(self, column: int) -> str:
        raise NotImplementedError

    def is_prose(self, column: int) -> bool:
        """Prose is set flush left, and is cut to whatever room the columns before it leave."""
        return False

    def rows(self, places: range, columns: list[int]) -> list[Row]:
        raise NotImplementedError

    def summary(self) -> str:
        return ""

    def action_sideways(self, columns: int) -> None:
        if columns < 0 or self._more:
            self._scrolled = max(0, min(self.columns - self.frozen - 1, self._scrolled + columns))
            self.redraw()

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if not self.columns:
            return []
        columns, room = [], width
        for column in chain(range(self.frozen), range(self.frozen + self._scrolled, self.columns)):
            columns.append(column)
            # Columns only ever widen, so that stepping does not make them jump about.
            room -= (
                self._widths.setdefault(
                    column, max(self.least_width, cell_len(self.heading(column)))
                )
                + 1
            )
            if room < 0:
                break
        self.rounded.clear()
        rows = self.rows(self.window(), columns)
        headings = [
            safe(self, ROUNDED) + self.heading(c) if c in self.rounded else self.heading(c)
            for c in columns
        ]
        for place, column in enumerate(columns):
            cells = [headings[place], *(row.cells[place] for row in rows)]
            self._widths[column] = max(self._widths[column], *map(cell_len, cells))
        widths = [self._widths[column] + 1 for column in columns]
        while len(widths) > self.frozen + 1 and sum(widths) >= width:
            left = width - 1 - sum(widths[:-1])
            if self.is_prose(columns[len(widths) - 1]) and left >= _LEAST_PROSE:
                widths[-1] = left
            else:
                widths.pop()
        if self.is_prose(columns[len(widths) - 1]):
            widths[-1] = min(widths[-1], max(_LEAST_PROSE, width - 1 - sum(widths[:-1])))
        self._more = columns[len(widths) - 1] < self.columns - 1
        spare = min(3, max(0, width - 1 - sum(widths)) // len(widths))
        widths = [widths[0], *(each + spare for each in widths[1:])]
        self.edges = dict(zip(columns, (1 + end for end in accumulate(widths)), strict=False))
        hint = ("< " if self._scrolled else "") + "more" + (" >" if self._more else "")
        hint = "" if hint == "more" else f"  {hint}"
        self.set_subtitle((fit(self.summary(), width - 4 - len(hint)) + hint).strip())

        def placed(column: int, size: int, cell: str) -> str:
            if self.is_prose(column):
                return set_cell_size(fit(f" {cell}", size), size)
            return " " * (size - cell_len(cell)) + cell

        def line(row: Row) -> StyledLine:
            style = row.style + CURSOR if row.is_cursor else row.style
            texts = list(map(placed, columns, widths, row.cells))
            if row.cell_styles:
                return [(row.mark, style), *zip(texts, row.cell_styles, strict=False)]
            text = row.mark + "".join(texts)
            return [(text + " " * (width - cell_len(text)), style)]

        return [line(row) for row in (Row(headings, DIM), *rows)]

    def cells(self, column: int, numbers: Aligned) -> list[str]:
        """If a column's numbers are rounded, its heading says so."""
        if numbers.rounded:
            self.rounded.add(column)
        return numbers.texts
