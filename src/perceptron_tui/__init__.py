"""A debugger for perceptron training, in the terminal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from perceptron_tui.api import fit, load_model, train
    from perceptron_tui.auditing.findings import audit
    from perceptron_tui.data.dataset import Dataset
    from perceptron_tui.diagnosis.findings import diagnose
    from perceptron_tui.errors import PerceptronError
    from perceptron_tui.readers.loading import load
    from perceptron_tui.rules.options import Rule
    from perceptron_tui.tui.from_python import debug

__all__ = [
    "Dataset",
    "PerceptronError",
    "Rule",
    "audit",
    "debug",
    "diagnose",
    "fit",
    "load",
    "load_model",
    "train",
]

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


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
