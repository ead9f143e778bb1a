"""Setting, listing and removing breakpoints."""

from functools import partial

from perceptron_tui.debugger.breakpoints import ROW_KINDS, WORDING, Breakpoint, Kind
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Action, Menu, Prompt, whole_number


def breakpoint_menu(control: Controller) -> None:
    session, data = control.debugger.session, control.debugger.dataset
    index = control.debugger.frame.chosen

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
        number = whole_number(text)
        if kind in ROW_KINDS:
            data.index_of(number)
        return partial(add, Breakpoint(kind, number))

    def start(kind: Kind) -> None:
        title = f"Stop when {WORDING[kind].format('N')}"
        if kind in ROW_KINDS:
            row = "" if index is None else str(data.rows[index])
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
