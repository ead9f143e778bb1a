"""The plot, and the panes beside it."""

from collections.abc import Mapping

from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget

from perceptron_tui.session.shown import TABLES, ViewState


def is_roomy(width: int, height: int) -> bool:
    """Whether a second pane fits below the table."""
    return width >= 100 and height >= 32


class Panes(Horizontal):
    def __init__(self, panes: Mapping[str, Widget]) -> None:
        self._side = Vertical(*(pane for name, pane in panes.items() if name != "Plot"), id="side")
        super().__init__(panes["Plot"], self._side)
        self._panes = panes
        self._laid_out: object = None
        for name, pane in panes.items():
            pane.display = name in ("Plot", TABLES[0])

    def show(self, shown: ViewState, roomy: bool) -> None:
        visible = shown.visible(roomy)
        if self._laid_out != (visible, roomy):
            self._lay_out(visible, roomy)
        if self.screen.focused is not self._panes[shown.pane]:
            self.screen.set_focus(self._panes[shown.pane], scroll_visible=False)

    def _lay_out(self, visible: set[str], roomy: bool) -> None:
        self._laid_out = visible, roomy
        tabs = TABLES if roomy else (*TABLES, "Curve")
        self._side.display = visible != {"Plot"}
        for name, pane in self._panes.items():
            pane.display = name in visible
            if name in tabs:
                pane.border_title = _tabs(tabs, name, padding=" " if roomy else "")
            elif name == "Curve":
                pane.border_title = Content.styled("Learning curve", "bold")


def _tabs(names: tuple[str, ...], current: str, padding: str) -> Content:
    styles = {name: f"@click=screen.tab('{name}')" for name in names} | {current: "bold reverse"}
    tabs = (f"[{styles[name]}]{padding}{name}{padding}[/]" for name in names)
    return Content.from_markup(("" if padding else " ").join(tabs))
