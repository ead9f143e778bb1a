import pytest

from perceptron_tui import Dataset, Rule, diagnose, load
from perceptron_tui.diagnosis.report import paragraphs
from tests.support import AND, XOR, sample


def said(found):
    found.as_json()
    return " ".join(paragraphs(found))


def test_under_rbf_only_contradictions_are_in_the_way():
    rbf = Rule(kernel="rbf")
    moons = load(sample("moons.csv"))
    assert (diagnose(moons).separable, diagnose(moons, rbf).separable) == (False, True)
    assert "Novikoff" not in said(diagnose(AND, rbf))
    found = diagnose(Dataset.from_arrays([0, 1, 1, 1], [1, 0, 0, 1]), rbf)
    assert (found.separable, found.conflict_rows) == (False, [2, 4])
    assert "--degree" not in said(found)


@pytest.mark.parametrize(
    ("degree", "offset", "separable"), [(1, 1, False), (2, 1, True), (2, 0, None)]
)
def test_xor_under_the_poly_kernel(degree, offset, separable):
    found = diagnose(XOR, Rule(kernel="poly", degree=degree, offset=offset))
    assert (found.separable, found.bound) == (separable, None)
    assert "poly kernel" in said(found)


def test_the_linear_kernel_keeps_the_bound():
    assert diagnose(AND, Rule(kernel="linear")).bound == 51


@pytest.mark.parametrize(("name", "promised"), [("batch", True), ("adaline", False)])
def test_other_rules_get_no_bound(name, promised):
    found = diagnose(AND, Rule(rule=name))
    assert (found.separable, found.bound) == (True, None)
    assert ("training converges" in said(found)) == promised


@pytest.mark.parametrize(
    ("data", "rule", "missing"),
    [
        (XOR, Rule(), "bound"),
        (AND, Rule(bias="none", threshold=2), "margin"),
        (load(sample("ring.csv")), Rule(), "suspect_rows"),
        (Dataset.from_arrays([0, 1, 1], [1, 0, 1]), Rule(kernel="rbf"), "suspect_rows"),
        (Dataset.from_arrays([0, 1, 2, 3], list("abca"), classes="all"), Rule(), "radius"),
    ],
)
def test_each_field_is_right_when_it_is_the_first_to_be_read(data, rule, missing):
    assert diagnose(data, rule).reasons[missing]
    for field, value in diagnose(data, rule).as_json().items():
        assert getattr(diagnose(data, rule), field) == value
