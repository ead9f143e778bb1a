"""The plain dialogs, which are a report, a menu and a prompt, and the parts that dialogs share."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from rich.cells import cell_len, set_cell_size
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, Static

from perceptron_tui.errors import PerceptronError
from perceptron_tui.tui.text import StyledLine, content, fit, safe
from perceptron_tui.tui.theme import ACCENT, BOLD, CURSOR, DIM, PLAIN
from perceptron_tui.tui.widgets.lines import Scroller

Value = TypeVar("Value")
_LONG_MENU = 15


class Dialog(ModalScreen[Value | None]):
    """A box with a title, and its keys in the bottom border. If it is closed, it answers None."""

    BINDINGS = [("escape", "close")]
    BOX: type[Widget] = Vertical

    def __init__(self, title: str, keys: str) -> None:
        """`keys` has pairs of a key and what it does, two spaces apart."""
        super().__init__()
        self._title, self._keys = title, keys
        self.error = Static(classes="error")
        self.error.display = False

    def body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        self.box = self.BOX(*self.body(), classes="box")
        self.box.border_title = content(self, self._title)
        pairs = (pair.partition(" ") for pair in safe(self, self._keys).split("  "))
        self.box.border_subtitle = Content("  ").join(
            Content.assemble((key, "bold $accent"), " ", does) for key, _, does in pairs
        )
        self.on_resize()
        yield self.box

    def on_resize(self) -> None:
        self.box.styles.max_height = max(1, self.app.size.height - 1)  # The top line stays in view.

    def show_error(self, message: str) -> None:
        self.error.update(content(self, message))
        self.error.display = bool(message)

    def show_progress(self, message: str) -> None:
        self.box.border_title = content(self, message or self._title)

    def action_close(self) -> None:
        self.answer(None)

    def answer(self, value: Value | None) -> None:
        if self.is_active:
            self.dismiss(value)


class Entry(NamedTuple):
    text: str
    action: Callable[[], object] | None = None
    """An entry with no action is a heading."""
    note: str = ""
    """It follows the text, in a faint style."""


class Choices(Scroller):
    """A list to choose one entry from. It makes only the lines that are in view."""

    DEFAULT_CLASSES = ""
    BINDINGS = [("enter", "pick")]
    has_content = True
    entries: Sequence[Entry] = ()
    cursor: int | None = None

    def fill(self, entries: Sequence[Entry]) -> None:
        self.entries, self.cursor, self.top = entries, None, 0
        self.action_move(0)

    def action_move(self, lines: int) -> None:
        """An arrow goes round from one end of the list to the other."""
        if rows := [row for row, entry in enumerate(self.entries) if entry.action]:
            index = lines if self.cursor is None else rows.index(self.cursor) + lines
            index = index % len(rows) if abs(lines) == 1 else max(0, min(len(rows) - 1, index))
            row = self.cursor = rows[index]
            self.top = min(row, max(self.top, row - self.page_size + 1)) if index else 0
        self.redraw()

    def action_pick(self) -> None:
        if self.cursor is not None and (action := self.entries[self.cursor].action):
            action()

    def on_click(self, event: events.Click) -> None:
        row = self.top + event.y
        if row in self.window(len(self.entries), self.page_size) and self.entries[row].action:
            self.cursor = row
            self.action_move(0)
            self.action_pick()

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        self.fixed_lines = int(len(self.entries) > height)
        window, lines = self.window(len(self.entries), self.page_size), list[StyledLine]()
        for row in window:
            text, action, note = self.entries[row]
            text, note = fit(safe(self, text), width - 2), safe(self, note)
            if row == self.cursor:
                lines.append([(set_cell_size(fit(f"> {text}{note}", width), width), CURSOR)])
            elif action:
                lines.append([(f"  {text}", PLAIN), (fit(note, width - 2 - cell_len(text)), DIM)])
            else:
                lines.append([(text, ACCENT + BOLD)])
        below = len(self.entries) - window.stop
        return [*lines, [(f"  {below:,} more below" if below else "", DIM)]]


def field(label: str, entry: Input) -> Horizontal:
    return Horizontal(Static(label, markup=False), entry, classes="field")


class Report(Dialog[bool]):
    BINDINGS = [("q,question_mark", "close"), ("enter", "enter")]
    BOX = VerticalScroll

    def __init__(self, title: str, paragraphs: Sequence[str], enter: str = "") -> None:
        """`enter` says what happens if the user answers with Enter."""
        super().__init__(title, f"Enter {enter}  Esc close" if enter else "Esc close")
        self._paragraphs = paragraphs

    def body(self) -> Iterable[Widget]:
        yield Static(content(self, *self._paragraphs))

    def action_enter(self) -> None:
        self.answer(True)


class Menu(Dialog[Value]):
    """The first choice is selected. A digit picks one at once, and typing narrows a long menu."""

    def __init__(
        self,
        title: str,
        choices: Sequence[tuple[str, Value]],
        above: Sequence[str] = (),
        preview: list[list[str]] | None = None,
    ) -> None:
        super().__init__(title, "Enter choose  Esc cancel")
        self._choices, self._above, self._preview = choices, above, preview
        self._list, self._search, self._typed = Choices(), Static(), ""
        self._search.display = len(choices) > _LONG_MENU

    def body(self) -> Iterable[Widget]:
        for lines in filter(None, [self._above, self._preview and self._aligned(self._preview)]):
            yield Static(content(self, *lines), classes="gap")
        self._list.styles.height = min(len(self._choices), max(6, self.app.size.height - 14))
        self._narrow("")
        yield from (self._search, self._list)

    def _narrow(self, typed: str) -> None:
        self._typed, part, entries = typed, typed.removeprefix("/").casefold(), []
        for number, (text, value) in enumerate(self._choices, 1):
            key = f"{number}." if number < 10 and not typed else "  "
            if part in text.casefold():
                entries.append(Entry(f"{key} {text}", partial(self.answer, value)))
        self._list.fill(entries)
        hint = ("type part of a name, or / and a number", "dim")
        self._search.update(Content.assemble(("Find: ", "bold"), safe(self, typed) or hint))

    def _aligned(self, rows: list[list[str]]) -> list[str]:
        room = min(76, self.app.size.width - 4)
        most = max(4, room // len(rows[0]) - 2)
        cells = [[fit(safe(self, cell), most) for cell in row] for row in rows]
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        return [fit("  ".join(map(set_cell_size, row, widths)), room) for row in cells]

    def on_key(self, event: events.Key) -> None:
        if not self._typed and event.key in tuple("123456789"[: len(self._choices)]):
            self.answer(self._choices[int(event.key) - 1][1])
        elif self._search.display and event.key == "backspace":
            self._narrow(self._typed[:-1])
        elif self._search.display and event.is_printable and event.character:
            self._narrow(self._typed + event.character)
        else:
            return
        event.stop()


class TextField(Input):
    """A line to type in. What was escaped for the screen keeps its meaning until it is edited."""

    def __init__(self, dialog: Widget, text: str) -> None:
        self._given, self._escaped = text, safe(dialog, text)
        super().__init__(self._escaped, compact=True)

    @property
    def text(self) -> str:
        return self._given if self.value == self._escaped else self.value.strip()


class Prompt(Dialog[Value]):
    """`parse` turns the text into the answer. If it raises, the error is shown in the dialog."""

    def __init__(
        self, title: str, question: str, parse: Callable[[str], Value], value: str = ""
    ) -> None:
        super().__init__(title, "Enter accept  Esc cancel")
        self._question, self._parse, self._field = question, parse, TextField(self, value)

    def body(self) -> Iterable[Widget]:
        question = Static(content(self, self._question), classes="gap")
        return question, field("> ", self._field), self.error

    def on_input_submitted(self) -> None:
        try:
            self.answer(self._parse(self._field.text))
        except PerceptronError as error:
            self.show_error(str(error))
            self._field.select_all()


def whole_number(text: str) -> int:
    digits = text.replace(",", "").replace("_", "").replace(" ", "")
    if not digits.isdecimal():
        raise PerceptronError("Type a whole number, such as 12.")
    return min(int(digits[:100]), 10**18)
