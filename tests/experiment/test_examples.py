"""What the app opens an example with, and what it then says."""

import pytest

from perceptron_tui.engine.run import Run
from perceptron_tui.experiment.saved import first_request
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.experiment.workspace import open_workspace
from perceptron_tui.readers.examples import example_source


def opened(name, **options):
    return open_workspace(first_request(example_source(name), Settings.parse(options)))


@pytest.mark.parametrize(("name", "option"), [("ring", "--degree 2"), ("moons", "--kernel rbf")])
def test_an_example_that_needs_a_curve_opens_with_one(name, option):
    workspace = opened(name, rate="0.5")
    assert Run(workspace.problem, workspace.settings.limits).finish().stop == "converged"
    assert workspace.all_notices == [f"This example opens with {option}."]
    assert workspace.settings.for_another_file().given == {"rate": "0.5"}


@pytest.mark.parametrize(
    "options", [{"degree": "1"}, {"kernel": "poly"}, {"rule": "adaline"}, {"start": "0,1,1"}]
)
def test_the_options_that_are_given_win(options):
    assert opened("moons", **options).settings.given == options


@pytest.mark.parametrize(
    ("name", "summary"),
    [
        ("and", "4 rows, 2 features. Label in column 3: 1 (positive), -1."),
        ("iris", "150 rows, 4 features. Label in species: setosa, versicolor, virginica."),
        ("digits", "1,797 rows, 64 features. Label in column 65: 10 classes."),
    ],
)
def test_the_summary_names_the_rows_label_and_classes(name, summary):
    assert opened(name).summary == summary
