"""The four panes: side by side where there is room, else the plot and one of three tabs."""

from collections.abc import Mapping

from textual.containers import Container
from textual.content import Content
from textual.widget import Widget

_ROOMY = 100, 32


class Panes(Container):
    def __init__(self, plot: Widget, tabs: Mapping[str, Widget]) -> None:
        updates, samples, curve = tabs.values()
        super().__init__(plot, updates, curve, samples, id="panes")
        self._plot, self._tabs = plot, tabs
        self._front, self._roomy = updates, False

    def fit(self, width: int, height: int) -> None:
        self._roomy = width >= _ROOMY[0] and height >= _ROOMY[1]
        self.set_class(self._roomy, "-roomy")
        self._front = next((pane for pane in self._tabs.values() if pane.has_focus), self._front)
        self._show_tabs()

    def bring_up(self, pane: Widget) -> None:
        if pane is not self._plot and pane is not self._front:
            self._front = pane
            self._show_tabs()
        self.screen.set_focus(pane, scroll_visible=False)

    def cycle(self, direction: int) -> None:
        order, focused = [*self._tabs.values(), self._plot], self.screen.focused
        place = order.index(focused) if focused in order and focused else -1
        self.bring_up(order[(place + direction) % len(order)])

    def action_tab(self, name: str) -> None:
        self.bring_up(self._tabs[name])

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
