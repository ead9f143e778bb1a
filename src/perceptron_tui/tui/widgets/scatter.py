"""What the plot's marks look like, and its legend."""

from collections.abc import Sequence

import numpy as np
from rich.style import Style
from textual.dom import DOMNode

from perceptron_tui.data.features import Ints, Mask
from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.model.dual import Dual
from perceptron_tui.plot.geometry import Stroke, dashed
from perceptron_tui.plot.views import Picture
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.shown import CONFLICT, SUSPECT
from perceptron_tui.tui.inks import Inks, inks, marker
from perceptron_tui.tui.text import StyledLine, as_many_as_fit
from perceptron_tui.tui.theme import ACCENT, BOLD, CURSOR, DIM, GHOST, PLAIN, POSITIVE, WRONG_MARK
from perceptron_tui.tui.widgets.cells import Cells
from perceptron_tui.tui.widgets.samples import class_names

_WRONG = WRONG_MARK + CURSOR
_SUPPORT = Style(underline=True, bold=True)
_HELD_OUT = Style(underline=True, italic=True)
_NAME = Style(italic=True, dim=True)
LEGEND = (
    ("+ o", "a row, by its class; in reverse video if it is wrong"),
    ("underlined", "a held-out row; or in bold, with a kernel, a row that has any alpha"),
    ("[o] (o)", "the row just visited; the selected row"),
    (
        "line",
        "each side has its class's tint, or the positive side has dots; w points to that side",
    ),
    ("before", "the line before this update; the ghost is the run before your last change"),
    ("yours, right", "after a check: your line and the right one, at the update where they part"),
    ("<o +>", "a row that lies far beyond the edge; zoom out to see where"),
    (f"{SUSPECT} {CONFLICT}", "after a diagnosis: a suspect; a row of the conflict"),
)


def paint(cells: Cells, frame: Frame, picture: Picture, colours: Inks) -> bool:
    """Returns whether the rows are so many that a cell shows as wrong only if most of it is."""
    grid, strokes, wrong = picture.grid, picture.strokes, frame.snapshot.wrong
    data = frame.snapshot.dataset
    if not (colours.tints or data.is_multiclass):
        _dot_the_sides(cells, picture, only_the_edges=frame.shown.views[0].kind == "distance")
    for axis in strokes.get("axes", ()):
        _rule(cells, axis.xs, axis.ys, colours.faint + DIM)
    cells.stroke(strokes.get("band", ()), colours.line, ".")
    cells.stroke(dashed(strokes.get("ghost", ())), GHOST, "~")
    cells.stroke(strokes.get("before", ()), colours.faint, ":", every=2)
    cells.stroke(strokes.get("running", ()), POSITIVE, "=")
    cells.stroke(strokes.get("yours", ()), GHOST + BOLD, "~")
    if arrow := strokes.get("arrow"):
        (x, tip_x), (y, tip_y) = arrow[0].xs, arrow[0].ys
        cells.stroke(arrow, ACCENT, ".")
        cells.write(
            int(tip_y + (tip_y - y) / 4), int(tip_x + (1.5 if tip_x >= x else -1.5)), "w", ACCENT
        )
    line = strokes.get("line", ())
    cells.stroke(line, colours.line, _slope(line))
    cells.stroke(strokes.get("right", ()), POSITIVE, "=")
    for (column, height), pointer in picture.pointers.items():
        cells.write(height, column, pointer, ACCENT + BOLD)

    classes, counts, right = grid.all_classes, grid.all_counts, ~wrong
    if frame.snapshot.tested and not _shows_held_out(frame):
        training = np.arange(len(wrong)) < len(data)
        classes, counts = grid.classes(training), grid.counts(training)
        wrong, right = wrong & training, right & training
    mistaken = grid.classes(wrong)
    occupied = int(np.count_nonzero(classes >= 0))
    crowded = counts.sum() > 4 * occupied and 3 * np.count_nonzero(mistaken >= 0) > occupied
    if crowded:
        mistaken[2 * grid.counts(wrong) <= counts] = -1
        classes = np.where(classes >= 0, grid.classes(right), classes)
    _mark(cells, classes, colours, PLAIN)
    if (support := _support(frame)) is not None:
        _mark(cells, grid.classes(support), colours, _SUPPORT)
    _mark(cells, mistaken, colours, _WRONG)
    if _shows_held_out(frame):
        held_out = np.arange(len(wrong)) >= len(data)
        alone = (grid.classes(~held_out) < 0) & (mistaken < 0)
        _mark(cells, np.where(alone, classes, -1), colours, _HELD_OUT)
        missed = np.where(mistaken >= 0, grid.classes(held_out & wrong), -1)
        _mark(cells, missed, colours, _WRONG + _HELD_OUT)
    if support is not None:
        _mark(
            cells,
            np.where(mistaken >= 0, grid.classes(support & wrong), -1),
            colours,
            _WRONG + _SUPPORT,
        )
    if 4 * occupied > classes.size:  # Behind so many rows the line would never be seen.
        cells.stroke(line, colours.line, _slope(line))
    _mark_the_chosen(cells, frame, picture, colours)
    if picture.note:
        _write_note(cells, picture.note, classes >= 0, colours.line)
    if data.is_multiclass:
        _name_the_regions(cells, picture, data.classes, colours)
    return bool(crowded)


def _shows_held_out(frame: Frame) -> bool:
    """The thousand that come with random points would hide those that are trained on."""
    return bool(frame.snapshot.tested) and not isinstance(
        frame.workspace.request.data, RandomPoints
    )


def _write_note(cells: Cells, note: str, taken: Mask, style: Style) -> None:
    """On the line with the fewest rows in its way."""
    column = max(0, (cells.width - len(note)) // 2)
    in_the_way = taken[:, max(0, column - 1) : column + len(note) + 1].sum(axis=1)
    lines = range(cells.height) if "below" in note else range(cells.height)[::-1]
    cells.write(min(lines, key=lambda line: in_the_way[line]), column, note, style)


def _support(frame: Frame) -> Mask | None:
    """In the dual form, the rows that have any α."""
    line = frame.snapshot.now.line
    if not isinstance(line, Dual):
        return None
    return np.pad(line.alphas.counts[1:] != 0, (0, len(frame.snapshot.test or ())))


def _name_the_regions(cells: Cells, picture: Picture, names: Sequence[str], colours: Inks) -> None:
    """Tints repeat, and some terminals have none."""
    for code in np.unique(picture.regions[picture.regions >= 0]).tolist():
        name = names[code]
        narrow = name.isascii() and name.isprintable() and len(name) <= 16
        text = f"<{name if narrow else marker(code)}>"
        cells.label(picture.regions == code, text, colours.of_class(code) + _NAME)


def _dot_the_sides(cells: Cells, picture: Picture, only_the_edges: bool) -> None:
    lines, columns = np.nonzero(picture.regions % 2 * (picture.regions > 0))
    dotted = (lines % 2 == 0) & ((columns + 2 * lines) % 8 == 0)
    # Every step moves every mark, so dots among them would cost a slow link dear.
    if only_the_edges:
        dotted = np.isin(lines, (0, cells.height - 1)) & (columns % 2 == 0)
    cells.put(lines[dotted], columns[dotted], ".", DIM)


def _rule(cells: Cells, xs: tuple[float, ...], ys: tuple[float, ...], style: Style) -> None:
    if xs[0] == xs[1]:
        cells.put(slice(None), min(int(xs[0]), cells.width - 1), "│", style)
    else:
        cells.put(min(int(ys[0]), cells.height - 1), slice(None), "─", style)


def _slope(line: Stroke) -> str:
    """The ASCII character that runs the line's way. A cell is twice as high as it is wide."""
    if not (line and line[0].joined):
        return "."
    run, rise = line[0].xs[1] - line[0].xs[0], line[0].ys[1] - line[0].ys[0]
    return (
        "|" if abs(rise) > 1.5 * run else "-" if 3 * abs(rise) < run else "/" if rise > 0 else "\\"
    )


def _mark(cells: Cells, classes: Ints, colours: Inks, style: Style) -> None:
    for code in np.unique(classes[classes >= 0]).tolist():
        cells.fill(classes == code, marker(code), colours.of_class(code) + style)


def _mark_the_chosen(cells: Cells, frame: Frame, picture: Picture, colours: Inks) -> None:
    grid, snapshot, shown = picture.grid, frame.snapshot, frame.shown
    support = _support(frame)
    chosen = [(snapshot.current, "[]"), (frame.selected_place, "()")]
    marked = [(i, pair, cell) for i, pair in chosen if i is not None and (cell := grid.cell_of(i))]
    for _, pair, (column, line) in marked:
        cells.write(line, column - 1, f"{pair[0]} {pair[1]}", colours.line + BOLD)
    if shown.pen and shown.selected is None:
        column, line = int(grid.x.place(shown.pen[0])), int(grid.y.place(shown.pen[1]))
        cells.write(line, column - 1, "( )", ACCENT + BOLD)
    for letter, rows in shown.flags.items():
        cells.fill(grid.classes(rows) >= 0, letter, ACCENT + BOLD)
    for index, _, (column, line) in marked:
        code = int(grid.codes[index])
        style = _WRONG if snapshot.wrong[index] else colours.of_class(code) + BOLD
        if support is not None and support[index]:
            style += _SUPPORT
        if snapshot.at(index)[0].held_out:
            cells.write(line, column, marker(code), style + _HELD_OUT)
        else:
            cells.write(line, column, shown.flag_of(index) or marker(code), style)


def legend(node: DOMNode, frame: Frame, picture: Picture, crowded: bool, width: int) -> StyledLine:
    data, shown, colours = frame.snapshot.dataset, frame.shown, inks(node)
    names = class_names(node, data, max(4, (width - (27 if shown.flags else 16)) // 2))
    # The positive class of two comes first.
    codes = picture.only or ([1, 0] if len(names) == 2 else range(len(names)))
    keys = [(marker(code), colours.of_class(code), names[code]) for code in codes]
    keys.insert(min(len(keys), 4), (marker(0), _WRONG, "mostly wrong" if crowded else "wrong"))
    if _shows_held_out(frame):
        keys.insert(min(len(keys), 5), (marker(0), _HELD_OUT, "held out"))
    if shown.flags:
        keys[2:2] = [(SUSPECT, ACCENT + BOLD, "suspect"), (CONFLICT, ACCENT + BOLD, "conflict")]
    plain = getattr(node.app, "ascii_only", False)
    if _support(frame) is not None:
        keys.append((marker(0), _SUPPORT, "has alpha" if plain else "has α"))
    if picture.pointers:
        keys.append(("<>", ACCENT + BOLD, "farther out"))
    for name, key, style in (("right", "==", POSITIVE), ("yours", "~~", GHOST + BOLD)):
        if name in picture.strokes:  # In front, since a narrow legend loses its end.
            words = name if picture.strokes[name] else f"{name}: not in view"
            keys.insert(0, (key if plain else "⠒⠒", style, words))
    if "line" in picture.rough:
        keys.append(("vote,", PLAIN, "roughly"))
    for name, key, style, words in (
        ("ghost", "~~" if plain else "⠂⠂", GHOST, "earlier run"),
        ("running", "==" if plain else "⠒⠒", POSITIVE, "running"),
        ("band", ".." if plain else "⠂⠂", PLAIN, "margin"),
        ("before", "::" if plain else "⠒ ⠒", DIM, "before"),
    ):
        if name in picture.strokes:
            keys.append((key, style, f"{words}, roughly" if name in picture.rough else words))
    keys.append(("[ ]", BOLD, "just visited"))
    return as_many_as_fit(
        ([(key, style), (f" {words}", PLAIN)] for key, style, words in keys), width
    )
