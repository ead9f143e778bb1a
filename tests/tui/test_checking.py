import pytest

from tests.support import FIRST_EIGHT
from tests.tui.driving import opened


@pytest.mark.parametrize("rate", [1, 2])
async def test_both_lines_show_only_at_the_update_where_they_first_differ(write, rate):
    # AND's first four updates, and then a fifth with its two weights swapped.
    weights = [(-1, 0, 0), (0, 1, 1), (-1, 1, 1), (-2, 0, 1), (-1, 2, 1)]
    trace = write("".join(f"{b * rate} {w1 * rate} {w2 * rate}\n" for b, w1, w2 in weights))
    async with opened("and") as user:
        await user.types("v", "k", str(trace), "<enter>")
        await user.sees("Update 5 is wrong", "go to update 5")
        await user.types("<enter>")
        await user.sees("update 5 epoch", "⠒⠒ yours ⠒⠒ correct", gone="not in view")
        await user.types("s")
        await user.sees("update 6 epoch", gone="yours")


async def test_typed_numbers_are_a_trace_unless_a_file_has_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with opened("and") as user:
        await user.types("k", "-2 1 2", "<enter>")
        await user.sees("under --tie negative", "after 8 updates")
        (tmp_path / "-2 1 2").write_text("-4 2 3")
        await user.types("<escape>", "k", "<enter>")
        await user.sees("match those of the right run after 18")
        await user.types("<escape>", "k", "<ctrl+u>", "run 1, try 2.txt", "<enter>")
        await user.sees("no such file")


async def test_a_folder_gets_a_line_for_each_trace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t").mkdir()
    (tmp_path / "t" / "[b]a.txt").write_text("-4 2 3")
    (tmp_path / "t" / "b.txt").write_text("\n".join(FIRST_EIGHT))
    async with opened("and") as user:
        await user.types("k", "t", "<enter>")
        await user.sees("[b]a.txt: match", "b.txt: stopped early", "2 traces: 1 match, 1 stopped")
        screen = "\n".join(user.lines)
        assert screen.index("2 traces") < screen.index("b.txt: stop") < screen.index("a.txt: match")


async def test_the_sum_of_the_next_update_does_not_wrap(write):
    async with opened("and") as user:
        await user.types("k", str(write("\n".join(FIRST_EIGHT), "mine.txt")), "<enter>")
        await user.sees("stops early", "before")
        top = next(at for at, line in enumerate(user.lines) if "│   before" in line)
        assert "change" in user.lines[top + 1]
        assert "after" in user.lines[top + 2]
