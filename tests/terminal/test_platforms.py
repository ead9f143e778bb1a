"""The terminal's background, and as much of Windows' behaviour as can be staged elsewhere."""

import os
import subprocess
import sys

import pytest

from perceptron_tui.tui.terminal.glyphs import to_ascii
from tests.terminal.harness import APP, Terminal


def patched(code):
    return [sys.executable, "-c", f"{code}\nfrom perceptron_tui.__main__ import run; run()"]


THE_APP = "from perceptron_tui.tui.app import PerceptronApp as A\n"
TELLS_ON_LEAVING = THE_APP + (
    "import sys; run_app = A.run\n"
    "A.run = lambda app, **o: (run_app(app, **o), print('light:', app.light_background))"
)
WHITE, BLACK = "\x1b]11;rgb:ffff/ffff/ffff\x1b\\", "\x1b]11;rgb:00/0c/1e\x07"


@pytest.mark.parametrize(
    ("pieces", "colours", "light"),
    [
        ([WHITE[:2], WHITE[2:11], WHITE[11:-1], "\\"], "", True),
        ([BLACK], "0;15", False),
        ([], "0;default;15", True),
    ],
)
def test_the_background_is_learnt_and_its_reply_is_no_key(pieces, colours, light):
    command = [*patched(TELLS_ON_LEAVING), "--example", "and"]
    with Terminal(command, env={"COLORFGBG": colours}) as terminal:
        terminal.sees("update 0")
        assert b"\x1b]11;?" in terminal.received
        terminal.send("s")
        terminal.sees("update 1")
        for piece in pieces:
            terminal.send(piece)
            terminal.watch(0.1)
        terminal.send("s")
        terminal.sees("update 2")
        terminal.send("q")
        assert terminal.ends() == 0
        assert f"light: {light}".encode() in terminal.received


def test_ascii_holds_under_textuals_own_driver():
    own = THE_APP + "from textual.app import App; A.get_driver_class = App.get_driver_class"
    with Terminal([*patched(own), "--example", "and", "--ascii"]) as terminal:
        terminal.sees("update 0")
        terminal.send("w")
        terminal.sees("a picture of the screen")
        assert terminal.received.isascii()


def test_every_drawn_glyph_has_a_stand_in():
    assert to_ascii("⠁⣿\u2800━●◆█▉▏←→↑↓−≈ατ╭─│") == ".. =*+##|<>^v-~at+-|"


@pytest.mark.skipif(sys.platform == "win32", reason="A file stands in for the console.")
def test_on_windows_piped_data_takes_the_keyboard_from_the_console(tmp_path):
    (tmp_path / "CONIN$").write_text("keys")
    code = (
        "import os, sys; from perceptron_tui.tui.launch import _terminal; sys.platform = 'win32'\n"
        "with _terminal(): print(os.read(0, 9))\n"
        "print(os.read(0, 9))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], input=b"data", cwd=tmp_path, capture_output=True, check=True
    )
    assert done.stdout.split() == [b"b'keys'", b"b'data'"]


NO_SIGPIPE = "import signal; vars(signal).pop('SIGPIPE', None)\n"
AS_ON_WINDOWS = """
import errno, io, sys
class Pipe(io.FileIO):
    def write(self, data):
        try:
            return super().write(data)
        except BrokenPipeError:
            raise OSError(errno.EINVAL, "Invalid argument") from None
sys.stdout = io.TextIOWrapper(Pipe(1, "w"))
"""


@pytest.mark.parametrize("system", [NO_SIGPIPE, NO_SIGPIPE + AS_ON_WINDOWS], ids=["pipe", "einval"])
def test_a_closed_pipe_ends_quietly_without_sigpipe(system):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*patched(system), "train", "--example", "and"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert done.returncode == 141
    assert b"perceptron-tui:" not in done.stderr and b"Error" not in done.stderr


def test_redirected_csv_is_utf8_whatever_the_code_page(write):
    path = write("größe,高さ,y\n0,0,a\n1,1,b\n")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    table = subprocess.check_output([*APP, "train", path, "--csv"], env=environment).decode()
    assert "größe" in table and "高さ" in table
