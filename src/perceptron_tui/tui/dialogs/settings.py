"""Changing the data and rule options."""

from collections.abc import Callable, Iterable, Sequence
from math import ceil

from rich.cells import set_cell_size
from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.debugger.settings import ON, OPTIONS, Option, Settings
from perceptron_tui.engine.options import DEFAULT_MAX_EPOCHS, DEFAULT_MAX_UPDATES
from perceptron_tui.tui.dialogs.basic import Dialog
from perceptron_tui.tui.theme import BOLD, CURSOR, DIM, PLAIN
from perceptron_tui.tui.widgets.lines import Lines, StyledLine, content, fit, safe

_OPTIONS = list(OPTIONS.values())
_UNSET = {
    "start": "zeros",
    "max_epochs": str(DEFAULT_MAX_EPOCHS),
    "max_updates": str(DEFAULT_MAX_UPDATES),
    "standardize": "no",
}
_HEIGHT = ceil(len(_OPTIONS) / 2)


def _choices(option: Option) -> Sequence[str]:
    if not option.metavar:
        return "", ON
    return option.choices if option.default or not option.choices else ("", *option.choices)


class Form(Lines, can_focus=True):
    """Two columns of options. Typing replaces a value, or goes on with one just typed."""

    BINDINGS = [
        Binding("up,shift+tab", "move(-1)", show=False),
        Binding("down,tab", "move(1)", show=False),
        Binding("left", f"move({-_HEIGHT})", show=False),
        Binding("right", f"move({_HEIGHT})", show=False),
    ]

    class Changed(Message):
        pass

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.texts = dict(settings.texts)
        self._place, self._typing, self._top = 0, False, 0
        self._typed = ""

    @property
    def option(self) -> Option:
        return _OPTIONS[self._place]

    def action_move(self, places: int) -> None:
        self._place, self._typing = (self._place + places) % len(_OPTIONS), False
        self._changed()

    def on_click(self, event: events.Click) -> None:
        place = self._top + event.y + _HEIGHT * (2 * event.x >= self.size.width)
        if place == self._place and _choices(self.option):
            self._type(" ")
        elif self._top + event.y < _HEIGHT and place < len(_OPTIONS):
            self.action_move(place - self._place)

    def on_key(self, event: events.Key) -> None:
        name = self.option.name
        if event.key in ("backspace", "delete"):
            whole = event.key == "delete" or _choices(self.option)
            self.texts[name], self._typing = "" if whole else self.texts.get(name, "")[:-1], True
            self._typed = ""
            self._changed()
        elif event.is_printable and event.character:
            self._type(event.character)
        else:
            return
        event.stop()

    def on_paste(self, event: events.Paste) -> None:
        self._type(event.text.strip())

    def _type(self, text: str) -> None:
        option = self.option
        now = self.texts.get(option.name, "")
        if choices := _choices(option):
            self._typed = (self._typed if self._typing else "") + text.strip()
            following = choices[(choices.index(now or option.default) + 1) % len(choices)]
            starting = (choice for choice in choices if (choice or "no").startswith(self._typed))
            self.texts[option.name] = following if text == " " else next(starting, now)
        else:
            self.texts[option.name] = (now if self._typing else "") + text
        self._typing = not (choices and text == " ")
        self._changed()

    def _changed(self) -> None:
        self.redraw()
        self.post_message(self.Changed())

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        self._top = max(
            0,
            min(
                self._place % _HEIGHT,
                max(self._top, self._place % _HEIGHT - height + 1),
                _HEIGHT - height,
            ),
        )
        room = width // 2 - 16

        def cell(place: int) -> StyledLine:
            if place >= len(_OPTIONS):
                return []
            option, here = _OPTIONS[place], place == self._place
            text = self.texts.get(option.name, "")
            value = safe(self, text) or option.default or _UNSET.get(option.name, "-")
            value = fit(value[::-1], room)[::-1] if here else fit(value, room)
            style = CURSOR if here else BOLD if text not in ("", option.default) else DIM
            label = f"{'>' if here else ' '} {option.flag[2:]:12} "
            return [(label, PLAIN), (set_cell_size(value, room), style), (" ", PLAIN)]

        return [[*cell(line), *cell(line + _HEIGHT)] for line in range(self._top, _HEIGHT)]


class SettingsDialog(Dialog):
    """Stays open until the new settings have worked."""

    BINDINGS = [Binding("enter", "apply", show=False)]

    def __init__(
        self, settings: Settings, file: Sequence[str], apply: Callable[[Settings], None]
    ) -> None:
        super().__init__("Settings", "Type, or Space  Del default  Enter apply  Esc cancel")
        self._form, self._file, self._apply = Form(settings), file, apply
        self._help, self._command = Static(), Static()

    def body(self) -> Iterable[Widget]:
        self._form.styles.height = max(3, min(_HEIGHT, self.app.size.height - 10))
        self._form.styles.margin = (0, 0, 1, 0)
        self._help.styles.height = self._command.styles.min_height = 2
        return self._form, self._help, self._command, self.error

    def on_mount(self) -> None:
        self.on_form_changed()

    def on_form_changed(self) -> None:
        option = self._form.option
        choices = f" ({', '.join(option.choices)})" if option.choices else ""
        self._help.update(content(self, f"{option.flag}{choices}: {option.help}"))
        self.show_error("")
        try:
            line = Settings.parse(self._form.texts).command_line(self._file)
        except PerceptronError:  # Half-typed; Enter will say what is wrong.
            return
        self._command.update(content(self, f"$ {line}"))

    def action_apply(self) -> None:
        try:
            settings = Settings.parse(self._form.texts)
        except PerceptronError as error:
            self.show_error(str(error))
        else:
            self._apply(settings)
