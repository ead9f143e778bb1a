"""The bottom row: the buttons, and as many other keys as fit."""

from collections.abc import Mapping

from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Button

from perceptron_tui.tui.text import StyledLine, as_many_as_fit
from perceptron_tui.tui.theme import ACCENT, BOLD, PLAIN
from perceptron_tui.tui.widgets.lines import Lines


class Controls(Horizontal):
    def __init__(self, buttons: Mapping[str, str], others: Mapping[str, str]) -> None:
        """Both give keys by their commands' names."""
        self._keys = buttons
        self._buttons = {name: Button(id=name.lower(), compact=True) for name in buttons}
        for name, button in self._buttons.items():
            # With its press effect on, a button drops every other quick click.
            button.can_focus, button.active_effect_duration = False, 0
            button.label = self._label(name, name)
        super().__init__(*self._buttons.values(), KeyLine(others))

    def _label(self, name: str, text: str) -> Content:
        return Content.assemble((self._keys[name], "bold"), f" {text}")

    def show(self, running: bool) -> None:
        label = self._label("Run", "Pause" if running else "Run")
        if str(self._buttons["Run"].label) != str(label):
            self._buttons["Run"].label = label


class KeyLine(Lines):
    def __init__(self, keys: Mapping[str, str]) -> None:
        """The last two are the last to go."""
        super().__init__()
        self._keys = [[(key, ACCENT + BOLD), (f" {name}", PLAIN)] for name, key in keys.items()]

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        last = as_many_as_fit(self._keys[-2:], width - 1)
        first = as_many_as_fit(self._keys[:-2], width - 3 - sum(len(text) for text, _ in last))
        return [[(" ", PLAIN), *as_many_as_fit(filter(None, [first, last]), width - 1)]]
