import threading
import time

import pytest

from perceptron_tui import Rule
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.session.runner import Runner
from perceptron_tui.session.session import Session
from perceptron_tui.session.snapshot import Snapshot, Window
from tests.support import XOR


def until(condition):
    end = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.002)


def at_rest(runner):
    until(lambda: not runner.queue)
    return runner.snapshot


@pytest.fixture
def runner():
    session, errors = Session(Problem(XOR, Rule()), Limits(epochs=10**9)), []
    runner = Runner(session)
    runner.start(lambda: None, errors.append)
    yield runner
    runner.close()
    assert errors == []


def test_steps_wait_for_a_slow_one_and_none_is_lost(runner):
    queued = []

    def slow_step(session):
        while not queued:
            yield
        yield from session.step()

    runner.move(slow_step)
    until(lambda: runner.running)
    runner.move(Session.step)
    runner.move(Session.step)
    queued.append(True)
    assert at_rest(runner).position.update == 3


def test_a_step_ends_a_run_and_goes_on_from_the_frame_shown(runner):
    runner.speed = 1
    runner.move(runner.at_watching_speed, endless=True)
    until(lambda: runner.snapshot.position.update == 1)
    runner.move(Session.step)
    assert at_rest(runner).position.update == 2


def test_pause_stops_on_the_frame_shown_and_the_run_can_be_reversed(runner):
    runner.move(Session.run, endless=True)
    until(lambda: runner.snapshot.position.update > 0)
    runner.pause()
    paused = at_rest(runner)
    assert (paused.stop, runner.session.position) == (None, paused.position)
    runner.move(Session.step_back)
    assert at_rest(runner).position.update == paused.position.update - 1
    runner.move(Session.run_back, endless=True)
    assert at_rest(runner).position == (0, 0)


@pytest.mark.parametrize("cancel", [Runner.pause, Runner.close])
def test_a_long_move_can_be_cancelled(runner, cancel):
    ended = []

    def endless(session):
        try:
            while True:
                yield
        finally:
            ended.append(True)

    runner.move(endless)
    until(lambda: runner.running)
    cancel(runner)
    until(lambda: ended)
    assert runner.snapshot.position == (0, 0)


def test_a_pause_shows_at_once_while_the_thread_is_held_up(runner):
    may_go_on = threading.Event()

    def held_up(session):
        may_go_on.wait(30)
        yield

    runner.move(held_up, endless=True)
    until(lambda: runner.running)
    runner.pause()
    assert not (runner.running or runner.ends_soon)
    may_go_on.set()


def test_a_frame_dropped_by_a_pause_does_not_lengthen_the_table(runner, monkeypatch):
    def pausing_meanwhile(session, window):
        if runner.running and runner.snapshot.position.update:
            runner.pause()
        return Snapshot(session, window)

    monkeypatch.setattr("perceptron_tui.session.runner.Snapshot", pausing_meanwhile)
    runner.speed = 100
    runner.move(runner.at_watching_speed, endless=True)
    assert at_rest(runner).position.update == 5
    runner.move(Session.step)
    assert at_rest(runner).furthest.update == 6


def test_a_pause_before_the_first_new_frame_stays_on_the_frame_shown(runner):
    def paused_early(session):
        yield from session.go_to(50)
        runner.pause()
        runner.move(Session.step)
        yield

    runner.move(paused_early, endless=True)
    until(lambda: runner.snapshot.position.update)
    assert at_rest(runner).position.update == 1


def test_the_table_holds_the_updates_that_are_looked_at(runner):
    runner.move(lambda session: session.go_to(1000))
    assert 3 not in at_rest(runner).table.updates
    runner.window = Window(0)
    runner.move()
    table = at_rest(runner).table
    # By hand: -(1, 0, 0) + (1, 1, 0) + (1, 0, 1).
    assert ([table.weight(3, place) for place in range(3)], table.labels(3, [])[:3]) == (
        [1, 1, 1],
        ["3", "1", "3"],
    )
