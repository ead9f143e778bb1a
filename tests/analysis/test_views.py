import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perceptron_tui import Dataset
from perceptron_tui.analysis.plot.views import View, Views, views_of
from perceptron_tui.analysis.ranking import Ranking
from tests.support import AND

SIZE = 37, 11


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
    views = Views(data)
    if width > 2:
        picture, leeway = views.distance(SIZE, weights, scores, 0), 0
    else:
        picture, leeway = views.plane(views_of(data)[0], SIZE, weights, {}, 0), 1
    for index, score in enumerate(scores):
        column, line = picture.grid.cell_of(index)
        near = picture.positive_side[
            max(0, line - leeway) : line + leeway + 1, max(0, column - leeway) : column + leeway + 1
        ]
        assert (score > 0) in near
    for column, line in picture.boundary:
        around = picture.positive_side[max(0, line - 1) : line + 2, max(0, column - 1) : column + 2]
        at_edge = line in (0, SIZE[1] - 1) or column in (0, SIZE[0] - 1)
        assert at_edge or around.any() != around.all()


def picture_of(data, weights, view=None, through=0):
    views = Views(data)
    return views.plane(view or views_of(data)[0], SIZE, np.array(weights, float), {}, through)


@pytest.mark.parametrize(
    ("weights", "note"),
    [([-1, 0, 0], "no line"), ([-2, 0, 1], "above the view"), ([9, 1, 0], "left of the view")],
)
def test_a_missing_line_is_explained(weights, note):
    picture = picture_of(AND, weights)
    assert (picture.boundary, note in picture.note) == ({}, True)


@pytest.mark.parametrize("tilt", [0, 1e-9])
def test_a_vertical_line_is_one_column(tilt):
    boundary = picture_of(AND, [-0.5, 1, tilt]).boundary
    assert set(boundary.values()) == {"|"}
    assert sorted(line for _, line in boundary) == list(range(SIZE[1]))
    assert all(abs(column - SIZE[0] // 2) <= 1 for column, _ in boundary)


def test_a_curve_follows_its_equation():
    data = Dataset.from_arrays([[-2, -2], [2, 2]], [0, 1]).transformed(degree=2)
    picture = picture_of(data, [-1, 0, 0, 1, 0, 1])
    x, y = picture.grid.x.centres(), picture.grid.y.centres()
    radii = [np.hypot(x[column], y[line]) for column, line in picture.boundary]
    assert len(radii) > 20
    assert radii == pytest.approx([1] * len(radii), abs=picture.grid.y.step / 2)


def test_a_slice_holds_the_other_features_at_the_chosen_row():
    data = Dataset.from_arrays([[0, 0, 2], [10, 10, 8]], [0, 1])
    for row, third in enumerate((2, 8)):
        picture = picture_of(data, [0, 1, 0, -1], View("plane", (0, 1)), row)
        column = next(iter(picture.boundary))[0]
        assert picture.grid.x.centres()[column] == pytest.approx(third, abs=picture.grid.x.step)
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
