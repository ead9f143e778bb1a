"""The app on a real pseudo-terminal. Times run from a key to the last byte of its frame."""

import re
import sys
import time
from functools import partial
from statistics import median

from benchmarks.measuring import best_of, csv_file, judged, ms, times
from perceptron_tui import fit, load
from tests.terminal import harness
from tests.terminal.harness import APP

ROOMY = 120, 40
Terminal = partial(harness.Terminal, env={"COLORTERM": "truecolor"})
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("ready")
Empty().run()
"""


def _answer(terminal, keys, wanted=None, quiet=0.1):
    """Seconds until the text shows, or else until the frame ends; and the bytes written."""
    size, began = len(terminal.received), time.perf_counter()
    terminal.send(keys)
    shown = terminal.sees(wanted, timeout=120) if wanted else None
    terminal.settle(quiet)
    return (shown or terminal.arrived_at) - began, len(terminal.received) - size


def first_frame(terminal, key):
    """Seconds until the end of the first frame that answers a key."""
    began = time.perf_counter()
    terminal.send(key)
    while terminal.arrived_at < began:
        assert time.perf_counter() < began + 30, f"{key!r} changed nothing"
        terminal.watch(0.002)
    terminal.settle(0.005)
    return terminal.arrived_at - began


def _steps(terminal, count):
    found = []
    for update in range(1, count + 1):
        began = time.perf_counter()
        size = _answer(terminal, "s", f"update {update} ")[1]
        found.append((terminal.arrived_at - began, size))
    return found


def start():
    yield "Measure", "Ours", "An empty Textual app", "Ratio", "At most"

    def first(command, text):
        with Terminal(command) as terminal:
            return terminal.sees(text) - terminal.started_at

    cases = (
        ([sys.executable, "-c", EMPTY_APP], "ready"),
        (APP, "Examples"),
        ([*APP, csv_file(150, 4)], "update 0"),
    )
    rounds = [[first(*case) for case in cases] for _ in range(5)]
    empty, frame, ready = map(min, zip(*rounds, strict=True))
    yield "First frame, with the picker", ms(frame), ms(empty), times(frame / empty, most=2), "2×"
    yield "150×4 ready to step", ms(ready), ms(empty), times(ready / empty, most=5), "5×"


def keys():
    yield "Key to frame at 120×40, median", "Ours", "The plain build", "Ratio", "Target"
    for rows, least in ((1000, 4), (100_000, 20)):
        found = []
        for command in (APP, [sys.executable, "-m", "benchmarks.plain_app"]):
            with Terminal([*command, csv_file(rows, 2, 0.1)], ROOMY) as terminal:
                terminal.sees("update 0")
                terminal.settle(2)
                found.append(
                    median(taken for taken, _ in _steps(terminal, 40 if rows < 10**4 else 15))
                )
        yield f"{rows:,} points", *map(ms, found), times(found[1] / found[0], least), f"{least}×"


def full_speed():
    yield "Run to the end", "In the app", "`fit`", "Ratio", "At most"
    for rows, updates in ((1000, 40_000_000), (1_000_000, 10_000_000), (1_000_000, 40_000_000)):
        path = csv_file(rows, 20, 0.1)
        (alone,) = best_of(3, partial(fit, load(path), max_epochs=10**6, max_updates=updates))
        with Terminal(
            [*APP, path, "--max-epochs", 10**6, "--max-updates", updates], ROOMY
        ) as terminal:
            terminal.sees("update 0")
            _answer(terminal, "g20000\r", "update 20000", quiet=2)  # The loop is compiled by now.
            taken = _answer(terminal, "0c", "limit")[0]
        name = f"{rows:,}×20, {updates // 10**6} million updates"
        yield name, ms(taken), ms(alone), times(taken / alone, most=1.5), "1.5×"


def _slowest_pause(terminal, after):
    pauses = []
    for turn in range(1, 6):
        terminal.send("c")
        terminal.sees("running")
        terminal.watch(turn * after)
        pauses.append(_answer(terminal, "r", re.compile(r"\A (paused|limit)"), quiet=1)[0])
    return judged(ms(max(pauses)), max(pauses) < 0.1)


def large():
    yield "At 1,000,000×20 and 10 million updates, 120×40", "Result", "At most"
    path = csv_file(1_000_000, 20, 0.1)
    with Terminal([*APP, path], ROOMY) as terminal:
        terminal.sees("update 0")
        terminal.settle(3)
        _answer(terminal, "c", "limit", quiet=2)
        _answer(terminal, "g5000000\r", "update 5000000", quiet=1)
        for name, before, key, wanted in (
            ("Step", "", "s", "update 5000001"),
            ("Back", "", "S", "update 5000000"),
            ("Go to, 4 million back", "g1000000", "\r", "update 1000000"),
            ("List the wrong rows", "", "m", None),
            ("Sort them by score", "", "y", "by score"),
            ("Select the next", "", "\x1b[B", None),
            ("Sort all by updates", "a", "y", "by updates"),
            ("Step with that list showing", "", "s", "update 1000001"),
            ("Change the view", "1v", "\r", None),
            ("Open a row's details", "2", "\r", re.compile(r"\A(?!.*Doubtful labels)", re.DOTALL)),
            ("Close it with Esc", "", "\x1b", "Doubtful labels"),
        ):
            _answer(terminal, before, quiet=0.5)
            taken = _answer(terminal, key, wanted)[0] if wanted else first_frame(terminal, key)
            assert taken > 0, f"{name}: the screen showed the answer before the key was pressed"
            yield name, judged(ms(taken), taken < 0.1), "100 ms"
        _answer(terminal, "g10000000\r", "update 10000000", quiet=1)
        yield "Pause at full speed, slowest of 5", _slowest_pause(terminal, 0.01), "100 ms"


def shuffled():
    yield "At 1,000,000×20 under `--order shuffle`", "Result", "At most"
    with Terminal([*APP, csv_file(1_000_000, 20, 0.1), "--order", "shuffle"], ROOMY) as terminal:
        terminal.sees("update 0")
        terminal.settle(3)
        _answer(terminal, "e", "Epoch 1 made", quiet=1)
        taken = _answer(terminal, "n", "epoch 2")[0]
        yield "The first visit of an epoch", judged(ms(taken), taken < 0.1), "100 ms"


def kept():
    yield "At 1,000,000×20", "Result", "At most"
    for keep in ("best", "vote"):
        with Terminal([*APP, csv_file(1_000_000, 20, 0.1), "--keep", keep], ROOMY) as terminal:
            terminal.sees("update 0")
            terminal.settle(3)
            yield (
                f"Pause under `--keep {keep}`, slowest of 5",
                _slowest_pause(terminal, 0.4),
                "100 ms",
            )


def link():
    yield "Measure", "80×24", "120×40", "At most"
    for features in (2, 20):
        sizes = []
        for size, most in (((80, 24), 2000), (ROOMY, 4000)):
            with Terminal([*APP, csv_file(1000, features, 0.1)], size) as terminal:
                terminal.sees("update 0")
                terminal.settle(1)
                written = [count for _, count in _steps(terminal, 40)]
                sizes.append(
                    judged(f"{median(written):,.0f}; {max(written):,}", median(written) <= most)
                )
        yield (
            f"Bytes a step, 1,000×{features}: median; most",
            *sizes,
            "2,000 and 4,000 in the median",
        )
    for name, env in (("", {}), (", paced as in tmux", {"TMUX": "1"})):
        lags = []
        for size in ((80, 24), ROOMY):
            command = [*APP, csv_file(1000, 20, 0.1)]
            with Terminal(
                command, size, env=env | {"COLORTERM": "truecolor"}, bytes_per_second=30_000
            ) as terminal:
                terminal.sees("update 0")
                terminal.send("+++++")
                worst = 0
                for turn in range(5):
                    terminal.send("r")
                    terminal.watch(2 + turn / 37)
                    worst = max(worst, _answer(terminal, "r", "paused")[0])
                lags.append(judged(ms(worst), worst < 0.25))
        yield f"Pause over 30 kB/s{name}, slowest of 5", *lags, "250 ms"
