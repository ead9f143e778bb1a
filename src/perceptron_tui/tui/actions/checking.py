"""Going to what the check of a user's trace found."""

from perceptron_tui.debugger.debugger import Fork, Ghost
from perceptron_tui.debugger.session import Position
from perceptron_tui.tui.controller import Controller


def go_to_finding(
    control: Controller, update: int, options: dict[str, str], fork: Fork | None
) -> None:
    """`options` make the run the user's. The distance view has no place for a second line."""
    debugger = control.debugger
    ghost, views = debugger.shown.ghost, debugger.shown.views
    if fork:
        update, ghost = fork.update, Ghost(fork=fork)
        views = tuple(sorted(views, key=lambda view: view.kind != "plane"))
    if options:
        request = debugger.again(position=Position(update, 0)).answered(options)
        control.open(request, ghost=Ghost(fork=fork), views=views)
    else:
        control.go_to(update)
        control.show(ghost=ghost, views=views)
