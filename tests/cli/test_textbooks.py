"""Examples in the style of textbooks and courses, with the results that those give."""

import json

import pytest

from perceptron_tui.cli.main import main

# The rows as `features label`, the options, the number of updates, and the bias and weights.
EXAMPLES = {
    "The default": ("0 0 -1; 1 0 -1; 0 1 -1; 1 1 1", "", 18, "-4 2 3"),
    "Zero predicts positive": ("0 0 -1; 1 0 -1; 0 1 -1; 1 1 1", "--tie positive", 11, "-3 1 2"),
    "Zero predicts negative": ("0 0 -1; 1 0 -1; 0 1 -1; 1 1 1", "--tie negative", 10, "-2 1 2"),
    "Li Hang, example 2.1": ("3 3 1; 4 3 1; 1 1 -1", "", 7, "-3 1 1"),
    "The same, with an R² bias": ("3 3 1; 4 3 1; 1 1 -1", "--bias radius", 7, "-25 5 5"),
    "MIT 6.86x, through the origin": ("-1 -1 1; 1 0 -1; -1 1.5 1", "--bias none", 2, "0 -2 0.5"),
    "MIT 6.036, averaged": (
        "2 5 1; 3 1 -1; 9 6 1; 12 5 -1",
        "--epochs 100 --keep average",
        12,
        "1.9425 -9.0525 17.5825",
    ),
    "Berkeley CS 188, one pass": (
        "1 1 -1; 3 2 1; 2 4 1; 3 4 1; 2 3 -1",
        "--start -1,0,0 --epochs 1",
        2,
        "-1 1 -1",
    ),
    "Hagan's apples and oranges": (
        "1 -1 -1 0; 1 1 -1 1",
        "--start 0.5,0.5,-1,-0.5 --tie positive",
        3,
        "-0.5 -0.5 2 0.5",
    ),
    "Fausett's undecided band": ("1 1 1; 1 0 -1; 0 1 -1; 0 0 -1", "--margin 0.2", 22, "-4 2 3"),
    "Negnevitsky's fixed threshold": (
        "0 0 0; 0 1 0; 1 0 0; 1 1 1",
        "--rate 0.1 --bias none --start 0.3,-0.1 --tie positive --threshold 0.2",
        6,
        "0 0.1 0.1",
    ),
    "Cornell CS 472, OR": (
        "0 0 0; 0 1 1; 1 0 1; 1 1 1",
        "--rate 0.5 --tie positive",
        5,
        "-0.5 0.5 0.5",
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_options_give_the_books_numbers(name, write, capsys):
    rows, options, updates, weights = EXAMPLES[name]
    main(["train", str(write(rows.replace("; ", "\n"))), "--json", *options.split()])
    found = json.loads(capsys.readouterr().out)
    assert found["updates"] == updates
    assert " ".join(map(str, [found["bias"], *found["weights"]])) == weights
