"""What the app has to say: why the run stopped, what changed, what went wrong."""

from perceptron_tui.session.remarks import Note
from perceptron_tui.tui.text import StyledLine, fit, wrapped
from perceptron_tui.tui.theme import BOLD, PLAIN, WRONG
from perceptron_tui.tui.widgets.lines import Lines

_LEAST, _MOST = 2, 6
_STYLES = {"plain": PLAIN, "stop": BOLD, "error": WRONG, "reading": PLAIN, "aside": PLAIN}
_MORE = " i shows all."


class Notes(Lines):
    _paragraphs: list[Note] = []
    _height = _LEAST

    def show(self, paragraphs: list[Note]) -> None:
        self._paragraphs = paragraphs
        self.redraw()

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        most = max(_LEAST, min(_MOST, self.app.size.height - 18))
        notes = [(self._wrapped(note, width - 2), note.tone) for note in self._paragraphs]
        if sum(len(parts) for parts, _ in notes) > most:
            notes = [(parts, tone) for parts, tone in notes if tone != "aside"]
        lines = [(part, _STYLES[tone]) for parts, tone in notes for part in parts]
        if len(lines) > most:
            lines[most - 1 :] = [
                (fit(lines[most - 1][0] + " " * width, width - 2).rstrip(), lines[most - 1][1])
            ]
        # Two lines are kept free, so that the usual notes never move the panes.
        if (needed := max(_LEAST, len(lines))) != self._height:
            self.styles.height = self._height = needed
        return [[(f" {text}", style)] for text, style in lines]

    def _wrapped(self, note: Note, width: int) -> list[str]:
        """How the data was read must not crowd the first plot, and has a key of its own."""
        parts = list(wrapped(self, note.text, width))
        most = max(_LEAST, min(_MOST, self.app.size.height - 20))
        if note.tone == "reading" and len(parts) > most:
            parts[most - 1 :] = [fit(" ".join(parts[most - 1 :]), width - len(_MORE)) + _MORE]
        return parts
