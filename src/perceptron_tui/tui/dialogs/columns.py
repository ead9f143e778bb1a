"""Choosing what each of the file's columns is for, beside its first cells."""

from collections.abc import Callable, Iterable

from rich.cells import cell_len, set_cell_size
from textual import events
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Static

from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.columns import ColumnChoice, Use
from perceptron_tui.tui.dialogs.basic import Dialog
from perceptron_tui.tui.text import StyledLine, fit, safe
from perceptron_tui.tui.theme import BOLD, CURSOR, DIM, PLAIN
from perceptron_tui.tui.widgets.table import Scroller

_PREVIEW_ROWS = 12
_LETTERS = {"l": Use.LABEL, "n": Use.NUMBER, "c": Use.CATEGORY, "w": Use.WORDS, "x": Use.LEFT_OUT}
_HINT = "Use this column as:  l label  n number  c category  w words  x left out"


class ColumnList(Scroller):
    BINDINGS = [
        Binding("left", "turn(-1)", show=False),
        Binding("right,space", "turn(1)", show=False),
    ]
    header_lines = 1

    def __init__(self, choice: ColumnChoice) -> None:
        super().__init__()
        self._choice, self._cursor = choice, 0

    @property
    def count(self) -> int:
        return self._choice.table.width

    @property
    def cursor(self) -> int:
        return self._cursor

    def choose(self, place: int) -> None:
        self._cursor = place
        self.reveal(place)
        self.redraw()

    def action_turn(self, places: int) -> None:
        """Go to the next use. The label is skipped, since that would replace the old label."""
        uses = [use for use in Use if use != Use.LABEL]
        now = self._choice.uses[self._cursor]
        self._use(uses[(uses.index(now) + places) % len(uses)] if now in uses else uses[0])

    def on_key(self, event: events.Key) -> None:
        if event.key in _LETTERS:
            self._use(_LETTERS[event.key])
            event.stop()

    def _use(self, use: Use) -> None:
        self._choice.set(self._cursor, use)
        self.redraw()

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        table, window = self._choice.table, self.window()
        names = [fit(safe(self, f"{c + 1} {table.heading(c)}"), 22) for c in window]
        left = max(map(cell_len, ["column", *names]))
        lines: list[StyledLine] = [[(f"  {'column':{left}}  {'use':8}  first rows", DIM)]]
        for column, name in zip(window, names, strict=True):
            use, here = self._choice.uses[column], column == self._cursor
            cells = (table.cell(index, column) for index in range(min(_PREVIEW_ROWS, table.height)))
            preview = " | ".join(fit(safe(self, cell), 30) or "?" for cell in cells)
            text = f"{'>' if here else ' '} {set_cell_size(name, left)}  {use:8}  {preview}"
            style = {Use.LABEL: BOLD, Use.LEFT_OUT: DIM}.get(use, PLAIN)
            lines.append([(set_cell_size(fit(text, width), width), CURSOR if here else style)])
        return lines


class ColumnsDialog(Dialog[None]):
    """Stays open until the choice has worked."""

    BINDINGS = [Binding("enter", "apply", show=False)]

    def __init__(self, choice: ColumnChoice, apply: Callable[[dict[str, str]], None]) -> None:
        super().__init__(
            f"Choose how to use the {choice.table.width:,} columns",
            "Up/Down move  Enter apply  Esc cancel",
        )
        self._choice, self._apply = choice, apply

    def body(self) -> Iterable[Widget]:
        columns = ColumnList(self._choice)
        columns.styles.height = 1 + min(columns.count, max(3, self.app.size.height - 10))
        return Static(_HINT, classes="gap"), columns, self.error

    def action_apply(self) -> None:
        try:
            self._apply(self._choice.options())
        except PerceptronError as error:
            self.show_error(str(error))
