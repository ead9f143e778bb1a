"""Setting, listing and removing breakpoints."""

from functools import partial

from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.request import ROW_KINDS, WORDING, Breakpoint, Kind
from perceptron_tui.tui.actions.listing import typed_place
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Action, Menu, Prompt, whole_number
from perceptron_tui.tui.widgets.samples import row_name


def breakpoint_menu(control: Controller) -> None:
    session, snapshot = control.debugger.session, control.debugger.snapshot
    place = control.debugger.frame.chosen_place

    def change(points: tuple[Breakpoint, ...], message: str) -> None:
        session.breakpoints = points
        control.note(message)

    def add(point: Breakpoint) -> None:
        points = tuple(dict.fromkeys([*session.breakpoints, point]))
        change(points, f"It will stop when {point.words}: c or r goes forwards, C backwards.")

    def remove(point: Breakpoint) -> None:
        rest = tuple(other for other in session.breakpoints if other != point)
        change(rest, f"Removed the breakpoint: {point.words}.")

    def accept(kind: Kind, text: str) -> Action:
        if kind not in ROW_KINDS:
            return partial(add, Breakpoint(kind, whole_number(text)))
        judged, index = snapshot.at(typed_place(control.debugger, text))
        if judged.held_out and kind == "causes":
            raise PerceptronError("This row is held out, so it never causes an update.")
        return partial(add, Breakpoint(kind, int(judged.dataset.rows[index]), judged.held_out))

    def start(kind: Kind) -> None:
        title = f"Stop when {WORDING[kind].format('N')}"
        if kind in ROW_KINDS:
            row = "" if place is None else row_name(*snapshot.at(place))
            control.ask(Prompt(title, "Which row?", partial(accept, kind), row))
        elif kind == "at_most":
            control.ask(Prompt(title, "How many?", partial(accept, kind)))
        else:
            add(Breakpoint(kind))

    choices: list[tuple[str, Action]] = [
        (f"Stop when {words.format('N')}", partial(start, kind)) for kind, words in WORDING.items()
    ]
    choices += [(f"Remove: {p.words}", partial(remove, p)) for p in session.breakpoints]
    control.ask(Menu("Breakpoints", choices))
