"""What the app has to say: why the run stopped, what changed, what went wrong."""

from rich.style import Style
from rich.text import Text

from perceptron_tui.tui.widgets.lines import Line, Lines, fit, safe

_LEAST, _MOST = 2, 6


class Notes(Lines):
    _paragraphs: list[tuple[str, Style]] = []
    _height = _LEAST

    def show(self, paragraphs: list[tuple[str, Style]]) -> None:
        self._paragraphs = paragraphs
        self.redraw()

    def compose_lines(self, width: int, height: int) -> list[Line]:
        lines = [
            (part.plain.rstrip(), style)
            for text, style in self._paragraphs
            for part in Text(safe(self, text)).wrap(self.app.console, max(1, width - 2))
        ]
        most = max(_LEAST, min(_MOST, self.app.size.height - 18))
        if len(lines) > most:
            lines[most - 1 :] = [
                (fit(lines[most - 1][0] + " " * width, width - 2).rstrip(), lines[most - 1][1])
            ]
        # Two lines are kept free, so that the usual notes never move the panes.
        if (needed := max(_LEAST, len(lines))) != self._height:
            self.styles.height = self._height = needed
        return [[(f" {text}", style)] for text, style in lines]
