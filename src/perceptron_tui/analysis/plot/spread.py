"""The directions to plot many features along."""

import numpy as np

from perceptron_tui.data.features import Floats


class Spread:
    """The directions in which the features vary most, judged on a sample."""

    def __init__(self, values: Floats) -> None:
        wanted = min(2000, max(50, 200_000 // values.shape[1]))
        sample = values[:: max(1, len(values) // wanted)]
        sample = sample - sample.mean(axis=0)
        sample /= np.abs(sample).max() or 1
        if len(sample) < sample.shape[1]:
            axes = np.linalg.eigh(sample @ sample.T)[1].T @ sample
        else:
            variances, directions = np.linalg.eigh(sample.T @ sample)
            axes = directions.T * np.sqrt(np.abs(variances))[:, None]
        self._axes = axes[::-1][:24]

    def widest(self, normal: Floats | None = None) -> Floats:
        """The widest direction, at right angles to a vector of length 1 if one is given."""
        axes = self._axes if normal is None else self._axes - np.outer(self._axes @ normal, normal)
        mix = np.linalg.eigh(axes @ axes.T)[1][:, -1]
        # Either sign would do. A fixed choice keeps the picture from flipping at every step.
        direction = axes.T @ mix * (1 if mix @ 0.5 ** np.arange(len(mix)) >= 0 else -1)
        length = np.linalg.norm(direction)
        return np.asarray(direction / length if length > 1e-9 else direction * 0)
