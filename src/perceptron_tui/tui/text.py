"""Text on its way to the screen: the user's own text is escaped, and all of it is made to fit."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size
from rich.style import Style
from rich.text import Text
from textual.content import Content
from textual.dom import DOMNode

from perceptron_tui.text import printable
from perceptron_tui.tui.theme import PLAIN

StyledLine = Sequence[tuple[str, Style]]
_OUR_SIGNS = str.maketrans("×≈ατ→", "*~at>")


def is_ascii_only(node: DOMNode) -> bool:
    return getattr(node.app, "ascii_only", False)


def safe(node: DOMNode, text: str) -> str:
    """Escape whatever the terminal cannot show or would act on. All users' text passes here."""
    return printable(text.translate(_OUR_SIGNS), True) if is_ascii_only(node) else printable(text)


def content(node: DOMNode, *paragraphs: str) -> Content:
    """Return text for Textual's own widgets, which would read a plain string as markup."""
    return Content("\n".join(safe(node, paragraph) for paragraph in paragraphs))


def fit(text: str, width: int) -> str:
    """Cut the text to so many cells, with a mark where something is missing."""
    return text if cell_len(text) <= width else set_cell_size(text, max(0, width - 1)) + "…"


def fit_name(name: str, width: int) -> str:
    """Cut a feature's longest words first, since the end of its name tells it from others.

    >>> fit_name("sepal_length", 9), fit_name("checking_balance=none", 14)
    ('sep…_len…', 'che…_bal…=none')
    """
    parts = re.split(r"([_ =]+)", name)
    while cell_len("".join(parts)) > width:
        longest = max(range(0, len(parts), 2), key=lambda index: cell_len(parts[index]))
        if cell_len(parts[longest]) <= 3:
            return fit(name, width)
        parts[longest] = fit(parts[longest], min(width, cell_len(parts[longest]) - 1))
    return "".join(parts)


def flush_right(text: str, width: int) -> str:
    return " " * (width - cell_len(text)) + text


def wrapped(node: DOMNode, text: str, width: int) -> list[str]:
    parts = Text(safe(node, text)).wrap(node.app.console, max(1, width))
    return [part.plain.rstrip() for part in parts]


def width_of(line: StyledLine) -> int:
    return sum(cell_len(text) for text, _ in line)


def beside(left: Sequence[StyledLine], right: Sequence[StyledLine], at: int) -> list[StyledLine]:
    """Join two blocks of lines, so that the right one begins at a column."""
    pairs = zip_longest(left, right, fillvalue=())
    return [[*first, (" " * (at - width_of(first)), PLAIN), *second] for first, second in pairs]


def as_many_as_fit(parts: Iterable[StyledLine], width: int) -> StyledLine:
    """Put the parts two spaces apart, and leave out those that there is no room for."""
    line: StyledLine = []
    for part in parts:
        longer = [*line, ("  ", PLAIN), *part] if line else part
        if width_of(longer) <= width:
            line = longer
    return line
