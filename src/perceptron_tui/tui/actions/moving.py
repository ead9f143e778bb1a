"""Keys that move through the run."""

from functools import partial

from perceptron_tui.session.runner import SPEEDS
from perceptron_tui.session.session import Session
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.basic import Prompt, whole_number


def run_or_pause(control: Controller) -> None:
    runner = control.debugger.runner
    if runner.running:
        control.pause()
    else:
        control.move(runner.at_watching_speed, endless=True)


def change_speed(control: Controller, steps: int) -> None:
    runner = control.debugger.runner
    runner.speed = SPEEDS[max(0, min(len(SPEEDS) - 1, SPEEDS.index(runner.speed) + steps))]
    control.note(f"Watching speed: {runner.speed:,} a second.")


def reset(control: Controller) -> None:
    control.debugger.runner.pause()
    control.move(Session.reset)


def ask_for_update(control: Controller) -> None:
    question = "Which update? A number past the end goes to the end."
    control.ask(
        Prompt("Go to update", question, lambda text: partial(control.go_to, whole_number(text)))
    )
