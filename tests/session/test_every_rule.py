"""Breakpoints and score histories take short cuts, so hold them to plain stepping."""

import pytest

from perceptron_tui import Dataset, load
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.experiment.request import Breakpoint
from perceptron_tui.explain.details import score_history
from perceptron_tui.rules.options import Rule
from perceptron_tui.session.session import Session
from perceptron_tui.session.snapshot import Snapshot
from tests.support import sample

ROWS = [[1, 0, 0], [0, 1, 1], [1, 1, 0], [0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 0]]
TWO = Dataset.from_arrays(ROWS, [1, 0, 0, 1, 0, 1, 1])
THREE = Dataset.from_arrays(ROWS, [0, 1, 2, 2, 1, 0, 1])
RULES = [
    (THREE, {}),
    (THREE, {"rule": "passive-aggressive"}),
    (TWO, {"kernel": "poly"}),
    (TWO, {"kernel": "rbf"}),
    (TWO, {"rule": "batch"}),
    (TWO, {"rule": "winnow"}),
    (TWO, {"rule": "adaline", "rate": 0.25}),
    (TWO, {"decay": 2, "balance": True}),
]


def moved(session, motion):
    list(motion)
    return Snapshot(session)


def stepped_through(data, options):
    session = Session(Problem(data, Rule(**options)), Limits(epochs=6))
    last = moved(session, session.run()).position.update
    return session, [moved(session, session.go_to(update)) for update in range(last + 1)]


def fires(point, before, after):
    index, in_a_batch = point.number - 1, after.current is None
    causes = before.now.wrong.nonzero()[0].tolist() if in_a_batch else [after.current]
    return {
        "causes": index in causes,
        "turns_wrong": after.now.wrong[index] > before.now.wrong[index],
        "turns_right": after.now.wrong[index] < before.now.wrong[index],
        "at_most": after.now.wrong_count <= point.number,
        "on_the_line": any(
            before.now.model.judge(before.dataset, cause).score == before.rule.threshold
            for cause in causes
        ),
    }[point.kind]


@pytest.mark.parametrize(("data", "options"), RULES)
def test_breakpoints_stop_where_stepping_finds_them(data, options):
    session, seen = stepped_through(data, options)
    for kind in ("causes", "turns_wrong", "turns_right", "at_most", "on_the_line"):
        point, stops = Breakpoint(kind, 3), []
        session.breakpoints = (point,)
        moved(session, session.go_to(0))
        while (snapshot := moved(session, session.run())).fired:
            stops.append(snapshot.position.update)
        assert stops == [u for u in range(1, len(seen)) if fires(point, seen[u - 1], seen[u])]


@pytest.mark.parametrize(("data", "options"), RULES)
def test_a_score_history_counts_the_times_that_stepping_sees_a_row_break(data, options):
    session, seen = stepped_through(data, options)
    for index in range(len(data)):
        wrong = [snapshot.now.wrong[index] for snapshot in seen]
        breaks = sum(wrong[u] > wrong[u - 1] for u in range(1, len(wrong)))
        story = score_history(session.history, index, len(seen) - 1, 10)
        assert (story.times_broken, story.wrong) == (breaks, wrong[-1])


@pytest.mark.parametrize("options", [{"keep": "vote"}, {"rule": "batch", "keep": "average"}])
def test_a_move_in_strides_ends_as_a_move_in_one_go_does(options):
    def snapshot_after(stride, targets):
        problem = Problem(load(sample("noisy.csv")), Rule(**options))
        problem.scoring_chunk_size = stride
        session, pauses = Session(problem, Limits(epochs=60)), 0
        for target in targets:
            pauses += len(list(session.go_to(target)))
            snapshot = Snapshot(session)
        return pauses, snapshot.caused.tolist(), snapshot.kept.scores.values.tolist()

    pauses, *strode = snapshot_after(2, [50, 0, 44, 30])
    assert strode == list(snapshot_after(1000, [30])[1:])
    assert pauses > 50
