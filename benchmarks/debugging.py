"""History, breakpoints and the diagnosis, through their Python calls."""

import numpy as np

from benchmarks.measuring import best_of, judged, ms, peak_megabytes, points, seconds, times
from perceptron_tui import Dataset, Rule, diagnose
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.experiment.request import Breakpoint
from perceptron_tui.session.session import Session
from perceptron_tui.session.snapshot import Snapshot
from tests.support import clouds


def long_run(updates, features=20, kind=None):
    """The breakpoint is on a far-out row that never turns wrong, so it never ends the run."""
    X, y = points(1000, features, 0.05)
    X[0] = (y @ X / 10).round(4)
    y[0] = 1
    problem = Problem(Dataset.from_arrays(X, y), Rule(margin=50))
    session = Session(problem, Limits(epochs=10**9, max_updates=updates))
    session.breakpoints = (Breakpoint(kind, 1),) if kind else ()
    while not session.stop:
        for _ in session.run():
            pass
    return session


def history():
    yield "Measure", "Result", "Target"
    few, many = (
        peak_megabytes(f"from benchmarks.debugging import long_run; long_run({count})")
        for count in (10**5, 10**7)
    )
    yield (
        "Memory of 10 million updates, 20 features",
        judged(f"{many - few:.0f} MB", many - few < 200),
        "200 MB",
    )
    session = long_run(10**7)
    targets = np.random.default_rng(0).integers(0, 10**7, 30).tolist()
    Snapshot(session)
    worst = max(
        seconds(lambda u=u: (list(session.go_to(u)), Snapshot(session))) for u in [0, *targets]
    )
    yield "The slowest of 31 jumps among them", judged(ms(worst), worst < 0.05), "50 ms"
    for features in (2, 20):
        kinds = (None, "causes", "turns_wrong")
        free, *watched = best_of(
            3, *(lambda k=k, f=features: long_run(5 * 10**6, f, k) for k in kinds)
        )
        name = f"Full speed with the dearer row breakpoint, {features} features"
        yield name, times(max(watched) / free, most=3), "3×"


def diagnosis():
    yield "Measure", "Result", "Target"
    for name, options in (("a narrow gap", {"gap": 0.01}), ("2% flipped", {"flipped": 0.02})):
        data = Dataset.from_arrays(*clouds(1_000_000, 20, **options)[:2])
        taken = seconds(lambda data=data: diagnose(data))
        yield f"Verdict on 1,000,000×20, {name}", judged(ms(taken), taken < 2), "2 s"
    diagnose(Dataset.from_arrays(*clouds(10, 2)[:2])).as_json()  # SciPy's import is not timed.
    wide = Dataset.from_arrays(*clouds(900, 200, gap=0.01)[:2])
    answers = {}
    taken = seconds(lambda: answers.update(diagnose(wide).as_json()))
    met = taken < 1 and answers["margin"] and answers["geometric_margin"]
    yield "Whole diagnosis of separable 900×200, with both margins", judged(ms(taken), met), "1 s"
    for rows, features in ((500, 2), (1000, 5), (2000, 10), (5000, 20)):
        scores, slowest = [], 0
        for seed in range(5):
            X, y, flips = clouds(rows, features, seed, flipped=0.02)
            found = diagnose(Dataset.from_arrays(X, y))
            slowest = max(slowest, seconds(lambda found=found: found.suspect_rows))
            suspects, planted = set(found.suspect_rows), set(flips + 1)
            scores.append(2 * len(suspects & planted) / (len(suspects) + len(planted)))
        name = f"Suspects against flips, {rows:,}×{features}, mean F1 of 5"
        yield name, judged(f"{np.mean(scores):.3f}", np.mean(scores) >= 0.98), "0.98"
    yield "The slowest of those at 5,000×20", judged(ms(slowest), slowest < 3), "3 s"
    found = diagnose(Dataset.from_arrays(*points(1_000_000, 20, 0.1)))
    taken = seconds(lambda: found.suspect_rows)
    yield "Suspects on noisy 1,000,000×20", judged(ms(taken), found.suspect_rows), "30 s"
