import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from perceptron_tui import Dataset, PerceptronError, Rule, fit
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.experiment.request import Position
from perceptron_tui.figures.animation import Animation
from perceptron_tui.figures.drawing import Subject, draw_histogram, plot
from perceptron_tui.figures.files import FIGURE_FILE, check_ending, histogram_figure, run_figure

CORNERS = [[0, 0], [1, 0], [0, 1], [1, 1]]
AND = Dataset.from_arrays(CORNERS, [0, 0, 0, 1])
XOR = Dataset.from_arrays(CORNERS, [0, 1, 1, 0])
# Li Hang's example 2.1, which ends at w = (1, 1) and b = -3 after seven updates.
BOOK = Dataset.from_arrays([[3, 3], [4, 3], [1, 1]], [1, 1, -1])


def run(data, epochs=None, test=None, **options):
    return Subject.of_run(Problem(data, Rule(**options)), Limits(epochs=epochs), test)


def drawn(subject, kind="boundary"):
    return plot(subject, kind, Figure().subplots())


def points(ax, label):
    return [
        xy for line in ax.lines if line.get_label() == label for xy in line.get_xydata().tolist()
    ]


def boundary(ax):
    return ax.collections[0].get_paths()[0].vertices


def test_the_line_and_the_regions_are_the_textbooks():
    ax = drawn(run(BOOK))
    assert boundary(ax).sum(axis=1) == pytest.approx(3)
    assert points(ax, "1") == [[3, 3], [4, 3]]
    tints = ax.images[0].get_array()
    assert tints[0, 0, 2] > tints[0, 0, 0]  # The bottom left is blue, like the first class.
    assert tints[-1, -1, 2] < tints[-1, -1, 0]


@pytest.mark.parametrize("options", [{"keep": "average"}, {"keep": "best"}, {"kernel": "rbf"}])
def test_the_boundary_separates_the_predictions_of_the_kept_model(options):
    rows = np.random.default_rng(0).normal(size=(40, 2))
    data = Dataset.from_arrays(rows, (rows[:, 0] + rows[:, 1] ** 2 > 0.7).astype(int))
    ax, result = drawn(run(data, 4, **options)), fit(data, Rule(**options), epochs=4)
    on_it = Dataset.from_arrays(boundary(ax), np.arange(len(boundary(ax))) % 2)
    assert np.abs(result.line.scores(on_it.features).values).max() < 0.01
    assert len(points(ax, "misclassified")) == result.wrong


def test_lanes_place_rows_by_score_and_mark_test_rows():
    data = Dataset.from_arrays([[3, 3, 0], [4, 3, 0], [1, 1, 0]], [1, 1, -1])
    ax = drawn(run(data, test=Dataset.from_arrays([[5, 5, 0], [2, 2, 0]], [1, -1])))
    assert [(x, round(y)) for x, y in points(ax, "1")] == [(3, 1), (4, 1)]
    assert [x for x, _ in points(ax, "_test")] == [1, 7]
    assert [x for x, _ in points(ax, "misclassified")] == [1]
    assert ax.get_title().endswith("0 of 3 training rows, 1 of 2 test rows")


def test_one_feature_gives_a_number_line():
    data = Dataset.from_arrays([[1], [3]], ["no", "yes"])
    result, ax = fit(data), drawn(run(data))
    assert boundary(ax)[:, 0] == pytest.approx(-result.bias / result.weights[0])
    assert [label.get_text() for label in ax.get_yticklabels()] == ["no", "yes"]


def test_the_curve_has_the_updates_of_each_epoch():
    ax = drawn(run(BOOK), "curve")
    assert [bar.get_height() for bar in ax.figure.axes[1].patches] == [2, 1, 1, 2, 1, 0]
    assert points(ax, "training rows")[0] == [0, 100]
    assert points(ax, "training rows")[-1] == [6, 0]


def test_the_confusion_matrix_counts_the_test_rows():
    test = Dataset.from_arrays([[5, 5], [2, 2], [3, 2]], [1, -1, -1])
    counts = drawn(run(BOOK, test=test), "confusion").images[0].get_array()
    assert counts.tolist() == [[0, 2], [0, 1]]


def test_the_weights_are_drawn_largest_first_and_a_vote_has_none():
    assert [bar.get_width() for bar in drawn(run(AND), "weights").patches] == [3, 2, -4]
    with pytest.raises(PerceptronError, match="vote"):
        drawn(run(AND, keep="vote"), "weights")


def test_an_unknown_kind_is_refused_with_the_known_ones():
    with pytest.raises(PerceptronError, match="boundary, curve"):
        drawn(run(AND), "pie")


def test_thinning_many_rows_keeps_a_lone_wrong_one():
    rows = np.random.default_rng(0).uniform(1, 2, (50_000, 2)) * np.resize([1, -1], (50_000, 1))
    labels = (rows[:, 0] > 0).astype(int)
    labels[100] = 1 - labels[100]
    ax = drawn(run(Dataset.from_arrays(rows, labels), 1, keep="average"))
    assert points(ax, "misclassified") == [pytest.approx(rows[100])]
    assert len(points(ax, "0")) < 2000


def test_names_stay_text():
    names, classes = [r"$\nosuch$", "<b>"], ["_a", "_a", "_a", "$5 to $9"]
    data = Dataset.from_arrays(CORNERS, classes, feature_names=names)
    svg = run_figure(run(data), ".svg").decode()
    for name in (r"$\nosuch$", "&lt;b&gt;", "_a", "$5 to $9"):
        assert f">{name}</text>" in svg


@pytest.mark.parametrize("ending", ["png", "svg", "pdf"])
def test_only_our_own_figures_are_recognised(ending):
    assert re.match(FIGURE_FILE.opening, histogram_figure([3, 4], f".{ending}")[:4096])
    Figure().savefig(other := io.BytesIO(), format=ending)
    assert not re.match(FIGURE_FILE.opening, other.getvalue()[:4096])


def test_the_histogram_counts_every_run():
    draw_histogram([3, 5, 5], ax := Figure().subplots())
    assert [bar.get_height() for bar in ax.patches] == [1, 0, 2]


def test_endings_are_checked_without_matplotlib():
    check_ending(Path("a.PNG"))
    with pytest.raises(PerceptronError, match=r"\.pdf or \.gif"):
        check_ending(Path("a.jpg"))
    code = "import sys, perceptron_tui.figures.files; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_animation_has_a_frame_for_each_update(tmp_path):
    animation = Animation(run(BOOK))
    assert animation.caption(2).split("\n") == [
        "Update 2 of 7, in epoch 1: row 3, of class -1",
        "Before: b = 1, w = (3, 3)",
        "After:   b = 0, w = (2, 2)",
    ]
    animation.save(tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == 8
    assert re.match(FIGURE_FILE.opening, (tmp_path / "a.gif").read_bytes()[:4096])


def test_a_long_run_is_thinned():
    subject = run(XOR, 100)
    updates = Animation(subject).updates
    assert (len(set(updates)), updates[0], updates[-1]) == (200, 0, subject.position.update)


def test_the_player_replaces_only_its_own_file(tmp_path):
    animation, path = Animation(Subject(run(BOOK).history, Position(1, 1))), tmp_path / "a.html"
    animation.save(path)
    animation.save(path)
    assert path.read_text().count("iVBORw0KGgo") == 2  # Every PNG begins so in base64.
    path.write_text("<!DOCTYPE html>My notes")
    with pytest.raises(PerceptronError, match="not replaced"):
        animation.save(path)
    assert path.read_text().endswith("My notes")
