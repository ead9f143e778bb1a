"""What the plot's marks look like, and its legend."""

from string import ascii_letters

import numpy as np
from rich.style import Style
from textual.widget import Widget

from perceptron_tui.data.features import Mask
from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.model.dual import Dual
from perceptron_tui.plot.boundary import flat_weights, why_no_boundary
from perceptron_tui.plot.geometry import Stroke, dashed
from perceptron_tui.plot.views import Picture
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.view_state import CONFLICT, SUSPECT
from perceptron_tui.tui.text import StyledLine, as_many_as_fit, fit, is_ascii_only
from perceptron_tui.tui.theme import ACCENT, BOLD, CURSOR, DIM, OTHER_RUN, PLAIN, POSITIVE, inks
from perceptron_tui.tui.widgets.cells import Cells
from perceptron_tui.tui.widgets.samples import class_names

_MARKERS = "o+x*#@%&=$" + "".join(letter for letter in ascii_letters if letter not in "oxwSCOX")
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


def marker(code: int) -> str:
    return _MARKERS[code % len(_MARKERS)]


class Scatter(Cells):
    """The cells of one picture of the rows. Whatever is drawn later covers what came before."""

    def __init__(self, pane: Widget, frame: Frame, picture: Picture) -> None:
        super().__init__(pane, picture.grid.x.cells, picture.grid.y.cells)
        self._pane, self._frame, self._picture, self._inks = pane, frame, picture, inks(pane)
        snapshot, model = frame.snapshot, frame.snapshot.now.model
        self._wrong = snapshot.wrong & (not why_no_boundary(snapshot.kept.model))
        training = np.arange(len(self._wrong)) < len(snapshot.dataset)
        self._kinds = {PLAIN: training}
        """The rows that are drawn in each style."""
        # The thousand test rows that come with random points would hide the others.
        if snapshot.tested and not isinstance(frame.workspace.request.data, RandomPoints):
            self._kinds = {_TEST: ~training, PLAIN: training}
        if isinstance(model, Dual):
            self._kinds[_SUPPORT] = np.pad(model.alphas.counts[1:] != 0, (0, (~training).sum()))
        self._paint(picture)

    def _paint(self, picture: Picture) -> None:
        strokes, data, colours = picture.strokes, self._frame.snapshot.dataset, self._inks
        regions, codes = picture.regions, np.unique(picture.regions[picture.regions >= 0]).tolist()
        lines, columns = np.indices(regions.shape)
        if colours.tints:
            for code in codes:
                self.tints[regions == code] = colours.tints[code % len(colours.tints)]
        elif not data.is_multiclass:
            self.put((regions == 1) & (lines % 2 == 0) & ((columns + 2 * lines) % 8 == 0), ".", DIM)
        for (x, other_x), (y, _), _ in strokes.get("axes", ()):
            where = columns == int(x) if x == other_x else lines == int(y)
            self.put(where, "│" if x == other_x else "─", colours.faint + DIM)
        for boundary in strokes.get("zero", ()):
            self.put(columns == int(boundary.xs[0]), "┊", PLAIN)
        for name, (_, style, plain, _) in _OTHER_LINES.items():
            stroke = strokes.get(name, ())
            self.stroke(dashed(stroke) if name in ("previous", "before") else stroke, style, plain)
        line, arrows = strokes.get("line", ()), self._arrows()
        self.stroke(line, colours.line, _slope(line))
        for _, arrow, style in arrows:
            self.stroke(arrow, style, ".")
        for (x, y), pointer in picture.pointers.items():
            self.write(y, x, pointer, ACCENT + BOLD)
        taken = self._mark_the_rows()
        if taken.mean() > 0.25:  # Behind so many rows the line would never be seen.
            self.stroke(line, colours.line, _slope(line))
        self._mark_the_chosen_rows()
        if picture.note and "zero" not in strokes:
            self._write_note(picture.note, taken)
        for name, (shaft, _), style in arrows[::-1]:
            along = 1 if name.endswith("w") else 0.5  # The change ends where the new w does.
            y, x = (ends[0] + along * (ends[1] - ends[0]) for ends in (shaft.ys, shaft.xs))
            self.write_near((y, x), name, style, np.hypot(2 * (lines - y), columns - x) < 10)
        if data.is_multiclass:  # Tints repeat, and some terminals have none.
            names = class_names(self._pane, data, 16)
            for code in codes:
                middle, style = np.argwhere(regions == code).mean(axis=0), colours.of_class(code)
                self.write_near(middle, f" <{names[code]}> ", style + _NAME, regions == code)

    def _arrows(self) -> list[tuple[str, Stroke, Style]]:
        """Return the arrows that are in view, each with its name and its style."""
        strokes, snapshot, change = self._picture.strokes, self._frame.snapshot, "change"
        if "change" in strokes and snapshot.visit and (index := snapshot.current) is not None:
            new, old = flat_weights(snapshot.now.model), flat_weights(snapshot.visit.before)
            row = snapshot.dataset.labels[index] * snapshot.dataset.columns.row(index)
            if new is not None and old is not None and np.allclose(new - old, row, atol=0):
                change = "y·x"
        arrows = (
            ("old w", strokes.get("old w"), self._inks.faint),
            (change, strokes.get("change"), POSITIVE),
            ("new w" if "change" in strokes else "w", strokes.get("w"), ACCENT + BOLD),
        )
        return [(name, arrow, style) for name, arrow, style in arrows if arrow]

    def _mark_the_rows(self) -> Mask:
        """Return the cells that hold a row."""
        grid, wrong = self._picture.grid, self._wrong
        shown = self._kinds[PLAIN] | (_TEST in self._kinds)
        counts, wrong_counts = grid.counts(shown), grid.counts(shown & wrong)
        occupied, mixed = np.count_nonzero(counts), (wrong_counts > 0) & (wrong_counts < counts)
        self._is_crowded = counts.sum() > 4 * occupied and 4 * np.count_nonzero(mixed) > occupied
        marked_wrong = 2 * wrong_counts > counts if self._is_crowded else wrong_counts > 0
        for chosen, allowed, look in ((~wrong, True, PLAIN), (wrong, marked_wrong, CURSOR)):
            for style, rows in self._kinds.items():
                classes = np.where(allowed, grid.classes(rows & chosen), -1)
                for code in np.unique(classes[classes >= 0]).tolist():
                    ink = self._inks.of_class(code) + style + look
                    self.put(classes == code, marker(code), ink)
        return counts > 0

    def _mark_the_chosen_rows(self) -> None:
        grid, frame, shown = self._picture.grid, self._frame, self._frame.shown
        chosen = [(frame.snapshot.current, "[ ]"), (frame.selected_index, "( )")]
        cells = [(row, pair, grid.cell_of(row)) for row, pair in chosen if row is not None]
        marked = [(row, pair, cell) for row, pair, cell in cells if cell]
        for _, brackets, (column, line) in marked:
            self.write(line, column - 1, brackets, self._inks.line + BOLD)
        if shown.pen and shown.selected is None:
            column, line = int(grid.x.place(shown.pen[0])), int(grid.y.place(shown.pen[1]))
            self.write(line, column - 1, "( )", ACCENT + BOLD)
        for index, _, (column, line) in marked:
            code, look = int(grid.codes[index]), CURSOR if self._wrong[index] else BOLD
            kinds = (style for style, rows in self._kinds.items() if rows[index])
            self.write(line, column, marker(code), sum(kinds, self._inks.of_class(code) + look))
        for letter, rows in shown.flags.items():
            self.put(grid.classes(rows) >= 0, letter, ACCENT + BOLD)

    def _write_note(self, note: str, taken: Mask) -> None:
        """Write on the line where the note hides the fewest rows."""
        column = max(0, (self.width - len(note)) // 2)
        hidden = taken[:, max(0, column - 1) : column + len(note) + 1].sum(axis=1)
        lines = range(self.height) if "below" in note else range(self.height)[::-1]
        self.write(min(lines, key=lambda line: hidden[line]), column, note, self._inks.line)

    def legend(self, width: int, has_heading: bool) -> StyledLine:
        """Explain the marks in view. The most needed come first, as there may be little room."""
        picture, snapshot, strokes = self._picture, self._frame.snapshot, self._picture.strokes
        first, last, classes = (list[tuple[str, Style, str]]() for _ in range(3))
        for name, (words, style, char, dots) in _OTHER_LINES.items():
            if name in strokes:
                words += ", roughly" if name in picture.rough else ""
                is_asked_for = name in ("yours", "right")
                words += ": not in view" if is_asked_for and not strokes[name] else ""
                key = 2 * char if is_ascii_only(self._pane) else dots
                (first if is_asked_for else last).append((key, style, words))
        meanings = {SUSPECT: "in the way", CONFLICT: "can't all be right"}
        if width < len("S in the way  C can't all be right"):
            meanings = {SUSPECT: "remove", CONFLICT: "conflict"}
        for mark in reversed([*self._frame.shown.flags]):
            first.append((mark, ACCENT + BOLD, meanings[mark]))
        if "zero" not in strokes:  # Lanes carry their classes' names.
            names = class_names(self._pane, snapshot.dataset, max(4, (width - 15) // 2))
            codes = [1, 0] if len(names) == 2 else range(len(names))  # The positive class is first.
            classes = [(marker(code), self._inks.of_class(code), names[code]) for code in codes]
        elif picture.note:
            first.append((fit(picture.note, width), PLAIN, ""))
        elif snapshot.dataset.is_multiclass and not has_heading:
            first.append(("wrong ┊", PLAIN, "right"))
        others = [
            (self._wrong.any(), ("mostly wrong" if self._is_crowded else "wrong", CURSOR, "")),
            (_TEST in self._kinds, (marker(0), _TEST, "test row")),
            *((True, key) for key in classes[4:]),
            (picture.arrow_scale != 1, ("arrows", ACCENT, f"×{picture.arrow_scale:g}")),
            (_SUPPORT in self._kinds, (marker(0), _SUPPORT, "caused an update")),
            (picture.pointers, ("<>", ACCENT + BOLD, "farther out")),
            ("line" in picture.rough, ("vote,", PLAIN, "roughly")),
        ]
        last += [] if snapshot.current is None else [("[ ]", BOLD, "just visited")]
        keys = [*first, *classes[:4], *(key for applies, key in others if applies), *last]
        parts = ([(key, style), (f" {words}".rstrip(), PLAIN)] for key, style, words in keys)
        return as_many_as_fit(parts, width)


def _slope(line: Stroke) -> str:
    """Return the ASCII character that runs the line's way. A cell is twice as high as wide."""
    if not (line and line[0].joined):
        return "."
    run, rise = line[0].xs[1] - line[0].xs[0], line[0].ys[1] - line[0].ys[0]
    if abs(rise) > 1.5 * run:
        return "|"
    return "-" if 3 * abs(rise) < run else "/" if rise > 0 else "\\"
