from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perceptron_tui import Dataset, Rule
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.explain.rows import Ranking
from perceptron_tui.model.base import Criterion
from perceptron_tui.model.linear import Linear
from perceptron_tui.plot.framing import preview
from perceptron_tui.plot.views import View, Views, views_of
from perceptron_tui.tui.charts import draw
from tests.support import AND

SIZE = 37, 11
LI_HANG = Dataset.from_arrays([[3, 3], [4, 3], [1, 1]], [1, 1, -1])


def line_of(weights, margin=0):
    return Linear.of([Fraction(float(w)) for w in weights], Criterion(margin=Fraction(margin)))


def picture_of(data, weights, view=None, through=0, margin=0):
    return Views(data).plane(view or views_of(data)[0], SIZE, line_of(weights, margin), {}, through)


def drawn(picture, name="line"):
    """The centres of the cells in which plotext draws a stroke, in the data's own numbers."""
    if not picture.strokes[name]:
        return np.empty(0), np.empty(0)
    lines, columns, _ = draw(picture.strokes[name], *SIZE)
    x, y = picture.grid.x, picture.grid.y
    return x.start + x.step * columns, y.start + y.step * lines


@given(
    seed=st.integers(0, 999),
    width=st.sampled_from([1, 2, 3, 60]),
    scale=st.sampled_from([1e-12, 1, 1e18]),
    standardize=st.booleans(),
)
def test_points_are_drawn_on_the_side_their_score_says(seed, width, scale, standardize):
    random = np.random.default_rng(seed)
    data = Dataset.from_arrays(random.normal(size=(60, width)) * scale, np.arange(60) % 2)
    data = data.transformed(standardize=standardize)
    weights = random.normal(size=width + 1) * np.r_[1 if standardize else scale, np.ones(width)]
    scores = data.features.values @ weights[1:] + weights[0]
    if width > 2:
        picture, leeway = Views(data).distance(View("distance"), SIZE, line_of(weights), scores), 0
    else:
        picture, leeway = picture_of(data, weights), 1
    for index, score in enumerate(scores):
        column, line = picture.grid.cell_of(index)
        near = picture.regions[
            max(0, line - leeway) : line + leeway + 1, max(0, column - leeway) : column + leeway + 1
        ]
        assert (score > 0) in near


@settings(max_examples=200)
@given(
    seed=st.integers(0, 9999),
    tilt=st.sampled_from([0, 1e-9, 1, 1, 1e9]),
    zoom=st.sampled_from([0.2, 1, 5]),
)
def test_the_drawn_line_is_the_true_one_to_within_a_cell(seed, tilt, zoom):
    random = np.random.default_rng(seed)
    data = Dataset.from_arrays(random.normal(size=(9, 2)) * [1, 10 ** (seed % 3)], np.arange(9) % 2)
    bias, across, up = weights = random.normal(size=3) * [1, 1, tilt]
    picture = picture_of(data, weights, View("plane", zoom=zoom))
    x, y = picture.grid.x, picture.grid.y
    xs, ys = drawn(picture)
    cell = abs(across) * x.step + abs(up) * y.step
    assert (np.abs(bias + across * xs + up * ys) <= cell).all()

    # And wherever the true line passes through a cell, something is drawn beside it.
    for line, column in np.ndindex(SIZE[1], SIZE[0]):
        at_x, at_y = x.start + x.step * column, y.start + y.step * line
        if abs(bias + across * at_x + up * at_y) < 0.49 * cell:
            assert ((abs(xs - at_x) < 1.5 * x.step) & (abs(ys - at_y) < 1.5 * y.step)).any()


@pytest.mark.parametrize("data", [AND, LI_HANG], ids=["and", "Li Hang"])
@pytest.mark.parametrize("size", [(38, 11), (66, 26)])
def test_every_line_of_a_textbook_run_is_in_view(data, size):
    lines = preview(Problem(data, Rule()), Limits()).lines
    views = Views(data, lines)
    pictures = [views.plane(views_of(data)[0], size, line, {}, 0) for line in lines]
    assert len(lines) > 7
    assert [bool(p.strokes["line"]) for p in pictures] == [any(line.weights) for line in lines]
    assert pictures[0].grid.y.step == pytest.approx(2 * pictures[0].grid.x.step)


@pytest.mark.parametrize(
    ("weights", "note"),
    [
        ([0, 0, 0], "every weight is zero"),
        ([-1, 0, 0], "only the bias"),
        ([-2, 0, 1], "above the view"),
        ([9, 1, 0], "left of the view"),
    ],
)
def test_a_missing_line_is_explained(weights, note):
    picture = picture_of(AND, weights)
    assert (picture.strokes["line"], note in picture.note) == ((), True)


def test_the_band_lies_at_the_margin_and_the_arrow_points_along_w():
    picture = picture_of(AND, [-1, 2, 0], margin=0.5)
    assert np.abs(drawn(picture, "band")[0] - 0.5) == pytest.approx(0.25, abs=picture.grid.x.step)
    shaft = picture.strokes["arrow"][0]
    assert (shaft.xs[1] > shaft.xs[0], shaft.ys[1]) == (True, shaft.ys[0])


def test_a_curve_follows_its_equation():
    data = Dataset.from_arrays([[-2, -2], [2, 2]], [0, 1]).transformed(degree=2)
    picture = picture_of(data, [-1, 0, 0, 1, 0, 1])
    radii = np.hypot(*drawn(picture))
    assert len(radii) > 15
    assert radii == pytest.approx(1, abs=picture.grid.y.step * 0.75)


def test_a_slice_holds_the_other_features_at_the_chosen_row():
    data = Dataset.from_arrays([[0, 0, 2], [10, 10, 8]], [0, 1])
    for row, third in enumerate((2, 8)):
        picture = picture_of(data, [0, 1, 0, -1], View("plane", (0, 1)), row)
        assert drawn(picture)[0] == pytest.approx(third, abs=picture.grid.x.step)
        assert f"slice at row {row + 1}" in picture.title


@given(
    keys=st.lists(st.integers(0, 5), min_size=1), start=st.integers(0, 20), every=st.integers(1, 2)
)
def test_a_window_of_a_ranking_is_that_of_a_stable_sort(keys, start, every):
    among = np.arange(0, len(keys), every)
    ranking, expected = (
        Ranking(len(keys), among, np.array(keys)),
        sorted(among, key=keys.__getitem__),
    )
    assert ranking.window(start, start + 5) == expected[start : start + 5]
    assert [ranking.rank(index) for index in expected] == list(range(len(expected)))


def test_far_rows_are_pinned_to_the_edge_of_the_distance_view():
    across = np.append(np.linspace(-1, 1, 100), [500, -300])
    data = Dataset.from_arrays(np.column_stack([across, np.arange(102) % 3]), np.sign(across))
    line = Linear.of([Fraction(0), Fraction(1), Fraction(0)], Rule().criterion)
    picture = Views(data).distance(View("distance"), (40, 10), line, across)
    columns = [picture.grid.cell_of(index)[0] for index in range(102)]
    assert columns[99] - columns[0] > 30
    assert columns[100:] == [38, 1]
    assert {column: mark for (column, _), mark in picture.pointers.items()} == {39: ">", 0: "<"}
    assert not Views(data).distance(View("distance", zoom=1e-4), (40, 10), line, across).pointers


def test_a_curve_of_the_highest_degree_can_be_zoomed_out():
    data = Dataset.from_arrays([[-90], [90]], [0, 1]).transformed(degree=20)
    picture = picture_of(data, [0, 1] + [0] * 19, View("plane", (0, None), zoom=1e-4))
    assert drawn(picture)[0] == pytest.approx(0, abs=picture.grid.x.step)
    assert picture.regions[0, [0, -1]].tolist() == [0, 1]
