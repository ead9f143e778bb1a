"""`--steady` on real tables, beside scaled logistic regression on the same held-out rows."""

from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.measuring import judged
from perceptron_tui import Dataset
from perceptron_tui.engine.run import Run
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.experiment.workspace import open_workspace
from perceptron_tui.readers.source import Source

DATA = Path(__file__).parents[2] / "shared" / "data"
SPLITS = 10
FILES = {
    "data_banknote_authentication.txt": {},
    "ionosphere.csv": {},
    "pima-indians-diabetes.csv": {},
    "sonar.csv": {},
    "Raisin_Dataset.xlsx": {},
    "more/titanic.csv": {"label": "Survived"},
    "more/mammography.csv": {},
    "more/mushrooms.csv": {"label": "type"},
}


def tables():
    for name in "breast_cancer", "wine", "iris", "digits":
        yield name, Dataset.from_arrays(*getattr(datasets, f"load_{name}")(return_X_y=True)), {}
    for name, options in FILES.items():
        if (DATA / name).exists():
            yield Path(name).stem, Source.at(DATA / name), options


def accuracies(data, options, seed):
    settings = Settings.parse({"steady": "yes", "split": "0.25", "seed": str(seed), **options})
    workspace = open_workspace(Request(data, settings))
    train, test = workspace.dataset, workspace.test
    ours = Run(workspace.problem, workspace.settings.limits).finish().line
    theirs = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    theirs.fit(train.columns.rows(), train.codes)
    return 1 - ours.errors(test) / len(test), theirs.score(test.columns.rows(), test.codes)


def held_out():
    yield "Table", "`--steady`", "Scaled logistic regression"
    means = []
    for name, data, options in tables():
        means.append(np.mean([accuracies(data, options, seed) for seed in range(SPLITS)], axis=0))
        yield name, f"{means[-1][0]:.1%}", f"{means[-1][1]:.1%}"
    ours, theirs = np.mean(means, axis=0)
    yield f"Mean of {len(means)}", judged(f"{ours:.2%}", ours >= theirs - 0.005), f"{theirs:.2%}"
