"""What a plot says in words when it has no boundary to draw."""

import numpy as np

from perceptron_tui.data.features import Floats
from perceptron_tui.model.base import Classifier
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import Several
from perceptron_tui.plot.strokes import Plane

_POINTERS = {"above": "↑", "below": "↓", "left of": "←", "right of": "→"}


def flat_weights(line: Classifier) -> Floats | None:
    """None unless the boundary is flat."""
    if isinstance(line, Dual) and line.gram.kernel.name == "linear":
        return np.asarray(line.signed.floats[1:] @ line.gram.features.take(line.support).values)
    return line.floats[1:] if isinstance(line, Linear) else None


def why_no_boundary(line: Classifier) -> str:
    if isinstance(line, Dual) and not len(line.support):
        return "no boundary: no row has been added"
    if isinstance(line, Several):
        return "" if line.flat.counts.any() else "no borders: every weight is zero"
    if (weights := flat_weights(line)) is None or weights.any():
        return ""
    biased = line.signed.bias if isinstance(line, Dual) else isinstance(line, Linear) and line.bias
    return "no line: only the bias is not zero" if biased else "no line: every weight is zero"


def out_of_view(plane: Plane | None, size: tuple[int, int]) -> str:
    if plane is None:
        return "no boundary in view"
    if not (plane.across or plane.up):
        return "no line in this slice"
    side = plane.side_out_of_view(*size)
    return f"{_POINTERS[side]} the line is {side} the view"
