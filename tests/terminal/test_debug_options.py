"""`debug` with rows held out, in a terminal."""

import sys

from tests.terminal.harness import Terminal

CODE = """
import pandas, perceptron_tui
frame = pandas.DataFrame({'len': [1, None, None, None, 7, 8, 9, 9], 'kind': list('aaaabbbb')})
perceptron_tui.debug(frame, steady=True, split=0.25)
"""


def test_steady_fills_the_gaps_and_split_holds_rows_out():
    with Terminal([sys.executable, "-c", CODE]) as terminal:
        terminal.sees("6 training and 2 test rows")
        terminal.sees("--keep average")
