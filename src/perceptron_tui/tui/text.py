"""Text on its way to the screen: users' own kept as text, and all made to fit."""

import re
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size
from rich.style import Style
from rich.text import Text
from textual.content import Content
from textual.dom import DOMNode

from perceptron_tui.tui.terminal.glyphs import shown
from perceptron_tui.tui.theme import PLAIN

StyledLine = Sequence[tuple[str, Style]]


def safe(node: DOMNode, text: str) -> str:
    """Every text that may hold a user's own passes through here on its way to the screen."""
    return shown(text, getattr(node.app, "ascii_only", False))


def content(node: DOMNode, *paragraphs: str) -> Content:
    """For Textual's own widgets, which would read a plain string as markup."""
    return Content("\n".join(safe(node, paragraph) for paragraph in paragraphs))


def fit(text: str, width: int) -> str:
    """Cut to so many cells, with a mark where something is missing."""
    return text if cell_len(text) <= width else set_cell_size(text, max(0, width - 1)) + "…"


def fit_name(name: str, width: int) -> str:
    """A feature's name, with its longest words cut first, since its end tells it from others.

    >>> fit_name("sepal_length", 9), fit_name("checking_balance=none", 14)
    ('sep…_len…', 'che…_bal…=none')
    """
    parts = re.split(r"([_ =]+)", name)
    while cell_len("".join(parts)) > width:
        longest = max(range(0, len(parts), 2), key=lambda place: cell_len(parts[place]))
        if cell_len(parts[longest]) <= 3:
            return fit(name, width)
        parts[longest] = fit(parts[longest], min(width, cell_len(parts[longest]) - 1))
    return "".join(parts)


def wrapped(node: DOMNode, text: str, width: int) -> list[str]:
    parts = Text(safe(node, text)).wrap(node.app.console, max(1, width))
    return [part.plain.rstrip() for part in parts]


def as_many_as_fit(parts: Iterable[StyledLine], width: int) -> StyledLine:
    """For a legend: the parts two spaces apart, without those that there is no room for."""
    line: list[tuple[str, Style]] = []
    for part in parts:
        longer = [*line, ("  ", PLAIN), *part] if line else list(part)
        if sum(cell_len(text) for text, _ in longer) <= width:
            line = longer
    return line
