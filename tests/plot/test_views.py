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
from perceptron_tui.plot.views import Other, View, Views, views_of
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
        grid = Views(data).distance(View("distance"), SIZE, line_of(weights), scores).grid
        sides = [np.sign(grid.cell_of(index)[0] - int(grid.x.place(0))) for index in range(60)]
        assert sides == np.sign(scores).tolist()
        return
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
def test_a_textbook_run_has_room_for_the_origin_and_its_nearby_lines(data, size):
    lines, _ = preview(Problem(data, Rule()), Limits())
    views = Views(data, lines)
    pictures = [views.plane(views_of(data)[0], size, line, {}, 0) for line in lines]
    assert len(lines) > 7
    far = (-3, 0, 1)  # To reach x2 = 3, AND's rows would shrink to a ninth of the frame.
    for picture, line in zip(pictures, lines, strict=True):
        if (line.bias, *line.weights) != far:
            assert bool(picture.strokes["line"]) == ("w" in picture.strokes) == any(line.weights)
    assert pictures[0].grid.y.step == pytest.approx(2 * pictures[0].grid.x.step)


@pytest.mark.parametrize(
    ("weights", "note"),
    [
        ([0, 0, 0], "all weights are 0"),
        ([-1, 0, 0], "w is 0"),
        ([-4, 0, 1], "above the view"),
        ([9, 1, 0], "left of the view"),
    ],
)
def test_a_missing_line_is_explained(weights, note):
    picture = picture_of(AND, weights)
    assert (picture.strokes["line"], note in picture.note) == ((), True)


def test_the_band_lies_at_the_margin_and_the_arrow_points_along_w():
    picture = picture_of(AND, [-1, 2, 0], margin=0.5)
    assert np.abs(drawn(picture, "band")[0] - 0.5) == pytest.approx(0.25, abs=picture.grid.x.step)
    shaft = picture.strokes["w"][0]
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
        assert f"at row {row + 1}" in picture.title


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
    assert columns[99] - columns[0] >= 28
    assert columns[100:] == [38, 1]
    assert {column: mark for (column, _), mark in picture.pointers.items()} == {39: ">", 0: "<"}
    assert not Views(data).distance(View("distance", zoom=1e-4), (40, 10), line, across).pointers


def test_a_curve_is_left_out_where_zooming_out_would_make_its_scores_overflow():
    data = Dataset.from_arrays([[-90], [90]], [0, 1]).transformed(degree=20)
    near, far = (
        picture_of(data, [0, 1] + [0] * 19, View("plane", (0, None), zoom)) for zoom in (0.01, 1e-4)
    )
    assert drawn(near)[0] == pytest.approx(0, abs=near.grid.x.step)
    assert near.regions[0, [0, -1]].tolist() == [0, 1]
    assert (far.strokes["line"], far.regions.max(), far.note) == (
        (),
        -1,
        "zoom in to see the curve",
    )


def in_data_units(picture, name):
    """An arrow's tail and tip, as x, y, x, y."""
    shaft, x, y = picture.strokes[name][0], picture.grid.x, picture.grid.y
    ends = zip(shaft.xs, shaft.ys, strict=True)
    pairs = [(x.start + (a - 0.5) * x.step, y.start + (b - 0.5) * y.step) for a, b in ends]
    return pytest.approx([value / picture.arrow_scale for pair in pairs for value in pair])


@pytest.mark.parametrize("size", [1e-3, 1, 1e3])
def test_an_update_is_drawn_tip_to_tail_from_the_origin(size):
    before = Other(AND, line_of([0, size, 0]))
    after = line_of([1, 2 * size, size])
    picture = Views(AND).plane(View("plane"), SIZE, after, {"before": before}, 0)
    assert in_data_units(picture, "old w") == [0, 0, size, 0]
    assert in_data_units(picture, "change") == [size, 0, 2 * size, size]
    assert in_data_units(picture, "w") == [0, 0, 2 * size, size]
    shaft = picture.strokes["w"][0]
    assert shaft.xs[0] + 1 < shaft.xs[1] < SIZE[0]


@given(seed=st.integers(0, 9999), size=st.sampled_from([(24, 9), (38, 9), (60, 23)]))
def test_real_data_fills_the_frame_and_the_ticks_are_even(seed, size):
    random = np.random.default_rng(seed)
    values = (random.random((40, 2)) + 3) * 10 ** random.uniform(-1, 1, 2)
    data = Dataset.from_arrays(values, np.arange(40) % 2)
    lines = [line_of([0, 1, 1])]
    picture = Views(data, lines).plane(View("plane"), size, lines[0], {}, 0)
    spans = np.ptp([picture.grid.cell_of(index) for index in range(40)], axis=0) + 1
    assert (spans >= np.array(size) / 2).all()
    assert "w" not in picture.strokes
    for ticks in (picture.grid.x.ticks(6), picture.grid.y.ticks(2)):
        assert len(set(np.diff(list(ticks)))) <= 1


@pytest.mark.parametrize(("classes", "height"), [(2, 8), (3, 8), (10, 10), (17, 8)])
def test_every_row_keeps_its_height_in_the_lane_of_its_class(classes, height):
    random = np.random.default_rng(0)
    data = Dataset.from_arrays(random.random((170, 3)), np.arange(170) % classes)
    first, second = (
        Views(data).distance(View("distance"), (27, height), line_of([0, 1, 1, 1]), values)
        for values in random.normal(size=(2, 170))
    )
    assert [code for lane in first.lanes for code in lane.classes] == list(range(classes))
    lines = [line for lane in first.lanes for line in lane.lines]
    assert len(lines) == len(set(lines))
    for index, code in enumerate(data.codes):
        lane = next(lane for lane in first.lanes if code in lane.classes)
        assert first.grid.cell_of(index)[1] == second.grid.cell_of(index)[1] in lane.lines
