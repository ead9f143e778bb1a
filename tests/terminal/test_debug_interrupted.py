"""Edits made in `debug` outlive a lost connection, until `debug` has returned them."""

import signal
import sys

import pytest

from tests.terminal.harness import Terminal

CODE = """
import sys, perceptron_tui as p
X, y = [[1.0], [2.0], [3.0], [7.0], [8.0], [9.125], [1.5]], [0, 0, 0, 1, 1, 1, 1]
{}
open(sys.argv[1] + '.returned', 'w').close()
print()
print('returned', [(change.at, change.kind) for change in changes])
"""
CALLS = {
    "arrays": "changes = p.debug(X, y)",
    "load": "changes = p.debug(p.load(sys.argv[1]))",
    "model": "from sklearn.linear_model import RidgeClassifier\n"
    "changes = p.debug(X, y, model=RidgeClassifier().fit(X, y))",
}


@pytest.fixture
def path(write):
    return write("len,y\n1,0\n2,0\n3,0\n7,1\n8,1\n9.125,1\n1.5,1\n")


def script(kind, path):
    return Terminal([sys.executable, "-c", CODE.format(CALLS[kind]), path])


def flip_row_2(terminal):
    terminal.sees("update 0")
    terminal.send("/2\rf")
    terminal.sees("relabelled row 2")


@pytest.mark.parametrize("kind", CALLS)
def test_edits_outlive_a_hang_up_or_a_signal_and_are_returned_once(kind, path, state_folder):
    with script(kind, path) as terminal:
        flip_row_2(terminal)
        if kind == "arrays":
            terminal.process.send_signal(signal.SIGTERM)
            assert terminal.ends() == 128 + signal.SIGTERM
        else:
            terminal.hang_up()
            assert terminal.ends() != 0
    assert not path.with_suffix(".csv.returned").exists()
    (record,) = state_folder.rglob("*.json")
    assert "9.125" not in record.read_text()
    assert '"options": {}' in record.read_text()
    with script(kind, path) as terminal:
        terminal.sees("Restored 1 edit")
        terminal.settle()
        assert "Restored 1 edit" in terminal.text
        terminal.send("/3\rx")
        terminal.sees("2 edits")
        terminal.send("q")
        terminal.sees("returned [(1, 'relabel'), (2, 'leave_out')]")
    assert not list(state_folder.rglob("*.json"))
