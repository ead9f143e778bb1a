"""A debugger for perceptron training, in the terminal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from perceptron_tui.api import fit as fit
    from perceptron_tui.api import load_model as load_model
    from perceptron_tui.api import train as train
    from perceptron_tui.auditing.findings import audit as audit
    from perceptron_tui.data.dataset import Dataset as Dataset
    from perceptron_tui.diagnosis.findings import diagnose as diagnose
    from perceptron_tui.errors import PerceptronError as PerceptronError
    from perceptron_tui.readers.loading import load as load
    from perceptron_tui.rules.options import Rule as Rule
    from perceptron_tui.tui.from_python import debug as debug

# Imported on first use, so that a command pays only for the libraries it needs.
_HOMES = {
    "Dataset": "data.dataset",
    "PerceptronError": "errors",
    "Rule": "rules.options",
    "audit": "auditing.findings",
    "debug": "tui.from_python",
    "diagnose": "diagnosis.findings",
    "fit": "api",
    "load": "readers.loading",
    "load_model": "api",
    "train": "api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
