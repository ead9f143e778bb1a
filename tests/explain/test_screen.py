"""The arithmetic of an update, as the screen shows it."""

from fractions import Fraction

import pytest

from perceptron_tui import Dataset, load
from perceptron_tui.cli.main import main
from tests.explain.test_rule_terms import on_screen, visits
from tests.support import ROOT

IRIS = ROOT / "sample_data/iris.csv"
TWO_CLASSES = ["setosa", "versicolor"]
WIDTH = 77


def shown(data, count, **options):
    return [on_screen(snapshot, WIDTH) for snapshot in visits(data, count, **options)]


def test_the_headline_says_why_a_row_of_many_classes_is_wrong():
    lines = shown(load(IRIS), 51)
    assert lines[0][0] == "row 1 is setosa, but all classes scored 0"
    # 1 + 5.1×7 + 3.5×3.2 + 1.4×4.7 + 0.2×1.4 is 54.76, and versicolor scores minus that.
    assert lines[50][0] == "row 51 is versicolor, but setosa scored 109.52 more"


@pytest.mark.parametrize("classes", [None, TWO_CLASSES])
def test_all_four_weights_of_iris_fit(classes):
    for _, *lines in shown(load(IRIS, classes=classes), 300):
        assert lines[0].split() == ["b", "w1", "w2", "w3", "w4"]
        assert max(map(len, lines)) <= WIDTH


def test_a_step_with_no_room_beside_the_weights_is_in_the_headline():
    data = load(IRIS, classes=TWO_CLASSES)
    headline = shown(data, 2, rule="adaline", rate=Fraction(1, 100))[1][0]
    # The score is -0.01 × (1 + 5.1×4.9 + 3.5×3 + 1.4×1.4 + 0.2×0.2), and the label is -1.
    assert headline.endswith("scored -0.3849; rate 0.01 × error (-0.6151)")


def test_a_feature_or_class_called_b_is_not_confused_with_the_bias(write):
    headline, headings, *_ = shown(load(write("a,b,y\n1,2,b\n3,1,a\n")), 1)[0]
    assert headline == "row 1 is class b, but scored 0"
    assert headings.split() == ["b", "a", "w(b)"]


def test_a_sum_that_cancels_is_shown_as_zero(capsys):
    """Each class has 50 rows, so the first epoch adds as much to the bias as it takes away."""
    data = Dataset.from_arrays(list(range(1, 101)), [-1] * 50 + [1] * 50)
    *_, after = shown(data, 100, rule="batch-adaline", rate=Fraction(1, 10000))[-1]
    assert after.split()[:3] == ["after", "0", "0.25"]
    options = "--classes setosa,versicolor --rule batch-adaline --rate 0.0001 --epochs 1"
    main(["train", str(IRIS), *options.split()])
    assert capsys.readouterr().out.split()[:3] == ["1", "0", "0.00465"]


@pytest.mark.parametrize(
    ("start", "ending"),
    [
        ([-10, 1, 1.5], "score -68  overshot, now right"),
        ([60, 1, 1], "score -1  right"),  # The line ends up nearer to the row than it was.
        ([100, 1, 1], "score 39  still wrong"),
    ],
)
def test_an_update_that_takes_the_line_far_past_its_row_is_said_to_overshoot(start, ending):
    """Subtracting the row (6, 6) lowers its score by 1 + 36 + 36."""
    data = Dataset.from_arrays([[6, 6], [0, 0]], [-1, 1])
    assert shown(data, 1, start=start)[0][-1].endswith(ending)


def test_a_sum_of_rounded_numbers_is_not_written_as_an_equality():
    data = Dataset.from_arrays([[1], [2]], [1, -1])
    _, second = visits(data, 2, rule="passive-aggressive", start=[0, Fraction(1, 3)])
    # The first step is (1 - 1/3)/2, which leaves a bias of 1/3 and a weight of 2/3.
    assert "score ~0.3333 + ~0.6667×2 ≈ 1.6667  wrong" in on_screen(second, 120)[2]
