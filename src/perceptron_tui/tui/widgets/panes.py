"""The four panes: side by side where there is room, else the plot and one of three tabs."""

from collections.abc import Mapping

from textual.containers import Container
from textual.content import Content
from textual.widget import Widget


def is_roomy(width: int, height: int) -> bool:
    return width >= 100 and height >= 32


class Panes(Container):
    def __init__(self, plot: Widget, tabs: Mapping[str, Widget]) -> None:
        updates, samples, curve = tabs.values()
        super().__init__(plot, updates, curve, samples, id="panes")
        self._tabs, self.by_name = tabs, {**tabs, "Plot": plot}
        self._front, self._roomy, self._current = updates, False, "Updates"

    def fit(self, width: int, height: int) -> None:
        self._roomy = is_roomy(width, height)
        self.set_class(self._roomy, "-roomy")
        self._show_tabs()

    def show(self, name: str) -> None:
        """Bring this pane to the front, and give it the keyboard."""
        if name != self._current:
            self._current, self._front = name, self._tabs.get(name, self._front)
            self._show_tabs()
            self.screen.set_focus(self.by_name[name], scroll_visible=False)

    def _show_tabs(self) -> None:
        for name, pane in self._tabs.items():
            pane.display = self._roomy or pane is self._front
            tabs = (
                f"[bold reverse] {other} [/]"
                if other == name
                else f"[@click=screen.tab('{other}')] {other} [/]"
                for other in self._tabs
            )
            title = "Learning curve, by epoch" if name == "Curve" else name
            pane.border_title = (
                Content(title) if self._roomy else Content.from_markup("".join(tabs))
            )
