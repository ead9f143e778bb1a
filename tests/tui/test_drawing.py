from perceptron_tui import load
from perceptron_tui.tui.widgets.plot import Plot
from tests.tui.driving import opened


def points(user):
    data = user.debugger.dataset
    return list(zip(data.columns.values.tolist(), data.labels.tolist(), strict=True))


async def test_points_are_drawn_on_the_empty_plane_moved_deleted_undone_and_resumed():
    async with opened("plane") as user:
        await user.types("s")
        await user.sees("Draw some points first")
        await user.types("1", *["<right>"] * 6, "2")
        await user.sees("converged", "2 edits")
        (first, one), (second, two) = points(user)
        assert (first, one, two, second[0] > 0) == ([0, 0], 1, -1, True)
        await user.types("<shift+up>")
        await user.sees("3 edits")
        (x, y), _ = points(user)[1]
        assert (x, y > second[1]) == (second[0], True)
        await user.types("x")
        await user.sees("4 edits")
        assert points(user) == [([0, 0], 1)]
        await user.types("z")
        await user.sees("3 edits")
    async with opened("plane", resume=True, ready="3 edits") as user:
        assert points(user) == [([0, 0], 1), ([x, y], -1)]


async def test_points_added_and_dragged_by_mouse_are_saved(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with opened(write("id,a,b,y\np,0,0,no\nq,9,9,yes\n"), size=(120, 40)) as user:
        await user.types("D")
        await user.pilot.click("Plot", offset=(20, 5), button=3)
        await user.sees("1 edit")
        (x, y), label = points(user)[2]
        assert (x < 4.5 < y, label) == (True, -1)
        await user.pilot.mouse_down("Plot", offset=(20, 5))
        await user.pilot.mouse_up("Plot", offset=(50, 22))
        await user.sees("2 edits")
        (x, y), _ = points(user)[2]
        assert y < 4.5 < x
        await user.types("w1", "new.csv", "<enter>")
        await user.sees("Saved")
    again = load(tmp_path / "new.csv")
    assert (again.columns.values.tolist(), again.labels[2]) == ([[0, 0], [9, 9], [x, y]], -1)


async def test_the_previous_run_stays_in_view_until_it_is_dismissed():
    async with opened("and", size=(120, 40)) as user:
        other_run = (await user.does("Run to end", "Leave out", "Step")).shown.other_run
        assert (other_run.previous.line.weights, other_run.curve.points[-1].update) == ((2, 3), 18)
        await user.sees("⠂⠂ previous run", "the previous run is dotted")
        await user.types("<escape>")
        await user.sees(gone="previous")


async def test_the_timeline_is_clicked_and_a_pane_fills_the_screen():
    async with opened("and") as user:
        await user.sees("18 updates in all")
        await user.pilot.click("Timeline", offset=(31, 0))
        await user.sees("update 9 ")
        await user.types("3", "<tab>", "F")
        await user.sees("feature weight", gone="Confusion")
        await user.types("<escape>")
        await user.sees("Confusion")
        await user.types("1", "]]]]]]")
        await user.sees("the view")
        await user.does("Fit the plot")
        await user.sees("against", gone="the view")


async def test_the_first_picture_has_its_final_size_since_the_pen_moves_by_its_cells(monkeypatch):
    sizes, compose = set(), Plot.compose_lines

    def measured(plot, width, height):
        if plot.frame:
            sizes.add((width, height))
        return compose(plot, width, height)

    monkeypatch.setattr(Plot, "compose_lines", measured)
    async with opened("plane", (120, 40)) as user:
        await user.types("1")
        await user.sees("converged")
    assert len(sizes) == 1
