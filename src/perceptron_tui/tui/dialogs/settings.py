"""Changing the data and rule options, in a form made from their declarations."""

from collections.abc import Callable, Iterable, Sequence

from textual import events, on
from textual.binding import Binding
from textual.containers import Grid, Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Checkbox, Input, Select, Static

from perceptron_tui.engine.limits import default_max_epochs
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.settings import OPTIONS, Settings, default_among
from perceptron_tui.tui.dialogs.basic import Dialog
from perceptron_tui.tui.dialogs.fields import ChoiceField, Field, FlagField, field_for
from perceptron_tui.tui.text import content, safe

_COLUMNS = {"Rule": ("rule", "limits"), "Data": ("data", "test")}
# --steady shows as the options that it stands for, and has a key of its own.
_FIELDS = [option for option in OPTIONS.values() if option.name != "steady"]
_KEYS = "Up/Down move  Enter apply  Esc cancel"


def _shown_default(texts: dict[str, str], name: str) -> str:
    if name == "threshold" and not default_among(texts, name):
        return "feature count"
    if name == "max_epochs":
        return str(default_max_epochs(texts.get("order")))
    return default_among(texts, name)


class Names(Static):
    """The names beside a column of fields. One widget opens sooner than one for each."""

    def __init__(self, fields: Sequence[Field]) -> None:
        super().__init__()
        self._fields = fields
        self.styles.row_span = len(fields)
        self.mark(None)

    def mark(self, current: Widget | None) -> None:
        lines = (
            Content.styled(f"┃ {field.option.flag[2:]}", "bold $accent")
            if field is current
            else Content(f"  {field.option.flag[2:]}")
            for field in self._fields
        )
        self.update(Content("\n").join(lines), layout=False)

    def on_click(self, event: events.Click) -> None:
        self._fields[event.y].focus()


class Fold(Static, can_focus=True):
    """The line that shows and hides the rare options."""

    BINDINGS = [Binding("enter,space,left,right", "screen.fold", show=False)]

    async def on_click(self) -> None:
        await self.run_action("screen.fold")


class SettingsDialog(Dialog[None]):
    """Stays open until the new settings have worked."""

    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("enter", "apply", show=False),
        Binding("up,shift+tab", "move(-1)", show=False),
        Binding("down,tab", "move(1)", show=False),
    ]

    def __init__(
        self,
        settings: Settings,
        file: Sequence[str],
        apply: Callable[[Settings], None],
        start_at: str,
    ) -> None:
        super().__init__("Settings", _KEYS)
        self._first, self._file, self._apply = settings.texts, file, apply
        self._start, self._start_at = settings.rule.start, start_at
        self._fields: list[Field] = []
        self._described: dict[str, str] | None = None
        self._fold, self._form = Fold(), Vertical(id="form")
        self._rare: Widget | None = None
        self._help, self._command = Static(id="help"), Static(id="command")

    def body(self) -> Iterable[Widget]:
        self._form.compose_add_child(self._columns(common=True))
        self._form.compose_add_child(self._fold)
        self._show_fold(unfolded=False)
        self._show_command()
        return self._form, self._help, self._command, self.error

    def on_mount(self) -> None:
        self.set_focus(next(f for f in self._fields if f.option.name == self._start_at))

    def _columns(self, common: bool) -> Widget:
        columns, texts = [], self._texts
        for title, groups in _COLUMNS.items():
            fields = [
                field_for(
                    self, option, texts.get(option.name, ""), _shown_default(texts, option.name)
                )
                for option in _FIELDS
                if option.group in groups and option.common == common
            ]
            self._fields += fields
            columns.append(Grid(Names(fields), *fields))
            columns[-1].border_title = title
        return Horizontal(*columns, classes="columns")

    @property
    def _texts(self) -> dict[str, str]:
        texts = self._first | {field.option.name: field.text for field in self._fields}
        return {
            name: text
            for name, text in texts.items()
            if text not in ("", default_among(texts, name))
        }

    def _show_fold(self, unfolded: bool) -> None:
        # Those that are set come first, so that none is in force unseen.
        texts = self._texts
        rare = [option for option in _FIELDS if not option.common]
        given = "".join(f"{o.flag[2:]} {texts[o.name]}, " for o in rare if o.name in texts)
        others = ", ".join(o.flag[2:] for o in rare if o.name not in texts)
        if unfolded:
            self._fold.update(Content.styled("▼ More", "bold"))
        else:
            self._fold.update(
                Content.assemble(("▶ More  ", "bold"), safe(self, given), (others, "dim"))
            )

    def action_move(self, places: int) -> None:
        # Textual's own order goes by place on the screen, which fields just unfolded still lack.
        stops: list[Widget] = [field for field in self._fields if field.option.common]
        stops.append(self._fold)
        if self.has_class("-unfolded"):
            stops += [field for field in self._fields if not field.option.common]
        around = self.focused.ancestors_with_self if self.focused else []
        here = next((n for n, stop in enumerate(stops) if stop in around), 0)
        self.set_focus(stops[(here + places) % len(stops)])

    async def action_fold(self) -> None:
        if self._rare is None:  # Mounting is slow, so it waits until they are wanted.
            self._rare = self._columns(common=False)
            await self._form.mount(self._rare)
        else:
            self._rare.display = not self._rare.display
        self._show_fold(unfolded=self._rare.display)
        self.set_class(self._rare.display, "-unfolded")
        self.call_after_refresh(self._form.scroll_to_widget, self._fold, top=True, animate=False)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        for names in self.query(Names):
            names.mark(event.widget)
        if isinstance(event.widget, Fold):
            self._help.update("Options that are needed less often.")
            self.show_keys("Up/Down move  Enter show or hide  Esc cancel")
        elif isinstance(event.widget, Field):
            option = event.widget.option
            if option.common:
                self.call_after_refresh(self._show_headings, event.widget)
            self._help.update(
                Content.assemble((option.flag, "bold"), f": {option.help}"), layout=False
            )
            picks = isinstance(event.widget, ChoiceField | FlagField)
            self.show_keys(f"Space change  {_KEYS}" if picks else _KEYS)

    def _show_headings(self, field: Field) -> None:
        if field.virtual_region.y == 0:
            self._form.scroll_home(animate=False)

    @on(Input.Changed)
    @on(Select.Changed)
    @on(Checkbox.Changed)
    def _show_command(self) -> None:
        if self._texts == self._described:  # Fields also report the values they are mounted with.
            return
        self._described = texts = self._texts
        for field in self._fields:
            if not isinstance(field, FlagField):
                field.show_default(_shown_default(texts, field.option.name))
        self.show_error("")
        try:
            line = Settings.parse(self._texts, self._start).command_line(self._file)
        except PerceptronError:  # Half-typed; Enter will say what is wrong.
            return
        self._command.update(content(self, f"$ {line}"), layout=False)

    @on(Input.Submitted)
    def action_apply(self) -> None:
        self._show_command()  # A change still on its way here must not wipe the error.
        try:
            settings = Settings.parse(self._texts, self._start)
        except PerceptronError as error:
            self.show_error(str(error))
        else:
            self._apply(settings)

    def show_error(self, message: str) -> None:
        super().show_error(message)
        self._command.display = not message
