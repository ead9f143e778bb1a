import numpy as np
import pytest

from perceptron_tui import Dataset, Rule
from perceptron_tui.engine import history as history_module
from perceptron_tui.engine.history import History
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from tests.support import XOR, stepped_weights


@pytest.mark.parametrize("divisor", [1, 3])
def test_going_back_equals_replaying_to_the_last_bit(divisor):
    random = np.random.default_rng(0)
    data = Dataset.from_arrays(
        random.integers(-9, 9, (900, 300)) / divisor, random.choice([-1, 1], 900)
    )
    problem, limits = Problem(data, Rule()), Limits(epochs=12)
    stepped = stepped_weights(problem, limits)
    history = History(problem, limits)
    while not history.complete:
        history.extend(problem.chunk_size)
    assert history.updates == max(stepped) > 2 * problem.chunk_size
    for update in [history.updates, 0, *random.integers(0, history.updates, 40)]:
        assert np.array_equal(history.weights(update), stepped[update])


def test_history_stops_at_its_limit_and_says_so(monkeypatch):
    monkeypatch.setattr(history_module, "MAX_UPDATES", 10)
    history = History(Problem(XOR, Rule()), Limits(epochs=100))
    while not history.complete:
        history.extend(7)
    assert history.updates == 10
    assert "history holds 10 updates" in history.stops[-1].words(wrong=2)


def test_history_knows_the_last_exact_update():
    data = Dataset.from_arrays([[9e14 + 1], [-9e14]], [1, -1])
    history = History(Problem(data, Rule(margin="9e30", rate="0.1")), Limits(epochs=9))
    history.extend(100)
    # Ten steps of 9e14 stay below 2**53, which is 9.007e15, and eleven do not.
    assert (history.is_exact(10), history.is_exact(11)) == (True, False)
