"""`debug` with a scikit-learn model, in a terminal."""

import sys

from tests.terminal.harness import Terminal

CODE = """
import pandas, perceptron_tui
from sklearn.linear_model import RidgeClassifier
X = pandas.DataFrame({'len': [1, 2, 3, 7, 8, 9, 1.5]}, index=list('abcdefg'))
y = [0, 0, 0, 1, 1, 1, 1]
changes = perceptron_tui.debug(X, y, model=RidgeClassifier().fit(X, y))
print()
print(*changes)
"""


def test_a_model_opens_on_its_mistake_is_named_while_unchanged_and_returns_the_edit():
    with Terminal([sys.executable, "-c", CODE]) as terminal:
        terminal.sees("RidgeClassifier  update 0")
        terminal.sees("1 of 7 wrong")
        terminal.send("f")
        terminal.sees("relabelled row 7 as 0")
        terminal.send("z")
        terminal.sees("Undone")
        terminal.send("s")
        terminal.sees("perceptron  update 1")
        terminal.send("S")
        terminal.sees("RidgeClassifier  update 0")
        terminal.send("t\t0,1\r")
        terminal.sees("perceptron  update 0")
        terminal.send("/7\rfq")
        terminal.sees("Change(at='g', kind='relabel', column=None, value=0)")
