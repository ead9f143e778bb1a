"""Panes that are read from top to bottom."""

from collections.abc import Sequence

from perceptron_tui.tui.text import StyledLine
from perceptron_tui.tui.theme import BOLD, PLAIN
from perceptron_tui.tui.widgets.lines import Scroller


class ReadingPane(Scroller):
    def page(self, lines: Sequence[StyledLine]) -> list[StyledLine]:
        """Return the lines in view, and say in the bottom border if there are more."""
        window = self.window(len(lines), self.size.height)
        more = "Page Down for more" if self.has_focus else "more below"
        self.set_subtitle(more if window.stop < len(lines) else "")
        return [lines[index] for index in window]


class TextPane(ReadingPane):
    """Paragraphs, of which the first is the verdict."""

    paragraphs: Sequence[str] = ()

    def __init__(self, title: str) -> None:
        super().__init__()
        self.set_title(title)

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        lines: list[StyledLine] = []
        for index, text in enumerate(self.paragraphs):
            lines += [*self.paragraph(text, PLAIN if index else BOLD), []]
        return self.page(lines[:-1])
