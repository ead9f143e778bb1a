"""A table of any length and width, of which only the visible cells are ever made."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rich.cells import cell_len
from rich.style import Style
from textual import events
from textual.binding import Binding

from perceptron_tui.tui.theme import BOLD, CURSOR, PLAIN
from perceptron_tui.tui.widgets.lines import Lines, StyledLine

_FAR = 2**62


class Row(NamedTuple):
    cells: Sequence[str]
    style: Style
    mark: str = " "
    is_cursor: bool = False


class Scroller(Lines, can_focus=True):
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
        self.top = max(0, min(self.top, self.count - self.page))
        return range(self.top, min(self.count, self.top + self.page))

    def reveal(self, place: int | None) -> None:
        if place is None:
            return
        if self.top - 1 <= place <= self.top + self.page:
            self.top = min(place, max(self.top, place - self.page + 1))
        else:
            self.top = max(0, place - self.page // 2)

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
        self.headings: list[str] = []
        self._scrolled = 0
        self._widths: dict[int, int] = {}
        self._more = False

    def set_headings(self, headings: list[str]) -> None:
        self.headings, self.top, self._scrolled, self._widths = headings, 0, 0, {}

    def rows(self, places: range, columns: list[int]) -> list[Row]:
        raise NotImplementedError

    def summary(self) -> str:
        return ""

    def action_sideways(self, columns: int) -> None:
        if columns < 0 or self._more:
            self._scrolled = max(
                0, min(len(self.headings) - self.frozen - 1, self._scrolled + columns)
            )
            self.redraw()

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if not self.headings:
            return []
        columns, room = [], width
        for column in [
            *range(self.frozen),
            *range(self.frozen + self._scrolled, len(self.headings)),
        ]:
            columns.append(column)
            # Columns only ever widen, so that stepping does not make them jump about.
            room -= (
                self._widths.setdefault(
                    column, max(self.least_width, cell_len(self.headings[column]))
                )
                + 1
            )
            if room < 0:
                break
        rows = self.rows(self.window(), columns)
        for place, column in enumerate(columns):
            self._widths[column] = max(
                [self._widths[column], *(cell_len(r.cells[place]) for r in rows)]
            )
        widths = [self._widths[column] + 1 for column in columns]
        while len(widths) > self.frozen + 1 and sum(widths) >= width:
            widths.pop()
        self._more = columns[len(widths) - 1] < len(self.headings) - 1
        hint = ("< " if self._scrolled else "") + "more" + (" >" if self._more else "")
        self.set_subtitle("  ".join(filter(None, [self.summary(), "" if hint == "more" else hint])))

        def line(mark: str, cells: Sequence[str], style: Style) -> StyledLine:
            text = mark + "".join(
                " " * (w - cell_len(c)) + c for w, c in zip(widths, cells, strict=False)
            )
            return [(text + " " * (width - cell_len(text)), style)]

        header = line(" ", [self.headings[column] for column in columns], BOLD)
        return [
            header,
            *(line(r.mark, r.cells, r.style + (CURSOR if r.is_cursor else PLAIN)) for r in rows),
        ]
