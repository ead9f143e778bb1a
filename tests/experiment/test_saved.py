import json
from dataclasses import replace

import pytest
from scipy.sparse import csr_array

from perceptron_tui import Dataset, load, train
from perceptron_tui.experiment.edits import Edit, NewCell, new_cells
from perceptron_tui.experiment.request import Breakpoint, Position, Request
from perceptron_tui.experiment.saved import (
    Autosave,
    first_request,
    forget,
    recent,
    with_unreturned_edits,
)
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.experiment.workspace import open_workspace
from perceptron_tui.readers.source import Source
from tests import STATE_VARIABLE
from tests.support import ROOT, relabel, saved_text, set_cell

FILES = ROOT / "tests/cases/files"
ROWS = ["a,b,y", "0.5,1,no", "1.5,2,no", "2.5,7,yes", "3.5,9,yes"]
POINTS = (Breakpoint("causes", 2), Breakpoint("at_most", 1))


def opened(path, resume=False, **options):
    return open_workspace(first_request(Source.at(path), Settings.parse(options), resume))


def leave(workspace, breakpoints=(), position=(0, 0)):
    autosave = Autosave()
    autosave.note(replace(workspace.request, breakpoints=breakpoints, position=Position(*position)))
    return autosave.flush()


def edited(workspace, *edits):
    return open_workspace(replace(workspace.request, edits=tuple(map(workspace.stamped, edits))))


def changed(workspace, **options):
    return open_workspace(workspace.request.answered(options))


@pytest.fixture
def path(write):
    """A file that was left with an option, three edits, two breakpoints and a position."""
    path = write("\n".join(ROWS))
    workspace = opened(path, rate="0.5")
    data = workspace.dataset
    edits = relabel(data, 1, "yes"), Edit("leave_out", (3,)), set_cell(data, 4, 1, 0.25)
    assert leave(edited(workspace, *edits), POINTS, (2, 3))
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
    data = workspace.dataset
    added = Edit("add", (5,), new_cells(data, {0: 9.0}, "b"))
    after = edited(
        workspace, relabel(data, 1, "c"), relabel(data, 2, "a"), relabel(data, 2, "b"), added
    )
    assert after.dataset.codes.tolist() == [2, 1, 2, 0, 1]
    assert saved_text(after) == "x,label\n1,c\n2,b\n3,c\n4,a\n9,b\n"


def test_an_edit_stays_on_its_column_when_another_becomes_the_label(write):
    workspace = opened(write("x,ill,label\n1,0,no\n2,1,no\n3,0,yes\n4,1,yes\n"))
    after = changed(
        edited(workspace, relabel(workspace.dataset, 1, "yes")), label="ill", features="x"
    )
    assert after.dataset.codes.tolist() == [0, 1, 0, 1]
    assert "relabelled row 1 as yes" in after.notices[0]
    assert saved_text(after) == "x,ill,label\n1,0,yes\n2,1,no\n3,0,yes\n4,1,yes\n"
    as_a_feature = changed(after, features="x,label")
    assert as_a_feature.dataset.columns.column(1).tolist() == [1, 0, 1, 1]
    assert not as_a_feature.notices


def test_a_relabelled_row_leaves_and_joins_the_classes_in_use(write):
    workspace = opened(write("x,label\n1,a\n2,b\n3,c\n4,a\n"))
    data = workspace.dataset
    after = changed(edited(workspace, relabel(data, 1, "c"), relabel(data, 3, "b")), classes="a,b")
    assert after.dataset.columns.column(0).tolist() == [2, 3, 4]
    assert after.dataset.codes.tolist() == [1, 1, 0]
    assert "relabelled row 1 as c" in after.notices[0]


def test_a_record_keeps_its_columns_and_does_not_guess_them_again(path, state_folder):
    (file,) = state_folder.iterdir()
    record = json.loads(file.read_text())
    record["resolved"]["roles"] |= {"features": [1], "left_out": {"0": "id"}, "id": 0}
    file.write_text(json.dumps(record))
    assert list(opened(path, resume=True).dataset.features.names) == ["b"]


def test_edited_data_exports_to_a_file_that_reads_the_same(path, write):
    workspace = opened(path, resume=True)
    data, again = workspace.dataset, load(write(saved_text(workspace), "edited.csv"))
    assert again.features.values.tolist() == data.features.values.tolist()
    assert again.labels.tolist() == data.labels.tolist()


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (
            'Survey\nid;a;note;kind\n007;1,50;"x\ny";-\n008;2,50;NA;+\n009;3,5;=1+1;+\n# end\n',
            {"label": "kind", "features": "a"},
            'Survey\nid;a;note;kind\n007;1,50;"x\ny";+\n009;0,25;=1+1;+\n# end\n',
        ),
        (
            "a,class\n1.0,cat\n2.0,emu\n3.0,dog\n4.0,ant\n",
            {"positive": "cat", "negative": "dog"},
            "a,class\n1.0,dog\n0.25,dog\n4.0,ant\n",
        ),
    ],
)
def test_the_saved_table_differs_by_the_edits_alone(write, content, options, expected):
    workspace = opened(write(content), **options)
    data = workspace.dataset
    flip = relabel(data, 1, data.classes[1 - data.codes[0]])
    edits = flip, Edit("leave_out", (2,)), set_cell(data, 3, 0, 0.25)
    assert saved_text(edited(workspace, *edits)) == expected


def test_an_option_given_at_its_default_overrides_the_saved_one(path):
    assert opened(path, resume=True, rate="1").settings.rule.rate == 1


def test_a_changed_file_is_noticed_and_no_edit_lands_on_the_wrong_row(path):
    path.write_text("\n".join([*ROWS[:2], "9.5,9,no", *ROWS[2:]]))
    workspace = opened(path, resume=True)
    assert [edit.kind for edit in workspace.request.edits] == ["relabel"]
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
    monkeypatch.setenv(STATE_VARIABLE, str(path / "below a file"))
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


def old_record(state_folder, path, name="state_v1.json", **fields):
    record = json.loads((FILES / name).read_text())
    state_folder.mkdir(parents=True)
    (state_folder / "0123.json").write_text(json.dumps(record | {"path": str(path)} | fields))


@pytest.mark.parametrize(
    ("record", "data", "counts", "weights"),
    [
        ("state_v1.json", "fruit.csv", (17, 2, 1), [-2.5, 1.2, 1.3]),
        ("state_v2.json", "mixed.csv", (12, 4, 1), [-2, -0.975, 0, -2, 0]),
        ("state_v2_drawn.json", "three.csv", (20, 3, 0), [5, 0.392, -0.292]),
    ],
)
def test_an_old_record_returns_to_the_same_weights(state_folder, record, data, counts, weights):
    old_record(state_folder, FILES / data, record)
    for _ in "as it was", "once it has been saved again":
        workspace = opened(FILES / data, resume=True)
        request = workspace.request
        assert (request.position.update, len(request.edits), len(request.breakpoints)) == counts
        update = list(train(workspace.dataset, workspace.settings.rule, max_updates=counts[0]))[-1]
        many = workspace.dataset.is_multiclass
        found = [update.bias[0], *update.weights[0]] if many else [update.bias, *update.weights]
        assert found == pytest.approx(weights)
        leave(workspace, request.breakpoints, request.position)


def test_a_version_1_record_of_one_hot_columns_opens_without_a_question(write, state_folder):
    rows = (f"{n * 0.7:.1f},{n % 2},{int(n % 3 == 0)},{int(n % 3 > 0)}\n" for n in range(30))
    path = write("size,ok,kind_a,kind_b\n" + "".join(rows))
    old_record(state_folder, path, edits=[], fingerprint=None)
    assert opened(path, resume=True).dataset.roles.label == 3


def test_a_version_1_record_keeps_the_guesses_of_its_time(write, state_folder):
    path = write("UID,a,class\n40,1,+\n17,2,-\n93,3,+\n28,4,-\n")
    old_record(state_folder, path, edits=[], fingerprint=None)
    data = opened(path, resume=True).dataset
    assert (tuple(data.features.names), data.positive) == (("UID", "a"), "-")


CELLS, FLIP, DROP = (
    [[1, 0], [0, 2], [3, 4]],
    Edit("relabel", (1,), (NewCell(2, "label", "b"),)),
    Edit("leave_out", (2,)),
)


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
