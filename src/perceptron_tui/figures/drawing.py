"""The kinds of figure that show a run at one position."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.engine.history import History
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.experiment.request import Position
from perceptron_tui.explain.curve import LearningCurve
from perceptron_tui.explain.metrics import Confusion
from perceptron_tui.explain.score import vectors_of
from perceptron_tui.figures.scene import COLOURS, Scene, as_text, class_ticks
from perceptron_tui.model.base import Classifier
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear
from perceptron_tui.plot.framing import HAND_ROWS
from perceptron_tui.text import counted

_MOST_BARS = 20
_FIRST_LINES = 200


@dataclass(frozen=True)
class Subject:
    """What a figure shows: a run up to a position, and its test rows if it has any."""

    history: History
    position: Position
    test: Dataset | None = None

    @staticmethod
    def of_run(problem: Problem, limits: Limits, test: Dataset | None = None) -> "Subject":
        """Train to the first stop."""
        history = History(problem, limits)
        while not history.stops:
            history.extend(problem.chunk_size)
        return Subject(history, Position(history.updates, history.visit), test)

    @property
    def dataset(self) -> Dataset:
        return self.history.problem.dataset

    @cached_property
    def model(self) -> Classifier:
        """The model that is kept at the position."""
        return next(LearningCurve(self.history, None).models([self.position]))

    def running(self, update: int) -> Classifier:
        """The running weights after this update."""
        return self.history.problem.classifier(self.history.weights(update))

    def scene(self, with_lines: bool = False) -> Scene:
        """Frame the rows. A hand example's frame can hold the lines of its updates as well."""
        wanted = with_lines and len(self.dataset) <= HAND_ROWS
        updates = range(min(self.position.update, _FIRST_LINES) + 1 if wanted else 0)
        return Scene(self.dataset, self.test, [*map(self.running, updates), self.model])


def plot(subject: Subject, kind: str = "boundary", ax: Axes | None = None) -> Axes:
    """Draw one kind of figure on `ax`, or on a new pyplot figure."""
    if kind not in _KINDS:
        raise PerceptronError(f"kind must be one of {', '.join(_KINDS)}, not {kind!r}.")
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(7, 4.5), layout="constrained")[1]
    _KINDS[kind](subject, ax)
    return ax


def _draw_boundary(subject: Subject, ax: Axes) -> None:
    wrong, rows = subject.scene().draw(ax, subject.model), len(subject.dataset)
    update = subject.position.update
    title = f"After {counted(update, 'update')}"
    if kept := subject.history.kept.title(update):
        title += f" ({kept})"
    title += f"\nMisclassified: {wrong[:rows].sum():,} of {counted(rows, 'training row')}"
    if subject.test:
        title += f", {wrong[rows:].sum():,} of {counted(len(subject.test), 'test row')}"
    ax.set_title(title, fontsize=11)


def draw_curve(subject: Subject, ax: Axes, progress: Progress = unwatched) -> None:
    """Draw the share of rows that are wrong, over bars for the updates in each epoch."""
    curve = LearningCurve(subject.history, subject.test).up_to(*subject.position, progress)
    # The last epochs of a run may have no update, and are then known only by epoch.
    last = curve.points[-1].epoch
    points = [*curve.points, *(point for point in curve.epochs if point.epoch > last)]
    recorded = subject.history.problem.is_recorded
    xs = [point.update if recorded else point.epoch for point in points]
    style: dict[str, Any] = {"marker": "." if len(points) < 40 else "", "clip_on": False}
    shares = [100 * point.wrong / curve.rows for point in points]
    keys: list[Any] = ax.plot(xs, shares, color=COLOURS[0], label="training rows", **style)
    if curve.test_rows:
        shares = [100 * point.test_errors / curve.test_rows for point in points]
        keys += ax.plot(xs, shares, color=COLOURS[1], ls="--", label="test rows", **style)
    ax.set(xlabel="Update" if recorded else "Epoch", ylabel="Misclassified rows (%)")
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    if curve.epochs:
        ends, made = np.array([(point.epoch, point.made) for point in curve.epochs]).T
        bars = ax.twinx()
        keys += [bars.bar(ends - 0.5, made, 0.9, color="0.85", label="updates")]
        bars.set(ylabel="Updates in the epoch", ylim=(0, 1.3 * max(1, made.max())))
        bars.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
        bars.set_zorder(ax.get_zorder() - 1)
        ax.patch.set_visible(False)
    ax.set(xlim=(0, None), ylim=(0, None))
    ax.set_title("Learning curve", fontsize=11)
    ax.legend(handles=keys, loc="upper right", fontsize=9)


def _draw_confusion(subject: Subject, ax: Axes) -> None:
    data = subject.test or subject.dataset
    predicted = subject.model.scores(data.features).predicted
    counts = Confusion.of(data.codes, predicted, data.classes).counts
    image = ax.imshow(counts, cmap="Blues", vmin=0)
    if len(counts) > 15:
        ax.figure.colorbar(image, ax=ax, label="Rows")
    else:
        for (true, guess), count in np.ndenumerate(counts):
            ink = "white" if count > 0.6 * counts.max() else "black"
            ax.text(guess, true, f"{count:,}", ha="center", va="center", color=ink)
    codes, names = class_ticks(data.classes)
    slanted: dict[str, Any] = {"rotation": 40, "ha": "right"} if len("".join(names)) > 30 else {}
    ax.set_xticks(codes, names, **slanted)
    ax.set_yticks(codes, names)
    ax.set(xlabel="Predicted class", ylabel="True class")
    ax.set_title(f"Confusion matrix of the {'test' if subject.test else 'training'} rows")


def _draw_weights(subject: Subject, ax: Axes) -> None:
    data, model = subject.dataset, subject.model
    if isinstance(model, Dual):
        model = model.primal() or model
    if not isinstance(model, Linear | MulticlassLinear | Dual):
        raise PerceptronError("A vote has no single set of weights. Choose another kind.")
    noun, label = ("values of α", "Row") if isinstance(model, Dual) else ("weights", "Feature")
    vectors = np.array([vector.floats for vector in vectors_of(model)])
    sizes = np.abs(vectors[:, 1:]).max(axis=0)
    shown = np.argsort(-sizes, kind="stable")[:_MOST_BARS]
    names = data.rows if label == "Row" else data.features.names
    ax.set_yticks(range(len(shown) + 1), [*(as_text(str(names[at])) for at in shown), "(bias)"])
    values = vectors[:, [*(shown + 1), 0]]
    if len(vectors) > 1:
        most = np.abs(values).max() or 1
        image = ax.imshow(values.T, cmap="RdBu", vmin=-most, vmax=most, aspect="auto")
        ax.figure.colorbar(image, ax=ax, label="Weight")
        ax.set_xticks(*class_ticks(data.classes))
        ax.set_xlabel("Class")
    else:
        ax.barh(range(len(shown) + 1), values[0], color=COLOURS[0])
        ax.axvline(0, color="black", lw=0.8)
        ax.set_ylim(len(shown) + 0.5, -0.5)
        favoured = f"Weight (above 0 favours {as_text(data.classes[1])})"
        ax.set_xlabel("α" if label == "Row" else favoured)
    some = f"{len(shown)} largest of {len(sizes):,} " if len(shown) < len(sizes) else ""
    ax.set(ylabel=label, title=f"The {some}{noun}")


def draw_histogram(updates: Sequence[int], ax: Axes) -> None:
    """Draw how many runs made each number of updates."""
    low, high = min(updates), max(updates)
    width = 1 + (high - low) // 30  # Each bar covers equally many whole numbers.
    edges = np.arange(low, high + width + 1, width) - 0.5
    ax.hist(updates, edges.tolist(), color=COLOURS[0], edgecolor="white")
    mean = float(np.mean(updates))
    ax.axvline(mean, color="black", ls="--", label=f"mean: {mean:,.1f}")
    ax.set(xlabel="Updates", ylabel="Runs", title=f"Updates in {counted(len(updates), 'run')}")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    ax.legend()


_KINDS: dict[str, Callable[[Subject, Axes], None]] = {
    "boundary": _draw_boundary,
    "curve": draw_curve,
    "confusion": _draw_confusion,
    "weights": _draw_weights,
}
