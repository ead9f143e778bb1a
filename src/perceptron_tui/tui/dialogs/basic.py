"""The plain dialogs: a report, a menu and a prompt."""

from collections.abc import Callable, Iterable, Sequence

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

Action = Callable[[], object]
_LONG_MENU = 15


class Dialog(ModalScreen[None]):
    """A box with a title, and its keys in the bottom border."""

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

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    def close_then(self, action: Action) -> None:
        if self.is_active:
            self.dismiss()
            action()


def field(label: str, entry: Input) -> Horizontal:
    return Horizontal(Static(label, markup=False), entry, classes="field")


class Report(Dialog):
    BINDINGS = [
        Binding("q,question_mark", "close", show=False),
        Binding("enter", "enter", show=False),
    ]
    scrolls = True

    def __init__(
        self, title: str, paragraphs: Sequence[str], enter: tuple[str, Action] | None = None
    ) -> None:
        super().__init__(title, f"Enter {enter[0]}  Esc close" if enter else "Esc close")
        self._paragraphs, self._enter = paragraphs, enter

    def body(self) -> Iterable[Widget]:
        self.text = Static(content(self, *self._paragraphs))
        yield self.text

    def action_enter(self) -> None:
        self.close_then(self._enter[1] if self._enter else lambda: None)


class Menu(Dialog):
    """The first choice is selected. A digit picks one at once, and typing narrows a long menu."""

    def __init__(
        self,
        title: str,
        choices: Sequence[tuple[str, Action]],
        above: Sequence[str] = (),
        preview: list[list[str]] | None = None,
        cancelled: Action = lambda: None,
    ) -> None:
        super().__init__(title, "Enter choose  Esc cancel")
        self._choices, self._above, self._preview = choices, above, preview
        self._list, self._search, self._typed = Choices(), Static(), ""
        self._cancelled = cancelled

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
                Entry(text, action, key=f"{n}. " if n < 10 and not typed else "   ")
                for n, (text, action) in enumerate(self._choices, 1)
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
        self.close_then(message.action)

    def on_key(self, event: events.Key) -> None:
        long = len(self._choices) > _LONG_MENU
        if not self._typed and event.key in tuple("123456789"[: len(self._choices)]):
            self.close_then(self._choices[int(event.key) - 1][1])
        elif long and event.key == "backspace":
            self._narrow(self._typed[:-1])
        elif long and event.is_printable and event.character:
            self._narrow(self._typed + event.character)
        else:
            return
        event.stop()

    def action_close(self) -> None:
        self.close_then(self._cancelled)


class Prompt(Dialog):
    """`accept` checks the text and returns what to do. Its PerceptronError is shown in place."""

    def __init__(
        self, title: str, question: str, accept: Callable[[str], Action], value: str = ""
    ) -> None:
        super().__init__(title, "Enter accept  Esc cancel")
        self._question, self._accept, self._value = question, accept, value

    def body(self) -> Iterable[Widget]:
        yield Static(content(self, self._question), classes="gap")
        yield field("> ", Input(safe(self, self._value), compact=True))
        yield self.error

    def on_input_submitted(self, message: Input.Submitted) -> None:
        unchanged = message.value == safe(self, self._value)
        try:
            action = self._accept(self._value if unchanged else message.value.strip())
        except PerceptronError as error:
            self.show_error(str(error))
            message.input.select_all()
        else:
            self.close_then(action)


def whole_number(text: str) -> int:
    digits = text.replace(",", "").replace("_", "").replace(" ", "")
    if not digits.isdecimal():
        raise PerceptronError("Type a whole number, such as 12.")
    return min(int(digits[:100]), 10**18)
