"""The colours of plots, for the terminal at hand. No meaning rests on colour alone."""

from functools import cache
from string import ascii_letters
from typing import NamedTuple

from rich.style import Style
from textual.dom import DOMNode

from perceptron_tui.tui.theme import PLAIN

_MARKERS = "o+x*#@%&=$" + ascii_letters.translate(dict.fromkeys(map(ord, "oxwSCOX")))
# For each class: its colour and its side's tint, on a dark background and on a light one. Among 256
# colours the only faint dark ones are greys, so there each tint has a stand-in.
_DARK = (
    ("bright_blue", "#16212e", 233),
    ("yellow", "#2d2318", 236),
    ("green", "#18281b", 238),
    ("bright_magenta", "#2a1b2d", 234),
    ("bright_cyan", "#142828", 237),
    ("white", "#262626", 235),
)
_LIGHT = (
    ("blue", "#e4eefb", 189),
    ("color(130)", "#fcf0df", 230),
    ("color(28)", "#e5f5e3", 194),
    ("magenta", "#f7e6f7", 225),
    ("color(30)", "#dff5f5", 195),
    ("black", "#ececec", 254),
)


class Inks(NamedTuple):
    classes: tuple[Style, ...]
    tints: tuple[Style, ...]
    """Empty with 16 colours or none."""
    line: Style
    faint: Style

    def of_class(self, code: int) -> Style:
        return self.classes[code % len(self.classes)]


def marker(code: int) -> str:
    return _MARKERS[code % len(_MARKERS)]


def inks(node: DOMNode) -> Inks:
    app = node.app
    own = app.current_theme.ansi
    light = getattr(app, "light_background", False) if own else not app.current_theme.dark
    return _inks(None if app.no_color else app.console.color_system, light)


@cache
def _inks(colours: str | None, light: bool) -> Inks:
    table = _LIGHT if light else _DARK
    classes = tuple(Style(color=colour) for colour, _, _ in table)
    if colours not in ("truecolor", "256"):
        return Inks((*classes[:-1], PLAIN), (), Style(bold=True), Style(dim=True))
    tints = [tint if colours == "truecolor" else f"color({number})" for _, tint, number in table]
    # On a tint, the terminal's own text colour might not show.
    line, faint = Style(color="black" if light else "bright_white"), Style(color="color(244)")
    return Inks(classes, tuple(Style(bgcolor=tint) for tint in tints), line, faint)
