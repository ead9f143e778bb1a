import time

import pytest

from perceptron_tui import Rule
from perceptron_tui.debugger.runner import Runner
from perceptron_tui.debugger.session import Session
from perceptron_tui.engine.options import Limits
from perceptron_tui.engine.problem import Problem
from tests.support import XOR


def until(condition):
    end = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.002)


@pytest.fixture
def runner():
    session, errors = Session(Problem(XOR, Rule()), Limits(epochs=10**9)), []
    runner = Runner(session, None, lambda: None, errors.append)
    yield runner
    runner.close()
    assert errors == []


def test_steps_wait_for_a_slow_one_and_none_is_lost(runner):
    def slow_step(session):
        while not runner.latest.running or len(runner._orders) < 3:
            yield
        yield from session.step()

    runner.move(slow_step)
    until(lambda: runner.running)
    runner.move(Session.step)
    runner.move(Session.step)
    until(lambda: not runner.ends_soon)
    assert runner.latest.snapshot.position.update == 3


def test_a_step_ends_a_run_and_goes_on_from_the_frame_shown(runner):
    runner.speed = 1
    runner.move(runner.at_watching_speed, endless=True)
    until(lambda: runner.latest.snapshot.position.update == 1)
    runner.move(Session.step)
    until(lambda: not runner.ends_soon)
    assert (runner.latest.snapshot.position.update, runner.running) == (2, False)
