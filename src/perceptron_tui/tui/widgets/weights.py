"""The weights, largest first, with bars."""

import numpy as np
from rich.cells import cell_len, set_cell_size

from perceptron_tui.analysis.numbers import EXACT_DIGITS, FLOAT_DIGITS, aligned
from perceptron_tui.analysis.ranking import Ranking
from perceptron_tui.data.text import counted, short_text
from perceptron_tui.tui.inks import inks
from perceptron_tui.tui.theme import DIM, PLAIN
from perceptron_tui.tui.widgets.lines import StyledLine, fit, safe
from perceptron_tui.tui.widgets.reading import ReadingPane
from perceptron_tui.tui.widgets.samples import class_names

_EIGHTHS = " ▏▎▍▌▋▊▉"


def bar(share: float, width: int) -> str:
    whole, part = divmod(round(8 * share * width), 8)
    return "█" * whole + _EIGHTHS[part].strip()


class WeightList(ReadingPane):
    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if self.frame is None:
            return []
        snapshot, features = self.frame.snapshot, self.frame.snapshot.dataset.features
        line, sizes = snapshot.kept.line, np.abs(snapshot.kept.line.floats[1:])
        used = np.flatnonzero(sizes) if len(sizes) > height else None
        ranking = Ranking(len(sizes), used, -sizes)
        window = self.window(len(ranking), height - 1)
        columns = ranking.window(window.start, window.stop)
        digits = EXACT_DIGITS if snapshot.exact else FLOAT_DIGITS
        numbers = aligned([line.parameter(column + 1) for column in columns], digits)
        names = [fit(safe(self, features.names[column]), width // 2 - 2) for column in columns]
        classes = class_names(self, snapshot.dataset, 10)
        bias = f"b = {short_text(line.bias, 8)}  " if snapshot.rule.has_bias else ""
        self.set_subtitle(
            bias + counted(len(ranking), "weight") + ("" if used is None else " not 0")
        )

        heading = safe(self, numbers.heading("weight"))
        left = max(map(cell_len, ["feature", *names]))
        right = max(map(len, [heading, *numbers.texts]))
        room, longest = max(1, width - left - right - 5), sizes.max() or 1
        legend = fit(f"+ is for {classes[1]}", room)
        lines: list[StyledLine] = [[(f" {'feature':{left}} {heading:>{right}}  {legend}", DIM)]]
        for column, name, text in zip(columns, names, numbers.texts, strict=True):
            ink = inks(self).of_class(int(line.floats[column + 1] > 0))
            label = f" {set_cell_size(name, left)} {text:>{right}}  "
            lines.append([(label, PLAIN), (bar(sizes[column] / longest, room), ink)])
        return lines
