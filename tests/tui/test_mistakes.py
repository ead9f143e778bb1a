"""The kept model's mistakes, on training and test rows: list, curve, matrix and search."""

import csv

import numpy as np
import pytest

from perceptron_tui.experiment.request import Breakpoint
from perceptron_tui.explain.curve import LearningCurve
from tests.cli.conftest import run as run
from tests.tui.driving import opened

KEEPS = ["last", "best", "average", "vote"]


def table(path, rows, classes, seed):
    random = np.random.default_rng(seed)
    lines = ["x,z,colour,label"]
    for row in range(rows):
        x, z = random.normal(row % classes, 1.2, 2)
        lines.append(f"{x:.4f},{z:.4f},{random.choice(['red', 'blue'])},c{row % classes}")
    path.write_text("\n".join(lines) + "\n")
    return list(csv.DictReader(lines))


@pytest.fixture
def files(tmp_path):
    return tmp_path / "train.csv", tmp_path / "test.csv"


def listed(frame):
    found = map(frame.snapshot.at, frame.ranking.window(0, 1000))
    return [(judged.is_test, int(judged.dataset.rows[index])) for judged, index in found]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("keep", KEEPS)
async def test_the_rows_listed_as_wrong_are_the_mistakes_of_predict(files, run, keep, classes):
    tables = table(files[0], 60, classes, 1), table(files[1], 30, classes, 2)
    model = files[0].with_name("model.json")
    run("train", files[0], "--keep", keep, "--epochs", 3, "--standardize", "--save", model)
    expected = []
    for is_test, (path, rows) in enumerate(zip(files, tables, strict=True)):
        guesses = csv.DictReader(run("predict", model, path).out.splitlines())
        pairs = enumerate(zip(rows, guesses, strict=True), 1)
        expected += [(is_test, n) for n, (row, said) in pairs if row["label"] != said["predicted"]]
    options = {"keep": keep, "epochs": "3", "standardize": "yes", "test": str(files[1])}
    async with opened(files[0], size=(120, 40), **options) as user:
        await user.does("Epoch", "View")
        frame = await user.does("Run to end", "Misclassified")
        assert listed(frame) == expected
        last = user.debugger.session.curve.up_to(*frame.snapshot.position).points[-1]
        tested = sum(is_test for is_test, _ in expected)
        assert (last.wrong, last.test_errors) == (len(expected) - tested, tested)


async def test_a_cell_of_the_matrix_lists_its_rows(tmp_path):
    test = tmp_path / "test.csv"
    test.write_text("0,0,1\n1,1,1\n2,2,1\n2,1,-1\n")
    # AND ends on -4 + 2·x1 + 3·x2, so the first and the last of these are mistaken.
    async with opened("and", size=(120, 40), test=str(test)) as user:
        await user.does("Run to end")
        await user.types("3")
        await user.sees("test error 50.0%", "1 2 67% ", "precision 0% 67%")
        await user.types("<right>", "<enter>")
        await user.sees("> t4")
        assert listed(user.debugger.frame) == [(True, 4)]
        await user.types("x")
        await user.sees("Rows of a --test file cannot be edited")
        await user.types("/", "t2", "<enter>")
        frame = user.debugger.frame
        assert (frame.chosen_in_its_set, frame.chosen_is_test) == (1, True)


async def test_the_search_reads_values_as_the_file_has_them(files):
    tables = table(files[0], 60, 2, 1), table(files[1], 30, 2, 2)
    expected = [
        (is_test, number)
        for is_test, rows in enumerate(tables)
        for number, row in enumerate(rows, 1)
        if float(row["x"]) > 1 and row["colour"] == "blue" and row["label"] == "c1"
    ]
    async with opened(files[0], standardize="yes", test=str(files[1])) as user:
        await user.types("/", "X>1, Blue, class=c1", "<enter>")
        await user.sees(f"{len(expected)} rows found by", "X>1")
        assert listed(user.debugger.frame) == expected
        await user.types("/", "y=2", "<enter>")
        await user.sees("No feature is named y")
        assert len(listed(await user.does("All rows"))) == 90


async def test_a_breakpoint_on_a_test_row_is_not_on_the_training_row_of_its_number(tmp_path):
    test = tmp_path / "test.csv"
    test.write_text("1,1,1\n")
    async with opened("and", test=str(test)) as user:
        await user.types("b", "3", "t1", "<enter>")
        assert user.debugger.session.breakpoints == (Breakpoint("turns_right", 1, held_out=True),)
        # Update 1 leaves (-1, 0, 0), and update 2 leaves (0, 1, 1).
        assert (await user.does("Run to end")).snapshot.position.update == 2


@pytest.mark.parametrize(
    "options", [{"keep": "average"}, {"keep": "vote"}, {"keep": "best", "kernel": "rbf"}]
)
async def test_the_plot_has_every_row_on_the_side_that_the_kept_model_puts_it(files, options):
    table(files[0], 60, 2, 1)
    async with opened(files[0], size=(120, 40), split="0.25", epochs="2", **options) as user:
        snapshot = (await user.does("Run to end")).snapshot
        await user.sees(f"{snapshot.whose} ╮", "test row", "finished")
        picture = user.app.screen.query_one("Plot")._drawn[1]
        predicted = np.concatenate([each.scores.predicted for each in snapshot.sets])
        columns = np.array([picture.grid.cell_of(place)[0] for place in range(60)])
        boundary = int(picture.strokes["zero"][0].xs[0])
        assert columns[predicted == 0].max() <= boundary <= columns[predicted == 1].min()


async def test_the_curve_of_an_average_passes_through_what_the_top_line_said(files):
    table(files[0], 40, 2, 1)
    async with opened(files[0], keep="average") as user:
        said = [(await user.does("Step")).snapshot.kept.wrong_count for _ in range(12)]
        session = user.debugger.session
        afresh = LearningCurve(session.history, None).up_to(*session.position)
        assert [point.wrong for point in afresh.points[1:]] == said


async def test_a_test_row_stays_selected_through_an_edit(files):
    table(files[0], 40, 2, 1)
    async with opened(files[0], split="0.25") as user:
        row = int(user.debugger.workspace.test.rows[3])
        await user.types("/", str(row), "<enter>")
        frame = await user.does("Flip")
        assert frame.chosen_is_test
        assert frame.snapshot.test.rows[frame.chosen_in_its_set] == row


async def test_one_key_leads_from_a_first_run_to_the_mistakes_on_test_rows(files):
    table(files[0], 240, 2, 1)
    async with opened(str(files[0]), max_epochs="3") as user:
        await user.types("c")
        await user.sees("Press ! to train an averaged model")
        await user.types("!")
        await user.sees("wrong (average)", "Press ! to test it")
        await user.types("!")
        await user.sees("On the test rows", "test error", gone="Press ! to test")
        frame = await user.does("Misclassified")
        assert frame.chosen_is_test


async def test_a_note_in_the_plot_hides_no_row():
    async with opened("xor") as user:
        await user.sees("no line")
        marks = "".join(line[1:43] for line in user.lines[2:13] if "no line" not in line)
        assert (marks.count("+"), marks.count("o")) == (2, 2)


async def test_details_name_the_value_that_a_category_is_compared_with(write):
    rows = [f"{n},{n % 3},{n % 4},{n % 5},{'fm'[n % 2]},{'ab'[n % 2]}" for n in range(2, 26)]
    path = write("\n".join(["p,q,r,s,sex,label", *rows[::-1]]))
    # Row 1 is of sex m, and only sex=m has a feature.
    async with opened(path, size=(120, 40), features="p,q,r,s,sex", start="0,0,0,0,0,7") as user:
        await user.types("/1", "<enter>", "<enter>")
        await user.sees("sex=m (7)", "most common value (sex=f)")
