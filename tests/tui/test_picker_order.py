"""The order in which the picker lists a folder."""

from tests.tui.driving import opened


async def test_data_files_come_before_folders_and_other_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("zz-a.py", "zz-c.csv.gz", "zz-d.CSV"):
        (tmp_path / name).touch()
    (tmp_path / "zz-b").mkdir()
    async with opened("and") as user:
        await user.types("o")
        await user.sees("Path:")
        await user.types("zz")
        await user.sees("zz-a.py", gone="Examples")
        places = [user.text.index(name) for name in ("zz-c", "zz-d", "zz-b", "zz-a")]
        assert places == sorted(places)
