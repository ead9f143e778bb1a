"""Saved state of version 1 holds only the options given, and the guesses have changed since."""

import re

from perceptron_tui.data.guessing.roles import assign_roles, is_index
from perceptron_tui.data.labelled import LabelledTable
from perceptron_tui.data.table import Table
from perceptron_tui.debugger.settings import Settings

_ID_NAME = re.compile(r"(?i:id|.*[_ .-]id|unnamed: 0(\.\d)?)|.*[a-z]I[dD]").fullmatch


def from_version_1(table: Table, settings: Settings) -> Settings:
    """Settings that name what version 1 guessed, wherever it would now be guessed otherwise."""
    table = table.dense()
    options = settings.data
    roles = assign_roles(table, options)
    columns = [column for column in range(table.width) if not table.is_empty(column)]
    features = [
        column
        for column in columns
        if column != roles.label
        and not (table.is_text(column) or _ID_NAME(table.heading(column)))
        and not (column == columns[0] and len(columns) > 2 and is_index(table, column))
    ]
    changes = {}
    if not options.features and features != roles.features:
        changes["features"] = ",".join(str(column + 1) for column in features)
        changes["label"] = str(roles.label + 1)
    names = LabelledTable.of(
        table, settings.changed(changes | {"missing": "skip"}).data
    ).classes.names
    signed = sorted(names) == [names[0][:-1] + sign for sign in "+-"]
    if signed and not (options.positive or options.negative):
        changes["positive"] = max(names)
    return settings.changed(changes)
