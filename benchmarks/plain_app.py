"""The obvious build, to measure against: a DataTable row per update, every point replotted."""

import sys

import numpy as np
import plotext
from rich.text import Text
from textual.app import App
from textual.containers import Horizontal
from textual.widgets import DataTable, Static


class PlainApp(App):
    BINDINGS = [("s", "step")]
    CSS = "#plot, DataTable { width: 1fr; height: 1fr; border: round white; }"

    def compose(self):
        yield Static("loading", id="status")
        yield Horizontal(Static(id="plot"), DataTable())

    def on_mount(self):
        cells = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
        self.points, self.labels = cells[:, :2], cells[:, 2]
        self.weights, self.row, self.updates = np.zeros(3), -1, 0
        self.query_one(DataTable).add_columns("#", "row", "b", "w1", "w2")
        self.query_one("#status").update("update 0 ")

    def action_step(self):
        while True:
            self.row = (self.row + 1) % len(self.labels)
            x, y = np.r_[1, self.points[self.row]], self.labels[self.row]
            if y * (self.weights @ x) <= 0:
                break
        self.weights, self.updates = self.weights + y * x, self.updates + 1
        table = self.query_one(DataTable)
        table.add_row(self.updates, self.row + 1, *self.weights.round(4))
        table.move_cursor(row=self.updates)

        figure, panel = plotext.figure, self.query_one("#plot")
        figure.clear()
        figure.plot_size(*panel.size)
        for label, marker in ((1, "+"), (-1, "o")):
            figure.draw(figure.signal(*self.points[self.labels == label].T.tolist(), marker=marker))
        b, w1, w2 = self.weights
        ends = np.array([-4.0, 4.0])
        figure.draw(
            figure.signal(ends.tolist(), np.clip(-(b + w1 * ends) / w2, -9, 9).tolist()).lines()
        )
        figure.ruler("y").lim(-4, 4)
        panel.update(Text.from_ansi(figure.build().string()))
        self.query_one("#status").update(f"update {self.updates} ")


if __name__ == "__main__":
    PlainApp().run()
