import re
import shlex
import signal
import subprocess
import sys

import pytest

from tests.support import sample
from tests.terminal.harness import APP, Terminal

AND = [*APP, "--example", "and"]
ENDLESS = ["--example", "noisy", "--order", "shuffle", "--epochs", "1000000000"]
SHELL_APP = shlex.join(APP)
CRASHING = (
    "from perceptron_tui.session.session import Session; Session.step = lambda self: 1 / 0;"
    "from perceptron_tui.__main__ import run; run()"
)


def given_back(terminal):
    """Whether the modes are as they were, and each switch that the app turned on is off again."""
    last = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", terminal.received))
    wanted = {b"1049": b"l", b"25": b"h", b"7": b"h", b"1000": b"l", b"1003": b"l", b"2004": b"l"}
    return terminal.modes == terminal.modes_at_start and wanted.items() <= last.items()


@pytest.mark.parametrize(
    ("command", "how", "status"),
    [
        (AND, "q", 0),
        (AND, "\x03", 0),
        (AND, signal.SIGTERM, 143),
        ([sys.executable, "-c", CRASHING, "--example", "and"], "s", 1),
    ],
    ids=["quit", "ctrl-c", "sigterm", "crash"],
)
def test_leaving_gives_the_terminal_back(command, how, status):
    with Terminal(command) as terminal:
        terminal.sees("update 0")
        terminal.send(how) if isinstance(how, str) else terminal.process.send_signal(how)
        assert terminal.ends() == status
        assert given_back(terminal)


def test_ctrl_z_gives_the_terminal_back_until_the_app_is_continued():
    with Terminal(AND) as terminal:
        terminal.sees("update 0")
        terminal.send("s")
        terminal.sees("update 1")
        terminal.send("\x1a")
        terminal.settle(0.5)
        assert given_back(terminal)
        terminal.screen.reset()
        terminal.process.send_signal(signal.SIGCONT)
        terminal.sees("Update 1")
        terminal.send("s")
        terminal.sees("update 2")


@pytest.mark.parametrize("trap", ["", "trap '' HUP;"])
def test_a_lost_connection_ends_the_process_and_loses_nothing(trap):
    with Terminal(["sh", "-c", f"{trap} exec {SHELL_APP} --example and --rate 0.1"]) as terminal:
        terminal.sees("update 0")
        terminal.send("/2\rfsss")
        terminal.sees("update 3")
        terminal.hang_up()
        assert terminal.ends() != 0
    with Terminal([*AND, "--resume"]) as terminal:
        terminal.sees(re.compile("update 3 .* 1 edit", re.DOTALL))
        terminal.send("i")
        terminal.sees("--rate 0.1")


@pytest.mark.parametrize("trouble", ["damaged", "unwritable"])
def test_two_copies_start_whatever_the_state_folder_holds(state_folder, write, trouble):
    state_folder.mkdir(parents=True)
    (state_folder / "0.json").write_text('{"version": 1, "ed')
    # A file in the folder's place refuses even root.
    env = {"XDG_STATE_HOME": str(write(""))} if trouble == "unwritable" else {}
    command = [*AND, "--resume"]
    with Terminal(command, env=env) as first, Terminal(command, env=env) as second:
        for terminal in (first, second):
            terminal.sees("There is nothing to resume.")
        for terminal in (first, second):
            terminal.send("ss")
            terminal.sees("update 2")
            terminal.send("q")
            assert terminal.ends() == 0


def test_a_files_escape_sequences_never_reach_the_terminal(write):
    path = write("len [cm],[/],y\n0,1,\x1b]0;title\x07\n1,0,花\n", "a\x9b2Jb.csv")
    for command in ([*APP, path], [*APP, "inspect", path]):
        with Terminal(command, (120, 40)) as terminal:
            for text in ("a\\x9b2Jb.csv", "\\x1b]0;title", "len [cm]", "[/]"):
                terminal.sees(text)
            assert b"\x1b]0;title" not in terminal.received


def test_piped_data_has_a_keyboard_and_stray_bytes_are_ignored():
    with Terminal(
        ["sh", "-c", f"cat {sample('and.txt')} | {SHELL_APP} - 2>/dev/null"],
        env={"COLUMNS": "20", "LINES": "5"},
    ) as terminal:
        terminal.sees("standard input  update 0")
        terminal.send(b"\xe9\xff\x80s\xe9s")
        terminal.sees("update 2")
        terminal.send("?\x1bs")
        terminal.sees("update 3")
        terminal.send("f\x03\x03")
        terminal.sees("Unsaved edits")
        assert "update 0" in terminal.text.split("\n")[0]
        terminal.send("2")
        assert terminal.ends() == 0


def test_escdelay_joins_an_arrow_key_that_arrives_in_two_parts():
    with Terminal(AND, env={"ESCDELAY": "5000"}) as terminal:
        terminal.sees("update 0")
        terminal.send("ss")
        terminal.sees("update 2")
        terminal.settle()
        terminal.send("\x1b")
        terminal.watch(0.2)
        terminal.send("[A")
        terminal.sees("update 1")


def test_debug_opens_the_app_on_a_frame_and_returns():
    code = (
        "import pandas, perceptron_tui as p;"
        "p.debug(pandas.DataFrame({'len': [1, 2], 'wid': [1, 0], 'kind': ['a', 'b']}));"
        "print('\\nback in Python')"
    )
    with Terminal([sys.executable, "-c", code]) as terminal:
        terminal.sees("wid against len")
        terminal.send("q")
        terminal.sees("back in Python")


@pytest.mark.parametrize(
    ("flags", "env"),
    [(["--ascii"], {}), ([], {"LANG": "C"}), ([], {"TERM": "linux"})],
    ids=["flag", "C", "console"],
)
def test_ascii_sends_seven_bits_on_every_screen(write, flags, env):
    path = write("幅,b,y\n0.5,1,花\n1.5,2,é\n2.5,0,花\n", "日本.csv")
    with Terminal([*APP, path, *flags], env=env) as terminal:
        terminal.sees("\\u65e5\\u672c.csv  update 0")
        screens = ["?", "o", "t", "/", "i", "b", "w", "g", "\x10"] if flags else ["?"]
        for keys, wanted in (
            ("ss3", "Weights"),
            ("4", "eparable"),
            ("a\r", "at update 2"),
        ):
            terminal.send(keys)
            terminal.sees(wanted)
        for key in screens:
            terminal.send(key)
            terminal.sees("Search for" if key == "\x10" else "Esc c")
            terminal.send("\x1b")
            terminal.sees(re.compile(r"\A(?!.*(Esc c|Search for))", re.DOTALL))
        assert terminal.received.isascii()


@pytest.mark.parametrize(
    "env", [{"NO_COLOR": "1"}, {"TERM": "xterm"}], ids=["no colour", "16 colours"]
)
def test_colours_are_legible_on_any_background(env):
    with Terminal(AND, env=env) as terminal:
        terminal.sees("update 0")
        terminal.send("ss")
        terminal.sees("update 2")
        for keys, wanted in (
            ("", "update 2"),
            ("t", "Settings"),
            ("\x1b", "Update 2"),
            ("o", "Path"),
        ):
            terminal.send(keys)
            terminal.sees(wanted)
            terminal.settle(0.2)
            cells = [cell for line in terminal.screen.buffer.values() for cell in line.values()]
            allowed = (
                {"default"}
                if "NO_COLOR" in env
                else {"default", "red", "green", "brightblue", "cyan", "brown", "brightblack"}
            )
            assert {cell.fg for cell in cells} <= allowed
            assert {cell.bg for cell in cells} == {"default"}


def test_a_terminal_too_small_is_told_so():
    with Terminal(AND, (40, 10)) as terminal:
        terminal.sees("Too small")
        terminal.resize(80, 24)
        terminal.sees("update 0")


def test_train_into_head_ends_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*APP, "train", *ENDLESS], **pipes) as process:
        assert process.stdout.readline().startswith(b"1 ")
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_long_train_shows_progress_and_ctrl_c_gives_the_weights_so_far():
    with Terminal(
        ["sh", "-c", f"exec {SHELL_APP} train {shlex.join(ENDLESS)} >/dev/null"]
    ) as terminal:
        terminal.sees("Ctrl+C stops")
        terminal.send("\x03")
        assert terminal.ends() == 130
        terminal.sees(re.compile(r"Weights so far: \S+ \S+ \S+"))
