import json
from dataclasses import replace

import pytest
from scipy.sparse import csr_array

from perceptron_tui import Dataset, load, train
from perceptron_tui.data.source import Source
from perceptron_tui.debugger.breakpoints import Breakpoint
from perceptron_tui.debugger.edits import Edit
from perceptron_tui.debugger.position import Position
from perceptron_tui.debugger.request import Request
from perceptron_tui.debugger.saved import (
    Autosave,
    first_request,
    forget,
    recent,
    with_unreturned_edits,
)
from perceptron_tui.debugger.settings import Settings
from perceptron_tui.debugger.workspace import open_workspace
from tests.support import ROOT

ROWS = ["a,b,y", "0.5,1,no", "1.5,2,no", "2.5,7,yes", "3.5,9,yes"]
POINTS = (Breakpoint("causes", 2), Breakpoint("at_most", 1))


def opened(path, resume=False, **options):
    return open_workspace(first_request(Source.at(path), Settings.parse(options), resume))


def leave(workspace, breakpoints=(), position=(0, 0)):
    autosave = Autosave()
    autosave.note(replace(workspace.request, breakpoints=breakpoints, position=Position(*position)))
    return autosave.flush()


@pytest.fixture
def path(write):
    """A file that was left with an option, three edits, two breakpoints and a position."""
    path = write("\n".join(ROWS))
    workspace = opened(path, rate="0.5")
    edits = Edit("flip", (1,)), Edit("leave_out", (3,)), Edit("change", (4,), "b", 0.25)
    request = replace(workspace.request, edits=tuple(map(workspace.stamped, edits)))
    assert leave(open_workspace(request), POINTS, (2, 3))
    return path


def test_everything_comes_back(path):
    workspace = opened(path, resume=True)
    data = workspace.dataset
    assert (data.rows.tolist(), data.labels.tolist()) == ([1, 2, 4], [1, -1, 1])
    assert data.features.values[2].tolist() == [3.5, 0.25]
    assert (workspace.request.position, workspace.request.breakpoints) == ((2, 3), POINTS)
    assert workspace.settings.rule.rate == 0.5
    assert path.read_text() == "\n".join(ROWS)


def test_rows_of_many_classes_are_relabelled_and_added_and_saved_so(write):
    workspace = opened(write("x,label\n1,a\n2,b\n3,c\n4,a\n"))
    edits = (
        Edit("flip", (1, 2), text="c"),
        Edit("flip", (2,), text="b"),
        Edit("flip", (3,)),
        Edit("flip", (4,), text="unknown"),
        Edit("add", (5,), point={"x": 9}, text="b"),
    )
    edited = open_workspace(replace(workspace.request, edits=tuple(map(workspace.stamped, edits))))
    assert edited.dataset.codes.tolist() == [2, 1, 2, 0, 1]
    assert "".join(edited.edited_table()) == "x,label\n1,c\n2,b\n3,c\n4,a\n9,b\n"
    assert edits[0].words.endswith("as c")


def test_edited_data_exports_to_a_file_that_reads_the_same(path, write):
    workspace = opened(path, resume=True)
    data, again = workspace.dataset, load(write("".join(workspace.edited_table()), "edited.csv"))
    assert again.features.values.tolist() == data.features.values.tolist()
    assert again.labels.tolist() == data.labels.tolist()


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (
            'Survey\nid;a;note;kind\n007;1,50;"x\ny";-\n008;2,50;NA;+\n009;3,5;=1+1;+\n# end\n',
            {"label": "kind", "features": "a"},
            'Survey\nid;a;note;kind\n007;1,50;"x\ny";+\n009;0,25;\'=1+1;+\n# end\n',
        ),
        (
            "a,class\n1.0,cat\n2.0,emu\n3.0,dog\n4.0,ant\n",
            {"positive": "cat", "negative": "dog"},
            "a,class\n1.0,dog\n2.0,emu\n0.25,dog\n4.0,ant\n",
        ),
        ("3 1\n1.5 1\n2.5 1\n3.5 -1\n", {}, "x1,label\n1.5,-1\n0.25,-1\n"),
    ],
)
def test_the_saved_table_differs_by_the_edits_alone(write, content, options, expected):
    workspace = opened(write(content), **options)
    name = workspace.dataset.columns.names[0]
    edits = Edit("flip", (1,)), Edit("leave_out", (2,)), Edit("change", (3,), name, 0.25)
    request = replace(workspace.request, edits=tuple(map(workspace.stamped, edits)))
    assert "".join(open_workspace(request).edited_table()) == expected


def test_an_option_given_at_its_default_overrides_the_saved_one(path):
    assert opened(path, resume=True, rate="1").settings.rule.rate == 1


def test_a_changed_file_is_noticed_and_no_edit_lands_on_the_wrong_row(path):
    path.write_text("\n".join([*ROWS[:2], "9.5,9,no", *ROWS[2:]]))
    workspace = opened(path, resume=True)
    assert [edit.kind for edit in workspace.request.edits] == ["flip"]
    assert (workspace.request.position, workspace.request.breakpoints) == ((0, 0), POINTS[1:])
    assert "has changed" in workspace.all_notices[0]
    assert "left out row 3" in workspace.all_notices[1]


def test_other_options_start_again(path):
    assert opened(path, resume=True, tie="positive").request.position == (0, 0)
    assert opened(path, resume=True, rate="0.5").request.position == (2, 3)


def test_opening_afresh_loses_nothing(path):
    leave(opened(path))
    assert opened(path, resume=True).request.position == (2, 3)
    for update in (1, 2):
        leave(opened(path), position=(update, 4))
    assert [(saved.position, len(saved.edits)) for saved in recent()] == [((2, 4), 0), ((2, 3), 3)]


@pytest.mark.parametrize(
    "damage",
    [
        {"version": 99},
        {"edits": [{}]},
        {"options": {"rate": "0"}},
        {"options": 3},
        {"position": None},
        None,
    ],
)
def test_a_damaged_record_is_passed_over(path, state_folder, damage):
    (file,) = state_folder.iterdir()
    file.write_text(json.dumps(json.loads(file.read_text()) | damage) if damage else '{"vers')
    assert opened(path, resume=True).request.position == (0, 0)


def test_a_home_that_cannot_be_written_is_no_error(write, monkeypatch):
    path = write("\n".join(ROWS))
    monkeypatch.setenv("XDG_STATE_HOME", str(path / "below a file"))
    assert leave(opened(path, resume=True), position=(1, 1)) is False


def test_a_version_1_record_opens(write, state_folder):
    path = write("\n".join(ROWS))
    state_folder.mkdir(parents=True)
    record = {
        "version": 1,
        "time": 1.5,
        "path": str(path),
        "fingerprint": "43-80d1aa45",
        "options": {"tie": "positive"},
        "edits": [
            {"kind": "flip", "rows": [2], "feature": "", "value": 0.0, "checksum": 2103051299}
        ],
        "breakpoints": [{"kind": "turns_wrong", "number": 3}],
        "position": {"update": 1, "visit": 1},
    }
    (state_folder / "0123.json").write_text(json.dumps(record))
    workspace = opened(path, resume=True)
    assert (workspace.request.position, workspace.dataset.labels[1]) == ((1, 1), 1)


def test_two_copies_that_resume_one_record_each_keep_their_work(path):
    first, second = opened(path, resume=True), opened(path, resume=True)
    leave(first, POINTS[:1], (3, 4))
    leave(second, POINTS[1:], (4, 5))
    assert [saved.breakpoints for saved in recent()] == [POINTS[1:], POINTS[:1]]


def test_resuming_again_and_again_leaves_one_record(path):
    for update in (3, 4, 5):
        leave(opened(path, resume=True), POINTS, (update, 9))
    assert [(saved.position, len(saved.edits)) for saved in recent()] == [((5, 9), 3)]


def version_1_record(state_folder, path, **fields):
    record = json.loads((ROOT / "tests/cases/files/state_v1.json").read_text())
    state_folder.mkdir(parents=True)
    (state_folder / "0123.json").write_text(json.dumps(record | {"path": str(path)} | fields))


def test_a_version_1_record_returns_to_the_same_weights(state_folder):
    path = ROOT / "tests/cases/files/fruit.csv"
    version_1_record(state_folder, path)
    workspace = opened(path, resume=True)
    request = workspace.request
    assert (request.position, len(request.edits), len(request.breakpoints)) == ((17, 36), 2, 1)
    update = list(train(workspace.dataset, workspace.settings.rule, max_updates=17))[-1]
    assert (update.bias, *update.weights) == (-2.5, 1.2, 1.3)


def test_a_version_1_record_keeps_the_guesses_of_its_time(write, state_folder):
    path = write("UID,a,class\n40,1,+\n17,2,-\n93,3,+\n28,4,-\n")
    version_1_record(state_folder, path, edits=[], fingerprint=None)
    data = opened(path, resume=True).dataset
    assert (data.features.names, data.positive) == (("UID", "a"), "-")


CELLS, FLIP, DROP = [[1, 0], [0, 2], [3, 4]], Edit("flip", (1,)), Edit("leave_out", (2,))


def debugged(X=CELLS, y="aab", **options):
    return with_unreturned_edits(Request(Dataset.from_arrays(X, list(y), **options)))


def interrupt(request, *edits):
    autosave = Autosave()
    autosave.note(replace(request, edits=edits))
    assert autosave.flush()


@pytest.mark.parametrize("form", [list, csr_array])
def test_only_the_same_data_gets_the_edits_of_debug(form):
    interrupt(debugged(form(CELLS)), FLIP)
    others = [
        debugged(form([[1, 0], [0, 2], [3, 5]])),
        debugged(form([[0, 1], [0, 2], [3, 4]])),
        debugged(form([[0, 2], [1, 0], [3, 4]])),
        debugged(form(CELLS), "abb"),
        debugged(form(CELLS), "aac"),
        debugged(form(CELLS), feature_names=["p", "q"]),
    ]
    assert [other.edits for other in others] == [()] * 6
    assert debugged(form(CELLS)).edits == (FLIP,)
    assert recent() == []


def test_restored_edits_outlive_another_interruption_but_not_an_undo(state_folder):
    interrupt(debugged(), FLIP)
    interrupt(debugged(), FLIP, DROP)
    assert debugged().edits == (FLIP, DROP)
    interrupt(debugged())
    assert not list(state_folder.rglob("*.json"))


def test_one_call_of_debug_that_returns_leaves_the_edits_of_another():
    first, second = debugged(), debugged()
    interrupt(first, FLIP)
    interrupt(second, DROP)
    forget(second)
    assert debugged().edits == (FLIP,)
