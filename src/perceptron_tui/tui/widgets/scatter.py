"""What the plot's marks look like, and its legend."""

from collections.abc import Sequence

import numpy as np
from rich.style import Style
from textual.widget import Widget

from perceptron_tui.data.features import Ints, Mask
from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.model.dual import Dual
from perceptron_tui.plot.boundary import flat_weights, why_no_boundary
from perceptron_tui.plot.geometry import Grid, Stroke, dashed
from perceptron_tui.plot.views import Picture
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.shown import CONFLICT, SUSPECT
from perceptron_tui.tui.inks import Inks, inks, marker
from perceptron_tui.tui.text import StyledLine, as_many_as_fit
from perceptron_tui.tui.theme import ACCENT, BOLD, CURSOR, DIM, OTHER_RUN, PLAIN, POSITIVE
from perceptron_tui.tui.widgets.cells import Cells
from perceptron_tui.tui.widgets.samples import class_names

_WRONG = CURSOR
_SUPPORT = Style(underline=True, bold=True)
_TEST = Style(underline=True, italic=True)
_NAME = Style(italic=True, dim=True)
LEGEND = (
    ("+ o", "A row. Each class has its own mark and colour. A wrong row is in reverse video."),
    ("[o] (o)", "The row just visited, and the selected row."),
    ("underlined", "A test row. With a kernel, a bold one is a row that has caused an update."),
    ("lanes", "Each class has a lane. A row moves sideways as its score or its margin changes."),
    ("line", "The boundary. Each side is tinted like its class, or the positive side has dots."),
    ("w", "The weights, as an arrow from the origin. An update adds y·x to the old w."),
    ("before", "The boundary before this update."),
    ("previous run", "The boundary before you last changed the data or the options."),
    ("yours, correct", "Your program's boundary and the correct one, where they first differ."),
    ("<o +>", "A row that lies far beyond the edge. Zoom out to see where it is."),
    (SUSPECT, "After a diagnosis: removing these rows makes the data separable."),
    (CONFLICT, "After a diagnosis: these rows cannot all be right."),
)
# For each line besides the boundary: its name, its style, its ASCII character and its braille key.
_OTHER_LINES = {
    "band": ("margin", PLAIN, ".", "⠂⠂"),
    "previous": ("previous run", OTHER_RUN, "~", "⠂⠂"),
    "before": ("before", DIM, ":", "⠂⠂"),
    "running": ("current weights", POSITIVE, "=", "⠒⠒"),
    "yours": ("yours", OTHER_RUN + BOLD, "~", "⠒⠒"),
    "right": ("correct", POSITIVE, "=", "⠒⠒"),
}


def paint(cells: Cells, frame: Frame, picture: Picture, colours: Inks) -> bool:
    """Draw the picture. Return whether a cell is marked wrong only if most of its rows are."""
    strokes, data = picture.strokes, frame.snapshot.dataset
    if not (colours.tints or data.is_multiclass):
        _dot_the_sides(cells, picture)
    for axis in strokes.get("axes", ()):
        _rule(cells, axis.xs, axis.ys, colours.faint + DIM)
    for boundary in strokes.get("zero", ()):
        cells.put(slice(None), min(int(boundary.xs[0]), cells.width - 1), "┊", PLAIN)
    for name, (_, style, plain, _) in _OTHER_LINES.items():
        stroke = strokes.get(name, ())
        cells.stroke(dashed(stroke) if name in ("previous", "before") else stroke, style, plain)
    line, arrows = strokes.get("line", ()), _arrows(frame, picture, colours)
    cells.stroke(line, colours.line, _slope(line))
    for _, arrow, style in arrows:
        cells.stroke(arrow, style, ".")
    for (column, height), pointer in picture.pointers.items():
        cells.write(height, column, pointer, ACCENT + BOLD)

    taken, crowded = _mark_the_rows(cells, frame, picture.grid, colours)
    if taken.mean() > 0.25:  # Behind so many rows the line would never be seen.
        cells.stroke(line, colours.line, _slope(line))
    _mark_the_chosen(cells, frame, picture, colours)
    if picture.note and "zero" not in strokes:
        _write_note(cells, picture.note, taken, colours.line)
    for name, (shaft, _), style in arrows[::-1]:
        along = 1 if name.endswith("w") else 0.5  # The change ends where the new w does.
        x, y = (ends[0] + along * (ends[1] - ends[0]) for ends in (shaft.xs, shaft.ys))
        cells.write_near(y, x, name, style)
    if data.is_multiclass:
        _name_the_regions(cells, picture, data.classes, colours)
    return crowded


def _wrong(frame: Frame) -> Mask:
    """Return the rows to mark as wrong. There are none until there is a line."""
    snapshot = frame.snapshot
    return snapshot.wrong & (not why_no_boundary(snapshot.kept.line))


def _arrows(frame: Frame, picture: Picture, colours: Inks) -> list[tuple[str, Stroke, Style]]:
    """Return the arrows that are in view, each with its name and its style."""
    strokes, snapshot, change = picture.strokes, frame.snapshot, "change"
    if "change" in strokes and snapshot.visit and (index := snapshot.current) is not None:
        new, old = flat_weights(snapshot.now.line), flat_weights(snapshot.visit.before)
        row = snapshot.dataset.labels[index] * snapshot.dataset.columns.row(index)
        if new is not None and old is not None and np.allclose(new - old, row, atol=0):
            change = "y·x"
    arrows = (
        ("old w", strokes.get("old w"), colours.faint),
        (change, strokes.get("change"), POSITIVE),
        ("new w" if "change" in strokes else "w", strokes.get("w"), ACCENT + BOLD),
    )
    return [(name, arrow, style) for name, arrow, style in arrows if arrow]


def _mark_the_rows(cells: Cells, frame: Frame, grid: Grid, colours: Inks) -> tuple[Mask, bool]:
    """Return the cells that hold a row, and whether they are crowded with right and wrong ones."""
    wrong, support = _wrong(frame), _support(frame)
    training = np.arange(len(wrong)) < len(frame.snapshot.dataset)
    shown = training | _shows_test_rows(frame)
    counts, wrong_counts = grid.counts(shown), grid.counts(shown & wrong)
    occupied, mixed = np.count_nonzero(counts), (wrong_counts > 0) & (wrong_counts < counts)
    crowded = bool(counts.sum() > 4 * occupied and 4 * np.count_nonzero(mixed) > occupied)
    marked_wrong = 2 * wrong_counts > counts if crowded else wrong_counts > 0
    # Where several rows share a cell, a later kind covers an earlier one.
    kinds = [(shown & ~training, _TEST), (training, PLAIN)]
    if support is not None:
        kinds.append((support, _SUPPORT))
    for rows, style in kinds:
        _mark(cells, grid.classes(rows & ~wrong), colours, style)
    for rows, style in kinds:
        _mark(
            cells, np.where(marked_wrong, grid.classes(rows & wrong), -1), colours, style + _WRONG
        )
    return counts > 0, crowded


def _shows_test_rows(frame: Frame) -> bool:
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


def _dot_the_sides(cells: Cells, picture: Picture) -> None:
    lines, columns = np.nonzero(picture.regions % 2 * (picture.regions > 0))
    dotted = (lines % 2 == 0) & ((columns + 2 * lines) % 8 == 0)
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
    wrong, support = _wrong(frame), _support(frame)
    chosen = [(snapshot.current, "[]"), (frame.selected_place, "()")]
    marked = [(i, pair, cell) for i, pair in chosen if i is not None and (cell := grid.cell_of(i))]
    for _, pair, (column, line) in marked:
        cells.write(line, column - 1, f"{pair[0]} {pair[1]}", colours.line + BOLD)
    if shown.pen and shown.selected is None:
        column, line = int(grid.x.place(shown.pen[0])), int(grid.y.place(shown.pen[1]))
        cells.write(line, column - 1, "( )", ACCENT + BOLD)
    for index, _, (column, line) in marked:
        code = int(grid.codes[index])
        style = colours.of_class(code) + (_WRONG if wrong[index] else BOLD)
        if support is not None and support[index]:
            style += _SUPPORT
        if snapshot.at(index)[0].held_out:
            cells.write(line, column, marker(code), style + _TEST)
        else:
            cells.write(line, column, marker(code), style)
    for letter, rows in shown.flags.items():  # Last, so that no other mark hides them.
        cells.fill(grid.classes(rows) >= 0, letter, ACCENT + BOLD)


def legend(node: Widget, frame: Frame, picture: Picture, crowded: bool, width: int) -> StyledLine:
    """Explain the marks in view. The most needed come first, as a narrow legend loses its end."""
    data, colours, strokes = frame.snapshot.dataset, inks(node), picture.strokes
    plain, in_lanes = getattr(node.app, "ascii_only", False), "zero" in strokes
    keys: list[tuple[str, Style, str]] = []
    lines = {}
    for name, (words, style, char, dots) in _OTHER_LINES.items():
        if name in strokes:
            words += ", roughly" if name in picture.rough else ""
            lines[name] = 2 * char if plain else dots, style, words
    for name in ("yours", "right"):
        if name in lines:
            key, style, words = lines.pop(name)
            keys.append((key, style, words if strokes[name] else f"{words}: not in view"))
    if frame.shown.flags:
        meanings = {SUSPECT: "in the way", CONFLICT: "can't all be right"}
        keys += [(mark, ACCENT + BOLD, meanings[mark]) for mark in [*frame.shown.flags][::-1]]
    classes = []
    if not in_lanes:  # Lanes carry their classes' names.
        names = class_names(node, data, max(4, (width - 15) // 2))
        codes = [1, 0] if len(names) == 2 else range(len(names))  # The positive class comes first.
        classes = [(marker(code), colours.of_class(code), names[code]) for code in codes]
    elif picture.note:
        return [(picture.note, PLAIN)]
    elif data.is_multiclass and 0 <= node.size.height - len(data.classes) <= 1:
        keys.append(("wrong ┊", PLAIN, "right"))  # The heading had no room.
    keys += classes[:4]
    if _wrong(frame).any():
        keys.append(("mostly wrong" if crowded else "wrong", _WRONG, ""))
    if _shows_test_rows(frame):
        keys.append((marker(0), _TEST, "test row"))
    keys += classes[4:]
    if picture.arrow_scale != 1:
        keys.append(("arrows", ACCENT, f"×{picture.arrow_scale:g}"))
    if _support(frame) is not None:
        keys.append((marker(0), _SUPPORT, "caused an update"))
    if picture.pointers:
        keys.append(("<>", ACCENT + BOLD, "farther out"))
    if "line" in picture.rough:
        keys.append(("vote,", PLAIN, "roughly"))
    keys += lines.values()
    if frame.snapshot.current is not None:
        keys.append(("[ ]", BOLD, "just visited"))
    parts = ([(key, style), (f" {words}".rstrip(), PLAIN)] for key, style, words in keys)
    return as_many_as_fit(parts, width)
