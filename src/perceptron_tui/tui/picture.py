"""The main screen as an SVG that needs nothing else.

Rich's export leaves borders and braille to a web font, so they break up in most viewers. Here
they are shapes, and every letter has its own place on the grid.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby
from typing import Any, NamedTuple

from rich.cells import cell_len
from rich.color import blend_rgb, parse_rgb_hex
from rich.segment import Segment
from rich.style import Style
from rich.terminal_theme import TerminalTheme
from textual.app import App

_WIDTH, _HEIGHT, _BASELINE, _MARGIN = 10, 20, 15, 16
_FONT = 'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="16.5"'
_DIM_FADES = 0.35
_BRAILLE = 0x2800
# The column and row of each of a braille character's bits.
_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))
# The sides of its cell that a word in a box character's name reaches, in half cells.
_ARMS = {"LEFT": [(-1, 0)], "RIGHT": [(1, 0)], "UP": [(0, -1)], "DOWN": [(0, 1)]}
_ARMS |= {"HORIZONTAL": [(-1, 0), (1, 0)], "VERTICAL": [(0, -1), (0, 1)]}
# Left, top, right and bottom, in eighths of a cell.
_BLOCKS = {"▀": (0, 0, 8, 4), "▐": (4, 0, 8, 8), "▔": (0, 0, 8, 1), "▕": (7, 0, 8, 8)}
_BLOCKS |= {char: (0, 0, right, 8) for right, char in enumerate("▏▎▍▌▋▊▉█", 1)}
_BLOCKS |= {char: (0, top, 8, 8) for top, char in enumerate("▇▆▅▄▃▂▁", 1)}


def _palette(paper: str, ink: str, colours: str) -> TerminalTheme:
    normal = [parse_rgb_hex(colour) for colour in colours.split()]
    return TerminalTheme(parse_rgb_hex(paper), parse_rgb_hex(ink), [*normal[:8]], [*normal[8:]])


_DARK = _palette(
    "14171c",
    "dfe3ea",
    "14171c ff7b72 62d07c e5c15c 6ca8ff d2a0ff 56d0dc c5cbd5"
    " 828b99 ffa198 86e89c f2d889 82b8ff e2c0ff 8ae4ec ffffff",
)
_LIGHT = _palette(
    "ffffff",
    "1f2328",
    "1f2328 c4202c 15732f 855d00 0b57c2 7d3fc9 0e707a 6e7781"
    " 57606a a8141f 1a7f37 7a5200 1166d8 8a4bd8 127c87 ffffff",
)


class _Cell(NamedTuple):
    x: int
    width: int
    char: str
    ink: str
    paper: str
    font: str


def screen_picture(app: App[Any]) -> str:
    """What the main screen shows now, without any dialog that covers it."""
    screen, theme = app.screen_stack[0], app.current_theme
    light = getattr(app, "light_background", False) if theme.ansi else not theme.dark
    palette = _LIGHT if light else _DARK
    lines = [list(_cells(strip, palette)) for strip in screen._compositor.render_strips()]
    own = screen.styles.background
    paper = palette.background_color.hex if theme.ansi else own.hex6.lower()
    width = screen.size.width * _WIDTH + 2 * _MARGIN
    height = len(lines) * _HEIGHT + 2 * _MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
            f' viewBox="{-_MARGIN} {-_MARGIN} {width} {height}" role="img">',
            f"<title>{escape(app.title)}</title>",
            f'<rect x="{-_MARGIN}" y="{-_MARGIN}" width="{width}" height="{height}" rx="10"'
            f' fill="{paper}"/>',
            *_shapes(lines, paper),
            f'<g {_FONT} text-anchor="middle">',
            *_letters(lines),
            "</g></svg>\n",
        ]
    )


def _cells(segments: Iterable[Segment], palette: TerminalTheme) -> Iterator[_Cell]:
    x = 0
    for segment in segments:
        look = _look(segment.style or Style(), palette)
        for char in _clusters(segment.text):
            width = cell_len(char) * _WIDTH
            yield _Cell(x, width, char, *look)
            x += width


def _clusters(text: str) -> list[str]:
    """Each character with its accents. What XML cannot hold is replaced."""
    clusters: list[str] = []
    for char in text:
        if unicodedata.category(char) in ("Cc", "Cs") or char in "\ufffe\uffff":
            clusters += "?" * cell_len(char)
        elif clusters and not cell_len(char):
            clusters[-1] += char
        else:
            clusters.append(char)
    return clusters


def _look(style: Style, palette: TerminalTheme) -> tuple[str, str, str]:
    ink, paper = palette.foreground_color, palette.background_color
    if style.color:
        ink = style.color.get_truecolor(palette)
    if style.bgcolor:
        paper = style.bgcolor.get_truecolor(palette, foreground=False)
    if style.dim:
        ink = blend_rgb(ink, paper, _DIM_FADES)
    if style.reverse:
        ink, paper = paper, ink
    fonts = {
        ' font-weight="bold"': style.bold,
        ' font-style="italic"': style.italic,
        ' text-decoration="underline"': style.underline,
        ' text-decoration="line-through"': style.strike and not style.underline,
    }
    return ink.hex, paper.hex, "".join(font for font, used in fonts.items() if used)


def _shapes(lines: list[list[_Cell]], page: str) -> Iterator[str]:
    """One path for each paint, so that no seam shows between cells."""
    paths: dict[str, list[str]] = defaultdict(list)
    for row, cells in enumerate(lines):
        for paper, group in groupby(cells, lambda cell: cell.paper):
            run = list(group)
            if paper != page:
                box = _box(run[0].x, row * _HEIGHT, sum(cell.width for cell in run), _HEIGHT)
                paths[_fill(paper)].append(box)
    tints, paths = paths, defaultdict(list)
    for row, cells in enumerate(lines):
        for cell in cells:
            if shape := _shape(cell, row * _HEIGHT):
                paths[shape[0]].append(shape[1])
    for paint, parts in [*tints.items(), *paths.items()]:
        yield f'<path {paint} d="{"".join(parts)}"/>'


def _shape(cell: _Cell, y: int) -> tuple[str, str] | None:
    """The paint and the path of a character that is drawn rather than written."""
    char, x = cell.char[0], cell.x
    if char in _BLOCKS:
        left, top, right, bottom = _BLOCKS[char]
        across, down = _WIDTH / 8, _HEIGHT / 8
        size = (right - left) * across, (bottom - top) * down
        return _fill(cell.ink), _box(x + left * across, y + top * down, *size)
    name = unicodedata.name(char, "").split()
    if name[:1] == ["BRAILLE"]:
        dots = [
            f"M{x + (column + 0.5) * _WIDTH / 2:g} {y + (row + 0.5) * _HEIGHT / 4:g}h.01"
            for bit, (column, row) in enumerate(_DOTS)
            if (ord(char) - _BRAILLE) >> bit & 1
        ]
        return _stroke(cell.ink, 3.4) + ' stroke-linecap="round"', "".join(dots)
    if name[:2] != ["BOX", "DRAWINGS"] or "DIAGONAL" in name:
        return None
    centre = f"{x + _WIDTH / 2:g} {y + _HEIGHT / 2:g}"
    ends = [
        f"{x + (1 + across) * _WIDTH / 2:g} {y + (1 + down) * _HEIGHT / 2:g}"
        for word in name
        for across, down in _ARMS.get(word, ())
    ]
    paint = _stroke(cell.ink, 3 if "HEAVY" in name else 1.2)
    if "ARC" in name:
        return paint, f"M{ends[0]}Q{centre} {ends[1]}"
    if "DASH" in name:
        paint += ' stroke-dasharray="2.5"'
    if len(ends) == 2:
        return paint, f"M{ends[0]}L{centre} {ends[1]}"
    return paint, "".join(f"M{centre}L{end}" for end in ends)


def _box(x: float, y: float, width: float, height: float) -> str:
    return f"M{x:g} {y:g}h{width:g}v{height:g}h{-width:g}z"


def _fill(colour: str) -> str:
    return f'fill="{colour}" shape-rendering="crispEdges"'


def _stroke(colour: str, width: float) -> str:
    return f'fill="none" stroke="{colour}" stroke-width="{width:g}"'


def _letters(lines: list[list[_Cell]]) -> Iterator[str]:
    for row, cells in enumerate(lines):
        written = [cell for cell in cells if cell.char != " " and not _shape(cell, 0)]
        for (ink, font), run in groupby(written, lambda cell: (cell.ink, cell.font)):
            # Some viewers read only the first of a list of positions, so each has its own tspan.
            spans = "".join(
                f'<tspan x="{cell.x + cell.width // 2}">{escape(cell.char)}</tspan>' for cell in run
            )
            yield f'<text y="{row * _HEIGHT + _BASELINE}" fill="{ink}"{font}>{spans}</text>'
