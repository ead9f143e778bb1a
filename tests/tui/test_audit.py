from tests.tui.driving import opened


async def test_a_walk_relabels_leaves_out_and_saves(write, tmp_path):
    true = [f"{n + 100 * (n // 20)},{'abc'[n // 20]}" for n in range(60)]
    lines = [*true]
    lines[5], lines[50] = "5,c", "250,a"
    path = write("\n".join(["x,label", *lines, ""]))
    async with opened(path, size=(120, 40), classes="all") as user:
        await user.types("A")
        await user.sees("2 flagged", "? 6 c a", "? 51 a c")
        await user.types("f")
        await user.sees("relabelled row")
        await user.types("x")
        await user.sees("left out row")
        await user.types("z")
        await user.sees("Undone")
        await user.types("<up>", "f")
        await user.sees("* 6 a a", "* 51 c c")
        await user.types("w", "<ctrl+u>", str(tmp_path / "fixed.csv"), "<enter>")
        await user.sees("Saved")
    assert (tmp_path / "fixed.csv").read_text().split() == ["x,label", *true]
