"""The plain dialogs: a report, a menu and a prompt."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

from rich.cells import cell_len, set_cell_size
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, Static

from perceptron_tui.errors import PerceptronError
from perceptron_tui.tui.text import content, fit, safe
from perceptron_tui.tui.widgets.choices import Choices, Entry

Value = TypeVar("Value")
_LONG_MENU = 15


class Dialog(ModalScreen[Value | None]):
    """A box with a title, and its keys in the bottom border. If it is closed, it answers None."""

    BINDINGS = [Binding("escape", "close", show=False)]
    large = False
    scrolls = False

    def __init__(self, title: str, keys: str) -> None:
        super().__init__()
        self._title, self._keys = title, keys
        self.error = Static(classes="error")
        self.error.display = False

    def body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        container = VerticalScroll if self.scrolls else Vertical
        self.box = container(*self.body(), classes="box -large" if self.large else "box")
        self.box.border_title = content(self, self._title)
        self.show_keys(self._keys)
        self.on_resize()
        yield self.box

    def on_resize(self) -> None:
        self.box.styles.max_height = max(1, self.app.size.height - 1)  # The top line stays in view.

    def show_keys(self, keys: str) -> None:
        """Pairs of a key and what it does, two spaces apart."""
        pairs = (pair.partition(" ") for pair in safe(self, keys).split("  "))
        self.box.border_subtitle = Content("  ").join(
            Content.assemble((key, "bold $accent"), " ", does) for key, _, does in pairs
        )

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


def field(label: str, entry: Input) -> Horizontal:
    return Horizontal(Static(label, markup=False), entry, classes="field")


class Report(Dialog[bool]):
    BINDINGS = [
        Binding("q,question_mark", "close", show=False),
        Binding("enter", "enter", show=False),
    ]
    scrolls = True

    def __init__(self, title: str, paragraphs: Sequence[str], enter: str = "") -> None:
        """`enter` says what happens if the user answers with Enter."""
        super().__init__(title, f"Enter {enter}  Esc close" if enter else "Esc close")
        self._paragraphs = paragraphs

    def body(self) -> Iterable[Widget]:
        self.text = Static(content(self, *self._paragraphs))
        yield self.text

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

    def body(self) -> Iterable[Widget]:
        if self._above:
            yield Static(content(self, *self._above), classes="gap")
        if self._preview:
            yield Static(content(self, *self._aligned(self._preview)), classes="gap")
        if len(self._choices) > _LONG_MENU:
            yield self._search
        self._list.styles.height = min(len(self._choices), max(3, self.app.size.height - 14))
        yield self._list

    def on_mount(self) -> None:
        self._narrow("")

    def _narrow(self, typed: str) -> None:
        self._typed = typed
        part = typed.removeprefix("/").casefold()
        self._list.show(
            [
                Entry(
                    text,
                    partial(self.answer, value),
                    key=f"{n}. " if n < 10 and not typed else "   ",
                )
                for n, (text, value) in enumerate(self._choices, 1)
                if part in text.casefold()
            ]
        )
        hint = ("type part of a name, or / and a number", "dim")
        self._search.update(Content.assemble(("Find: ", "bold"), safe(self, typed) or hint))

    def _aligned(self, rows: list[list[str]]) -> list[str]:
        room = min(76, self.app.size.width - 4)
        most = max(4, room // len(rows[0]) - 2)
        cells = [[fit(safe(self, cell), most) for cell in row] for row in rows]
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        return [fit("  ".join(map(set_cell_size, row, widths)), room) for row in cells]

    def on_choices_picked(self, message: Choices.Picked) -> None:
        message.action()

    def on_key(self, event: events.Key) -> None:
        long = len(self._choices) > _LONG_MENU
        if not self._typed and event.key in tuple("123456789"[: len(self._choices)]):
            self.answer(self._choices[int(event.key) - 1][1])
        elif long and event.key == "backspace":
            self._narrow(self._typed[:-1])
        elif long and event.is_printable and event.character:
            self._narrow(self._typed + event.character)
        else:
            return
        event.stop()


class Prompt(Dialog[Value]):
    """`parse` turns the text into the answer. Its PerceptronError is shown in place."""

    def __init__(
        self, title: str, question: str, parse: Callable[[str], Value], value: str = ""
    ) -> None:
        super().__init__(title, "Enter accept  Esc cancel")
        self._question, self._parse, self._value = question, parse, value

    def body(self) -> Iterable[Widget]:
        yield Static(content(self, self._question), classes="gap")
        yield field("> ", Input(safe(self, self._value), compact=True))
        yield self.error

    def on_input_submitted(self, message: Input.Submitted) -> None:
        unchanged = message.value == safe(self, self._value)
        try:
            answer = self._parse(self._value if unchanged else message.value.strip())
        except PerceptronError as error:
            self.show_error(str(error))
            message.input.select_all()
        else:
            self.answer(answer)


def whole_number(text: str) -> int:
    digits = text.replace(",", "").replace("_", "").replace(" ", "")
    if not digits.isdecimal():
        raise PerceptronError("Type a whole number, such as 12.")
    return min(int(digits[:100]), 10**18)
