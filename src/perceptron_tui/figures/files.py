"""Figures as the bytes of a file. matplotlib is slow to load, so it is imported only to draw."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.figures.signature import FIGURE_FILE, MAKER, PDF_COMMENT

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from perceptron_tui.figures.drawing import Subject

__all__ = ["FIGURE_FILE", "check_ending", "histogram_figure", "run_figure"]

# With no date in it, the same run always gives the same file.
_METADATA: dict[str, dict[str, str | None]] = {
    ".png": {"Software": MAKER},
    ".svg": {"Creator": MAKER, "Date": None},
    ".pdf": {"Creator": MAKER, "CreationDate": None},
}


def check_ending(path: Path) -> None:
    """Refuse a name whose ending is not that of a format which we can draw."""
    if path.suffix.lower() not in (*_METADATA, ".gif"):
        raise PerceptronError(f"{path}: this figure's name must end in .png, .svg, .pdf or .gif.")


def run_figure(subject: "Subject", ending: str, progress: Progress = unwatched) -> bytes:
    """Draw the boundary beside the learning curve. A GIF shows the updates instead."""
    from matplotlib.figure import Figure

    from perceptron_tui.figures.animation import Animation
    from perceptron_tui.figures.drawing import draw_curve, plot

    if ending == ".gif":
        return Animation(subject).gif(progress)
    figure = Figure((12, 4.6), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=(6, 5))
    plot(subject, "boundary", left)
    draw_curve(subject, right, progress)
    return _file_of(figure, ending)


def histogram_figure(updates: Sequence[int], ending: str) -> bytes:
    """Draw the numbers of updates that repeated runs made."""
    from matplotlib.figure import Figure

    from perceptron_tui.figures.drawing import draw_histogram

    if ending not in _METADATA:
        raise PerceptronError("A histogram can be saved as .png, .svg or .pdf.")
    figure = Figure((7, 4.5), layout="constrained")
    draw_histogram(updates, figure.subplots())
    return _file_of(figure, ending)


def _file_of(figure: "Figure", ending: str) -> bytes:
    from matplotlib import rc_context

    file = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": MAKER, "pdf.fonttype": 42}):
        figure.savefig(file, format=ending[1:], dpi=150, metadata=_METADATA[ending])
    if ending == ".pdf":  # The new comment is as long as the old one, so no offset changes.
        return file.getvalue().replace(b"%\xac\xdc \xab\xba", PDF_COMMENT, 1)
    return file.getvalue()
