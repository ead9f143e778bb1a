from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.optimize import linprog
from sklearn.svm import SVC, LinearSVC

from perceptron_tui import Dataset, Rule, diagnose, fit, load
from perceptron_tui.diagnosis import findings, margin, solvers, suspects
from perceptron_tui.diagnosis.report import paragraphs
from perceptron_tui.diagnosis.solvers import Undecided
from perceptron_tui.errors import Cancelled
from tests.reference import cases
from tests.support import AND, CORNERS, XOR, clouds, needs_real_files, real, sample


def separable(X, y, rows, rule):
    """SciPy's answer, on the plain inequalities with a little room."""
    X, y = np.array(X, float)[[r - 1 for r in rows]], np.array(y)[[r - 1 for r in rows]]
    if not len(y):
        return True
    signed = y[:, None] * np.c_[np.full(len(y), rule.has_bias), X]
    limits = float(rule.margin) + y * float(rule.threshold) + 1e-5
    return linprog(np.zeros(signed.shape[1]), -signed, -limits, bounds=(None, None)).status == 0


@settings(max_examples=200)
@given(case=cases(most_rows=10))
def test_conflicts_are_inseparable_and_minimal_and_no_suspect_can_be_put_back(case):
    X, y, rule = case
    found, rows = diagnose(case.dataset, rule), set(range(1, len(X) + 1))
    assert found.separable == separable(X, y, rows, rule)
    if found.separable:
        assert found.conflict_rows == found.suspect_rows == []
        return
    conflict, rest = set(found.conflict_rows), rows - set(found.suspect_rows)
    assert len(conflict) <= len(X[0]) + 2
    assert not separable(X, y, conflict, rule)
    assert all(separable(X, y, conflict - {row}, rule) for row in conflict)
    assert separable(X, y, rest, rule)
    assert not any(separable(X, y, rest | {row}, rule) for row in found.suspect_rows)


@given(case=cases())
def test_no_run_passes_its_bound(case):
    rule = Rule(bias=case.rule.bias, rate=case.rule.rate)
    found = diagnose(case.dataset, rule)
    if found.separable:
        assert fit(case.dataset, rule, max_epochs=10**7).updates <= found.bound


def test_the_bound_of_and_and_the_conflict_of_xor():
    found = diagnose(AND)
    assert (found.bound, found.needs_bias) == (51, True)
    assert (found.radius, found.margin) == pytest.approx((3**0.5, 17**-0.5))
    assert diagnose(XOR).conflict_rows == [1, 2, 3, 4]
    without = diagnose(AND, Rule(bias="none"))
    assert (without.separable, without.needs_bias) == (False, True)
    started = diagnose(AND, Rule(start=[1, 0, 0]))
    assert started.bound is None
    assert "start" in started.reasons["bound"]


def test_the_margin_agrees_with_a_support_vector_machine():
    X, y, _ = clouds(400, 5)
    svm = LinearSVC(C=1e6, loss="hinge", tol=1e-9, max_iter=10**6).fit(X, y)
    expected = 1 / np.linalg.norm([*svm.intercept_, *svm.coef_[0]])
    assert diagnose(Dataset.from_arrays(X, y)).margin == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("scale", [1e-10, 1e10, 1e-90])
def test_the_verdict_does_not_depend_on_the_scale(scale):
    points = np.array(CORNERS) * scale
    assert diagnose(Dataset.from_arrays(points, AND.labels)).separable
    assert diagnose(Dataset.from_arrays(points, XOR.labels)).separable is False


def test_the_widest_line_of_a_classroom_exercise():
    X = [[0, 0], [2, 0], [3, 0], [0, 2], [2, 2], [5, 1], [5, 2], [2, 4], [4, 4], [5, 5]]
    found = diagnose(Dataset.from_arrays(X, [-1] * 5 + [1] * 5))
    assert found.as_json()["geometric_margin"] == pytest.approx(0.5**0.5, rel=1e-12)
    assert (found.widest_line, found.support_rows) == ([-5, 1, 1], [5, 6, 8])
    report = " ".join(paragraphs(found))
    assert "geometric margin is 0.707107" in report
    assert "b = -5 and w = (1, 1)" in report
    assert "Novikoff's margin, which counts the bias as a weight, is 0.19245" in report


def test_every_row_on_the_edge_of_the_gap_is_a_support_row():
    X = [[0, 0], [0, 1], [0, 2], [2, 0], [2, 1], [2, 2], [3, 1]]
    found = diagnose(Dataset.from_arrays(X, [0, 0, 0, 1, 1, 1, 1]))
    assert (found.widest_line, found.support_rows) == ([-1, 1, 0], [1, 2, 3, 4, 5, 6])
    assert (diagnose(XOR).widest_line, diagnose(XOR).support_rows) == (None, [])


@pytest.mark.parametrize(("rows", "width"), [(2000, 3), (20, 50), (900, 200)])
def test_the_widest_line_agrees_with_a_support_vector_machine(rows, width):
    X, y, _ = clouds(rows, width)
    svm = SVC(kernel="linear", C=1e6, tol=1e-7).fit(X, y)
    found = diagnose(Dataset.from_arrays(X, y))
    assert found.geometric_margin == pytest.approx(1 / np.linalg.norm(svm.coef_), rel=1e-4)
    assert found.widest_line == pytest.approx([*svm.intercept_, *svm.coef_[0]], abs=1e-3)
    assert set(found.support_rows) == set(svm.support_ + 1)
    assert 0 < found.margin <= found.geometric_margin


def exact_distance(vectors):
    """From the origin to the hull of vectors in space: the best of its corners, edges and faces."""
    squares = []
    for count in (1, 2, 3):
        for point, *others in combinations(vectors, count):
            sides = [other - point for other in others]
            gram, pull = [[a @ b for b in sides] for a in sides], [-(a @ point) for a in sides]
            shares = [pull[0] / gram[0][0]] if count == 2 and gram[0][0] else []
            if count == 3 and (area := gram[0][0] * gram[1][1] - gram[0][1] ** 2):
                shares = [
                    (pull[i] * gram[1 - i][1 - i] - pull[1 - i] * gram[0][1]) / area for i in (0, 1)
                ]
            if min(shares, default=0) >= 0 and sum(shares) <= 1:
                foot = point + sum(s * side for s, side in zip(shares, sides, strict=False))
                squares.append(foot @ foot)
    return float(min(squares)) ** 0.5


@pytest.mark.parametrize("scale", range(-9, 10, 3))
def test_offsets_and_scales_give_right_verdicts_and_margins_in_silence(scale, capfd):
    random = np.random.default_rng(scale + 9)
    # A value has at most 15 digits, so that it means the decimal intended.
    for offset in range(max(-9, scale - 12), min(9, scale + 12) + 1):
        grid = random.integers(-20, 21, (6, 2))
        grid[:2] = [[-20, -20], [20, 20]]
        y = np.where(grid @ random.integers(1, 5, 2) > 0, 1, -1)
        exact = grid.astype(object) * Fraction(10) ** scale + Fraction(10) ** offset
        found = diagnose(Dataset.from_arrays(exact.astype(float), y))
        assert found.as_json()["separable"] is True
        gap = exact_distance([p - n for p in exact[y > 0] for n in exact[y < 0]])
        assert found.geometric_margin == pytest.approx(gap / 2, rel=1e-6, abs=0)
        novikoff = exact_distance(
            [np.array([1, *x]) * int(c) for x, c in zip(exact, y, strict=True)]
        )
        assert found.margin == pytest.approx(novikoff, rel=1e-4, abs=0)

        # The middle of two rows of one class cannot be in the other.
        ends = np.array([[-20, -20], [20, 20], [0, 0]], object)
        spoilt = np.vstack([exact[2:], ends * Fraction(10) ** scale + Fraction(10) ** offset])
        found = diagnose(Dataset.from_arrays(spoilt.astype(float), [*y[2:], 1, 1, -1]))
        assert found.as_json()["separable"] is False
    assert capfd.readouterr() == ("", "")


def test_a_large_margin_problem_is_solved_in_a_process_that_can_be_stopped(monkeypatch):
    monkeypatch.setattr(solvers, "_MOST_UNINTERRUPTED", 0)
    assert diagnose(AND).margin == pytest.approx(17**-0.5)

    monkeypatch.setattr(solvers, "_PROGRAM", "import time; time.sleep(600)")
    found = diagnose(AND, seconds=0.3)
    assert found.margin is None
    assert "ran out" in found.reasons["margin"]

    def cancel_soon(share):
        if share > 0.01:
            raise Cancelled

    found = findings.Diagnosis(AND, Rule(), progress=cancel_soon)
    with pytest.raises(Cancelled):
        found.as_json()


def test_a_constant_column_is_called_a_bias():
    data = Dataset.from_arrays([[-1, *corner] for corner in CORNERS], AND.labels)
    report = " ".join(paragraphs(diagnose(data)))
    assert "x1 is constant" in report
    assert "--bias none" in report
    assert "does not need a bias" not in report
    report = " ".join(paragraphs(diagnose(data, Rule(bias="none"))))
    assert "x1 is constant" in report
    assert "--bias none" not in report


def test_the_odd_one_among_identical_rows_comes_first():
    data = Dataset.from_arrays([[1, 1]] * 40, ["no"] * 22 + ["yes"] + ["no"] * 17)
    assert "labels: class yes in row 23, but class no" in " ".join(paragraphs(diagnose(data)))


def test_a_gap_too_fine_for_the_solver_is_never_called_inseparable():
    found = diagnose(Dataset.from_arrays([[0], [1], [1 + 1e-13], [2]], [-1, -1, 1, 1]))
    assert found.separable in (True, None)


def test_running_out_of_time_is_said():
    found = diagnose(AND, seconds=0)
    assert found.separable is None
    assert "ran out" in next(paragraphs(found))


def test_a_failed_margin_loses_only_the_margin_and_the_bound(monkeypatch):
    def fail(*_):
        raise Undecided("it broke")

    monkeypatch.setattr(margin, "largest_margin", fail)
    found = diagnose(AND).as_json()
    assert [found[key] for key in ("separable", "margin", "bound")] == [True, None, None]


def test_identical_rows_are_named():
    found = diagnose(
        Dataset.from_arrays([[1, 1], [0, 1], [1, 0], [1, 1], [-0.0, 1]], [0, 1, 1, 0, 0])
    )
    assert (found.duplicate_rows, found.contradicting_rows) == ([[1, 4]], [[2, 5]])


@pytest.mark.parametrize(("rows", "width"), [(500, 2), (2000, 10), (5000, 20)])
def test_suspects_are_the_flipped_labels(rows, width):
    X, y, flips = clouds(rows, width, flipped=0.02, gap=1)
    found, planted = set(diagnose(Dataset.from_arrays(X, y)).suspect_rows), set(flips + 1)
    assert 2 * len(found & planted) / (len(found) + len(planted)) >= 0.98


@pytest.mark.parametrize("rule", [Rule(), Rule(bias="none"), Rule(bias="none", threshold=1)])
def test_no_suspect_can_be_put_back_when_the_rows_are_too_many_to_fit_at_once(monkeypatch, rule):
    monkeypatch.setattr(suspects, "_MOST_FITTED", 40)
    X, y, _ = clouds(300, 4, flipped=0.15, gap=0)
    found = diagnose(Dataset.from_arrays(X, y), rule).suspect_rows
    rest = set(range(1, 301)).difference(found)
    assert separable(X, y, rest, rule)
    assert not any(separable(X, y, rest | {row}, rule) for row in found)


@pytest.mark.parametrize("width", [90, 101])
def test_a_conflict_among_many_features_is_verified_too(width):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(400, width)), random.choice([-1, 1], 400)
    conflict = diagnose(Dataset.from_arrays(X, y)).conflict_rows
    assert not separable(X, y, conflict, Rule())
    assert separable(X, y, conflict[1:], Rule())


def test_one_iris_is_in_the_way():
    data = load(sample("iris.csv"), positive="virginica", negative="versicolor")
    assert diagnose(data).suspect_rows in ([84], [134])
    assert diagnose(data).lone_rows == [84, 134]


def test_an_xor_with_a_mistyped_row_is_told_which_row_is_missing():
    found = diagnose(Dataset.from_arrays([[1, 1], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]))
    report = " ".join(paragraphs(found))
    assert all(part in report for part in ("Separable", "rows 1 and 4", "(0, 0) is missing"))


@needs_real_files
def test_public_files_have_their_known_margins():
    assert diagnose(load(real("sonar.csv"))).margin == pytest.approx(1.07931e-3, rel=1e-5)
    wdbc = diagnose(load(real("wdbc.data")))
    assert wdbc.margin == pytest.approx(4.13707e-5, rel=1e-5)
    assert "The limit is high" in " ".join(paragraphs(wdbc))
    assert wdbc.standardized_bound < wdbc.bound / 1e6
    assert diagnose(load(real("ionosphere.csv"))).separable is False


def test_suspects_among_repeated_rows_cost_a_programme_for_each_kind_of_row(monkeypatch):
    X, y = np.repeat(CORNERS, 500, axis=0), np.repeat(AND.labels, 500)
    y[::10] *= -1
    found, solved, solve = diagnose(Dataset.from_arrays(X, y)), [], solvers.LinearProgram.solve
    monkeypatch.setattr(solvers.LinearProgram, "solve", lambda *a: solved.append(1) or solve(*a))
    assert sorted(found.suspect_rows + found.overlap_rows) == list(range(1, 2001, 10))
    assert len(solved) < 30


def test_the_report_says_what_the_bound_and_the_tie_option_mean():
    assert "at most (radius / margin)^2 updates" in " ".join(paragraphs(diagnose(AND)))
    verdict = next(paragraphs(diagnose(AND, Rule(bias="none", tie="negative"))))
    assert "on the boundary is predicted negative" in verdict
