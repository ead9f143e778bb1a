"""Keys that make another run: other settings, other columns, or the file read again."""

from dataclasses import replace

from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.advice import REMEDIES
from perceptron_tui.experiment.columns import ColumnChoice
from perceptron_tui.experiment.request import Position
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.session.remarks import offer
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.columns import ColumnsDialog
from perceptron_tui.tui.dialogs.settings import SettingsDialog

_IMPROVEMENTS = REMEDIES | {"split": {"split": "0.25"}}


def choose_columns(control: Controller) -> None:
    workspace = control.debugger.workspace
    if not workspace.from_a_file or workspace.whole.table.features_only:
        raise PerceptronError("This data has a label and features, and no columns to choose from.")

    def apply(options: dict[str, str]) -> None:
        if options:
            control.vary(settings=workspace.settings.changed(options))
        else:
            dialog.action_close()

    dialog = ColumnsDialog(ColumnChoice(workspace.whole), apply)
    control.ask(dialog)


def reload(control: Controller) -> None:
    if control.debugger.workspace.request.origin is None:
        raise PerceptronError("Piped data and arrays cannot be read again.")
    control.vary("Read the file again.", tables={})


def settings(control: Controller) -> None:
    workspace, stop = control.debugger.workspace, control.debugger.snapshot.stop

    def apply(new: Settings) -> None:
        same_run = replace(new, limits=workspace.settings.limits) == workspace.settings
        position = control.debugger.snapshot.position if same_run else Position()
        control.vary(settings=new, position=position)

    dialog = SettingsDialog(
        workspace.settings,
        workspace.request.file_arguments,
        apply,
        start_at="max_epochs" if stop and stop.limit == "--max-epochs" else "rate",
    )
    control.ask(dialog)


def improve(control: Controller) -> None:
    """Take the offer that the run ended with. With none, --steady is the way to start."""
    snapshot, now = control.debugger.snapshot, control.debugger.workspace.settings
    option = offer(snapshot) or "steady"
    if not offer(snapshot) and (now.rule.keep, now.rule.order) == ("average", "shuffle"):
        raise PerceptronError("It is steady already, and there is nothing more to offer.")
    changes = _IMPROVEMENTS[option]
    # Opening says what --steady stands for.
    notices = () if option == "steady" else (f"Now with {' '.join(Settings(changes).arguments)}.",)
    request = control.debugger.again(settings=now.changed(changes), notices=notices)
    control.open(request, compare=True, run=True)
