import asyncio
import re
from xml.etree import ElementTree

from textual.app import App
from textual.widgets import Static

from perceptron_tui.tui.picture import screen_picture
from tests.tui.driving import opened

SVG = "{http://www.w3.org/2000/svg}"


async def test_the_menu_saves_the_main_screen_with_names_as_text(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    target = tmp_path / "a.svg"
    async with opened(write("<b>&,y,kind\n0,0,a\n1,1,b\n"), size=(120, 40)) as user:
        await user.types("w")
        await user.sees("or a picture of the screen")
        assert "apicture" not in re.sub(r"<.*?>|\s", "", screen_picture(user.app))
        await user.types("41", "<ctrl+u>", target.name, "<enter>")
        await user.sees("Saved")
    picture = target.read_text(encoding="utf-8")
    letters = "".join(span.text for span in ElementTree.fromstring(picture).iter(f"{SVG}tspan"))
    assert "<b>&" in letters and "update0" in letters
    assert not re.search("url|href|@import|[─│\u2800-\u28ff]", picture)


def test_letters_dots_and_tints_lie_on_one_grid():
    class Sample(App):
        def compose(self):
            yield Static("花a[on #102030]⢁[/]─")

    async def draw():
        async with Sample().run_test(size=(10, 2)) as pilot:
            return ElementTree.fromstring(screen_picture(pilot.app))

    root = asyncio.run(draw())
    assert [(s.text, s.get("x")) for s in root.iter(f"{SVG}tspan")] == [("花", "10"), ("a", "25")]
    assert [path.get("d") for path in root.iter(f"{SVG}path")] == [
        "M30 0h10v20h-10z",
        "M32.5 2.5h.01M37.5 17.5h.01",
        "M40 0m0 10h10",
    ]


async def test_the_menu_saves_a_figure_in_the_format_of_its_ending(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with opened("and") as user:
        await user.types("sssw42", "<ctrl+u>", "and.pdf", "<enter>")
        await user.sees("Saved")
    assert (tmp_path / "and.pdf").read_bytes().startswith(b"%PDF")
