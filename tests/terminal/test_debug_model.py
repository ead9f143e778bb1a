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


def test_the_mistake_is_selected_and_its_new_label_comes_back():
    with Terminal([sys.executable, "-c", CODE]) as terminal:
        terminal.sees("1 of 7 wrong")
        terminal.send("f")
        terminal.sees("relabelled row 7 as 0")
        terminal.send("q")
        terminal.sees("Change(at='g', kind='relabel', column=None, value=0)")


def test_the_title_names_the_model_only_while_the_weights_are_its_own():
    with Terminal([sys.executable, "-c", CODE]) as terminal:
        terminal.sees("RidgeClassifier  update 0")
        terminal.send("s")
        terminal.sees("perceptron  update 1")
        terminal.send("S")
        terminal.sees("RidgeClassifier  update 0")
        terminal.send("t\t0,1\r")
        terminal.sees("perceptron  update 0")
