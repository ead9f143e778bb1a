"""The app's theme, its text styles and its plots' colours. No meaning rests on colour alone."""

from functools import cache
from typing import NamedTuple

from rich.style import Style
from textual.dom import DOMNode
from textual.theme import Theme

PLAIN = Style()
DIM = Style(dim=True)
BOLD = Style(bold=True)
CURSOR = Style(reverse=True)
POSITIVE = Style(color="green")
WRONG_MARK = Style(color="red")
WRONG = WRONG_MARK + BOLD
ACCENT = Style(color="cyan")
OTHER_RUN = Style(color="magenta")
TONES = {"plain": PLAIN, "dim": DIM, "bold": BOLD, "wrong": WRONG_MARK, "right": POSITIVE}

_DEFAULT = "ansi_default"
TERMINAL = Theme(
    name="terminal",
    ansi=True,
    primary="ansi_cyan",
    accent="ansi_cyan",
    error="ansi_red",
    foreground=_DEFAULT,
    background=_DEFAULT,
    surface=_DEFAULT,
    panel=_DEFAULT,
    boost=_DEFAULT,
    variables={
        "border-blurred": "ansi_bright_black",
        **{
            f"{part}-{layer}": _DEFAULT
            for part in ("ansi", "block-cursor", "block-cursor-blurred", "screen-selection")
            for layer in ("foreground", "background")
        },
        "block-hover-background": _DEFAULT,
        **dict.fromkeys(("scrollbar", "scrollbar-hover", "scrollbar-active"), "ansi_cyan"),
        **{f"scrollbar-background{state}": _DEFAULT for state in ("", "-hover", "-active")},
    },
)
"""The default theme, which uses the terminal's own colours."""

# Each class has a colour, and a tint for its side of the boundary. Among 256 colours the only faint
# dark ones are greys, so each tint also has a stand-in from that palette.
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
    """The colours of a plot."""

    classes: list[Style]
    tints: list[Style]
    """It is empty if the terminal has 16 colours or none."""
    line: Style
    faint: Style

    def of_class(self, code: int) -> Style:
        return self.classes[code % len(self.classes)]


def is_light(node: DOMNode) -> bool:
    theme = node.app.current_theme
    return getattr(node.app, "light_background", False) if theme.ansi else not theme.dark


def inks(node: DOMNode) -> Inks:
    return _inks(None if node.app.no_color else node.app.console.color_system, is_light(node))


@cache
def _inks(colours: str | None, light: bool) -> Inks:
    table = _LIGHT if light else _DARK
    classes = [Style(color=colour) for colour, _, _ in table]
    if colours not in ("truecolor", "256"):
        return Inks([*classes[:-1], PLAIN], [], BOLD, DIM)
    tints = [tint if colours == "truecolor" else f"color({number})" for _, tint, number in table]
    # On a tint, the terminal's own text colour might not show.
    line, faint = Style(color="black" if light else "bright_white"), Style(color="color(244)")
    return Inks(classes, [Style(bgcolor=tint) for tint in tints], line, faint)
