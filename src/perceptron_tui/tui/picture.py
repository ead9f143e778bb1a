"""The main screen as an SVG that needs no other file.

Rich's export leaves borders and braille to a web font, so they break up in most viewers. Here
they are shapes, and every letter has its own place on the grid.
"""

from collections import defaultdict
from html import escape
from typing import Any

from rich.cells import cell_len
from rich.color import blend_rgb, parse_rgb_hex
from rich.style import Style
from rich.terminal_theme import TerminalTheme
from textual.app import App

from perceptron_tui.tui.terminal.glyphs import split_into_cells
from perceptron_tui.tui.theme import is_light

# The background, the text, and the terminal's 16 colours.
_DARK = """14171c dfe3ea 14171c ff7b72 62d07c e5c15c 6ca8ff d2a0ff 56d0dc c5cbd5
    828b99 ffa198 86e89c f2d889 82b8ff e2c0ff 8ae4ec ffffff"""
_LIGHT = """ffffff 1f2328 1f2328 c4202c 15732f 855d00 0b57c2 7d3fc9 0e707a 6e7781
    57606a a8141f 1a7f37 7a5200 1166d8 8a4bd8 127c87 ffffff"""
_FILL = 'fill="{}" shape-rendering="crispEdges"'
_LINE = 'fill="none" stroke="{}" stroke-width="1.2"'
_DOTS = 'fill="none" stroke="{}" stroke-width="3.4" stroke-linecap="round"'
# A shape's paint, and its path from the top left corner of a cell that is 10 wide and 20 high.
_SHAPES = {
    "─": (_LINE, "m0 10h10"),
    "│": (_LINE, "m5 0v20"),
    "┊": (_LINE, "m5 0" + "v2.5m0 2.5" * 4),
    "╭": (_LINE, "m5 20q0-10 5-10"),
    "╮": (_LINE, "m5 20q0-10-5-10"),
    "╰": (_LINE, "m5 0q0 10 5 10"),
    "╯": (_LINE, "m5 0q0 10-5 10"),
    "━": (_FILL, "m0 8.5h10v3h-10z"),
    "▀": (_FILL, "h10v10h-10z"),
    **{bar: (_FILL, f"h{1.25 * n}v20h{-1.25 * n}z") for n, bar in enumerate("▏▎▍▌▋▊▉█", 1)},
}
# Where the dot for each bit of a braille character is.
_BRAILLE = [(x, y) for x in (2.5, 7.5) for y in (2.5, 7.5, 12.5)] + [(2.5, 17.5), (7.5, 17.5)]
_FONTS = {"bold": "font-weight", "italic": "font-style", "underline": "text-decoration"}


def screen_picture(app: App[Any]) -> str:
    """Draw what the main screen shows now, without any dialog that covers it."""
    screen, colours = app.screen_stack[0], (_LIGHT if is_light(app) else _DARK).split()
    back, front, *sixteen = map(parse_rgb_hex, colours)
    palette = TerminalTheme(back, front, [*sixteen[:8]], [*sixteen[8:]])
    page = back.hex if app.current_theme.ansi else screen.styles.background.hex6.lower()
    # All that has the same paint is one path, so that no seam shows between cells.
    tints, shapes, letters = defaultdict[str, str](str), defaultdict[str, str](str), []
    for line, strip in enumerate(screen._compositor.render_strips()):
        x, y = 0, 20 * line
        for text, style, _ in strip:
            ink, paper = _colours(style or Style(), palette)
            if paper != page:
                size = 10 * cell_len(text)
                tints[_FILL.format(paper)] += f"M{x} {y}h{size}v20h{-size}z"
            spans = ""
            for char in split_into_cells(text):
                if char in _SHAPES:
                    shapes[_SHAPES[char][0].format(ink)] += f"M{x} {y}{_SHAPES[char][1]}"
                elif "\u2800" <= char <= "\u28ff":
                    dots = (dot for bit, dot in enumerate(_BRAILLE) if ord(char[0]) >> bit & 1)
                    shapes[_DOTS.format(ink)] += "".join(f"M{x + a} {y + b}h.01" for a, b in dots)
                elif char.strip():  # Some viewers read only the first of a list of positions.
                    spans += f'<tspan x="{x + 5 * cell_len(char)}">{escape(char)}</tspan>'
                x += 10
            if spans:
                font = "".join(f' {_FONTS[n]}="{n}"' for n in _FONTS if getattr(style, n, False))
                letters.append(f'<text y="{y + 15}" fill="{ink}"{font}>{spans}</text>')
    width, height = 10 * screen.size.width + 32, 20 * screen.size.height + 32
    size_text = f'width="{width}" height="{height}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size_text} viewBox="-16 -16 {width} {height}"',
        f'role="img"><title>{escape(app.title)}</title>',
        f'<rect x="-16" y="-16" {size_text} rx="10" fill="{page}"/>',
        *(f'<path {paint} d="{path}"/>' for paint, path in [*tints.items(), *shapes.items()]),
        '<g font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="16.5"',
        'text-anchor="middle">',
    ]
    return "\n".join([*parts, *letters, "</g></svg>\n"])


def _colours(style: Style, palette: TerminalTheme) -> tuple[str, str]:
    """Return the colours of the text and of its background."""
    ink = style.color.get_truecolor(palette) if style.color else palette.foreground_color
    paper = (
        style.bgcolor.get_truecolor(palette, False) if style.bgcolor else palette.background_color
    )
    ink = blend_rgb(ink, paper, 0.35) if style.dim else ink
    return (paper.hex, ink.hex) if style.reverse else (ink.hex, paper.hex)
