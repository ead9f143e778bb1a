"""A table of any length and width, of which only the visible cells are ever made."""

from collections.abc import Callable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.style import Style
from textual import events

from perceptron_tui.explain.numbers import ROUNDED
from perceptron_tui.tui.text import StyledLine, fit, flush_right, safe
from perceptron_tui.tui.theme import CURSOR, DIM, PLAIN
from perceptron_tui.tui.widgets.lines import Scroller

_WIDEST_CELL, _WIDEST_HEADING, _NARROWEST_PROSE = 20, 40, 10


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    """One for each row in view."""
    is_prose: bool = False
    """Prose is aligned to the left, and is cut to the room that the columns before it leave."""
    styles: Sequence[Style] = ()
    """A style for each cell, in place of its row's style."""


class Table(Scroller):
    """A subclass's `compose_lines` describes the rows in view, and passes them to `lay_out`."""

    BINDINGS = [
        ("left", "sideways(-1)"),
        ("right", "sideways(1)"),
        ("shift+left", "sideways(-20)"),
        ("shift+right", "sideways(20)"),
    ]
    fixed_lines = 1
    row_count = 0
    cursor: int | None = None
    frozen = 1
    """How many columns stay in place while the others scroll sideways."""
    scrolled = 0
    has_more_columns = False
    _is_growing = False

    def __init__(self) -> None:
        super().__init__()
        self.widths: dict[tuple[int, str], int] = {}
        """By index and heading. Columns only ever widen, so that a step does not make them jump."""
        self.edges: dict[int, int] = {}
        """Where each visible column ends, by its index."""

    def rows_in_view(self) -> range:
        spare = self.page_size // 4 if self._is_growing else 0
        window = self.window(self.row_count + spare, self.page_size)
        return range(window.start, min(window.stop, self.row_count))

    def reveal(self, row: int) -> None:
        page = self.page_size
        if row == self.top + page == self.row_count - 1:
            # A table that grows moves up by several lines, so that most steps rewrite only two.
            self.top, self._is_growing = self.top + 1 + page // 4, True
        elif self.top - 1 <= row <= self.top + page:
            self.top = min(row, max(self.top, row - page + 1))
        else:
            self.top, self._is_growing = max(0, row - page // 2), False

    def choose(self, row: int) -> None:
        """Act on the user's choice of a row."""
        self.cursor = row
        self.reveal(row)
        self.redraw()

    def action_move(self, lines: int) -> None:
        if self.row_count:
            start = self.top - (lines > 0) if self.cursor is None else self.cursor
            self.choose(max(0, min(self.row_count - 1, start + lines)))

    def action_sideways(self, columns: int) -> None:
        if columns < 0 or self.has_more_columns:
            self.scrolled = max(0, self.scrolled + columns)
            self.redraw()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (row := self.top + offset.y - 1) in self.rows_in_view():
            self.choose(row)

    def on_resize(self) -> None:
        self.widths = {}

    def mark(self, row: int, sign: str = "", style: Style = PLAIN) -> tuple[str, Style]:
        """Return the character that goes before a row, and the row's style."""
        return (sign or ">", style + CURSOR) if row == self.cursor else (sign or " ", style)

    def lay_out(
        self,
        count: int,
        column_at: Callable[[int], Column],
        marks: Sequence[tuple[str, Style]],
        summary: str = "",
    ) -> list[StyledLine]:
        """Return a line of headings and a line for each mark, with as many columns as fit."""
        self.scrolled = max(0, min(self.scrolled, count - self.frozen - 1))
        columns, widths, room = list[Column](), dict[tuple[int, str], int](), self.size.width - 1
        for index in chain(range(self.frozen), range(self.frozen + self.scrolled, count)):
            heading, cells, is_prose, styles = column_at(index)
            key, longest = (index, heading.lstrip(ROUNDED)), 240 if is_prose else _WIDEST_CELL
            texts = [fit(safe(self, heading), _WIDEST_HEADING)]
            texts += [fit(safe(self, cell), longest) for cell in cells]
            width = max(self.widths.get(key, 4), 1 + max(map(cell_len, texts)))
            width = min(width, max(room, _NARROWEST_PROSE)) if is_prose else width
            if width > room and len(columns) > self.frozen:
                break
            columns.append(Column(heading, texts, is_prose, styles and [DIM, *styles]))
            widths[key], room = width, room - width
        gap = min(3, max(0, room) // len(columns))
        sizes = [width + gap * bool(index) for (index, _), width in widths.items()]
        self.widths = widths
        self.edges = {i: 1 + end for (i, _), end in zip(widths, accumulate(sizes), strict=True)}
        self.has_more_columns = count - 1 not in self.edges
        hint = f"  {'< ' * bool(self.scrolled)}more{' >' * self.has_more_columns}"
        hint = hint if self.scrolled or self.has_more_columns else ""
        self.set_subtitle((fit(summary, self.size.width - 4 - len(hint)) + hint).strip())
        return [self._line(y, *mark, columns, sizes) for y, mark in enumerate([(" ", DIM), *marks])]

    def _line(
        self, y: int, sign: str, style: Style, columns: list[Column], sizes: list[int]
    ) -> StyledLine:
        line = [(sign, style)]
        for (_, texts, is_prose, styles), size in zip(columns, sizes, strict=True):
            text = flush_right(texts[y], size)
            if is_prose:
                text = set_cell_size(fit(f" {texts[y]}", size), size)
            line.append((text, styles[y] if styles else style))
        return [*line, (" " * (self.size.width - 1 - sum(sizes)), style)]
