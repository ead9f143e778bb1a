"""What the app has to say: why the run stopped, what changed, what went wrong."""

from perceptron_tui.debugger.remarks import Note
from perceptron_tui.tui.theme import BOLD, PLAIN, WRONG
from perceptron_tui.tui.widgets.lines import Lines, StyledLine, fit, wrapped

_LEAST, _MOST = 2, 6
_STYLES = {"plain": PLAIN, "stop": BOLD, "error": WRONG}


class Notes(Lines):
    _paragraphs: list[Note] = []
    _height = _LEAST

    def show(self, paragraphs: list[Note]) -> None:
        self._paragraphs = paragraphs
        self.redraw()

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        lines = [
            (part, _STYLES[tone])
            for text, tone in self._paragraphs
            for part in wrapped(self, text, width - 2)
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
