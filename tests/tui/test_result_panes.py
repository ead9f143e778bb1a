"""The panes of the Samples and Results pages, each by itself at its smallest size."""

import threading
from contextlib import asynccontextmanager
from dataclasses import replace

import numpy as np
from textual.app import App

from perceptron_tui import Dataset
from perceptron_tui.explain.cutoff import precision_recall
from perceptron_tui.session.listing import Cell
from perceptron_tui.tui.widgets.confusion import ConfusionPane
from perceptron_tui.tui.widgets.details import DetailsPane
from perceptron_tui.tui.widgets.samples import SampleList
from perceptron_tui.tui.widgets.trade_off import TradeOffPane
from perceptron_tui.tui.widgets.weights import WeightList
from tests.tui.driving import opened

# The first update adds row 1 to the weights, so the bias is 1 and the weights are 2 and -3.
PETS = Dataset.from_arrays(
    [[2, -3], [1, 4], [5, 1]], ["dog", "dog", "cat"], feature_names=["b", "size"]
)


class Host(App):
    def __init__(self, pane):
        super().__init__()
        self.pane, self.pointed = pane, []

    def compose(self):
        yield self.pane

    def on_confusion_pane_pointed(self, message):
        self.pointed.append(message.cell)
        frame = self.pane.frame
        self.pane.show(replace(frame, shown=frame.shown.changed(pointed=message.cell)))


@asynccontextmanager
async def showing(pane, size, data=PETS, **shown):
    async with opened(data) as user:
        await user.types("s")
        await user.sees("update 1")
        frame = user.debugger.frame
    pane.styles.height = "100%"
    async with Host(pane).run_test(size=size) as pilot:
        pane.show(replace(frame, shown=frame.shown.changed(**shown)))
        await pilot.pause()
        yield pilot


def lines_of(pane):
    return [" ".join("".join(text for text, _ in line).split()) for line in pane.lines]


async def test_the_list_has_the_users_columns_after_the_class_and_the_prediction():
    async with showing(pane := SampleList(), (78, 6), wrong_only=True):
        assert lines_of(pane) == [
            "row class predicted b size score result updates",
            "2 dog cat 1 4 -9 misclassified 0",
            "3 cat dog 5 1 8 misclassified 0",
        ]
        assert pane.summary() == "Misclassified: 2 rows"


async def test_the_details_begin_in_plain_words():
    async with showing(pane := DetailsPane(), (78, 7), selected=1):
        assert lines_of(pane)[:3] == [
            "Its class is dog, but the model predicts cat. Its score is -9.",
            "Points for class cat: size=4 (12)",
            "Points for class dog: b=1 (2), the bias (1)",
        ]


async def test_a_digit_is_drawn_whole_in_the_smallest_details():
    async with showing(pane := DetailsPane(), (80, 7), "digits", selected=0):
        lines = ["".join(text for text, _ in line) for line in pane.lines]
        left = lines[0].index("the row")
        # A character is two pixels high, so the 8×8 picture of a 0 takes four lines.
        assert all(line[left : left + 8].strip() for line in lines[1:5])
        assert "+" in lines[5][left:]  # This is the key to its colours.


async def test_precision_and_recall_are_found_once_and_off_the_ui_thread(monkeypatch):
    threads = []

    def watched(*arguments):
        threads.append(threading.current_thread())
        return precision_recall(*arguments)

    monkeypatch.setattr("perceptron_tui.tui.widgets.trade_off.precision_recall", watched)
    async with showing(pane := TradeOffPane(), (42, 8)) as pilot:
        await pilot.app.workers.wait_for_complete()
        pane.show(pane.frame)
        await pilot.app.workers.wait_for_complete()
        assert lines_of(pane)[-1].split()[-1] == "100"
    assert len(threads) == 1
    assert threads[0] is not threading.main_thread()


async def test_each_weight_names_the_class_that_it_favours():
    async with showing(pane := WeightList(), (34, 15)):
        assert [line.split()[:3] for line in lines_of(pane)[1:]] == [
            ["(bias)", "1", "dog"],
            ["size", "-3", "cat"],
            ["b", "2", "dog"],
        ]


async def test_the_matrix_says_which_way_is_actual_and_a_click_points_at_a_cell():
    async with showing(pane := ConfusionPane(), (42, 8)) as pilot:
        assert lines_of(pane) == [
            "predicted",
            "actual cat dog recall",
            "cat 0 1 0%",
            "dog 1 1 50%",
            "precision 0% 50%",
        ]
        await pilot.click(offset=("".join(text for text, _ in pane.lines[1]).index("dog"), 2))
        assert pilot.app.pointed == [Cell(actual=0, predicted=1)]
        assert pane.summary() == "cat predicted as dog: 1 row"


async def test_a_large_matrix_scrolls_to_its_cursor():
    data = Dataset.from_arrays(np.eye(12), list("abcdefghijkl"))
    async with showing(pane := ConfusionPane(), (42, 8), data) as pilot:
        await pilot.press("end", *["right"] * 11)
        lines = lines_of(pane)
        assert pilot.app.pointed[-1] == Cell(actual=11, predicted=11)
        assert lines[1].endswith("k l recall")
        assert [line.split()[0] for line in lines[-2:]] == ["l", "precision"]
