import re
import sys
from statistics import median

import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from perceptron_tui.tui.terminal.link import Canvas
from tests.support import clouds
from tests.terminal.harness import APP, Terminal

WITHOUT_THE_LINK = (
    "from textual.app import App; from perceptron_tui.tui.app import PerceptronApp;"
    "PerceptronApp.get_driver_class = App.get_driver_class;"
    "from perceptron_tui.__main__ import run; run()"
)


def cells(screen):
    """What can be seen of each cell. A plain space shows no foreground."""

    def seen(cell):
        blank = cell.data == " " and not (cell.reverse or cell.underscore or cell.strikethrough)
        return (" ", cell.bg) if blank else cell if cell.data else ""

    return [[seen(screen.buffer[y][x]) for x in range(screen.columns)] for y in range(screen.lines)]


_RUN = st.tuples(
    st.tuples(
        st.sampled_from(["", "1", "2", "1;2", "7", "1;7", "4", "3;9"]),
        st.sampled_from(["", "31", "94", "39", "38;5;39", "38;2;1;4;7"]),
        st.sampled_from(["", "", "44", "49", "48;5;22", "48;2;7;0;49"]),
    ).map(lambda codes: ";".join(filter(None, codes))),
    st.text("ab 花⠁━α", min_size=1, max_size=5) | st.sampled_from(["x" * 11, " " * 11]),
)
_FRAME = st.lists(st.tuples(st.integers(1, 3), st.lists(_RUN, max_size=4)), max_size=4)


@given(frames=st.lists(st.tuples(_FRAME, st.booleans()), max_size=6))
def test_sending_changes_gives_the_screen_that_every_frame_would(frames):
    canvas, screens = Canvas(44, 3), [pyte.Screen(44, 3) for _ in range(2)]
    direct, linked = (pyte.Stream(screen) for screen in screens)
    for lines, dropped in frames:
        frame = ""
        for line, runs in lines:
            padding = " " * (44 - sum(cell_len(text) for _, text in runs))
            frame += f"\x1b[{line};1H" + "".join(f"\x1b[{s}m{t}\x1b[0m" for s, t in runs) + padding
        direct.feed(frame)
        canvas.draw(frame)
        linked.feed("" if dropped else canvas.changes(range(3)))
    linked.feed(canvas.changes(range(3)))
    assert cells(screens[1]) == cells(screens[0])


@pytest.mark.parametrize(
    ("before", "after", "sent"),
    [
        ("", "\x1b[31;48;5;22ma\x1b[32;48;5;22mb", "\x1b[31;48;5;22ma\x1b[32mb\x1b[0m"),
        ("", "\x1b[1;31;44ma\x1b[44m \x1b[1;31;44mb", "\x1b[1;31;44ma b\x1b[0m"),
        ("", "\x1b[1;2;48;5;22ma\x1b[2;48;5;22mb", "\x1b[1;2;48;5;22ma\x1b[22;2mb\x1b[0m"),
        ("a⠁⠁b", "c⠁⠁d", "c\x1b[2Cd"),
        ("x" * 20, " " * 20, "\x1b[44X\x1b[44C"),
        ("x" * 12, "\x1b[44m" + " " * 12, "\x1b[44m" + " " * 12 + "\x1b[0m"),
    ],
)
def test_only_what_changes_is_sent(before, after, sent):
    canvas, home = Canvas(44, 1), "\x1b[1;1H"
    canvas.draw(home + before)
    canvas.changes([0])
    canvas.draw(home + after)
    assert canvas.changes([0]) == home + sent


@pytest.mark.parametrize("theme", ["terminal", "nord"])
def test_the_app_looks_cell_for_cell_as_it_does_without_the_link(write, theme):
    path = write("幅,高さ,花\n0.5,1,あやめ\n1.5,2,ばら\n2.5,0,あやめ\n0,3,ばら\n", "日本語.csv")
    arguments = [path, "--theme", theme]
    with (
        Terminal([*APP, *arguments]) as ours,
        Terminal([sys.executable, "-c", WITHOUT_THE_LINK, *arguments]) as plain,
    ):
        for action, wanted in (
            ("", "update 0"),
            ("ssa", "update 2"),
            ("\r", "at update 2"),
            ((120, 40), "Its score after each update"),
            ("\rs=", "Change row"),
            ((70, 20), "Change row"),
        ):
            for terminal in (ours, plain):
                terminal.send(action) if isinstance(action, str) else terminal.resize(*action)
            for terminal in (ours, plain):
                terminal.sees(wanted)
            for _ in range(20):
                for terminal in (ours, plain):
                    terminal.settle(0.1)
                if cells(ours.screen) == cells(plain.screen):
                    break
            assert cells(ours.screen) == cells(plain.screen), f"{ours.text}\n{plain.text}"


@pytest.mark.parametrize(("size", "most"), [((80, 24), 2000), ((120, 40), 4000)])
@pytest.mark.parametrize("width", [2, 20])
def test_a_step_writes_only_a_few_kilobytes(write, size, most, width):
    X, y, _ = clouds(1000, width, flipped=0.05)
    path = write("\n".join(",".join(map(str, [*x, label])) for x, label in zip(X, y, strict=True)))
    with Terminal([*APP, path], size, {"COLORTERM": "truecolor"}) as terminal:
        terminal.sees("update 0")
        terminal.send("g30\r")
        terminal.sees("update 30 ")
        terminal.settle()
        sizes = []
        for update in range(31, 46):
            before = len(terminal.received)
            terminal.send("s")
            terminal.sees(f"update {update} ")
            terminal.settle(0.03)
            sizes.append(len(terminal.received) - before)
        assert median(sizes) <= most


def test_an_idle_app_writes_nothing_and_does_next_to_no_work():
    with Terminal([*APP, "--example", "and"]) as terminal:
        terminal.sees("update 0")
        terminal.send("s")
        terminal.sees("update 1")
        terminal.send("g")
        terminal.sees("Which update")
        terminal.settle(1)
        before, cpu = len(terminal.received), terminal.cpu_seconds
        terminal.watch(1)
        assert (len(terminal.received), terminal.cpu_seconds) == (
            before,
            pytest.approx(cpu, abs=0.011),
        )


@pytest.mark.parametrize(
    "how", [{}, {"answers": False}, {"env": {"TMUX": "1"}}], ids=["answers", "silent", "tmux"]
)
def test_a_slow_link_drops_frames_instead_of_queueing_them(how):
    command = [
        *APP,
        "--example",
        "iris",
        "--positive",
        "versicolor",
        "--epochs",
        "100000",
        "--theme",
        "nord",
    ]
    with Terminal(command, (120, 40), bytes_per_second=30_000, **how) as terminal:
        terminal.sees("update 0")
        terminal.send("++++++r")
        terminal.sees(re.compile(r"running .* update \d{4}"))
        terminal.watch(1)
        before = len(terminal.received)
        terminal.send("r")
        terminal.sees("paused")
        # What 250 ms of the link can carry. Counting bytes keeps a busy machine from failing this.
        assert len(terminal.received) - before < 7500
        terminal.send("q")
        assert terminal.ends() == 0
