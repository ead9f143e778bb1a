from collections import Counter
from itertools import pairwise
from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from perceptron_tui import Dataset, Rule
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.experiment.request import WORDING, Breakpoint
from perceptron_tui.explain.curve import LearningCurve
from perceptron_tui.explain.details import score_history
from perceptron_tui.session.session import Session
from perceptron_tui.session.snapshot import Snapshot
from tests import reference
from tests.reference import cases
from tests.support import AND, XOR

EPOCHS = 6


def do(motion):
    for _ in motion:
        pass


def session_of(case, chunk=None):
    problem = Problem(case.dataset, case.rule)
    if chunk:
        problem.chunk_size = problem.scoring_chunk_size = (
            chunk  # So that searches cross checkpoints.
        )
    return Session(problem, Limits(epochs=EPOCHS))


def states_of(case):
    return [reference.start_of(case.rule, len(case.X[0]))] + [
        v.weights for v in case.updates(EPOCHS)
    ]


@settings(max_examples=200)
@given(case=cases(), keys=st.text("sSnNeEcC", max_size=25))
def test_any_keys_show_what_fractions_give_at_that_visit(case, keys):
    run = list(reference.visits(*case, EPOCHS))
    updates = [count for count, visit in enumerate(run, 1) if visit.updated]
    ends = [count for count in range(1, len(run)) if run[count].epoch > run[count - 1].epoch]
    session, done = session_of(case, chunk=4), 0
    for key in keys:
        made = [count for count in updates if count <= done]
        motion, done = {
            "s": (session.step, min([count for count in updates if count > done] + [len(run)])),
            "S": (session.step_back, [0, 0, *made][-2]),
            "n": (session.visit, min(done + 1, len(run))),
            "N": (session.visit_back, max(done - 1, 0)),
            "e": (session.epoch, min([count for count in ends if count > done] + [len(run)])),
            "E": (session.epoch_back, max([count for count in ends if count < done] + [0])),
            "c": (session.run, len(run)),
            "C": (session.run_back, 0),
        }[key]
        do(motion())
        snapshot, seen = Snapshot(session), run[:done]
        weights = seen[-1].weights if seen else reference.start_of(case.rule, len(case.X[0]))
        caused = Counter(visit.index for visit in seen if visit.updated)
        assert (snapshot.now.model.bias, *snapshot.now.model.weights) == weights
        assert np.flatnonzero(snapshot.now.wrong).tolist() == reference.wrong_rows(*case, weights)
        assert snapshot.caused.tolist() == [caused[index] for index in range(len(case.X))]
        if seen:
            assert (snapshot.current, snapshot.updated) == (seen[-1].index, seen[-1].updated)
            assert snapshot.epoch == seen[-1].epoch
            assert (
                snapshot.kept.model.bias,
                *snapshot.kept.model.weights,
            ) == reference.kept_weights(*case, seen)


@settings(max_examples=300)
@given(
    case=cases(),
    kind=st.sampled_from(list(WORDING)),
    number=st.integers(1, 2),
    chunk=st.sampled_from([3, None]),
)
def test_breakpoints_fire_where_stepping_says_both_ways(case, kind, number, chunk):
    wrong = [reference.wrong_rows(*case, weights) for weights in states_of(case)]
    row, expected = number - 1, []
    for update, (visit, (before, after)) in enumerate(
        zip(case.updates(EPOCHS), pairwise(wrong), strict=True), 1
    ):
        if {
            "causes": visit.index == row,
            "turns_wrong": row in after and row not in before,
            "turns_right": row in before and row not in after,
            "on_the_line": visit.score == case.rule.threshold,
            "at_most": len(after) <= number,
        }[kind]:
            expected.append(update)

    session = session_of(case, chunk)
    session.breakpoints = (Breakpoint(kind, number),)

    def stops(motion):
        found = []
        while do(motion()) or session.fired:
            found.append(session.position.update)
        return found

    assert stops(session.run) == expected
    # A run that ends on an update is already standing at it.
    at_last = session.position == session.after(session.position.update)
    assert stops(session.run_back) == [
        u for u in expected[::-1] if not (at_last and u == len(wrong) - 1)
    ]
    assert session.position == (0, 0)


def test_row_breakpoints_agree_with_stepping_on_thirds():
    random = np.random.default_rng(3)
    data = Dataset.from_arrays(random.integers(-2, 3, (12, 2)) / 3, random.choice([-1, 1], 12))
    stepper, runner = (Session(Problem(data, Rule()), Limits(epochs=40)) for _ in range(2))
    wrong = []
    while not stepper.stop:
        wrong.append(Snapshot(stepper).now.wrong[4])
        do(stepper.step())
    wrong.append(Snapshot(stepper).now.wrong[4])
    runner.breakpoints, found = (Breakpoint("turns_wrong", 5),), []
    while do(runner.run()) or runner.fired:
        found.append(runner.position.update)
    assert found == [u for u in range(1, len(wrong)) if wrong[u] > wrong[u - 1]] != []


@given(case=cases())
def test_score_history_and_curve_agree_with_fractions(case):
    session, states = session_of(case, chunk=4), states_of(case)
    do(session.run())
    wrong = [reference.is_wrong(case.rule, weights, case.X[0], case.y[0]) for weights in states]
    broken = [update for update in range(1, len(states)) if wrong[update] > wrong[update - 1]]
    story = score_history(session.history, 0, len(states) - 1, points=5)
    assert (story.times_broken, story.last_broken) == (len(broken), max(broken, default=None))
    scores = [float(reference.score_of(weights, case.X[0])) for weights in states]
    ranges = [scores[a + 1 : b + 1] for a, b in pairwise([-1, *story.updates])]
    assert np.allclose([story.lowest, story.highest], [[*map(min, ranges)], [*map(max, ranges)]])

    run = list(reference.visits(*case, EPOCHS))

    def wrong_after(visits):
        kept = reference.kept_weights(*case, run[:visits]) if visits else states[0]
        return len(reference.wrong_rows(*case, kept))

    # The last point is the model as the run leaves it.
    ends = [0, *(number for number, visit in enumerate(run, 1) if visit.updated)]
    ends[-1] = len(run)
    curve = LearningCurve(session.history, None)
    by_update = [(point.update, point.wrong) for point in curve.up_to(*session.position).points]
    assert by_update == list(enumerate(map(wrong_after, ends)))
    with patch("perceptron_tui.explain.curve._is_long", return_value=True):
        points = curve.up_to(*session.position).points
    assert [point.epoch for point in points] == list(range(1, EPOCHS + 1))
    for point in points:
        epoch = [visit for visit in run if visit.epoch == point.epoch]
        assert point.made == sum(visit.updated for visit in epoch)
        assert point.wrong == wrong_after(sum(visit.epoch <= point.epoch for visit in run))


def test_a_limit_or_a_cycle_only_pauses():
    session, stops = Session(Problem(AND, Rule()), Limits(max_updates=7)), []
    for _ in range(4):
        do(session.run())
        stops.append((session.stop.reason, session.position.update))
    assert stops == [("limit", 7), ("limit", 14), ("converged", 18), ("converged", 18)]

    session = Session(Problem(XOR, Rule()), Limits())
    do(session.run())
    assert (session.stop.reason, session.position.update) == ("cycle", 4)
    do(session.run())
    assert (session.stop.reason, session.position.update) == ("limit", 4000)


def test_a_breakpoint_set_during_a_run_stops_it():
    data = Dataset.from_arrays([[0], [1], [2]], [1, -1, 1])
    session = Session(Problem(data, Rule(order="shuffle")), Limits(epochs=20_000))
    for run in (session.run, session.run_back):
        session.breakpoints = (Breakpoint("at_most", 0),)  # No line gets all three rows right.
        motion = run()
        next(motion)
        session.breakpoints = (Breakpoint("causes", 2),)
        do(motion)
        assert session.fired == [Breakpoint("causes", 2)]
        do(session.go_to(30_000))
