"""Keys that move through the run, and its breakpoints."""

from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.request import ROW_KINDS, WORDING, Breakpoint, Kind
from perceptron_tui.session.runner import SPEEDS
from perceptron_tui.session.session import Session
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Menu, Prompt, whole_number
from perceptron_tui.tui.widgets.samples import row_name


def run_or_pause(control: Controller) -> None:
    runner = control.debugger.runner
    if runner.running:
        control.pause()
    else:
        control.move(runner.at_watching_speed, endless=True)


def change_speed(control: Controller, steps: int) -> None:
    runner = control.debugger.runner
    runner.speed = SPEEDS[max(0, min(len(SPEEDS) - 1, SPEEDS.index(runner.speed) + steps))]
    control.say(f"Updates a second, when you press r: {runner.speed:,}.")


def reset(control: Controller) -> None:
    control.debugger.runner.pause()
    control.move(Session.reset)


async def ask_for_update(control: Controller, broken: int | None = None) -> None:
    """`broken` is the update that last made the selected row wrong, which is then offered."""
    question = "Which update? A number past the end goes to the end."
    if broken:
        question += f" Update {broken} last made this row wrong."
    control.go_to(
        await control.ask(Prompt("Go to update", question, whole_number, str(broken or "")))
    )


async def change_breakpoints(control: Controller) -> None:
    session = control.debugger.session
    choices: list[tuple[str, Kind | Breakpoint]] = [
        *((f"Stop when {words.format('N')}", kind) for kind, words in WORDING.items()),
        *((f"Remove: {point.words}", point) for point in session.breakpoints),
    ]
    chosen = await control.ask(Menu("Breakpoints", choices))
    if isinstance(chosen, Breakpoint):
        session.breakpoints = tuple(point for point in session.breakpoints if point != chosen)
        control.say(f"Removed the breakpoint: {chosen.words}.")
    else:
        point = await _ask_for_breakpoint(control, chosen)
        session.breakpoints = tuple(dict.fromkeys([*session.breakpoints, point]))
        control.say(f"It will stop when {point.words}. Press c to run forwards, or C backwards.")


async def _ask_for_breakpoint(control: Controller, kind: Kind) -> Breakpoint:
    debugger, title = control.debugger, f"Stop when {WORDING[kind].format('N')}"
    if kind == "at_most":
        return Breakpoint(kind, await control.ask(Prompt(title, "How many?", whole_number)))
    if kind not in ROW_KINDS:
        return Breakpoint(kind)

    def on_row(text: str) -> Breakpoint:
        number = text.casefold().removeprefix("t")
        place = debugger.place_of(whole_number(number), held_out=number != text.casefold())
        rows, index = debugger.snapshot.at(place)
        if rows.held_out and kind == "causes":
            raise PerceptronError("This is a test row, so it never causes an update.")
        return Breakpoint(kind, int(rows.dataset.rows[index]), rows.held_out)

    place = debugger.frame.chosen_place
    row = "" if place is None else row_name(*debugger.snapshot.at(place))
    return await control.ask(Prompt(title, "Which row?", on_row, row))
