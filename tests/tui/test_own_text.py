"""Beside vectors, a row is shown by the user's own text, which is never trained on."""

import numpy as np
import pandas as pd
import pytest

from perceptron_tui import Dataset, PerceptronError, load
from perceptron_tui.explain.rows import file_row, has_separate_ids, own_text, used_cells
from perceptron_tui.tui.widgets.samples import SampleList
from tests.tui.test_result_panes import lines_of, showing

X = np.random.default_rng(0).normal(size=(12, 16)).round(3)
Y = np.arange(12) % 2
TEXTS = [f"See you in room {n}" for n in range(12)]
NAMES = [f"m{n}" for n in range(12)]


def opened_as(kind, folder):
    frame = pd.DataFrame({"embedding": X.tolist(), "message": TEXTS, "label": Y})
    path = folder / f"messages.{kind}"
    if kind == "frame":
        return Dataset.from_arrays(frame.drop(columns="label"), Y)
    if kind == "npz":
        np.savez(path, X=X, y=Y, names=NAMES, message=TEXTS)
    elif kind == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        pytest.importorskip("pyarrow")
        frame.to_parquet(path)
    return load(path)


@pytest.mark.parametrize("kind", ["parquet", "jsonl", "frame", "npz"])
def test_the_text_is_shown_and_only_the_vectors_are_trained_on(kind, tmp_path):
    data = opened_as(kind, tmp_path)
    assert file_row(data, 3) == used_cells(data, 3) == "See you in room 3"
    assert np.array_equal(data.features.values, X)
    assert np.array_equal(data.codes, Y)
    assert own_text(data.part(Y == 1), 1) == "See you in room 3"


async def test_the_list_shows_the_text_once_and_before_the_numbers(tmp_path):
    pane = SampleList()
    async with showing(pane, (80, 10), opened_as("jsonl", tmp_path), wrong_only=False):
        shown = "\n".join(lines_of(pane))
    assert shown.count("See you in room 3") == 1
    assert "message" in shown.partition("embedding1")[0]


def test_other_columns_follow_the_text():
    frame = pd.DataFrame({"v": X.tolist(), "message": TEXTS, "age": range(20, 32)})
    assert file_row(Dataset.from_arrays(frame, Y), 1) == "See you in room 1 (age 21)"


def test_text_is_found_beside_the_chosen_arrays_and_objects_are_passed_over(tmp_path):
    path = tmp_path / "a.npz"
    objects = np.array([f"a longer text that is pickled {n}" for n in range(12)], object)
    np.savez(path, vectors=X, spam=Y, message=np.array(TEXTS, "S"), pickled=objects)
    assert own_text(load(path, sheet="vectors,spam"), 2) == "See you in room 2"
    with pytest.raises(PerceptronError, match="never loaded"):
        load(path)


def test_one_word_names_are_ids_and_hide_no_numbers(tmp_path):
    np.savez(tmp_path / "a.npz", X=X, y=Y, names=NAMES)
    data = load(tmp_path / "a.npz")
    assert has_separate_ids(data)
    assert used_cells(data, 2).startswith(f"m2: x1 {X[2, 0]}")


def test_labels_in_words_are_not_the_text(tmp_path):
    np.savez(tmp_path / "a.npz", X=X, y=np.where(Y, "is spam", "not spam"))
    assert own_text(load(tmp_path / "a.npz"), 0) == ""
