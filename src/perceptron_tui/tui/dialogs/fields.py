"""One line of the settings form for each kind of option: a text, a choice or a flag."""

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Checkbox, Input, Select

from perceptron_tui.options import ON, Option
from perceptron_tui.tui.text import safe


class TextField(Input):
    def __init__(self, option: Option, text: str, shown: str) -> None:
        super().__init__(shown, compact=True)
        self.option, self._text, self._shown = option, text, shown

    def show_default(self, default: str) -> None:
        self.placeholder = default or self.option.unset

    @property
    def text(self) -> str:
        """What had to be escaped for the screen keeps its meaning until it is edited."""
        return self._text if self.value == self._shown else self.value


class ChoiceField(Select[str], inherit_bindings=False):
    """Leaves Up, Down and Enter to the form. Typing the start of a choice picks it."""

    BINDINGS = [
        Binding("space", "show_overlay", show=False),
        Binding("left", "turn(-1)", show=False),
        Binding("right", "turn(1)", show=False),
        Binding("delete,backspace", "reset", show=False),
    ]

    def __init__(self, option: Option, text: str, default: str) -> None:
        self.option, self._first, self._typed = option, text or default, ""
        self._default = default
        self._unchosen = None if text else default
        """The value that is shown only for being the default. It follows the rule."""
        self._values = [*option.choices] if option.default else ["", *option.choices]
        super().__init__(
            [(value or option.unset, value) for value in self._values],
            value=self._first,
            allow_blank=False,
            compact=True,
        )

    @property
    def _current(self) -> str:
        return self._first if self.selection is None else self.selection  # None until mounted.

    @property
    def text(self) -> str:
        return "" if self._current == self._unchosen else self._current

    def show_default(self, default: str) -> None:
        if default != self._default:
            self._default = default
            if self.text:
                self._unchosen = None
            else:
                self.action_reset()

    def action_turn(self, places: int) -> None:
        self.value = self._values[(self._values.index(self._current) + places) % len(self._values)]

    def action_reset(self) -> None:
        self.value = self._unchosen = self._default

    def on_key(self, event: events.Key) -> None:
        if not (event.character and event.character.isalnum()):
            self._typed = ""
            return
        for typed in (self._typed + event.character, event.character):
            for value in self._values:
                if (value or self.option.unset).startswith(typed.lower()):
                    self.value, self._typed = value, typed
                    return


class FlagField(Checkbox, inherit_bindings=False):
    BINDINGS = [
        Binding("space,left,right", "toggle_button", show=False),
        Binding("y", "set(True)", show=False),
        Binding("n,delete,backspace", "set(False)", show=False),
    ]

    def __init__(self, option: Option, text: str) -> None:
        super().__init__(value=bool(text), compact=True)
        self.option = option

    @property
    def text(self) -> str:
        return ON if self.value else ""

    def action_set(self, value: bool) -> None:
        self.value = value

    def render(self) -> Content:
        # Textual's own box holds an X either way, and only its colour tells.
        return Content("[x] yes" if self.value else "[ ] no")


Field = TextField | ChoiceField | FlagField


def field_for(form: DOMNode, option: Option, text: str, default: str) -> Field:
    if not option.metavar:
        return FlagField(option, text)
    if option.choices:
        return ChoiceField(option, text, default)
    field = TextField(option, text, safe(form, text))
    field.show_default(default)
    return field
