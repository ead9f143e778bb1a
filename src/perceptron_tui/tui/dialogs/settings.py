"""Changing the data and rule options, in a form that is made from their declarations."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from textual import events
from textual.containers import Grid, Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from perceptron_tui.engine.limits import default_max_epochs
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.settings import OPTIONS, Settings, default_among
from perceptron_tui.options import ON, Option
from perceptron_tui.tui.dialogs.basic import Dialog, TextField
from perceptron_tui.tui.text import content, safe

_COLUMNS = {"Rule": ("rule", "limits"), "Data": ("data", "test")}
# --steady shows as the options that it stands for, and has a key of its own.
_OPTIONS = [option for option in OPTIONS.values() if option.name != "steady"]


class Field(TextField):
    """One option. While it is empty, it shows the default faintly."""

    _typed = ""

    def __init__(self, dialog: Widget, option: Option, texts: dict[str, str]) -> None:
        super().__init__(dialog, texts.get(option.name, ""))
        self.option, self.choices = option, option.choices if option.metavar else (ON,)
        self.show_default(texts)

    def show_default(self, texts: dict[str, str]) -> None:
        name, unset = self.option.name, self.option.unset if self.option.metavar else "no"
        limit = default_max_epochs(texts.get("order"))
        special = {"threshold": "feature count", "max_epochs": str(limit)}
        self.placeholder = default_among(texts, name) or special.get(name, unset)

    def on_key(self, event: events.Key) -> None:
        """Left, Right and Space step through the choices, and typing the start of one picks it."""
        if not self.choices:
            return
        choices = [*dict.fromkeys([*self.choices, self.placeholder])]
        chosen, typed, self._typed = self.value or self.placeholder, self._typed, ""
        if event.key in ("left", "right", "space"):
            index = choices.index(chosen) if chosen in choices else 0
            chosen = choices[(index + (-1 if event.key == "left" else 1)) % len(choices)]
        elif event.key in ("delete", "backspace"):
            chosen = self.placeholder
        elif event.is_printable and (letter := event.character):
            for start in (letter.lower(), typed + letter.lower()):  # The longer start wins.
                if found := [choice for choice in choices if choice.startswith(start)]:
                    chosen, self._typed = found[0], start
        else:
            return
        self.value = "" if chosen == self.placeholder else chosen
        event.stop().prevent_default()


class Fold(Static, can_focus=True):
    """The line that shows and hides the rare options."""

    BINDINGS = [("enter,space,left,right", "screen.fold")]

    async def on_click(self) -> None:
        await self.run_action("screen.fold")


class SettingsDialog(Dialog[None]):
    """It stays open until the new settings have worked."""

    AUTO_FOCUS = ""
    BINDINGS = [("up,shift+tab", "move(-1)"), ("down,tab", "move(1)")]

    def __init__(
        self,
        settings: Settings,
        file: Sequence[str],
        apply: Callable[[Settings], None],
        start_at: str,
    ) -> None:
        super().__init__("Settings", "Up/Down move  Enter apply  Esc cancel")
        self._settings, self._file, self._apply, self._start_at = settings, file, apply, start_at
        self._fields: dict[str, Field] = {}
        self._fold, self._help, self._command = Fold(), Static(id="help"), Static(id="command")

    def body(self) -> Iterable[Widget]:
        self._form = Vertical(self._columns(common=True), self._fold, id="form")
        return self._form, self._help, self._command, self.error

    def on_mount(self) -> None:
        self.set_focus(self._fields[self._start_at])
        self.on_input_changed()

    def _columns(self, common: bool) -> Widget:
        columns, texts = [], self._texts
        for title, groups in _COLUMNS.items():
            cells: list[Widget] = []
            for option in _OPTIONS:
                if option.group in groups and option.common == common:
                    self._fields[option.name] = Field(self, option, texts)
                    cells += [Static(option.flag[2:]), self._fields[option.name]]
            columns.append(Grid(*cells))
            columns[-1].border_title = title
        return Horizontal(*columns, classes="columns" if common else "columns rare")

    @property
    def _texts(self) -> dict[str, str]:
        """The options that differ from their defaults."""
        texts = self._settings.texts | {name: field.text for name, field in self._fields.items()}
        return {name: t for name, t in texts.items() if t not in ("", default_among(texts, name))}

    def action_move(self, step: int) -> None:
        # Textual's own order goes by place on the screen, which fields just unfolded still lack.
        stops: list[Widget] = [field for field in self._fields.values() if field.option.common]
        stops.append(self._fold)
        if self.has_class("-unfolded"):
            stops += [field for field in self._fields.values() if not field.option.common]
        here = stops.index(self.focused) if self.focused in stops else 0
        self.set_focus(stops[(here + step) % len(stops)])

    async def action_fold(self) -> None:
        if len(self._fields) < len(_OPTIONS):  # Mounting is slow, so it waits until now.
            await self._form.mount(self._columns(common=False))
        self.toggle_class("-unfolded")
        self.on_input_changed()
        self.call_after_refresh(self._form.scroll_to_widget, self._fold, top=True, animate=False)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        name, text = "More", "Enter shows or hides the options that are needed less often."
        if isinstance(field := event.widget, Field):
            name, text = field.option.flag, field.option.help
            if field.choices:
                text += f" Left and Right choose: {', '.join(field.option.choices or (ON, 'no'))}."
        self._help.update(Content.assemble((name, "bold"), f": {text}"), layout=False)

    def on_input_changed(self) -> None:
        """Bring up to date all that depends on the options."""
        texts, rare = self._texts, [option for option in _OPTIONS if not option.common]
        for field in self._fields.values():
            field.show_default(texts)
        # The rare options that are set come first, so that none is in force without being seen.
        given = "".join(f"{o.flag[2:]} {texts[o.name]}, " for o in rare if o.name in texts)
        others = ", ".join(o.flag[2:] for o in rare if o.name not in texts)
        folded = Content.assemble(("▶ More  ", "bold"), safe(self, given), (others, "dim"))
        unfolded = Content.styled("▼ More", "bold")
        self._fold.update(unfolded if self.has_class("-unfolded") else folded, layout=False)
        self.show_error("")
        with suppress(
            PerceptronError
        ):  # The value is half typed, and Enter will say what is wrong.
            line = Settings.parse(texts, self._settings.rule.start).command_line(self._file)
            self._command.update(content(self, f"$ {line}"), layout=False)

    def on_input_submitted(self) -> None:
        try:
            self._apply(Settings.parse(self._texts, self._settings.rule.start))
        except PerceptronError as error:
            self.show_error(str(error))

    def show_error(self, message: str) -> None:
        super().show_error(message)
        self._command.display = not message
