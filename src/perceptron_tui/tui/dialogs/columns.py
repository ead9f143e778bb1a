"""Choosing what each of the file's columns is for, beside its first cells."""

from collections.abc import Callable, Iterable

from textual import events
from textual.widget import Widget
from textual.widgets import Static

from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.columns import ColumnChoice, Use
from perceptron_tui.tui.dialogs.basic import Dialog
from perceptron_tui.tui.text import StyledLine, fit
from perceptron_tui.tui.theme import BOLD, DIM, PLAIN
from perceptron_tui.tui.widgets.table import Column, Table

_LETTERS = {"l": Use.LABEL, "n": Use.NUMBER, "c": Use.CATEGORY, "w": Use.WORDS, "x": Use.LEFT_OUT}
_STYLES = {Use.LABEL: BOLD, Use.LEFT_OUT: DIM}
_HINT = "Use this column as:  l label  n number  c category  w words  x left out"


class ColumnList(Table):
    """It has a row for each of the file's columns."""

    DEFAULT_CLASSES = ""
    BINDINGS = [("space", "sideways(1)")]
    has_content = True
    cursor: int = 0

    def __init__(self, choice: ColumnChoice) -> None:
        super().__init__()
        self._choice, self.row_count = choice, choice.table.width

    def action_sideways(self, columns: int) -> None:
        """Go to the next use. The label is skipped, since that would replace the old label."""
        uses, now = [use for use in Use if use != Use.LABEL], self._choice.uses[self.cursor]
        index = uses.index(now) + columns if now in uses else 0
        self._choice.set(self.cursor, uses[index % len(uses)])
        self.redraw()

    def on_key(self, event: events.Key) -> None:
        if event.key in _LETTERS:
            self._choice.set(self.cursor, _LETTERS[event.key])
            self.redraw()
            event.stop()

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        table, uses, window = self._choice.table, self._choice.uses, self.rows_in_view()
        first = range(min(12, table.height))
        previews = [" | ".join(fit(table.cell(i, c), 30) or "?" for i in first) for c in window]
        columns = [
            Column("column", [fit(f"{c + 1} {table.heading(c)}", 22) for c in window], True),
            Column("use", [f"{uses[c]:8}" for c in window], True),
            Column("first rows", previews, True),
        ]
        marks = [self.mark(c, style=_STYLES.get(uses[c], PLAIN)) for c in window]
        return self.lay_out(3, columns.__getitem__, marks)


class ColumnsDialog(Dialog[None]):
    """It stays open until the choice has worked."""

    BINDINGS = [("enter", "apply")]

    def __init__(self, choice: ColumnChoice, apply: Callable[[dict[str, str]], None]) -> None:
        title = f"Choose how to use the {choice.table.width:,} columns"
        super().__init__(title, "Up/Down move  Enter apply  Esc cancel")
        self._choice, self._apply = choice, apply

    def body(self) -> Iterable[Widget]:
        columns = ColumnList(self._choice)
        columns.styles.height = 1 + min(columns.row_count, max(3, self.app.size.height - 10))
        return Static(_HINT, classes="gap"), columns, self.error

    def action_apply(self) -> None:
        try:
            self._apply(self._choice.options())
        except PerceptronError as error:
            self.show_error(str(error))
